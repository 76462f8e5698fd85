# As it would be deployed. hooklab takes the webhook configuration and points it at the lab.
apiVersion: v1
kind: Service
metadata:
  name: memory-limit
  namespace: academy-system
spec:
  selector:
    app: memory-limit
  ports:
    - port: 443
      targetPort: 8443
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: memory-limit
webhooks:
  - name: memlimit.academy.local
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    clientConfig:
      service:
        name: memory-limit
        namespace: academy-system
        path: /validate-pods
    namespaceSelector:
      matchLabels:
        academy: "yes"
    rules:
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [pods]
