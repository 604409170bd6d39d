# Changes to a program, and what `pulumi preview --diff` prints for each. `scenario.rs` has the form.

# Scalars and defaults

scalar:
  type: Thing
  before: { name: a }
  after: { name: b }
  shows: '~ name: "a" => "b"'
default-overridden:
  type: Planned
  before: {}
  after: { mode: fast }
  shows: '~ mode: "standard" => "fast"'
default-restored:
  type: Planned
  before: { mode: fast }
  after: {}
  shows: '- mode: "fast"'
  note: 'planned by the provider: mode: changed'
  stores: { mode: standard }
suppressed:
  type: Planned
  before: { owner: Ann }
  after: { owner: ann }
  stores: { owner: Ann }
normalised:
  only: sdk
  type: Normalized
  before: { host: One }
  after: { host: Two }
  shows: '~ host: "one" => "Two"'
emptied:
  type: Thing
  before: { name: a, note: text }
  after: { name: a, note: "" }
  shows: '- note: "text"'
removed:
  type: Collections
  before: { flag: true, ratio: 1.5, words: [a], ports: [1], labels: { a: b } }
  after: {}
  shows: '- flag: true - labels: { - a: "b" } - ports: [ - [0]: 1 ] - ratio: 1.5 - words: [ - [0]: "a" ]'
given:
  type: Collections
  before: {}
  after: { flag: true, words: [a], ports: [1], labels: { a: b } }
  shows: '+ flag: true + labels: { + a: "b" } + ports: [ + [0]: 1 ] + words: [ + [0]: "a" ]'

# Replacement

one-of-two-forces-replacement:
  type: Thing
  before: { name: a, key: one, note: first }
  after: { name: a, key: two, note: second }
  replaced: true
  shows: '~ key: "one" => "two" ~ note: "first" => "second"'
  entries: { key: update-replace, note: update }
  note: replacement is forced by key
  warning: &collision >-
    the replacement keeps the 'name' of the old object, and by default is created while that still exists.
    If the two cannot share a name, give the new one another name, or set the resource option `deleteBeforeReplace`
listed-but-unchanged:
  type: Planned
  before: { zone: a, note: first }
  after: { zone: a, note: second }
  shows: '~ note: "first" => "second"'
computed-source:
  type: Sample
  before: { zone: a }
  after: { zone: b }
  replaced: true
  shows: '~ zone: "a" => "b"'
  note: replacement is forced by zone
dependent-of-a-replacement:
  type: Planned
  before: { note: "${<p>-computed-source.arn}" }
  shows: '~ note: "arn-in-a" => [unknown]'
  stores: { note: arn-in-b }
lowered:
  type: Planned
  before: { size: 2, zone: a }
  after: { size: 1, zone: a }
  replaced: true
  shows: '~ size: 2 => 1'
  note: replacement is forced by size
raised:
  type: Planned
  before: { size: 1 }
  after: { size: 2 }
  shows: '~ size: 1 => 2'
fresh:
  type: Thing
  after: { name: fresh }
unknown-forces-replacement:
  type: Sample
  before: { zone: a }
  after: { zone: "${<p>-fresh.arn}" }
  replaced: true
  shows: '~ zone: "a" => [unknown]'
  note: replacement is forced by zone
computed-forces-replacement:
  only: sdk
  type: Versioned
  before: { note: first }
  after: { note: second }
  replaced: true
  shows: '~ note: "first" => "second"'
  note: replacement is forced by revision
deleted-first:
  type: Sample
  before: { zone: a }
  after: { zone: b }
  options: { deleteBeforeReplace: true }
  replaced: true
  shows: '~ zone: "a" => "b"'
  note: replacement is forced by zone
replace-on-changes-at-a-leaf:
  type: Collections
  before: { labels: { a: one, b: one } }
  after: { labels: { a: two, b: one } }
  options: { replaceOnChanges: [labels.a] }
  replaced: true
  shows: '~ labels: { ~ a: "one" => "two" }'
replace-on-changes-elsewhere:
  type: Collections
  before: { labels: { a: one, b: one } }
  after: { labels: { a: two, b: one } }
  options: { replaceOnChanges: [labels.b] }
  shows: '~ labels: { ~ a: "one" => "two" }'

