# Allowed: this namespace lacks the label academy=yes.
apiVersion: v1
kind: Pod
metadata:
  name: elsewhere
  namespace: default
spec:
  containers:
    - name: app
      image: nginx:1.27
