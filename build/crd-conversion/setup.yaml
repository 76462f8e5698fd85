# hooklab fills in spec.conversion.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: backends.academy.local
spec:
  group: academy.local
  scope: Namespaced
  names:
    kind: Backend
    plural: backends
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
              required: [address]
              properties:
                address: { type: string, pattern: "^.+:[1-9][0-9]{0,4}$" }
                maxBytes: { type: integer, format: int64 }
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
              required: [host, port]
              properties:
                host: { type: string, pattern: "^.+$" }
                port: { type: integer, minimum: 1, maximum: 65535 }
                tls: { type: boolean }
                maxBytes: { type: integer, format: int64 }
