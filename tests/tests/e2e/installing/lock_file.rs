//! Choosing versions, and writing and enforcing `.terraform.lock.hcl`.

use ferrospan_tests::Op::{Create, Delete};
use serde_json::{Value, json};

use super::*;

const OTHER_PLATFORM: &str = "freebsd_arm";

#[test]
fn constraints_choose_and_lock_what_opentofu_does() {
    let mut registry = Registry::new();
    for version in [
        "0.1.0",
        "0.2.0",
        "1.2.0",
        "1.2.10",
        "1.2.9",
        "1.3.0",
        "2.0.0-rc1",
        "2.1.0",
        "3.0.0-beta",
    ] {
        registry.publish(
            version,
            &[
                (PLATFORM, &Zip::of_text(version)),
                (OTHER_PLATFORM, &Zip::of_text("other")),
            ],
        );
    }
    let address = registry.address();
    for (constraints, expected) in [
        (">= 0", Some("2.1.0")),
        ("1.2", Some("1.2.0")),
        ("= 1.2.9", Some("1.2.9")),
        ("> 2", Some("2.1.0")),
        ("< 2.1", Some("1.3.0")),
        ("<= 1.2", Some("1.2.0")),
        ("~> 0.1", Some("0.2.0")),
        ("~> 1", Some("1.3.0")),
        ("~>1.2", Some("1.3.0")),
        ("~> 1.2.0", Some("1.2.10")),
        ("!= 1.2.10,<1.3, ~> 1.2.0, ~> 1.2, >= 1.2", Some("1.2.9")),
        (">= 2.0.0-rc1", Some("2.1.0")),
        ("2.0.0-rc1", Some("2.0.0-rc1")),
        (">= 1, 2.0.0-rc1", Some("2.0.0-rc1")),
        ("> 2.1", None),
        ("1.2.0, 1.3.0", None),
        ("v1.2.0", None),
        ("1.*", None),
        ("^1.2", None),
    ] {
        let (ours, theirs) = (sandbox_of(&registry), sandbox_of(&registry));
        let locking = ferrospan(&ours, &["lock", &address, "--version", constraints]);
        let init = tofu_init(&theirs, &address, constraints, &[]);
        if let Some(version) = expected {
            init.succeeded()
                .assert_says(&format!("random v{version} (signed"));
            locking.succeeded();
            assert_eq!(locked(&ours), locked(&theirs));
        } else {
            init.failed();
            locking.failed();
        }
    }
}

#[test]
fn a_project_is_locked_for_several_platforms_in_a_form_that_opentofu_accepts() {
    let mut registry = Registry::new();
    registry.publish(
        VERSION,
        &[
            (PLATFORM, &RANDOM),
            (OTHER_PLATFORM, &Zip::of_text("other")),
        ],
    );
    let project = project_of(&registry);
    project
        .package("add", &["hashicorp/random", "~> 3.6"])
        .succeeded();
    ferrospan(&project, &["lock", "--platform", OTHER_PLATFORM])
        .succeeded()
        .assert_says("3.9.0 (locked)");

    registry.publish("3.10.0", &[(PLATFORM, &Zip::of_text("newer"))]);
    ferrospan(&project, &["lock"])
        .succeeded()
        .assert_says("3.9.0 (hashes added: 1)");
    let text = locked(&project);
    assert_eq!(
        [text.matches("h1:").count(), text.matches("zh:").count()],
        [2, 2]
    );
    let init = tofu_init(
        &project,
        "hashicorp/random",
        "~> 3.6",
        &["-lockfile=readonly"],
    );
    init.succeeded()
        .assert_says("random v3.9.0 (signed")
        .assert_never_says("Warning");

    ferrospan(&project, &["lock", "--platform=plan9_386"])
        .failed()
        .assert_says("no package for plan9_386");
    assert_eq!(locked(&project), text);

    // The lock chooses the version, so even a constraint needs no network.
    registry.unplug();
    project.write(
        LOCK_FILE,
        format!("\u{feff}{}", text.replace('\n', " # ours\r\n")),
    );
    assert_eq!(
        project
            .package("get-schema", &["random", "~> 3.6"])
            .succeeded()
            .json()["version"],
        VERSION
    );
    project
        .package("add", &["random", "~> 4.0"])
        .failed()
        .assert_says("at 3.9.0, but \"~> 4.0\" is asked for");
}

