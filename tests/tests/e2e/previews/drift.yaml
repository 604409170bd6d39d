# Changes made outside Pulumi: what a refresh prints, and then the preview. `scenario.rs` has the form.
# The notes are those of `FERROSPAN_NOTES=values`.

nothing:
  type: Blocks
  before: { rules: [{ port: 80 }], items: [{ name: b }, { name: a, cidrs: [q, p] }], settings: { size: 1 } }
scalar:
  type: Thing
  before: { name: a, note: mine }
  drift: { note: theirs }
  refresh: '~ note: "mine" => "theirs"'
  shows: '~ note: "theirs" => "mine"'
unset-scalar:
  type: Collections
  before: {}
  drift: { flag: true }
  refresh: '+ flag: true'
  shows: '- flag: true'
# The program gives no `mode`, so the engine has nothing true to print for it.
default:
  type: Planned
  before: {}
  drift: { mode: fast }
  refresh: '~ mode: "standard" => "fast"'
  entries: { mode: update }
  note: 'planned by the provider: mode: "fast" => "standard"'
forces-replacement:
  type: Sample
  before: { zone: a }
  drift: { zone: b }
  refresh: '~ zone: "a" => "b"'
  replaced: true
  shows: '~ zone: "b" => "a"'
  note: replacement is forced by zone
tag-and-list-element:
  type: Collections
  before: { labels: { a: one }, words: [a, b] }
  drift: { labels: { a: one, b: two }, word: [a, b, c] }
  refresh: '~ labels: { + b: "two" } ~ words: [ + [2]: "c" ]'
  shows: '~ labels: { - b: "two" } ~ words: [ - [2]: "c" ]'
first-tag:
  type: Collections
  before: {}
  drift: { labels: { b: two } }
  refresh: '+ labels: { + b: "two" }'
  shows: '- labels: { - b: "two" }'
list-insertion:
  type: Collections
  before: { words: [a, b, c] }
  drift: { word: [z, a, b, c] }
  refresh: '~ words: [ + [0]: "z" ]'
  shows: '~ words: [ - [0]: "z" ]'
list-deletion:
  type: Collections
  before: { words: [a, b, c] }
  drift: { word: [a, c] }
  refresh: '~ words: [ - [1]: "b" ]'
  shows: '~ words: [ + [1]: "b" ]'
set-reordered:
  type: Blocks
  before: { items: [{ name: c }, { name: a, cidrs: [q, p] }, { name: b }] }
  drift: { item: [{ name: b }, { name: c }, { name: a, cidr: [p, q] }] }
set-addition:
  type: Sample
  before: { letters: [c, b] }
  drift: { letters: [a, b, c] }
  refresh: '~ letters: [ + [2]: "a" ]'
  shows: '~ letters: [ - [2]: "a" ]'
set-deletion:
  type: Sample
  before: { letters: [c, a, b] }
  drift: { letters: [b, c] }
  refresh: '~ letters: [ - [1]: "a" ]'
  shows: '~ letters: [ + [1]: "a" ]'
set-exchange:
  type: Sample
  before: { letters: [c, a, b] }
  drift: { letters: [b, c, z] }
  refresh: '~ letters: [ - [1]: "a" + [2]: "z" ]'
  shows: '~ letters: [ + [1]: "a" - [2]: "z" ]'
set-emptied:
  type: Sample
  before: { letters: [b, a] }
  drift: { letters: [] }
  refresh: '~ letters: [ - [0]: "b" - [1]: "a" ]'
  shows: '~ letters: [ + [0]: "b" + [1]: "a" ]'
set-element-edited:
  type: Blocks
  before: { items: [{ name: c, mode: r }, { name: a, mode: r }, { name: b, mode: r }] }
  drift: { item: [{ name: a, mode: w }, { name: b, mode: r }, { name: c, mode: r }] }
  refresh: '~ items: [ ~ [1]: { ~ mode: "r" => "w" } ]'
  shows: '~ items: [ ~ [1]: { ~ mode: "w" => "r" } ]'
unset-member-of-a-set-element:
  type: Blocks
  before: { items: [{ name: c }, { name: a }, { name: b }] }
  drift: { item: [{ name: a, mode: w }, { name: b }, { name: c }] }
  refresh: '~ items: [ ~ [1]: { + mode: "w" } ]'
  shows: '~ items: [ ~ [1]: { - mode: "w" } ]'
