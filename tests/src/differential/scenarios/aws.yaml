# Against moto. `mod.rs` has the form. Names are given, so that Pulumi adds none.

- title: default tags added, changed and removed
  type: iam_role
  new_default_tags: true
  before: &role
    name: <name>
    assumeRolePolicy: '{"Statement":[{"Action":"sts:AssumeRole","Effect":"Allow","Principal":{"Service":"ec2.amazonaws.com"}}],"Version":"2012-10-17"}'
- title: the same beside a tag of its own that changes
  type: iam_role
  new_default_tags: true
  before: &tagged { <<: *role, tags: { own: a, team: data } }
  edit: { /tags/own: b }
- title: a default tag that goes is kept as its own
  type: iam_role
  new_default_tags: true
  before: *role
  edit: { /tags: { old: x } }
- title: tags of its own mask every default
  type: iam_role
  new_default_tags: true
  before: { <<: *role, tags: { env: own, old: own, new: own } }
- title: a tag of its own goes
  type: iam_role
  before: *tagged
  edit: { /tags/own: null }
- title: a tag added by hand
  type: iam_role
  before: *tagged
  drift: { aws: [iam, tag_role, { RoleName: <name>, Tags: [{ Key: theirs, Value: "1" }] }] }

- title: a rule inserted first
  type: security_group
  before: &group
    name: <name>
    ingresses:
      - &web { protocol: tcp, fromPort: 80, toPort: 80, cidrBlocks: [10.0.0.0/8] }
      - &tls { <<: *web, fromPort: 443, toPort: 443 }
      - &alt { <<: *web, fromPort: 8080, toPort: 8080 }
  edit: { /ingresses: [{ <<: *web, fromPort: 22, toPort: 22 }, *web, *tls, *alt] }
- { title: a rule removed, type: security_group, before: *group, edit: { /ingresses: [*web, *alt] } }
- { title: a rule's port edited, type: security_group, before: *group, edit: { /ingresses/1/toPort: 444 } }
- title: a range added to a rule
  type: security_group
  before: *group
  edit: { /ingresses/0/cidrBlocks: [10.0.0.0/8, 192.168.0.0/16] }
- { title: rules reordered, type: security_group, before: *group, edit: { /ingresses: [*alt, *web, *tls] } }
- title: rules reordered and one edited
  type: security_group
  before: *group
  edit: { /ingresses: [*alt, *web, { <<: *web, fromPort: 8443, toPort: 8443 }] }
- { title: every rule removed, type: security_group, before: *group, edit: { /ingresses: [] } }
- title: a new name and description
  type: security_group
  before: *group
  edit: { /name: <name>-new, /description: Another }
- title: port 22 opened by hand, beside inline rules
  type: security_group
  before: *group
  drift: &ssh
    aws: [ec2, authorize_security_group_ingress, { GroupName: <name>, IpProtocol: tcp, FromPort: 22, ToPort: 22, CidrIp: 0.0.0.0/0 }]
- { title: the same with no inline rules, type: security_group, before: { name: <name> }, drift: *ssh }

- title: an attribute and its index added
  type: dynamodb_table
  before: &table
    name: <name>
    billingMode: PAY_PER_REQUEST
    hashKey: pk
    attributes: [&pk { name: pk, type: S }, &owner { name: owner, type: S }]
    globalSecondaryIndices: [&by-owner { name: by-owner, hashKey: owner, projectionType: ALL }]
  edit:
    /attributes: [&area { name: area, type: S }, *pk, *owner]
    /globalSecondaryIndices: [&by-area { name: by-area, hashKey: area, projectionType: ALL }, *by-owner]
- title: an attribute and its index removed
  type: dynamodb_table
  before: &wide { <<: *table, attributes: [*pk, *area, *owner], globalSecondaryIndices: [*by-area, *by-owner] }
  edit: { /attributes: [*pk, *owner], /globalSecondaryIndices: [*by-owner] }
- title: attributes and indexes reordered
  type: dynamodb_table
  before: *wide
  edit: { /attributes: [*owner, *area, *pk], /globalSecondaryIndices: [*by-owner, *by-area] }

- title: only white space differs
  type: iam_policy
  before: &policy
    name: <name>
    policy: '{"Statement":[{"Action":["s3:GetObject","s3:ListBucket"],"Effect":"Allow","Resource":"*"}],"Version":"2012-10-17"}'
  edit:
    /policy: '{ "Statement": [{ "Action": ["s3:GetObject", "s3:ListBucket"], "Effect": "Allow", "Resource": "*" }], "Version": "2012-10-17" }'
- title: an action differs
  type: iam_policy
  before: *policy
  edit:
    /policy: '{ "Statement": [{ "Action": ["s3:PutObject", "s3:ListBucket"], "Effect": "Allow", "Resource": "*" }], "Version": "2012-10-17" }'
- title: an action is inserted first
  type: iam_policy
  before: *policy
  edit:
    /policy: '{"Statement":[{"Action":["s3:DeleteObject","s3:GetObject","s3:ListBucket"],"Effect":"Allow","Resource":"*"}],"Version":"2012-10-17"}'
- title: only white space differs
  type: iam_role
  before: *role
  edit:
    /assumeRolePolicy: '{ "Statement": [{ "Action": "sts:AssumeRole", "Effect": "Allow", "Principal": { "Service": "ec2.amazonaws.com" } }], "Version": "2012-10-17" }'
