apiVersion: apps/v1
kind: Deployment
metadata: { name: shop, namespace: tenant }
spec:
  replicas: 2
  strategy: { type: Recreate }
  selector:
    matchLabels: { app: shop }
  template:
    metadata:
      labels: { app: shop }
    spec:
      initContainers:
        - name: migrate
          image: busybox:1.37
          resources:
            requests: { memory: 32Mi }
      containers:
        - name: web
          image: nginx:1.27
          resources:
            limits: { memory: 64Mi }
