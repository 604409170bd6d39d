//! Whole projects on real providers: applied by OpenTofu, adopted, edited and destroyed.

use ferrospan_tests::{Kubernetes, Moto, Op, Plugin, Project, TerraformFolder, Vault, tools};
use fs_err as fs;
use serde_json::json;

use super::{
    PROGRAM, adopt, adopt_piped, assert_nowhere, project_with, read, replace_in, try_adopt,
};

const KEY_PROVIDERS: [&tools::Tool; 3] = [&tools::RANDOM, &tools::TLS, &tools::LOCAL];

/// After an empty preview and a first `up`, the objects can go back, or take an edit and be destroyed.
#[track_caller]
fn live_on(project: &Project, program: &str, edited: (&str, Op)) {
    project.preview().assert_no_changes();
    project.up().assert_no_changes();
    TerraformFolder(project).assert_takes_the_stack_back();
    replace_in(project, program, "first edition", "second edition");
    project.up().assert_changes(&[edited]);
    project.pulumi(&["state", "unprotect", "--all"]).succeeded();
    project.destroy();
    assert_eq!(project.state().names(), [""; 0]);
}

fn output(folder: TerraformFolder, name: &str) -> String {
    folder.state()["outputs"][name]["value"]
        .as_str()
        .unwrap()
        .to_owned()
}

#[test]
fn keys_and_passwords_move_and_touch_no_file() {
    let project = project_with(&KEY_PROVIDERS);
    let folder = TerraformFolder(&project).copy("keys").init().apply();
    let (before, password) = (folder.state(), output(folder, "password"));

    let run = adopt(&project);
    run.assert_says("add the package hashicorp/tls 4.3.0")
        .assert_says("terraform_data.marker stays behind");
    run.assert_never_says(&password);
    assert_eq!(folder.state(), before);
    assert_nowhere(
        &project,
        &[&password, "token-from-a-variable", "PRIVATE KEY"],
    );
    let state = project.state();
    assert_eq!(state["admin"].text("result"), password);
    assert!(state["admin"].protect && state.names().contains(&"host[db.internal]"));
    let program = read(&project, PROGRAM);
    for line in [
        "privateKeyPem: ${privateKeyCa.privateKeyPem}",
        "commonName: ${petHostWeb.id}",
        "- ${passwordAdmin}",
        r#"- keepers["a.b"]"#,
    ] {
        assert!(program.contains(line), "{line} is not in\n{program}");
    }
    adopt(&project)
        .assert_says("Skipping 15 objects")
        .assert_says("nothing to import");

    live_on(&project, PROGRAM, ("note", Op::Replace));
    assert_eq!(fs::read_dir(project.path("files")).unwrap().count(), 0);
}

#[test]
fn keys_and_passwords_move_into_python() {
    let mut project = project_with(&KEY_PROVIDERS);
    project.switch_to_python(&[&["random"], &["tls"], &["local"]]);
    TerraformFolder(&project).copy("keys").init().apply();
    try_adopt(&project, &["--yes", "--out", "__main__.py"]).succeeded();
    assert!(
        read(&project, "project/__main__.py")
            .contains("private_key_pem=private_key_ca.private_key_pem")
    );
    live_on(&project, "project/__main__.py", ("note", Op::Replace));
}

#[test]
fn a_state_alone_from_terraforms_host_and_an_older_release_moves() {
    let mut project = project_with(&[&tools::RANDOM_EARLIER, &tools::TLS, &tools::LOCAL]);
    TerraformFolder(&project).copy("keys").init().apply();
    TerraformFolder::offer(&mut project, &[&tools::RANDOM], &[]);
    let pull = "sed s/opentofu.org/terraform.io/ ../terraform/terraform.tfstate";
    let run = adopt_piped(&project, pull, "--yes").succeeded();
    run.assert_says("the newest is taken")
        .assert_says("add the package hashicorp/random 3.9.0");
    project.program(&run.stdout);
    project.preview().assert_no_changes();
}

#[test]
fn a_path_that_will_lead_elsewhere_is_named_before_anything_is_imported() {
    let project = project_with(&[&tools::LOCAL]);
    let module = r#"resource "local_file" "key" {
      count    = 2
      filename = "${path.module}/key-${count.index}.pem"
      content  = "keys"
    }"#;
    let root = r#"
        module "keys" { source = "./keys" }
        resource "local_file" "bare" {
          filename = "note.txt"
          content  = "text"
        }
        resource "local_file" "beside" {
          filename = "../shared.txt"
          content  = "text"
        }
        resource "local_file" "absolute" {
          filename = abspath("absolute.txt")
          content  = "text"
        }"#;
    let folder = TerraformFolder(&project).write("keys/main.tf", module);
    folder.write("main.tf", root).init().apply();
    project.write("project/note.txt", "another file");

    let run = try_adopt(&project, &[]).failed();
    let text = run.to_string();
    let warnings = text.lines().filter(|it| it.contains("a relative path"));
    let named = warnings.filter_map(|it| it.split_once(" is ")?.0.strip_prefix("warning: "));
    assert_eq!(
        Vec::from_iter(named),
        [
            "'filename' of local_file.bare",
            "'filename' of module.keys.local_file.key"
        ],
        "{run}"
    );
    assert_eq!(project.state().names(), [""; 0]);
}