default-of-a-set-element:
  type: Sample
  before: { targets: [{ host: h }, { host: g }] }
  drift: { target: [{ host: g, port: 443 }, { host: h, port: 80 }] }
  drifted: 'targets[0].port: 443 => 80'
  refresh: '~ targets: [ ~ [0]: { + port: 80 } ]'
  shows: '~ targets: [ ~ [0]: { - port: 80 } ]'
  note: 'planned by the provider: targets[0].port: 80 => 443'
  # The Framework's defaults are computed members, which a refresh leaves out of the inputs.
  # With no entry, Pulumi prints the inputs as they are.
  framework:
    refresh: &bare 'targets: [ [0]: { host: "h" } [1]: { host: "g" } ]'
    shows: *bare
set-of-blocks-gains-one:
  type: Blocks
  before: { items: [{ name: c }, { name: b }] }
  drift: { item: [{ name: a, mode: w }, { name: b }, { name: c }] }
  refresh: '~ items: [ + [2]: { + mode: "w" + name: "a" } ]'
  shows: '~ items: [ - [2]: { - mode: "w" - name: "a" } ]'
  sdk:
    refresh: '~ items: [ + [2]: { + cidrs: [] + mode: "w" + name: "a" } ]'
    shows: '~ items: [ - [2]: { - cidrs: [] - mode: "w" - name: "a" } ]'
first-block:
  type: Blocks
  before: {}
  drift: { item: [{ name: a, mode: w }] }
  refresh: '~ items: [ + [0]: { + mode: "w" + name: "a" } ]'
  shows: '- items: [ - [0]: { - mode: "w" - name: "a" } ]'
  sdk:
    refresh: '~ items: [ + [0]: { + cidrs: [] + mode: "w" + name: "a" } ]'
    shows: '- items: [ - [0]: { - cidrs: [] - mode: "w" - name: "a" } ]'
flattened:
  type: Blocks
  before: { settings: { size: 1 } }
  drift: { settings: [{ size: 2 }] }
  refresh: '~ settings: { ~ size: 1 => 2 }'
  shows: '~ settings: { ~ size: 2 => 1 }'
sensitive:
  type: Thing
  before: { name: a, password: hidden-1 }
  drift: { password: hidden-2 }
  refresh: '~ password: [secret] => [secret]'
  shows: '~ password: [secret] => [secret]'

# `ignoreChanges`. Most change something else too, so that the update shows what the provider is sent.

ignored-scalar:
  type: Planned
  options: { ignoreChanges: [mode] }
  before: { mode: first, note: a }
  drift: { mode: theirs }
  drifted: 'mode: "first" => "theirs"'
  after: { mode: second, note: b }
  shows: &note '~ note: "a" => "b"'
  stores: { mode: theirs, note: b }
ignored-cause-of-replacement:
  type: Sample
  options: { ignoreChanges: [zone] }
  before: { zone: a, note: a }
  drift: { zone: theirs }
  drifted: 'zone: "a" => "theirs"'
  after: { zone: b, note: b }
  shows: *note
  stores: { zone: theirs }
ignored-nested-path:
  type: Blocks
  options: { ignoreChanges: [settings.size] }
  before: { settings: { size: 1 }, note: a }
  drift: { settings: [{ size: 5 }] }
  drifted: 'settings.size: 1 => 5'
  after: { settings: { size: 2 }, note: b }
  shows: *note
  stores: { settings: [{ size: 5 }] }
ignored-key:
  type: Thing
  options: { ignoreChanges: ['tags["k.8"]', tags.owner] }
  before: { name: a, tags: { k.8: one, b: one } }
  drift: { tags: { k.8: one, b: one, owner: theirs } }
  drifted: 'tags.owner: added "theirs"'
  after: { name: a, tags: { k.8: two, b: two } }
  shows: '~ tags: { ~ b: "one" => "two" }'
  stores: { tags: { k.8: one, b: two, owner: theirs } }
ignored-map:
  type: Thing
  options: { ignoreChanges: ["tags.*"] }
  before: { name: a, tags: { a: one }, note: a }
  drift: { tags: { a: one, owner: theirs } }
  drifted: 'tags.owner: added "theirs"'
  after: { name: a, tags: { b: two }, note: b }
  shows: *note
  stores: { tags: { a: one, owner: theirs } }
ignored-everything:
  type: Blocks
  options: { ignoreChanges: ["*"] }
  before: { note: a, items: [{ name: a }] }
  drift: { note: theirs }
  drifted: 'note: "a" => "theirs"'
  after: { note: b, rules: [{ port: 1 }] }
  stores: { note: theirs }
ignored-set-member:
  type: Blocks
  options: { ignoreChanges: ["items[*].mode"] }
  before: { items: [{ name: a, mode: r }] }
  after: { items: [{ name: a, mode: w }] }
  stores: { item: [{ name: a, mode: r }] }
