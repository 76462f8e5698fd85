apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: lookalike
  namespace: shop
spec:
  rules:
    - host: shop.example
