apiVersion: academy.local/v2
kind: Backup
metadata: { name: nightly, namespace: tenant }
spec:
  target: orders
  keepDays: 7
  encrypted: true
