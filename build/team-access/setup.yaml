apiVersion: v1
kind: Namespace
metadata:
  name: team-red
---
apiVersion: v1
kind: Namespace
metadata:
  name: team-blue
---
# RBAC lets team red read these everywhere. The webhook takes other teams' Secrets back.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: team-reader
rules:
  - apiGroups: [""]
    resources: [configmaps, secrets]
    verbs: [get, list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: team-reader
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: team-reader
subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: Group
    name: team:red
