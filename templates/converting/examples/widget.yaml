apiVersion: example.com/v2
kind: Widget
metadata:
  name: sample
  namespace: default
spec:
  replicas: 3
