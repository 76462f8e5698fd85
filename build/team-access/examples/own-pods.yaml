# The hook allows: the namespace is the team's own.
apiVersion: authorization.k8s.io/v1
kind: SubjectAccessReview
spec:
  user: red-1
  groups: ["team:red"]
  resourceAttributes:
    namespace: team-red
    verb: create
    resource: pods
