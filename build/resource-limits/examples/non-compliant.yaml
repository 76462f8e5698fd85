# Denied: three of the four fields are missing.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: nginx-non-compliant
  namespace: shop
spec:
  selector:
    matchLabels:
      app: nginx-non-compliant
  template:
    metadata:
      labels:
        app: nginx-non-compliant
    spec:
      containers:
        - name: nginx
          image: nginx:1.27
          resources:
            requests:
              cpu: 100m
