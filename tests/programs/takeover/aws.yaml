# Names that start with `varying-` hold random text.
  bucket:
    type: aws:S3Bucket
    properties: { bucket: taken-over }
  varying-role:
    type: aws:IamRole
    properties:
      tags: { word: "${word}" }
      assumeRolePolicy: >
        {"Version": "2012-10-17", "Statement": [
        {"Effect": "Allow", "Principal": {"Service": "ec2.amazonaws.com"}, "Action": "sts:AssumeRole"}]}
  varying-group:
    type: aws:SecurityGroup
    properties:
      ingresses:
        - { protocol: tcp, fromPort: 443, toPort: 443, cidrBlocks: [10.0.0.0/8] }
        - { protocol: tcp, fromPort: "${port}", toPort: "${port}", cidrBlocks: [10.0.0.0/8] }
        - { protocol: udp, fromPort: 53, toPort: 53, cidrBlocks: [10.1.0.0/16] }
  parameter:
    type: aws:SsmParameter
    properties: { name: /taken/over, type: SecureString, value: "${word}-secret" }
