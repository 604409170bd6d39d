# Whatever takes tags gets these, unless it has its own value for one.
- tags: { team: data, cost-centre: "4711" }

# Buckets that are meant to last get predictable names, and cannot be deleted by accident.
- match: { type: aws:S3Bucket, exclude: { name: "scratch-*" } }
  name: { property: bucket, template: "{project}-{stack}-{name}" }
  options: { protect: true }

- match: { type: aws:S3Bucket, name: "scratch-*" }
  default: { forceDestroy: true }

- match: { type: aws:SqsQueue }
  set: { sqsManagedSseEnabled: true }
