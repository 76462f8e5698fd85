apiVersion: v1
kind: Pod
metadata: { name: lookalike, namespace: tenant }
spec:
  containers:
    - { name: web, image: "example.com/registry.academy.local/web:1.0" }
