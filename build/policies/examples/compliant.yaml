apiVersion: v1
kind: Pod
metadata:
  name: compliant
  namespace: shop
  labels: { app: web, team: shop }
spec:
  containers:
    - name: web
      image: nginx
      resources:
        limits: { cpu: 500m, memory: 128Mi }
