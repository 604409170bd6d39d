//! `examples/three-languages`, as its README runs it.

use std::env;
use std::path::PathBuf;

use ferrospan_tests::{Plugin, Postgres, Project, is_secret, tools};
use fs_err as fs;
use xtask::{cargo, workspace_root};

use super::{repetitions, stored};

const DATABASE: &str = "pulumi-resource-database";

/// `cargo xtask test` has built it beside the plugin. Otherwise it is built now.
fn database_plugin() -> PathBuf {
    if env::var_os("FERROSPAN_TEST_BINARY").is_none() {
        let build = cargo::command()
            .args(["build", "--package", DATABASE])
            .status();
        assert!(build.unwrap().success());
    }
    Plugin::Ferrospan.executable().with_file_name(DATABASE)
}

fn project(server: &Postgres) -> Project {
    let mut project = Project::new();
    let example = workspace_root().join("examples/three-languages");
    let program = fs::read_to_string(example.join("Pulumi.yaml")).unwrap();
    project.write(
        "project/Pulumi.yaml",
        program.replace("name: three-languages", "name: app"),
    );
    project.link("project/service", &example.join("service"));
    project.link(
        format!("pulumi/plugins/resource-database-v0.1.0/{DATABASE}"),
        &database_plugin(),
    );
    project.prepend_path(tools::PYTHON.path().unwrap().parent().unwrap());
    for (setting, value) in server.settings().as_object().unwrap() {
        let variable = format!("PG{}", setting.replace("username", "user").to_uppercase());
        project.set_env(&variable, value.to_string().trim_matches('"'));
    }
    for provider in [&tools::RANDOM, &tools::LOCAL, &tools::POSTGRESQL] {
        project.add(provider, &[]);
    }
    project
}

#[test]
fn a_yaml_program_wires_a_rust_handle_into_a_python_component_conformance() {
    let server = Postgres::start();
    let project = project(&server);
    let databases = || server.query("SELECT datname FROM pg_database WHERE datname = 'orders'");
    project.preview();
    let up = project.up();
    assert_eq!(databases(), ["orders"]);

    let state = project.state();
    let child = |token: &str| {
        state
            .resources
            .iter()
            .find(|it| it.token.ends_with(token))
            .unwrap()
    };
    let password = child(":Password").text("result");
    up.assert_never_says(&password);
    assert_eq!(
        fs::read_to_string(project.path("project/out/api.env")).unwrap(),
        format!("PORT=8080\nDATABASE_URL=postgresql://orders:{password}@localhost:5432/orders\n")
    );
    let file = stored(&project, "api-environment");
    assert!(is_secret(&file["inputs"]["content"]));
    let sources = file["propertyDependencies"]["content"].as_array().unwrap();
    for source in [":Password", ":Role", "/database:Database"] {
        assert!(
            sources.contains(&child(source).urn.as_str().into()),
            "{source}"
        );
    }
    assert!(
        child("database:index:Database").outputs["binding"].is_null(),
        "a handle is never stored"
    );

    for _ in 0..repetitions() / 2 {
        project.preview().assert_no_changes();
    }
    project.destroy();
    assert!(databases().is_empty() && !project.path("project/out/api.env").exists());
}
