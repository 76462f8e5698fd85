apiVersion: apps/v1
kind: Deployment
metadata: { name: shop, namespace: tenant }
spec:
  selector:
    matchLabels: { app: shop }
  template:
    metadata:
      labels: { app: shop }
    spec:
      containers:
        - name: web
          image: nginx:1.27
          resources:
            requests: { cpu: 100m, memory: 64Mi }
            limits: { memory: 64Mi }
        - name: logs
          image: busybox:1.37
