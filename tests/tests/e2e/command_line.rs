//! `ferrospan check`, `schema` and `cache`, and the validation that `pulumi package add` shares.

use ferrospan_tests::{Client, Fixture, Package, Plugin, Project, Run, Sandbox, tools};
use serde_json::{Value, json};

fn ferrospan(sandbox: &Sandbox, args: &[&str]) -> Run {
    sandbox.run(Plugin::Ferrospan.executable(), args)
}

fn path(provider: &ferrospan_tests::Tool) -> String {
    provider.path().unwrap().to_str().unwrap().to_owned()
}

#[test]
fn check_lists_every_unusual_name_and_type() {
    let mut sandbox = Sandbox::new();
    sandbox.set_env("FIXTURE_TYPES", "clashes:tuples");
    let findings = ferrospan(
        &sandbox,
        &["check", &path(&tools::FRAMEWORK_FIXTURE), "--json"],
    )
    .succeeded()
    .json();
    let place = |finding: &Value| {
        ["severity", "terraformPath", "pulumiPath"]
            .map(|key| finding[key].as_str().unwrap())
            .join(" ")
    };
    assert_eq!(
        Vec::from_iter(findings.as_array().unwrap().iter().map(place)),
        [
            "note framework_a.b_c framework:index/a:A.bCs",
            "note framework_clash.foo1 framework:index/clash:Clash.foo1V2",
            "note framework_reserved.pulumi framework:index/reserved:Reserved.pulumiInfo",
            "note framework_reserved.urn framework:index/reserved:Reserved.frameworkUrn",
            "note framework_securitypolicy framework:index/securitypolicyV2:SecuritypolicyV2",
            "note framework_tuple.holder.pair framework:index/tuple:Tuple.holder.pair",
            "note framework_tuple.pair framework:index/tuple:Tuple.pair",
        ]
    );
}

#[test]
fn a_failed_self_check_fails_check_and_warns_in_package_add() {
    let mut project = Project::new();
    let broken = json!({ "resources": { "broken": { "fields": { "size": { "type": "int", "mode": "required", "default": 1 } } } } });
    let types = project.write("types.json", broken.to_string());
    project.set_env("FIXTURE_TYPES", types);

    let checked = ferrospan(&project, &["check", &path(&tools::SDK_FIXTURE)]).failed();
    checked
        .assert_says("error: provider (pulumi:providers:sdk): its check of its own schemas failed");
    checked
        .assert_says("sdk_broken")
        .assert_says("sdk_reserved.urn")
        .assert_says("errors: 1, notes: 3");
    project
        .add(&tools::SDK_FIXTURE, &[])
        .assert_says("sdk_broken")
        .assert_says("not the usual ones: 3,");
}

#[test]
fn schema_prints_the_package_or_one_type() {
    let (sandbox, provider) = (Sandbox::new(), path(&tools::SDK_FIXTURE));
    let package = ferrospan(
        &sandbox,
        &["schema", &provider, "--include", "sdk_required"],
    )
    .succeeded()
    .json();
    assert_eq!(
        Vec::from_iter(package["resources"].as_object().unwrap().keys()),
        ["sdk:index/required:Required"]
    );

    let table = ferrospan(&sandbox, &["schema", &provider, "sdk_required"])
        .succeeded()
        .stdout;
    assert_eq!(
        table,
        "resource sdk_required is sdk:index/required:Required\n\n\
         TERRAFORM  PULUMI      TYPE\n\
         id         requiredId  string          optional, computed\n\
         part       parts       list of object  required\n  \
           size       size      number          required\n\
         text       text        string          required\n"
    );
    ferrospan(&sandbox, &["schema", &provider, "sdk_requierd"])
        .failed()
        .assert_says("Did you mean sdk_required?");
}

#[test]
fn cache_warms_a_project_lists_it_and_cleans_only_its_own() {
    let sandbox = Sandbox::new();
    let provider = sandbox.link(
        "project/terraform-provider-sdk",
        &tools::SDK_FIXTURE.path().unwrap(),
    );
    let packages =
        json!({ "sdk": { "source": "ferrospan", "parameters": ["./terraform-provider-sdk"] } });
    sandbox.write(
        "project/Pulumi.yaml",
        json!({ "name": "app", "packages": packages }).to_string(),
    );
    ferrospan(&sandbox, &["cache", "warm"]).succeeded();
    ferrospan(&sandbox, &["cache", "list"])
        .succeeded()
        .assert_says(provider.to_str().unwrap());

    let fixture = Fixture::of(&sandbox);
    fixture.take_calls();
    Client::configured(
        Plugin::Ferrospan,
        &sandbox,
        &Package::local(&provider, &[]),
        &json!({}),
    );
    assert!(
        fixture
            .take_calls()
            .iter()
            .all(|call| call["call"] != "GetProviderSchema")
    );

    let bystander = sandbox.write("pulumi/ferrospan/notes.txt", "mine");
    ferrospan(&sandbox, &["cache", "clean"])
        .succeeded()
        .assert_never_says("terraform-provider-sdk");
    assert_eq!(
        Vec::from_iter(
            bystander
                .parent()
                .unwrap()
                .read_dir()
                .unwrap()
                .map(|entry| entry.unwrap().path())
        ),
        [bystander]
    );
}

#[test]
fn a_broken_project_file_is_told_by_its_place_alone() {
    let sandbox = Sandbox::new();
    let text = "name: app\nvariables:\n  key: { fn::secret: hunter2 ]\n";
    sandbox.write("project/Pulumi.yaml", text);
    for command in [&["lock"][..], &["cache", "warm"]] {
        ferrospan(&sandbox, command)
            .failed()
            .assert_says("Pulumi.yaml: it is not valid YAML, at line 3")
            .assert_never_says("hunter2");
    }
}

#[test]
fn pulumi_takes_a_schema_with_a_hyphenated_block() {
    let mut project = Project::new();
    let block = json!({ "type": "list", "nesting": "block", "fields": { "x": {} } });
    let types = json!({ "resources": { "odd": { "fields": { "a-b": block } } } });
    let types = project.write("types.json", types.to_string());
    project.set_env("FIXTURE_TYPES", types);
    let schema = project.package(
        "get-schema",
        &[&path(&tools::SDK_FIXTURE), "--include", "sdk_odd"],
    );
    assert!(schema.succeeded().json()["types"]["sdk:index/OddA_b:OddA_b"].is_object());
}

#[test]
fn bash_completes_commands_and_flags() {
    let sandbox = Sandbox::new();
    let script = ferrospan(&sandbox, &["completions", "bash"]).succeeded();
    sandbox.write("project/script", script.stdout);
    let complete = |line: &str| {
        let program = format!(
            r#". ./script; COMP_WORDS=({line}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            _ferrospan ferrospan "${{COMP_WORDS[COMP_CWORD]}}" "${{COMP_WORDS[COMP_CWORD - 1]}}"
            echo "${{COMPREPLY[@]}}""#
        );
        sandbox.run("bash", &["-c", &program]).succeeded().stdout
    };
    assert_eq!(complete("ferrospan ex"), "export-tfstate\n");
    assert_eq!(complete("ferrospan rules check --st"), "--stack\n");
    assert_eq!(complete("ferrospan install --as t"), "terraform-provider\n");
    ferrospan(&sandbox, &["completions", "csh"])
        .failed()
        .assert_says("zsh");
}
