# Denied: the container has no memory limit.
apiVersion: v1
kind: Pod
metadata:
  name: nolimit
  namespace: tenant
spec:
  containers:
    - name: app
      image: nginx:1.27
