apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: memory-limit
spec:
  matchConstraints:
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [CREATE]
        resources: [pods]
  validations:
    - message: every container needs a memory limit
      # TODO: true only if every container and init container has a memory limit.
      expression: >-
        true
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: memory-limit
spec:
  policyName: memory-limit
  validationActions: [Deny]
  matchResources:
    namespaceSelector:
      matchLabels:
        academy: "yes"
