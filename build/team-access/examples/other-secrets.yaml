# The hook denies, although RBAC would allow.
apiVersion: authorization.k8s.io/v1
kind: SubjectAccessReview
spec:
  user: red-1
  groups: ["team:red"]
  resourceAttributes:
    namespace: team-blue
    verb: list
    resource: secrets
