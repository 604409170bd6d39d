# One file for the YAML, Python and TypeScript programs, each of which has a stack of its own.
- tags: { team: data, owner: platform }

- match: { type: "aws:*:SsmParameter", exclude: &found { name: "found-*" } }
  name: { property: name, template: &name "{project}-{stack}-{name}" }
  options: &protected { protect: true }

- match: { type: "sdk:Thing", exclude: *found }
  name: { template: *name }
  options: *protected

- import:
    yaml:
      aws:SsmParameter: { found-parameter: /rules/yaml }
      sdk:Named: { found-named: yaml }
    python:
      aws:SsmParameter: { found-parameter: /rules/python }
      sdk:Named: { found-named: python }
    typescript:
      aws:SsmParameter: { found-parameter: /rules/typescript }
      sdk:Named: { found-named: typescript }
