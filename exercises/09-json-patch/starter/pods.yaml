apiVersion: v1
kind: Pod
metadata: { name: plain, namespace: tenant }
spec:
  containers:
    - { name: web, image: "nginx:1.27" }
---
apiVersion: v1
kind: Pod
metadata:
  name: annotated
  namespace: tenant
  annotations: { note: keep me }
spec:
  containers:
    - { name: web, image: "nginx:1.27" }
