apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: widgets.example.test }
spec:
  group: example.test
  scope: Namespaced
  names: { kind: Widget, plural: widgets }
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                size: { type: integer }
                colour: { type: string, default: grey }
                free: { type: object, x-kubernetes-preserve-unknown-fields: true }
                options: { type: object, x-kubernetes-preserve-unknown-fields: true, default: { retries: 3 } }
