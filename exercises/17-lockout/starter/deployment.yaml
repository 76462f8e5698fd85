apiVersion: apps/v1
kind: Deployment
metadata: { name: guard, namespace: hooks }
spec:
  selector:
    matchLabels: { app: guard }
  template:
    metadata:
      labels: { app: guard }
    spec:
      containers:
        - { name: guard, image: "registry.example.com/guard:1.0" }
