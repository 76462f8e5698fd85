# Sent to neither hook: it has neither label.
apiVersion: v1
kind: Pod
metadata:
  name: plain
  namespace: serving
spec:
  containers:
    - name: app
      image: nginx:1.27
