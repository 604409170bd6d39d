//! Rust's transforms on Python's components, and the reverse.

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;

use ferrospan_property::{Map, Value};
use ferrospan_provider::{ComponentContext, ConstructRequest};
use ferrospan_tests::{is_secret, reveal, tools};
use ferrospan_transforms::{Registration, Transform, typed};
use fs_err as fs;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::kit::{Kit, THING, thing};
use super::{repetitions, stored};

const PROGRAMS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/programs/python");

#[derive(Deserialize, Serialize)]
struct Signed {
    trail: Vec<String>,
}

fn sign(signature: &'static str) -> impl Transform {
    typed(THING, move |mut thing: Registration<Signed>| async move {
        thing.properties.trail.push(signature.into());
        Ok(thing)
    })
}

#[test]
fn python_transforms_reach_a_rust_child_in_the_engines_order_conformance() {
    for _ in 0..repetitions() / 2 {
        let kit = Kit::serve(|site: ComponentContext, _| async move {
            site.add_stack_transform(sign("stack: rust")).await?;
            let child = thing("child")
                .with_property("trail", Value::Array(vec![]))
                .with_transform(site.handle(sign("own: first"))?)
                .with_transform(site.handle(sign("own: second"))?);
            let token = site.register(child).await?.output("token");
            Ok(Map::from([("token".into(), token)]))
        });
        let run = kit.run(
            tools::PYTHON.path().unwrap(),
            &[&format!("{PROGRAMS}/kit_program.py")],
        );
        assert_eq!(run.succeeded().json(), json!({ "same": 5 }));

        let order = [
            "own: first",
            "own: second",
            "parent",
            "grandparent",
            "stack: python",
            "stack: rust",
        ];
        let child = stored(&kit, "child");
        assert_eq!(child["inputs"]["trail"], json!(order));
        assert_eq!(
            child["retainOnDelete"], true,
            "the caller's option is inherited"
        );

        let state = kit.state();
        assert_eq!(child["parent"], state["site"].urn);
        assert_eq!(
            state["extra"].inputs["trail"],
            json!(order[2..]),
            "a method's child"
        );
        let outputs =
            json!({ "token": "token-for-child", "added": { "token": "token-for-extra" } });
        assert_eq!(reveal(state.outputs()), outputs);
        assert!(is_secret(&state.outputs()["token"]) && is_secret(&state["site"].outputs["token"]));
    }
}

#[derive(Deserialize, Serialize)]
struct Tagged {
    note: String,
    tags: BTreeMap<String, String>,
}

#[test]
fn a_rust_transform_reaches_a_python_child_conformance() {
    let kit = Kit::serve(|site: ComponentContext, _: ConstructRequest| async move {
        let token = site.register(thing("source")).await?.output("token");
        let tag = typed(THING, |mut thing: Registration<Tagged>| async {
            thing.properties.tags.insert("b".into(), "2".into());
            thing.properties.note.make_ascii_uppercase();
            thing.options.ignore_changes.push("legacy".into());
            Ok(thing)
        });
        site.add_stack_transform(tag).await?;
        Ok(Map::from([("token".into(), token)]))
    });
    let python = tools::PYTHON.path().unwrap();
    let script = format!(
        "#!/bin/sh\nexec '{}' '{PROGRAMS}/kit_component.py' \"$@\"\n",
        python.display()
    );
    let plugin = kit.write(
        "pulumi/plugins/resource-pykit-v1.0.0/pulumi-resource-pykit",
        script,
    );
    fs::set_permissions(plugin, PermissionsExt::from_mode(0o755)).unwrap();
    kit.program(json!({ "resources": {
        "site": { "type": "kit:Site" },
        "pair": { "type": "pykit:Pair", "properties": { "note": "${site.token}" } },
    }}));

    // The note is unknown here, and the transform still adds the tag.
    assert_eq!(
        kit.preview().step("plain").inputs["tags"],
        json!({ "a": "1", "b": "2" })
    );
    kit.up()
        .assert_never_says("hunter2")
        .assert_never_says("TOKEN-FOR");
    let state = kit.state();
    let (plain, hidden) = (&state["plain"].inputs, &state["hidden"].inputs);
    assert_eq!(plain["tags"], json!({ "a": "1", "b": "2" }));
    assert_eq!(reveal(&hidden["tags"]), json!({ "a": "hunter2", "b": "2" }));
    assert_eq!(reveal(&plain["note"]), "TOKEN-FOR-SOURCE");
    assert!(is_secret(&hidden["tags"]) && is_secret(&plain["note"]));
    assert!(state["plain"].dependencies.contains(&state["site"].urn));
    assert_eq!(stored(&kit, "plain")["ignoreChanges"], json!(["legacy"]));
    for _ in 0..repetitions() / 2 {
        kit.preview().assert_no_changes();
    }
}
