//! Ferrospan in the place of Pulumi's Go plugin, which these tests run beside it as the oracle.

mod install;
mod interface;
mod names;
mod registry;
mod schema;
mod stacks;
mod stored;

use std::collections::BTreeSet;

use ferrospan_tests::Project;
use fs_err as fs;
use serde_json::Value;

/// Fails with each place at which the Go plugin's JSON and ours differ.
#[track_caller]
fn assert_alike(what: &str, go: &Value, ours: &Value) {
    assert_differ_only(what, go, ours, &[]);
}

/// The same, but for the `intended` differences, each of which must be there.
#[track_caller]
fn assert_differ_only(what: &str, go: &Value, ours: &Value, intended: &[&str]) {
    const SHOWN: usize = 60;
    let mut found = Vec::new();
    differences("", Some(go), Some(ours), &mut found);
    for difference in intended {
        match found.iter().position(|it| it == difference) {
            Some(position) => drop(found.remove(position)),
            None => found.push(format!("expected, but not found: {difference}")),
        }
    }
    assert!(
        found.is_empty(),
        "{what}: {} differences\n{}",
        found.len(),
        found[..found.len().min(SHOWN)].join("\n")
    );
}

fn differences(path: &str, go: Option<&Value>, ours: Option<&Value>, found: &mut Vec<String>) {
    match (go, ours) {
        _ if go == ours => {}
        (Some(Value::Object(go)), Some(Value::Object(ours))) => {
            for key in BTreeSet::from_iter(go.keys().chain(ours.keys())) {
                differences(&format!("{path}/{key}"), go.get(key), ours.get(key), found);
            }
        }
        (Some(Value::Array(go)), Some(Value::Array(ours))) if go.len() == ours.len() => {
            for (index, (go, ours)) in go.iter().zip(ours).enumerate() {
                differences(&format!("{path}/{index}"), Some(go), Some(ours), found);
            }
        }
        _ => {
            let [go, ours] = [go, ours].map(|it| it.map_or("nothing".into(), Value::to_string));
            found.push(format!("{path}: Go has {go:.200}, we have {ours:.200}"));
        }
    }
}

/// What `package add` wrote for each package: its name, version and parameter value.
fn declarations(project: &Project) -> Value {
    let packages = fs::read_dir(project.path("project/sdks")).unwrap();
    let files = packages.flat_map(|package| fs::read_dir(package.unwrap().path()).unwrap());
    let entries = files.map(|file| {
        let file = file.unwrap();
        let text = fs::read_to_string(file.path()).unwrap();
        (file.file_name().into_string().unwrap(), text)
    });
    entries.collect()
}

/// Takes a member out of `object`, if it is an object that has one.
fn remove(object: &mut Value, key: &str) -> Option<Value> {
    object.as_object_mut()?.remove(key)
}

/// The members of `object`, or none if it is anything else.
fn members(object: &mut Value) -> impl Iterator<Item = (&String, &mut Value)> {
    object.as_object_mut().into_iter().flatten()
}
