# Rules for every resource of this project. They run in order, on each `pulumi preview` and `pulumi up`.
# `ferrospan rules check` shows what they would change. Put your rules in place of the `[]` below.
#
# - tags: { team: data, stack: "{stack}" }
#
# - match: { stack: "prod*", type: "aws:*", exclude: { name: "scratch-*" } }
#   options: { protect: true }
#
# - include: ../shared/rules.yaml

[]
