name: certificate
runtime: yaml
description: A self-signed certificate for a made-up service, written to a file.

resources:
  service:
    type: random:Pet

  key:
    type: tls:PrivateKey
    properties:
      algorithm: ED25519

  certificate:
    type: tls:SelfSignedCert
    properties:
      privateKeyPem: ${key.privateKeyPem}
      validityPeriodHours: 24
      allowedUses: [digital_signature, server_auth]
      dnsNames:
        - ${service.id}.test
        - www.${service.id}.test

  file:
    type: local:SensitiveFile
    properties:
      filename: out/${service.id}.pem
      filePermission: "0600"
      content: ${key.privateKeyPem}${certificate.certPem}
    options:
      deleteBeforeReplace: true # the new file has the old one's name

outputs:
  path: ${file.filename}
