# Resources of either fixture provider. The test supplies the variables, and changes them once.
  PACKAGE-provider:
    type: pulumi:providers:PACKAGE
    properties:
      region: north
      insecure: true
      maxRetries: 3
      token: provider-token
      defaultTags: { team: "<a&b>", hidden: { fn::secret: secret-tag }, é: "\u2028" }
      retry: { maxAttempts: 1000000, mode: adaptive }
      endpoints:
        - { service: one, url: "http://one.test/?a=1&b=2" }
        - { service: two, apiKey: endpoint-key }
  PACKAGE-explicit:
    type: PACKAGE:Identified
    properties: { note: "${word}" }
    options: { provider: "${PACKAGE-provider}" }
  PACKAGE-thing:
    type: PACKAGE:Thing
    properties:
      name: fixed
      note: ${word}
      password: ${word}-password
      tags: { snake_key: a, camelKey: { fn::secret: secret-value }, "": empty key }
  varying-PACKAGE-auto-named:
    type: PACKAGE:Upsert
    properties: { note: "${word}" }
  PACKAGE-named:
    type: PACKAGE:Named
    properties: { name: "${word}" }
  PACKAGE-tagged:
    type: PACKAGE:Tagged
    properties: { tags: {} }
  PACKAGE-collections:
    type: PACKAGE:Collections
    properties:
      flag: false
      ratio: 0.1
      words: [z, "${word}", ""]
      ports: [443, "${port}", 80, 1000]
      labels: {}
      secrets: { b: two, a: "${word}-secret" }
      rows: [[3, 1], [2]]
      records: [{ k: v }]
      ingresses:
        - { port: 443, cidrs: [b, a] }
        - { port: "${port}", cidrs: [] }
        - { port: 80 }
  PACKAGE-blocks:
    type: PACKAGE:Blocks
    properties:
      rules:
        - { port: "${port}", password: rule-password }
        - { port: 1, protocol: udp }
      items:
        - { name: zebra, cidrs: [c, a, b] }
        - { name: "${word}", mode: fast }
        - { name: apple, cidrs: [] }
      settings: { size: "${count}" }
      encryption: { algorithm: aes }
  PACKAGE-no-blocks:
    type: PACKAGE:Blocks
    properties: { note: "${word}" }
    options: { dependsOn: ["${PACKAGE-blocks}"] }
  PACKAGE-empty-blocks:
    type: PACKAGE:Blocks
    properties: { note: "${word}", rules: [], settings: { limits: [] } }
    options: { dependsOn: ["${PACKAGE-no-blocks}"] }
  PACKAGE-required:
    type: PACKAGE:Required
    properties: { text: "${word}", parts: [{ size: 1 }] }
  PACKAGE-planned:
    type: PACKAGE:Planned
    properties: { note: "${word}", size: "${count}", owner: Ann, zone: a }
  PACKAGE-importable:
    type: PACKAGE:Importable
    properties: { name: importable, inherit: false }
  PACKAGE-write-only:
    type: PACKAGE:WriteOnly
    properties: { pwWo: "${word}-unseen", pwVersion: "${count}", logins: [{ user: ann, pwWo: also-unseen }] }
  PACKAGE-slow:
    type: PACKAGE:Slow
    properties: { note: "${word}" }
  PACKAGE-big-number:
    type: PACKAGE:BigNumber
    properties: { given: 1 }
  PACKAGE-reserved:
    type: PACKAGE:Reserved
    properties: { pulumiInfo: "${word}", version: v, rule: [a], rules: [b], sha256: c }
  PACKAGE-clashing-token:
    type: PACKAGE:SecuritypolicyV2
  PACKAGE-leading-digit:
    type: PACKAGE:TwoFa
