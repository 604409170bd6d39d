use ferrospan_property::{Map, Output, Value};
use ferrospan_provider::Severity;
use ferrospan_transforms::{Alias, AliasParent, AliasSpec, Registration};

use crate::support::{Deployment, THING, assert_has, bag, thing, urn, yaml};

#[tokio::test]
async fn properties_change_by_path() {
    #[rustfmt::skip]
    let cases = [
        ("set: { spec.replicas: 3 }", "{}", "{ spec: { replicas: 3 } }"),
        ("set: { spec: { a: 1 } }", "{ spec: { b: 2 } }", "{ spec: { a: 1 } }"),
        (r#"set: { 'm["a.b/c"]': x }"#, "{ m: null }", "{ m: { a.b/c: x } }"),
        ("set: { 'l[1].a': 1 }", "{ l: [{}, {}] }", "{ l: [{}, { a: 1 }] }"),
        ("set: { 'l[*].a': 1 }", "{ l: [{ a: 0 }, {}] }", "{ l: [{ a: 1 }, { a: 1 }] }"),
        ("set: { 'spec.l[*].a': 1 }", "{}", "{}"),
        ("default: { a: 1, b: 1, c: 1 }", "{ a: false, b: null }", "{ a: false, b: 1, c: 1 }"),
        ("merge: { m: { a: { x: 1 }, b: 1 } }", "{ m: { a: { y: 2 }, b: 2 } }", "{ m: { a: { x: 1, y: 2 }, b: 1 } }"),
        ("merge: { l: [b, c], new: [a] }", "{ l: [a, b] }", "{ l: [a, b, c], new: [a] }"),
        ("remove: [a, m.b, 'l[*].c', 'no.such[3].path']", "{ a: 1, m: { b: 1 }, l: [{ c: 1 }] }", "{ m: {}, l: [{}] }"),
        ("remove: ['m.*', 'l[*]']", "{ m: { b: 1 }, l: [1] }", "{ m: {}, l: [] }"),
        ("remove: a, default: { a: 1 }", "{ a: 0 }", "{ a: 1 }"),
        ("name: { template: '{project}-{stack}-{type}-{name}-{{x}}' }", "{}", "{ name: 'shop-dev-thing-it-{x}' }"),
        ("name: { property: meta.id, template: '{name}' }", "{}", "{ meta: { id: it } }"),
        ("name: { template: '{name}' }", "{ name: own }", "{ name: own }"),
        ("name: { template: '{name}' }, override: true", "{ name: own }", "{ name: it }"),
    ];
    for (rule, before, after) in cases {
        let deployment = Deployment::of(&format!("[{{ {rule} }}]")).await;
        assert_eq!(
            deployment.register(thing("it", before)).await.properties,
            bag(after),
            "{rule}"
        );
    }
}

#[tokio::test]
async fn rules_run_in_list_order() {
    let deployment = Deployment::of(
        "[{ set: { a: 1 }, merge: { l: [1] } }, { set: { a: 2 }, merge: { l: [2] } }]",
    )
    .await;
    assert_eq!(
        deployment.register(thing("it", "{}")).await.properties,
        bag("{ a: 2, l: [1, 2] }")
    );
}

/// What a list holds is remembered from one merge to the next, which no other edit may outdate.
#[tokio::test]
async fn a_merge_sees_what_the_rules_before_it_did_to_the_list() {
    for (between, after) in [
        ("set: { m.other: 1 }", "{ l: [{ a: 1 }], other: 1 }"),
        ("set: { m.l: [b] }", "{ l: [b, { a: 1 }] }"),
        ("set: { m: { l: [] } }", "{ l: [{ a: 1 }] }"),
        ("set: { 'm.l[0].a': 2 }", "{ l: [{ a: 2 }, { a: 1 }] }"),
        (
            "merge: { 'm.*[*]': { a: 2 } }",
            "{ l: [{ a: 2 }, { a: 1 }] }",
        ),
        ("remove: 'm.l[*].a'", "{ l: [{}, { a: 1 }] }"),
        ("remove: 'm.l[*]'", "{ l: [{ a: 1 }] }"),
        ("remove: m, merge: { m.l: [] }", "{ l: [{ a: 1 }] }"),
    ] {
        let merge = "{ merge: { m: { l: [{ a: 1 }] } } }";
        let deployment = Deployment::of(&format!("[{merge}, {{ {between} }}, {merge}]")).await;
        let changed = deployment.try_register(thing("it", "m: { l: [] }")).await;
        assert_eq!(changed.unwrap().properties["m"], yaml(after), "{between}");
    }
}

#[tokio::test]
async fn a_path_that_cannot_be_followed_names_the_rule_and_the_resource() {
    let deployment = Deployment::of("[{ set: { ok: 1 } }, { set: { 'a[2].b': 1 } }]").await;
    for (properties, problem) in [
        ("{ a: text }", "a string has no `[2]`"),
        ("{ a: [] }", "the list has no item 2"),
    ] {
        let error = deployment
            .try_register(thing("it", properties))
            .await
            .unwrap_err();
        assert_has(
            &error,
            &format!(r#""it" ({THING}): rule 2: cannot change `a[2].b`: {problem}"#),
        );
    }
}

#[tokio::test]
async fn edits_keep_secrets_dependencies_and_unknowns() {
    let derived =
        |value: Value| Value::from(Output::new(value).with_dependencies([urn(THING, "source")]));
    let deployment = Deployment::of(
        "[{ set: { a.x: 1, b.x: 1, c.x: 1, d: 1 }, default: { e: 1 }, merge: { f: [1] } }]",
    )
    .await;
    let properties =
        |values: [Value; 6]| Map::from_iter("abcdef".chars().map(String::from).zip(values));
    let (empty, filled) = (yaml("{}"), yaml("{ x: 1 }"));
    let unknown = || Value::Unknown;
    let before = [
        Value::secret(empty.clone()),
        derived(empty),
        unknown(),
        Value::secret(0),
        unknown(),
        unknown(),
    ];
    let after = [
        Value::secret(filled.clone()),
        derived(filled),
        unknown(),
        Value::secret(1),
        unknown(),
        unknown(),
    ];
    let changed = deployment
        .register(Registration::custom(THING, "it", properties(before)))
        .await;
    assert_eq!(changed.properties, properties(after));
}

#[tokio::test]
async fn values_keep_the_marks_of_the_rules_around_them() {
    let source = urn(THING, "source");
    let rules =
        yaml("[{ set: { a: hunter2 }, name: { template: hunter2 }, tags: { hunter2: x } }]");
    let rules = Output::new(rules)
        .with_secret(true)
        .with_dependencies([source.clone()]);
    let deployment = Deployment::with(
        "{ scope: stack, awaited: true, explain: true }",
        rules.into(),
    )
    .await;
    let changed = deployment.register(thing("it", "{}")).await.properties;
    for key in ["a", "name", "tags"] {
        assert!(
            changed[key].contains_secret() && changed[key].dependencies().contains(&source),
            "{key}"
        );
    }
    assert_eq!(
        deployment.messages(Severity::Info),
        ["policy, rule 1: set a, named name, tagged tags"]
    );
}

#[tokio::test]
async fn a_preview_passes_unknown_values_on_and_leaves_out_unknown_rules() {
    let unknown = ferrospan_property::UNKNOWN_STRING;
    let rules = format!(
        "[{{ tags: {{ a: {unknown} }} }}, {{ match: {{ name: {unknown} }}, set: {{ b: 1 }} }}]"
    );
    let deployment = Deployment::of(&rules).await;
    let changed = deployment.register(thing("it", "{}")).await;
    assert_eq!(
        changed.properties,
        bag(&format!("tags: {{ a: {unknown} }}"))
    );
    assert_has(
        &deployment.messages(Severity::Warning).concat(),
        "leaves out rule 2, at match.name",
    );
}

#[tokio::test]
async fn an_update_leaves_out_no_rule() {
    let rule = Map::from([("tags".into(), Value::Unknown)]);
    for rules in [Value::Unknown, Value::from(vec![Value::from(rule)])] {
        let mut inputs = bag("scope: stack");
        inputs.insert("rules".into(), rules);
        let error = Deployment::construct_in(false, inputs).await.err().unwrap();
        assert_has(&error, "this update would have to leave out");
    }
}

#[tokio::test]
async fn every_option_is_set_and_lists_are_added_to() {
    let deployment = Deployment::of(
        "- options:
            protect: true
            retainOnDelete: true
            deleteBeforeReplace: false
            ignoreChanges: [own, 'tags.*']
            replaceOnChanges: [key]
            additionalSecretOutputs: [arn]
            customTimeouts: { create: 1h30m, delete: 90s }
            aliases: [{ name: 'old-{name}', noParent: true }, 'urn:pulumi:{stack}::{project}::old:index:Thing::{name}']",
    )
    .await;
    let mut resource = thing("it", "{}");
    resource.options.ignore_changes = vec!["own".into()];
    resource.options.custom_timeouts.update = Some("5m".into());

    let mut expected = resource.options.clone();
    (
        expected.protect,
        expected.retain_on_delete,
        expected.delete_before_replace,
    ) = (Some(true), Some(true), Some(false));
    expected.ignore_changes.push("tags.*".into());
    expected.replace_on_changes.push("key".into());
    expected.additional_secret_outputs.push("arn".into());
    (
        expected.custom_timeouts.create,
        expected.custom_timeouts.delete,
    ) = (Some("1h30m".into()), Some("90s".into()));
    let mut old = AliasSpec::default();
    (old.name, old.parent) = (Some("old-it".into()), AliasParent::None);
    expected.aliases = vec![Alias::Spec(old), Alias::Urn(urn("old:index:Thing", "it"))];
    assert_eq!(deployment.register(resource).await.options, expected);
}

#[tokio::test]
async fn an_import_reaches_only_its_own_stack_type_and_name() {
    let deployment = Deployment::of(
        "- import:
            dev: { 'acme:Thing': { a: id-a, own: id-rule }, 'acme:Other': { b: id-b } }
            org/shop/dev: { 'acme:*': { c: id-c } }
            org/blog/dev: { 'acme:*': { d: id-d } }
            dev2: { 'acme:*': { e: id-e } }",
    )
    .await;
    for (name, id) in [
        ("a", Some("id-a")),
        ("b", None),
        ("c", Some("id-c")),
        ("d", None),
        ("e", None),
    ] {
        assert_eq!(
            deployment
                .register(thing(name, "{}"))
                .await
                .options
                .import
                .as_deref(),
            id,
            "{name}"
        );
    }
    let mut own = thing("own", "{}");
    own.options.import = Some("id-own".into());
    assert_eq!(
        deployment.register(own).await.options.import.unwrap(),
        "id-own"
    );

    let namesake = thing("a", "{}").with_parent(urn("acme:index:Site", "site"));
    assert_has(
        &deployment.try_register(namesake).await.unwrap_err(),
        "cannot be adopted twice",
    );
}
