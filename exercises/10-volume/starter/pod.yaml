apiVersion: v1
kind: Pod
metadata:
  name: greeter
  namespace: tenant
  labels: { hello: "true" }
spec:
  containers:
    - { name: web, image: "nginx:1.27" }
