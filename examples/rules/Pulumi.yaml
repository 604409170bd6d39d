name: shop
runtime: yaml
description: Buckets and a queue that one rule file tags, names and protects.

resources:
  policy:
    type: ferrospan:index:Transforms
    properties:
      scope: stack
      file: rules.yaml
      explain: true

  # This one edge orders every aws resource after the rules.
  aws:
    type: pulumi:providers:aws
    defaultProvider: true
    options:
      dependsOn: ["${policy}"]

  invoices:
    type: aws:S3Bucket

  scratch-uploads:
    type: aws:S3Bucket

  orders:
    type: aws:SqsQueue
    properties:
      tags: { team: checkout }
