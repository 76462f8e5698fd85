# Allowed.
apiVersion: v1
kind: Pod
metadata:
  name: withlimit
  namespace: tenant
spec:
  containers:
    - name: app
      image: nginx:1.27
      resources:
        limits:
          memory: 128Mi
