hooklab kubectl patch validatingwebhookconfiguration cluster-guard --type json --patch '[{
  "op": "add", "path": "/webhooks/0/namespaceSelector",
  "value": {"matchExpressions": [
    {"key": "kubernetes.io/metadata.name", "operator": "NotIn", "values": ["hooks", "kube-system"]}
  ]}
}]'
hooklab kubectl apply -f 17-lockout/deployment.yaml
