//! The code from an import describes its object.

mod aws;
mod fixtures;
mod kubernetes;
mod services;

use std::collections::BTreeMap;

use ferrospan_tests::{Op, Project, Run, differences, is_secret};
use serde_json::{Value, json};

/// A project whose program is what `pulumi import` generated.
struct Imported<'a> {
    project: &'a Project,
    run: Run,
    resources: Value,
}

impl<'a> Imported<'a> {
    /// Imports `(type, name, ID)`s, where a type is written as in a YAML program.
    #[track_caller]
    fn new(project: &'a Project, objects: &[(&str, &str, &str)]) -> Self {
        let tokens = Vec::from_iter(objects.iter().map(|(kind, ..)| token(kind)));
        let objects = tokens.iter().zip(objects);
        let objects = Vec::from_iter(objects.map(|(token, (_, name, id))| (&**token, *name, *id)));
        let (run, code) = project.import_code(&objects);
        println!("{code}");
        project.program(&code);
        let mut program: Value = serde_saphyr::from_str(&code).unwrap();
        Self {
            project,
            run,
            resources: program["resources"].take(),
        }
    }

    fn properties(&self, name: &str) -> &Value {
        &self.resources[name]["properties"]
    }

    /// Pulumi's generator writes a secret's value out, but the state and the display must not.
    #[track_caller]
    fn assert_secret(&self, name: &str, property: &str) {
        assert!(is_secret(&self.project.state()[name].inputs[property]));
        self.run.assert_never_says("hunter2");
    }

    /// The path of each null and each empty value in the code.
    fn filler(&self) -> Vec<String> {
        fn search(value: &Value, path: String) -> Vec<String> {
            let parts: Vec<(String, _)> = match value {
                Value::Object(members) => members.iter().map(|(k, v)| (k.clone(), v)).collect(),
                Value::Array(items) => (0..).map(|i: u32| i.to_string()).zip(items).collect(),
                _ if value.is_null() || value == "" => Vec::new(),
                _ => return Vec::new(),
            };
            if parts.is_empty() {
                return vec![path];
            }
            let parts = parts.into_iter();
            Vec::from_iter(parts.flat_map(|(key, part)| search(part, format!("{path}.{key}"))))
        }
        let names = self.resources.as_object().unwrap().keys();
        Vec::from_iter(names.flat_map(|name| search(self.properties(name), name.clone())))
    }

    /// Asserts that the code previews empty but for `remaining`, and that the import warned of just
    /// those, naming these paths.
    #[track_caller]
    fn assert_previews(&self, remaining: &[(&str, Op, &str)]) {
        let mut warned = self.run.messages("warning");
        warned.retain(|warning| warning.contains("the imported inputs"));
        warned.sort_unstable();
        let expected = remaining.iter().map(|(name, op, path)| {
            let action = if *op == Op::Replace {
                "a replacement"
            } else {
                "an update"
            };
            format!(
                "{name}: the imported inputs still plan {action}, for '{path}'. Check the preview \
                 before the next update"
            )
        });
        assert_eq!(warned, Vec::from_iter(expected), "\n{}", self.run);

        let expected = Vec::from_iter(remaining.iter().map(|&(name, op, _)| (name, op)));
        // An import stores the default provider's settings unchecked. Pulumi shows no step for that.
        let preview = self.project.preview();
        let mut changes = preview.changes();
        changes.retain(|(name, _)| !name.starts_with("default_"));
        assert_eq!(changes, expected, "\n{preview}");
    }

    /// Destroys the objects, runs the code, and returns where `look` then sees a difference.
    #[track_caller]
    fn differences_when_made_anew(
        &self,
        look: impl Fn() -> BTreeMap<String, Value>,
    ) -> Vec<String> {
        let before = look();
        self.project.destroy();
        assert!(look().len() < before.len());
        let names = self.resources.as_object().unwrap().keys();
        let creates = Vec::from_iter(names.map(|name| (name.as_str(), Op::Create)));
        self.project.up().assert_changes(&creates);
        differences(&json!(before), &json!(look()))
    }

    #[track_caller]
    fn assert_makes_equal(&self, look: impl Fn() -> BTreeMap<String, Value>) {
        assert_eq!(self.differences_when_made_anew(look), [""; 0]);
    }
}

fn token(kind: &str) -> String {
    let (package, kind) = kind.split_once(':').unwrap();
    let module = kind[..1].to_lowercase() + &kind[1..];
    format!("{package}:index/{module}:{kind}")
}
