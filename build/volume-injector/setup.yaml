apiVersion: v1
kind: Namespace
metadata:
  name: serving
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: hello
  namespace: serving
data:
  greeting: Hello from a mutating webhook
