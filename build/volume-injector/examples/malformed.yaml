# Denied: the annotation holds an object where an array belongs.
apiVersion: v1
kind: Pod
metadata:
  name: malformed
  namespace: serving
  labels:
    serving.knative.dev/service: reports
  annotations:
    volumes.academy.local/volumes: '{"name": "shared", "emptyDir": {}}'
    volumes.academy.local/mounts: '[{"name": "shared", "mountPath": "/mnt/shared", "readOnly": true}]'
spec:
  containers:
    - name: user-container
      image: nginx:1.27
    - name: queue-proxy
      image: busybox:1.37
