# Already in the stored version, so creating it needs no conversion.
apiVersion: academy.local/v1
kind: Backend
metadata:
  name: cache
  namespace: default
spec:
  address: cache.example.com:6379
