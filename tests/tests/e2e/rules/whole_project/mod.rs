//! The rules that `ferrospan rules init` puts in front of a project's language host.

mod ordering;
mod reach;
mod set_up;
mod stand_in;

use ferrospan_tests::{Project, Run, tools};
use fs_err as fs;
use serde_json::{Value, json};

const FILE: &str = "project/Pulumi.yaml";
const TYPES: &str = "sdk_thing,sdk_slow";

#[derive(Clone, Copy)]
enum Language {
    Yaml,
    Python,
}

/// Declares a module that runs the function of the same name under each language host.
macro_rules! in_each_language {
    ($name:ident) => {
        mod $name {
            #[test]
            fn yaml() {
                super::$name(super::Language::Yaml);
            }

            #[test]
            fn python() {
                super::$name(super::Language::Python);
            }
        }
    };
}
use in_each_language;

/// A project that has the SDK fixture, and takes its resources from [`declare`].
fn project_in(language: Language) -> Project {
    let mut project = Project::new();
    let provider = tools::SDK_FIXTURE.path().unwrap();
    let parameters = [provider.to_str().unwrap(), "--include", TYPES];
    match language {
        Language::Yaml => drop(project.package("add", &parameters).succeeded()),
        Language::Python => {
            project.switch_to_python(&[&parameters]);
            project.write(
                "project/__main__.py",
                include_str!("../../../../programs/python/declared.py"),
            );
        }
    }
    project
}

fn declare(project: &Project, resources: Value) {
    project.program(json!({ "resources": resources }));
}

fn thing(note: &str) -> Value {
    json!({ "type": "sdk:Thing", "properties": { "note": note } })
}

/// `ferrospan rules`, whether it succeeds or not.
fn rules(project: &Project, arguments: &[&str]) -> Run {
    project.ferrospan(&[&["rules"], arguments].concat())
}

fn turn_on(project: &Project, text: &str) {
    project.write("project/rules.yaml", text);
    rules(project, &["init"]).succeeded();
}

fn read(project: &Project, file: &str) -> String {
    fs::read_to_string(project.path(file)).unwrap()
}
