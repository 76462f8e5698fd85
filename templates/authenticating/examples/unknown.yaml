apiVersion: authentication.k8s.io/v1
kind: TokenReview
spec:
  token: some-other-token
