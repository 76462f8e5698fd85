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
      expression: >-
        object.spec.containers.all(c, has(c.resources.limits) && "memory" in c.resources.limits) &&
        (!has(object.spec.initContainers) ||
        object.spec.initContainers.all(c, has(c.resources.limits) && "memory" in c.resources.limits))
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
