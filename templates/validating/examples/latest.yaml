apiVersion: v1
kind: Pod
metadata:
  name: latest
  namespace: demo
spec:
  containers:
    - name: app
      image: nginx:latest
