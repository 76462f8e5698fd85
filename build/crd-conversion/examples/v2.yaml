# Converted to v1 to be stored, and back to v2 for the answer.
apiVersion: academy.local/v2
kind: Backend
metadata:
  name: database
  namespace: default
spec:
  host: db.example.com
  port: 5432
  tls: true
