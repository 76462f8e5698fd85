apiVersion: v1
kind: Pod
metadata:
  name: unowned
  namespace: demo
spec:
  containers:
    - name: app
      image: nginx:1.27
