name: three-languages
runtime: yaml
description: A service written in Python gains its connection from a database written in Rust.

plugins:
  providers:
    - { name: service, path: service }

resources:
  random: { type: "pulumi:providers:random" }
  local: { type: "pulumi:providers:local" }
  postgresql: { type: "pulumi:providers:postgresql" } # reads PGHOST, PGUSER and so on

  orders:
    type: database:index:Database
    properties:
      address: localhost:5432
    options:
      providers: ["${random}", "${postgresql}"]

  api:
    type: service:index:Service
    properties:
      port: 8080
      bindings: ["${orders.binding}"] # the only line that joins the two
    options:
      providers: ["${local}"]
