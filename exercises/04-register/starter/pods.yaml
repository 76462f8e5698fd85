apiVersion: v1
kind: Pod
metadata: { name: nolimit, namespace: tenant }
spec:
  containers:
    - { name: web, image: "nginx:1.27" }
---
apiVersion: v1
kind: Pod
metadata: { name: withlimit, namespace: tenant }
spec:
  containers:
    - name: web
      image: nginx:1.27
      resources:
        limits: { memory: 64Mi }
---
apiVersion: v1
kind: Pod
metadata: { name: elsewhere, namespace: default }
spec:
  containers:
    - { name: web, image: "nginx:1.27" }
