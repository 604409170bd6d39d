use ferrospan_property::{Map, Value};

use crate::support::{Deployment, assert_has, bag, yaml};

async fn error_of(inputs: Map) -> String {
    Deployment::construct(inputs)
        .await
        .err()
        .expect("the inputs were accepted")
}

#[tokio::test]
async fn a_mistake_is_told_with_its_place_and_its_cure() {
    #[rustfmt::skip]
    let cases = [
        ("tag: { a: b }", ": there is no key `tag`. Did you mean `tags`?"),
        ("depends_on: {}", ": there is no key `depends_on`. Did you mean `dependsOn`?"),
        ("protect: true", ": there is no key `protect`. Did you mean to put it under `options`?"),
        ("match: { zzz: a }, remove: a", ", at match: there is no key `zzz`. Use one of `type`, `name`, `stack`, `properties`, `under`, `exclude`"),
        ("match: { name: a }", ": it does nothing"),
        ("match: null, remove: a", ", at match: expected a map, but found nothing"),
        ("match: { exclude: [{}] }, remove: a", ", at match.exclude[0]: this would fit every resource"),
        ("set: { a: 1 }, override: true", ": `override` does nothing without `name` or `tags` or `import`"),
        ("set: { 'a[': 1 }", r#", at set["a["]: `a[` is not a property path"#),
        ("set: { a: null }", ", at set.a: there is no value"),
        ("remove: ['a[0]']", ", at remove[0]: an item cannot be removed by position"),
        ("tags: { version: 1.10 }", ", at tags.version: expected text, but found a number. Put it in quotes"),
        ("name: web", ", at name: expected a map, but found text"),
        ("name: { property: a }", ", at name: the key `template` is missing"),
        ("name: { template: '{stak}' }", ", at name.template: there is no placeholder `{stak}`. Did you mean `stack`?"),
        ("name: { template: '${stack}' }", ", at name.template: remove the `$` before `{stack}`"),
        ("name: { template: '{name' }", ", at name.template: a brace has no partner"),
        ("import: { '*': {} }", r#", at import["*"]: this key must be the exact name of one stack"#),
        ("import: { 'acme:Thing': { a: id } }", r#", at import["acme:Thing"]: this key must be the exact name"#),
        ("options: { protect: 'yes' }", ", at options.protect: expected true or false, but found text"),
        ("options: { customTimeouts: { create: 5 min } }", ", at options.customTimeouts.create: `5 min` is not a duration"),
        ("options: { additionalSecretOutputs: [a.b] }", ", at options.additionalSecretOutputs[0]: Pulumi can only"),
        ("options: { aliases: [old] }", r#", at options.aliases[0]: "old" is not a URN"#),
        ("dependsOn: { name: a }", ", at dependsOn: the key `via` is missing"),
        ("dependsOn: { name: 'a*', via: b }", ", at dependsOn.name: nothing tells when"),
        ("dependsOn: { name: a, via: b, timeout: 99999999999999999999h }", ", at dependsOn.timeout: `9"),
    ];
    let rules: Vec<_> = cases
        .iter()
        .map(|(rule, _)| format!("{{ {rule} }}"))
        .collect();
    let error = error_of(bag(&format!(
        "{{ scope: stack, rules: [{}] }}",
        rules.join(", ")
    )))
    .await;
    assert_eq!(error.lines().count(), cases.len(), "{error}");
    for ((number, line), (_, expected)) in (1..).zip(error.lines()).zip(cases) {
        assert_has(line, &format!("rule {number}{expected}"));
    }
}

#[tokio::test]
async fn the_components_own_inputs_are_checked() {
    for (inputs, expected) in [
        (
            "{ rules: [] }",
            "the key `scope` is missing. Use one of `stack`, `children`",
        ),
        (
            "{ scope: child, rules: [] }",
            "scope: there is no such scope. Did you mean `children`?",
        ),
        (
            "{ scope: children, awaited: true, rules: [] }",
            "`awaited` is only for the scope `stack`",
        ),
        ("{ scope: stack, rule: [] }", "Did you mean `rules`?"),
        (
            "{ scope: stack, rules: null }",
            "give either `rules` or `file`",
        ),
        (
            "{ scope: stack, rules: [], file: a }",
            "declare a second component",
        ),
        (
            "{ scope: stack, rules: {} }",
            "rules: expected a list, but found a map",
        ),
        ("{ scope: stack, file: absent.yaml }", "/absent.yaml"),
    ] {
        assert_has(&error_of(bag(inputs)).await, expected);
    }
}

#[tokio::test]
async fn a_mistake_in_a_secret_does_not_quote_it() {
    let mut inputs = bag("scope: stack");
    let rules =
        yaml("[{ name: { template: '{hunter2}' } }, { import: { dev: { t: { a: hunter2 } } } }]");
    inputs.insert("rules".into(), Value::secret(rules));
    let error = error_of(inputs).await;
    assert!(
        error.lines().count() == 2 && !error.contains("hunter2"),
        "{error}"
    );
}