ignored-set-member-reordered:
  type: Blocks
  options: { ignoreChanges: ["items[*].mode"] }
  before: { items: [{ name: a, mode: r }, { name: b, mode: w }], note: a }
  drift: { item: [{ name: a, mode: theirs }, { name: b, mode: w }] }
  drifted: 'items[0].mode: "r" => "theirs"'
  after: { items: [{ name: b, mode: new }, { name: a, mode: new }], note: b }
  shows: *note
  stores: { item: [{ name: a, mode: theirs }, { name: b, mode: w }] }
ignored-set-member-of-a-last-element:
  type: Blocks
  options: { ignoreChanges: ["items[*].mode"] }
  before: { items: [{ name: a, mode: r }] }
  after: { items: [{ name: a, mode: w }, { name: b, mode: new }] }
  shows: '~ items: [ + [1]: { + mode: "new" + name: "b" } ]'
  stores: { item: [{ name: a, mode: r }, { name: b, mode: new }] }
# The engine overwrites the new element's `mode` before any plugin sees it.
ignored-set-member-of-a-first-element:
  type: Blocks
  options: { ignoreChanges: ["items[*].mode"] }
  before: { items: [{ name: a, mode: r }] }
  after: { items: [{ name: b, mode: new }, { name: a, mode: w }] }
  shows: '~ items: [ + [0]: { + mode: "r" + name: "b" } ]'
  warning: >-
    ignoreChanges: Pulumi gave a new element of items the ignored values of the old element at its index,
    whatever the program says; check the preview, or add new elements at the end
  stores: { item: [{ name: a, mode: r }, { name: b, mode: r }] }
ignored-set-member-ambiguous:
  type: Blocks
  options: { ignoreChanges: ["items[*].mode"] }
  before: { items: [{ name: a, mode: r }, { name: a, mode: w }, { name: b, mode: p }, { name: c, mode: q }] }
  after: { items: [{ name: b, mode: p }, { name: c, mode: q }, { name: a, mode: s }, { name: a, mode: t }] }
  warning: >-
    ignoreChanges: the elements of items cannot all be told apart without the ignored values, so each kept those
    of the closest element in the state; check the preview, or change one element at a time
ignored-member-of-a-last-list-element:
  type: Blocks
  options: { ignoreChanges: ["rules[*].protocol"] }
  before: { rules: [{ port: 80, protocol: tcp }] }
  drift: { rule: [{ port: 80, protocol: theirs, rule_id: rule-80 }] }
  drifted: 'rules[0].protocol: "tcp" => "theirs"'
  after: { rules: [{ port: 80, protocol: udp }, { port: 53, protocol: udp }] }
  shows: '~ rules: [ + [1]: { + port: 53 + protocol: "udp" } ]'
  stores: { rule: [{ port: 80, protocol: theirs, rule_id: rule-80 }, { port: 53, protocol: udp, rule_id: rule-53 }] }
ignored-member-of-moved-list-elements:
  type: Blocks
  options: { ignoreChanges: ["rules[*].protocol"] }
  before: { rules: [{ port: 53, protocol: udp }, { port: 80, protocol: tcp }] }
  after: { rules: [{ port: 80, protocol: tcp }] }
  shows: '~ rules: [ - [0]: { - port: 53 - protocol: "udp" - ruleId: "rule-53" } ]'
  stores: { rule: [{ port: 80, protocol: tcp, rule_id: rule-80 }] }
  sdk:
    shows: '~ rules: [ - [0]: { - password: [secret] - port: 53 - protocol: "udp" - ruleId: "rule-53" } ]'
    stores: { rule: [{ port: 80, protocol: tcp, rule_id: rule-53 }] }
# The engine makes the new object from what the program says, of which `Diff` hears nothing.
ignored-in-a-replacement:
  type: Sample
  options: { ignoreChanges: [note] }
  before: { zone: a, note: first }
  drift: { note: theirs }
  drifted: 'note: "first" => "theirs"'
  after: { zone: b, note: second }
  replaced: true
  shows: '~ zone: "a" => "b"'
  note: replacement is forced by zone
  stores: { zone: b, note: second }
ignored-list-index:
  type: Collections
  options: { ignoreChanges: ["words[0]"] }
  before: { words: [a, b] }
  drift: { word: [theirs, b] }
  drifted: 'words[0]: "a" => "theirs"'
  after: { words: [z, c, d] }
  shows: '~ words: [ ~ [1]: "b" => "c" + [2]: "d" ]'
  stores: { word: [theirs, c, d] }
# The provider is sent the checksum that it stored, and plans a checksum of that.
ignored-value-that-is-stored-as-a-hash:
  only: sdk
  type: Scripted
  options: { ignoreChanges: [script] }
  before: { script: first }
  after: { script: second }
