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
      # TODO: add the path.
      url: ${LAB_URL}
      caBundle: ${CA_BUNDLE}
    # TODO: one rule, with apiGroups, apiVersions, operations and resources.
    rules: []
    # TODO: a namespaceSelector.
