apiVersion: v1
kind: Pod
metadata:
  name: careless
  labels: { app: web }
spec:
  containers:
    - name: web
      image: nginx
      resources:
        limits: { cpu: 500m }
