//! What imports nothing, and says why.

use ferrospan_tests::{Fixture, Plugin, TerraformFolder};
use serde_json::json;

use super::{PROGRAM, adopt_piped, applied_on_fixtures, assert_nowhere, read, try_adopt};

const SECRET: &str = "correct-horse-battery";
const ONE: &str = r#"resource "sdk_thing" "it" { password = "correct-horse-battery" }"#;

#[test]
fn an_unusable_state_is_named_and_never_quoted() {
    let project = applied_on_fixtures(ONE);
    let whole = read(&project, "terraform/terraform.tfstate");
    for (state, cause) in [
        (whole[..whole.len() - 40].to_owned(), "cut short"),
        (String::new(), "empty"),
        (
            json!({ "serial": 1, "encrypted_data": "abc", "encryption_version": "v0" }).to_string(),
            "encrypted",
        ),
        (
            json!({ "version": 3, "modules": [] }).to_string(),
            "before Terraform 0.12",
        ),
        (json!({ "version": 5 }).to_string(), "format 5"),
        (
            json!({ "format_version": "1.0", "values": {} }).to_string(),
            "another of Terraform's files",
        ),
        (
            json!({ "version": 4, "resources": SECRET }).to_string(),
            "from line 1",
        ),
        (
            whole.replace("\"attributes\"", "\"attributes_flat\""),
            "Terraform 0.11",
        ),
        (
            whole.replace("sdk_thing", "sdk_thong"),
            "Did you mean sdk_thing?",
        ),
        (
            whole.replace("\"schema_version\":0", "\"schema_version\":7"),
            "version 7",
        ),
    ] {
        project.write("bad", state);
        adopt_piped(&project, "cat ../bad", "--yes")
            .failed()
            .assert_says(cause)
            .assert_never_says(SECRET);
    }
    try_adopt(&project, &["--only", "sdk_thing.if"])
        .failed()
        .assert_says("Did you mean sdk_thing.it?");
    let backend = json!({ "version": 3, "backend": { "type": "s3" } }).to_string();
    TerraformFolder(&project).write(".terraform/terraform.tfstate", backend);
    try_adopt(&project, &["--yes"])
        .failed()
        .assert_says("state pull | ferrospan adopt -");
    assert_eq!(project.state().names(), [""; 0]);

    let utf16 = "iconv -t UTF-16 ../terraform/terraform.tfstate";
    adopt_piped(&project, utf16, "--yes")
        .succeeded()
        .assert_says("Imported 1 object.");
}

#[test]
fn nothing_changes_without_a_yes_and_no_file_is_overwritten() {
    let project = applied_on_fixtures(ONE);
    let settings = read(&project, "project/Pulumi.test.yaml");
    try_adopt(&project, &[])
        .failed()
        .assert_says("import sdk:Thing it, from sdk_thing.it")
        .assert_says("--yes");
    project.write(PROGRAM, "resources: {}");
    try_adopt(&project, &["--yes", "--out", "Main.yaml"])
        .failed()
        .assert_says("never overwritten");
    let answer = |word| {
        let command = format!(
            "echo {word} | {:?} adopt ../terraform",
            Plugin::Ferrospan.executable()
        );
        project.run("sh", &["-c", &command])
    };
    answer("no").failed();
    assert_eq!(
        (
            &*read(&project, PROGRAM),
            read(&project, "project/Pulumi.test.yaml")
        ),
        ("resources: {}", settings)
    );
    assert_eq!(project.state().names(), [""; 0]);
    answer("y").succeeded();
}

#[test]
fn an_import_that_fails_leaves_no_secret_and_can_be_run_again() {
    let project = applied_on_fixtures(ONE);
    let fixture = Fixture::of(&project);
    // The first is our own, and the second that of Pulumi's import.
    fixture.inject(
        &json!([{ "call": "ConfigureProvider", "action": "error", "skip": 1, "times": 1 }]),
    );
    try_adopt(&project, &["--yes"])
        .failed()
        .assert_says("injected error in ConfigureProvider");
    assert_nowhere(&project, &[SECRET]);
    project.program(try_adopt(&project, &["--yes"]).succeeded().stdout);
    project.preview().assert_no_changes();
}

#[test]
fn another_object_of_the_same_name_is_not_taken_for_it() {
    let project = applied_on_fixtures(ONE);
    project.program("resources: { it: { type: sdk:Thing } }");
    project.up();
    try_adopt(&project, &["--yes"])
        .failed()
        .assert_says("is another object");
}

#[test]
fn an_alias_with_no_configuration_asks_for_its_settings() {
    let project = applied_on_fixtures(
        "provider \"sdk\" {\nalias = \"far\"\nregion = \"far\"\n}\nresource \"sdk_thing\" \"it\" { provider = sdk.far }",
    );
    let pull = "cat ../terraform/terraform.tfstate";
    adopt_piped(&project, pull, "--yes")
        .failed()
        .assert_says("sdkFarRegion");
    project
        .pulumi(&["config", "set", "sdkFarMaxRetries", "--", "-1"])
        .succeeded();
    adopt_piped(&project, pull, "--yes")
        .failed()
        .assert_says("nothing was imported");
    project
        .pulumi(&["config", "set", "sdkFarMaxRetries", "2"])
        .succeeded();
    project
        .pulumi(&["config", "set", "sdkFarInsecure", "true"])
        .succeeded();
    project.set_secret("sdkFarToken", SECRET);
    project.program(
        adopt_piped(&project, pull, "--yes --configuration ../terraform")
            .succeeded()
            .stdout,
    );
    assert!(read(&project, PROGRAM).contains("region: far"));
    assert_nowhere(&project, &[SECRET]);
    project.preview().assert_no_changes();
}
