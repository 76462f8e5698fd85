# Applied each time the lab starts.
apiVersion: v1
kind: Namespace
metadata:
  name: demo
  labels:
    webhook: enabled
