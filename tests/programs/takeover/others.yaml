# What only one fixture has, and the small providers. Names that start with `varying-` hold random text.
  normalized:
    type: sdk:Normalized
    properties:
      host: Mixed.Case
      members: [{ name: Zed, role: "${word}" }, { name: amy }]
  deep:
    type: sdk:Deep
    properties: { levels: [{ text: "${word}", levels: [{ text: inner }, {}] }] }
  nested:
    type: framework:Nested
    properties:
      single: { text: "${word}", secret: nested-secret }
      listeds: [{ text: a }, { size: "${count}" }]
      members: [{ text: z }, { text: "${word}" }, { text: a }]
      byKey: { some_key: { inners: [{ maxAge: 1 }] }, other: {} }
      point: { xPos: 1.5 }
      groups: { g: [b, "${word}", a] }
  no-rare-blocks:
    type: framework:RareBlocks
  rare-blocks:
    type: framework:RareBlocks
    properties: { byKey: { k: { text: "${word}" } }, group: { text: g } }
    options: { dependsOn: ["${no-rare-blocks}"] }
  empty-rare-blocks:
    type: framework:RareBlocks
    properties: { byKey: {}, group: {} }
    options: { dependsOn: ["${rare-blocks}"] }
  dynamic:
    type: framework:Dynamic
    properties:
      value: { some_key: [1, "${word}"], list: [a, b], none: [] }
      wrapper: { value: "${count}" }
  private:
    type: framework:Private
    properties: { note: "${word}" }
    # The Go plugin deletes without the private state, which this type refuses.
    options: { retainOnDelete: true }
  number-id:
    type: framework:NumberId
    properties: { note: "${word}" }
  required-id:
    type: framework:RequiredId
    properties: { requiredIdId: chosen, note: "${word}" }
  optional-id:
    type: framework:OptionalId
    properties: { key: a, note: "${word}" }
  no-id:
    type: framework:NoId
    properties: { key: a, note: "${word}" }
  file:
    type: local:File
    properties: { filename: "${word}.txt", content: "héllo\n" }
  varying-null:
    type: "null:Resource"
    properties: { triggers: { word: "${word}" } }
  role:
    type: postgresql:Role
    properties: { name: app, login: true, password: role-password, connectionLimit: "${count}", searchPaths: [b, a] }
  schema:
    type: postgresql:Schema
    properties: { name: shop, owner: "${role.name}" }
  varying-password:
    type: dice:Password
    properties: { length: 12 }
  varying-pet:
    type: dice:Pet
    properties: { length: "${count}" }
  shuffle:
    type: dice:Shuffle
    properties: { inputs: [a, b, "${word}"], seed: fixed }
  offset:
    type: time:Offset
    properties: { baseRfc3339: "2020-02-27T00:00:00Z", offsetDays: "${count}" }
  varying-key:
    type: tls:PrivateKey
    properties: { algorithm: ED25519 }
  varying-certificate:
    type: tls:SelfSignedCert
    properties:
      privateKeyPem: ${varying-key.privateKeyPem}
      subjects: [{ commonName: example.test }]
      allowedUses: [server_auth]
      validityPeriodHours: 24
      earlyRenewalHours: ${count}
