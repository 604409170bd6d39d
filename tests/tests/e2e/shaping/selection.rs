//! `--include` and `--exclude`, and what `package add` says.

use base64::prelude::{BASE64_STANDARD, Engine};
use ferrospan_tests::{Plugin, Project, tools};
use serde_json::{Value, json};

use super::{schema, tokens};

#[test]
fn globs_are_expanded_into_the_parameter() {
    let project = Project::new();
    let flags = ["--include", "random_p*,*_uuid*", "--exclude", "*7,*word"];
    let schema = schema(&project, &tools::RANDOM, &flags);
    let expected = ["pet:Pet", "uuid4:Uuid4", "uuid:Uuid"].map(|it| format!("random:index/{it}"));
    assert_eq!(tokens(&schema, "resources"), expected);

    let value = schema["parameterization"]["parameter"].as_str().unwrap();
    let value: Value = serde_json::from_slice(&BASE64_STANDARD.decode(value).unwrap()).unwrap();
    assert_eq!(
        value["includes"],
        json!(["random_pet", "random_uuid", "random_uuid4"])
    );
    assert_eq!(
        value["excludes"],
        json!(["random_uuid7", "random_password"])
    );
}

#[test]
fn a_selection_that_leaves_nothing_is_refused() {
    let (project, random) = (Project::new(), tools::RANDOM.path().unwrap());
    let add = |flags: &[&str]| {
        let run = project
            .package("add", &[&[random.to_str().unwrap()], flags].concat())
            .failed();
        run.assert_says("leave none of the provider's");
        assert!(!project.path("project/sdks").exists());
        run
    };
    add(&["--include=random_pets"]).assert_says("Did you mean random_pet?");
    add(&["--include=aws_*"]).assert_says("aws_*");
    add(&["--exclude=*"]);
    add(&["--include=random_pe*", "--exclude=*t"]);
}

#[test]
fn unusual_names_take_one_line() {
    let mut project = Project::new();
    project.set_env("FIXTURE_TYPES", "clashes");
    let run = project.add(&tools::SDK_FIXTURE, &[]);
    run.assert_never_says("has a suffix");
    assert_eq!(
        run.text().matches("`ferrospan check` lists").count(),
        1,
        "{run}"
    );
}

#[test]
fn the_go_plugins_place_has_only_the_go_plugins_names() {
    let (project, random) = (Project::with(Plugin::DropIn), tools::RANDOM.path().unwrap());
    let run = project.package("add", &[random.to_str().unwrap(), "--modules"]);
    run.failed().assert_says("pulumi package add ferrospan");
}
