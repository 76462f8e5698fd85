# Denied, unless the webhook runs with ALLOW_HOST_PATH=true.
apiVersion: v1
kind: Pod
metadata:
  name: host-path
  namespace: serving
  labels:
    serving.knative.dev/service: reports
  annotations:
    volumes.academy.local/volumes: '[{"name": "shared", "hostPath": {"path": "/var/reports"}}]'
    volumes.academy.local/mounts: '[{"name": "shared", "mountPath": "/mnt/shared", "readOnly": true}]'
spec:
  containers:
    - name: user-container
      image: nginx:1.27
    - name: queue-proxy
      image: busybox:1.37
