# The course applies this, and points spec.conversion at your webhook.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: backups.academy.local
spec:
  group: academy.local
  scope: Namespaced
  names: { kind: Backup, plural: backups }
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [target, retention]
              properties:
                target: { type: string }
                retention: { type: string, pattern: "^[0-9]+d$" }
    - name: v2
      served: true
      storage: false
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [target, keepDays]
              properties:
                target: { type: string }
                keepDays: { type: integer, minimum: 0 }
                encrypted: { type: boolean }
