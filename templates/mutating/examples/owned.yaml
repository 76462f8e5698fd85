apiVersion: v1
kind: Pod
metadata:
  name: owned
  namespace: demo
  labels:
    team: red
spec:
  containers:
    - name: app
      image: nginx:1.27