#[test]
fn a_package_is_added_at_the_lock_files_version() {
    let project = project_with(&[&tools::RANDOM_EARLIER, &tools::RANDOM]);
    let pinned = "terraform {\nrequired_providers {\nrandom = { version = \"3.8.1\" }\n}\n}\nresource \"random_pet\" \"it\" {}";
    TerraformFolder(&project)
        .write("main.tf", pinned)
        .init()
        .apply();
    fs::remove_dir_all(project.path("pulumi/plugins/resource-ferrospan-v0.1.0")).unwrap();
    adopt(&project).assert_says("add the package hashicorp/random 3.8.1");
    project.preview().assert_no_changes();
}

#[test]
fn an_aws_project_with_modules_and_aliases_moves() {
    let mut project = Project::with(Plugin::Ferrospan);
    Moto::shared().attach(&mut project);
    TerraformFolder::offer(&mut project, &[], &[&tools::AWS]);
    let folder = TerraformFolder(&project).copy("aws");
    folder.tofu(&["get"]).succeeded();
    folder.apply();
    // Now the groups, the tables and the role also show what separate resources gave them.
    folder
        .tofu(&["apply", "-refresh-only", "-auto-approve"])
        .succeeded();
    let state = folder.state();
    let types = state["resources"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["type"].as_str().unwrap());
    project.add(
        &tools::AWS,
        &["--include", &Vec::from_iter(types).join(",")],
    );

    try_adopt(&project, &["--yes"])
        .failed()
        .assert_says("aws.west: awsWestRegion");
    project
        .pulumi(&["config", "set", "awsWestRegion", "us-west-2"])
        .succeeded();
    adopt(&project)
        .assert_says("Imported 43 objects")
        .assert_never_says("warning");
    assert_nowhere(&project, &["test-secret-key"]);
    let program = read(&project, PROGRAM);
    for line in [
        "subnetId: ${westSubnetPublic1.id}",
        "provider: ${awsEurope}",
        "region: ${awsWestRegionValue}",
        "namePrefix: adopted-worker-",
        "protect: true",
        "- ${storeLogsS3BucketVersioning}",
    ] {
        assert!(program.contains(line), "{line} is not in\n{program}");
    }
    for inline in [
        "ingress:",
        "routes:",
        "managedPolicyArns:",
        "versioning:",
        "tagsAll:",
        "\"\"",
    ] {
        assert!(!program.contains(inline), "{inline} is in\n{program}");
    }
    live_on(&project, PROGRAM, ("worker", Op::Update));
    let bucket = Moto::shared().call("s3", "head_bucket", json!({ "Bucket": "adopted-logs" }));
    assert_eq!(bucket, Err("404".into()));
}

#[test]
fn a_kubernetes_project_moves() {
    let cluster = Kubernetes::start();
    let mut project = project_with(&[&tools::KUBERNETES, &tools::RANDOM]);
    project.set_env("TF_VAR_kubeconfig", cluster.kubeconfig());
    let folder = TerraformFolder(&project).copy("kubernetes").init().apply();
    // Until it is read once, OpenTofu too plans an update of a secret that has write-only data.
    folder.apply();
    project.configure("kubernetes", &cluster.settings());
    let key = "secretV1UnstoredDataWo";
    adopt(&project)
        .assert_never_says("warning")
        .assert_says("'dataWo' of unstored, which takes JSON")
        .assert_says(&format!("pulumi config set --secret {key}"));
    assert_nowhere(&project, &["hidden-in-a-manifest"]);
    project.set_secret(key, r#"{"token":"IN-NO-STATE"}"#);
    assert!(
        read(&project, PROGRAM)
            .contains("serviceAccountName: ${serviceAccountV1App.metadata.name}")
    );
    live_on(&project, PROGRAM, ("settings[blue]", Op::Update));
    assert_eq!(cluster.get(&["deployment", "app"]), None);
}

#[test]
fn a_vault_project_moves_and_asks_for_its_write_only_value() {
    let vault = Vault::start();
    let address = vault.settings()["address"].as_str().unwrap().to_owned();
    let mut project = project_with(&[&tools::VAULT_PROVIDER]);
    project.set_env("TF_VAR_address", &address);
    TerraformFolder(&project).copy("vault").init().apply();
    project
        .pulumi(&["config", "set", "vault:address", &address])
        .succeeded();

    let key = "kvSecretV2UnstoredDataJsonWo";
    adopt(&project).assert_says(&format!("pulumi config set --secret {key}"));
    assert_nowhere(&project, &["kept-in-the-state", "root-token"]);
    project.set_secret(key, r#"{"password":"in-no-state"}"#);
    project.preview().assert_never_says("write-only");
    live_on(&project, PROGRAM, ("approle", Op::Update));
    assert_eq!(vault.read("sys/mounts/apps"), None);
}
