apiVersion: v1
kind: Namespace
metadata:
  name: shop
---
# Exempt, like kube-system.
apiVersion: v1
kind: Namespace
metadata:
  name: cert-manager
---
# Exempt: where the webhook itself would run.
apiVersion: v1
kind: Namespace
metadata:
  name: resource-limits
