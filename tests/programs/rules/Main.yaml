resources:
  # Written above the component on purpose: only the providers' edges order these.
  setting: { type: aws:SsmParameter, properties: { type: String, insecureValue: text } }
  thing: { type: sdk:Thing, properties: { tags: { owner: me } } }
  found-named: { type: sdk:Named, properties: { name: yaml } }
  found-parameter:
    type: aws:SsmParameter
    properties: { name: /rules/yaml, type: String, insecureValue: text }

  policy:
    type: ferrospan:index:Transforms
    properties: { scope: stack, file: rules.yaml }
  inline:
    type: ferrospan:index:Transforms
    properties:
      scope: stack
      rules:
        - match: { type: [sdk:Thing], exclude: [{ name: other }] }
          default: { note: inline }
          options: { ignoreChanges: [key] }
    options: { dependsOn: ["${policy}"] }

  aws:
    type: pulumi:providers:aws
    defaultProvider: true
    properties:
      region: us-east-1
      accessKey: test
      secretKey: test
      skipCredentialsValidation: true
      skipMetadataApiCheck: "true"
      skipRequestingAccountId: true
      s3UsePathStyle: true
    options: { dependsOn: ["${policy}"] }
  sdk:
    type: pulumi:providers:sdk
    defaultProvider: true
    options: { dependsOn: ["${inline}"] }
