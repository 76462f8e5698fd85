# Patched: an NFS volume, mounted in both containers.
apiVersion: v1
kind: Pod
metadata:
  name: knative
  namespace: serving
  labels:
    serving.knative.dev/service: reports
  annotations:
    volumes.academy.local/volumes: '[{"name": "shared", "nfs": {"server": "files.example.com", "path": "/reports"}}]'
    volumes.academy.local/mounts: '[{"name": "shared", "mountPath": "/mnt/shared", "readOnly": true}]'
spec:
  containers:
    - name: user-container
      image: nginx:1.27
    - name: queue-proxy
      image: busybox:1.37