#[test]
fn a_package_that_matches_no_hash_is_refused_cached_or_not() {
    let mut registry = registry_of(&RANDOM);
    let sandbox = sandbox_of(&registry);
    tofu_init(&sandbox, "hashicorp/random", VERSION, &[]).succeeded();
    start(&sandbox, "random").succeeded();

    // The publisher replaces the release, and signs it properly.
    registry.publish(
        VERSION,
        &[(PLATFORM, &Zip::of_text("#!/bin/sh\ntouch ran"))],
    );
    let refused = |expected: &str| {
        start(&sandbox, "random")
            .failed()
            .assert_says("matches none of the hashes")
            .assert_says(expected);
        assert!(!sandbox.path("project/ran").exists());
    };
    lock(&sandbox, "random")
        .failed()
        .assert_says("This is not the package that was locked");

    sandbox.write(package_folder(CACHE) + "/docs/README", "Modnar");
    refused("has changed since it was installed");

    // A cache from elsewhere, whose receipt claims that the changed files came in the locked archive.
    let receipt = sandbox.path(package_folder(CACHE) + ".receipt-v1.json");
    fs::remove_file(&receipt).unwrap();
    refused("the cached copy is refused");
    let mut forged: Value = serde_json::from_slice(&fs::read(&receipt).unwrap()).unwrap();
    forged["stamp"] = json!("another machine's");
    forged["hashes"]["archive"] = json!([format!("zh:{}", RANDOM.sha256())]);
    fs::write(&receipt, forged.to_string()).unwrap();
    refused("the cached copy is refused");

    fs::remove_dir_all(sandbox.path(CACHE)).unwrap();
    refused(".zip matches none");
    assert_eq!(cached_files(&sandbox), [] as [PathBuf; 0]);

    let executable = sandbox.write(
        package_folder(CACHE) + "/terraform-provider-random",
        "cached by another project",
    );
    registry.unplug();
    refused("the cached copy is refused");

    let mirror = sandbox.path(package_folder("project/terraform.d/plugins"));
    fs::create_dir_all(mirror.parent().unwrap()).unwrap();
    fs::rename(executable.parent().unwrap(), &mirror).unwrap();
    refused(mirror.to_str().unwrap());
}

#[test]
fn after_an_upgrade_the_old_version_runs_only_when_allowed() {
    let mut registry = Registry::new();
    registry.publish("3.8.1", &[(PLATFORM, &Zip::random(&tools::RANDOM_EARLIER))]);
    let mut project = project_of(&registry);
    project.package("add", &["random"]).succeeded();
    ferrospan(&project, &["lock"]).succeeded();
    project.program("resources: { pet: { type: random:Pet }, dropped: { type: random:Pet } }");
    project
        .up()
        .assert_changes(&[("pet", Create), ("dropped", Create)]);

    registry.publish(VERSION, &[(PLATFORM, &RANDOM)]);
    ferrospan(&project, &["lock", "--upgrade"])
        .succeeded()
        .assert_says("3.9.0 (was 3.8.1)");
    project.pulumi(&["install"]).succeeded();
    // Moving resources to the new version does not need the old one, but deleting one does.
    project.preview().assert_no_changes();
    project.program(PET);
    project
        .try_up()
        .failed()
        .assert_says("set FERROSPAN_ALLOW_UNLOCKED_VERSIONS=true");
    assert!(project.state()["pet"].provider.contains("default_3_9_0"));

    project.set_env("FERROSPAN_ALLOW_UNLOCKED_VERSIONS", "true");
    project
        .up()
        .assert_changes(&[("dropped", Delete)])
        .assert_says("3.8.1 is not the version in");
    project.remove_env("FERROSPAN_ALLOW_UNLOCKED_VERSIONS");
    project.destroy().assert_changes(&[("pet", Delete)]);
}
