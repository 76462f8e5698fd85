# The rule of ../memory-limit in CEL. The apiserver runs it itself, so there is no webhook.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: memory-limit
spec:
  matchConstraints:
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [pods]
  variables:
    - name: offences
      expression: >-
        (object.spec.?initContainers.orValue([]) + object.spec.containers)
        .filter(c, !c.?resources.?limits.?memory.hasValue())
        .map(c, 'container "' + c.name + '" has no memory limit')
  validations:
    - expression: size(variables.offences) == 0
      messageExpression: variables.offences.join('; ')
      reason: Forbidden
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
      matchLabels: { academy: "yes" }
