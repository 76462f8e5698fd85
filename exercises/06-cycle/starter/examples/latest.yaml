apiVersion: v1
kind: Pod
metadata:
  name: latest
spec:
  containers:
    - name: web
      image: nginx:latest
