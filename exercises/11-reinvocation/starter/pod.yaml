apiVersion: v1
kind: Pod
metadata:
  name: meshed
  namespace: tenant
  labels: { mesh: "on" }
spec:
  containers:
    - { name: web, image: "nginx:1.27" }