# Maps

map-keys:
  type: Collections
  before: { labels: { a: one, k.8: one, kept: one } }
  after: { labels: { k.8: two, c: one, kept: one } }
  shows: '~ labels: { - a: "one" + c: "one" ~ k.8: "one" => "two" }'
empty-key-and-null-value:
  only: framework
  type: Collections
  before: { labels: { "": one, a: one } }
  after: { labels: { "": two, a: null } }
  shows: '~ labels: { ~: "one" => "two" - a: "one" }'
sensitive-map:
  type: Collections
  before: { secrets: { hidden-key-1: hidden-value-1 } }
  after: { secrets: { hidden-key-2: hidden-value-2 } }
  shows: '~ secrets: [secret] => [secret]'
secret-beside-a-default:
  type: Planned
  before: { mode: { "fn::secret": hidden-mode } }
  after: {}
  shows: '- mode: [secret]'
  note: 'planned by the provider: mode: changed'

# The provider's default tags go from {kept, env: test, old} to {kept, env: live, team}.

default-tags:
  type: Tagged
  before: { tags: { own: one } }
  shows: '~ tagsAll: { - old: [unknown] + team: [unknown] }'
  entries: { tagsAll.env: update, tagsAll.old: delete, tagsAll.team: add }
  note: 'planned by the provider: tagsAll.env: changed to "live" tagsAll.team: added "data"'
  stores: { tags_all: { kept: same, env: live, team: data, own: one } }
default-tag-changes-alone:
  type: Tagged
  before: { tags: { old: mine, team: mine } }
  entries: { tagsAll: update }
  note: 'planned by the provider: tagsAll.env: changed to "live"'
own-tag-changes:
  type: Tagged
  before: { tags: { env: mine, old: mine, team: mine, a: one } }
  after: { tags: { env: mine, old: mine, team: mine, a: two, b: one } }
  shows: '~ tags: { ~ a: "one" => "two" + b: "one" }'
default-tags-beside-a-secret:
  type: Tagged
  before: { tags: { old: mine, env: mine, own: { "fn::secret": hidden-tag } } }
  shows: '~ tagsAll: { + team: [unknown] }'
  note: 'planned by the provider: tagsAll.team: added "data"'

# Lists

list-insertion:
  type: Collections
  before: { words: [a, b, c] }
  after: { words: [z, a, b, c] }
  shows: '~ words: [ + [0]: "z" ]'
list-deletion-and-insertion:
  type: Collections
  before: { words: [a, b, c, d] }
  after: { words: [b, c, e, d] }
  shows: '~ words: [ - [0]: "a" + [2]: "e" ]'
list-duplicate:
  type: Collections
  before: { words: [a, a, b] }
  after: { words: [a, b] }
  shows: '~ words: [ - [1]: "a" ]'
list-pinned:
  type: Collections
  before: { words: [p, q, s, t, u] }
  after: { words: [v, w, s, p, q] }
  shows: '~ words: [ ~ [0]: "p" => "v" ~ [1]: "q" => "w" ~ [3]: "t" => "p" ~ [4]: "u" => "q" ]'
block-insertion:
  type: Blocks
  before: { rules: [{ port: 80 }, { port: 443 }] }
  after: { rules: [{ port: 22 }, { port: 80 }, { port: 443 }] }
  shows: '~ rules: [ + [0]: { + port: 22 } ]'
block-deletion:
  type: Blocks
  before: { rules: [{ port: 22 }, { port: 80 }, { port: 443 }] }
  after: { rules: [{ port: 80 }, { port: 443 }] }
  shows: '~ rules: [ - [0]: { - port: 22 - protocol: "tcp" - ruleId: "rule-22" } ]'
  # The SDK stores an unset password as empty text.
  sdk:
    shows: '~ rules: [ - [0]: { - password: [secret] - port: 22 - protocol: "tcp" - ruleId: "rule-22" } ]'
block-insertion-forces-replacement:
  type: Sample
  before: { fixedRules: [{ label: a }, { label: b }] }
  after: { fixedRules: [{ label: z }, { label: a }, { label: b }] }
  replaced: true
  shows: '~ fixedRules: [ + [0]: { + label: "z" } ]'
  note: replacement is forced by fixedRules[0]

