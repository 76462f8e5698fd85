apiVersion: v1
kind: Namespace
metadata:
  name: tenant
  labels:
    academy: "yes"
