# Authenticated while the directory runs, and an error otherwise.
apiVersion: authentication.k8s.io/v1
kind: TokenReview
spec:
  token: "ldap:dev1:sample-pw-1"