# Blocks of at most one

flattened-edit:
  type: Blocks
  before: { settings: { size: 1, tier: low } }
  after: { settings: { size: 2, tier: high } }
  replaced: true
  shows: '~ settings: { ~ size: 1 => 2 ~ tier: "low" => "high" }'
  entries: { settings.size: update, settings.tier: update-replace }
  note: replacement is forced by settings.tier
flattened-addition:
  type: Blocks
  before: {}
  after: { encryption: { algorithm: aes } }
  shows: '+ encryption: { + algorithm: "aes" }'
flattened-deletion:
  type: Blocks
  before: { encryption: { algorithm: aes } }
  after: {}
  shows: '- encryption: { - algorithm: "aes" }'

# Sets

set-reordered:
  type: Sample
  before: { letters: [a, b, c] }
  after: { letters: [c, a, b, a] }
set-of-blocks-reordered:
  type: Blocks
  before: { items: [{ name: a, mode: "1" }, { name: b, mode: "2" }, { name: c, mode: "3" }] }
  after: { items: [{ name: c, mode: "3" }, { name: a, mode: "1" }, { name: b, mode: "2" }] }
set-reordered-and-edited:
  type: Blocks
  before: { items: [{ name: a, mode: "1" }, { name: b, mode: "2" }, { name: c, mode: "3" }] }
  after: { items: [{ name: c, mode: "3" }, { name: a, mode: "1" }, { name: b, mode: "9" }] }
  shows: '~ items: [ - [1]: { - mode: "2" - name: "b" } + [2]: { + mode: "9" + name: "b" } ]'
set-forces-replacement:
  type: Sample
  before: { zones: [a, b, c] }
  after: { zones: [c, z, b] }
  replaced: true
  shows: '~ zones: [ - [0]: "a" + [1]: "z" ]'
  note: replacement is forced by zones[0], zones[1]
set-with-an-unknown:
  type: Sample
  before: { letters: [a, b] }
  after: { letters: [a, "${<p>-fresh.arn}"] }
  shows: '~ letters: [ ~ [1]: "b" => [unknown] ]'
set-duplicate:
  type: Sample
  before: { letters: [a] }
  after: { letters: [a, z, z] }
  shows: '~ letters: [ + [1]: "z" ]'
set-insertion-with-computed-members:
  type: Sample
  before: { listeners: [{ port: 80 }, { port: 443 }] }
  after: { listeners: [{ port: 22 }, { port: 80 }, { port: 443 }] }
  shows: '~ listeners: [ + [0]: { + port: 22 } ]'
set-edit-with-computed-members:
  type: Sample
  before: { listeners: [{ port: 80 }, { port: 443 }] }
  after: { listeners: [{ port: 80 }, { port: 8443 }] }
  shows: '~ listeners: [ ~ [1]: { ~ port: 443 => 8443 } ]'
set-with-defaults:
  type: Sample
  before: { targets: [{ host: h, port: 80 }] }
  after: { targets: [{ host: h }, { host: h, port: 80 }] }
  shows: '~ targets: [ + [0]: { + host: "h" } ]'
set-member-default-overridden:
  type: Sample
  before: { targets: [{ host: g }, { host: h }] }
  after: { targets: [{ host: g }, { host: h, port: 80 }] }
  shows: '~ targets: [ ~ [1]: { + port: 80 } ]'
nested-set:
  type: Blocks
  before: { items: [{ name: a, cidrs: [p, q] }] }
  after: { items: [{ name: a, cidrs: [q, r, p] }] }
  shows: '~ items: [ ~ [0]: { ~ cidrs: [ + [1]: "r" ] } ]'

# Changes that Pulumi has nothing to print for

# The entry would print only brackets, so the replacement rests on the property's name alone.
computed-member-forces-replacement:
  only: framework
  type: Serial
  before: { note: first, block: { label: a } }
  after: { note: second, block: { label: a } }
  replaced: true
  shows: '~ note: "first" => "second"'
  note: replacement is forced by block.serial
  entries: { note: update }
