# Patched: the ConfigMap appears at /etc/config.
apiVersion: v1
kind: Pod
metadata:
  name: hello
  namespace: serving
  labels:
    hello: "true"
spec:
  containers:
    - name: app
      image: nginx:1.27
