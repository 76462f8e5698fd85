apiVersion: authorization.k8s.io/v1
kind: SubjectAccessReview
spec:
  user: auditor1
  groups: [auditors]
  resourceAttributes:
    namespace: demo
    verb: list
    resource: secrets
