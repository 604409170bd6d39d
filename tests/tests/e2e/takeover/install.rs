//! `ferrospan install --as terraform-provider`, `uninstall`, and the move to our own name.

use std::path::PathBuf;

use ferrospan_tests::Op::{Delete, Update};
use ferrospan_tests::{Fixture, Plugin, Project, Run, Running, Sandbox, tools};
use fs_err as fs;

const TAKE_OVER: [&str; 3] = ["install", "--as", "terraform-provider"];

fn ferrospan(sandbox: &Sandbox, args: &[&str]) -> Run {
    sandbox.run(Plugin::Ferrospan.executable(), args)
}

fn cached(sandbox: &Sandbox, version: &str) -> PathBuf {
    sandbox.path(format!(
        "pulumi/plugins/resource-terraform-provider-v{version}/pulumi-resource-terraform-provider"
    ))
}

fn reported_version(sandbox: &Sandbox, version: &str) -> String {
    let run = sandbox.run(cached(sandbox, version), &["-version"]);
    run.succeeded().stdout.trim().to_owned()
}

#[test]
fn a_stack_goes_to_the_drop_in_and_back_and_then_to_our_own_name() {
    let mut project = Project::with(Plugin::Go);
    project.add(&tools::SDK_FIXTURE, &[]);
    let declare = |project: &Project, note: &str| {
        project.program(format!(
            "resources:
  explicit: {{ type: pulumi:providers:sdk, properties: {{ retry: {{ maxAttempts: 2 }} }} }}
  one: {{ type: sdk:Thing, properties: {{ note: {note} }} }}
  two: {{ type: sdk:Tagged, options: {{ provider: '${{explicit}}' }} }}"
        ));
    };
    // Only we give the path inside a changed property, so the diff tells which plugin ran.
    let ran_ours = |run: &Run| !run.step("one").detailed_diff.is_empty();
    declare(&project, "first");
    project.up();
    let cached_schemas = |project: &Project| {
        let schemas = fs::read_dir(project.path("pulumi/schemas"));
        schemas.unwrap().count()
    };
    assert_ne!(cached_schemas(&project), 0);

    ferrospan(&project, &TAKE_OVER).succeeded();
    assert_eq!(cached_schemas(&project), 0);
    declare(&project, "second");
    assert!(ran_ours(project.up().assert_changes(&[("one", Update)])));

    ferrospan(&project, &["uninstall"]).succeeded();
    assert_eq!(cached_schemas(&project), 0);
    declare(&project, "third");
    assert!(!ran_ours(project.up().assert_changes(&[("one", Update)])));

    project.switch_to(Plugin::Ferrospan);
    project.add(&tools::SDK_FIXTURE, &[]);
    // The YAML host gives an explicit provider the plugin's version as a setting.
    project.up().assert_changes(&[("explicit", Update)]);

    project.switch_to(Plugin::Go);
    project.add(&tools::SDK_FIXTURE, &[]);
    project.preview().assert_changes(&[("explicit", Update)]);

    // That was only a preview, so the state has no more use for the old name.
    fs::remove_file(Plugin::Go.installed_path(&project)).unwrap();
    let destroyed = ["explicit", "one", "two"].map(|name| (name, Delete));
    project.destroy().assert_changes(&destroyed);
    assert!(Fixture::of(&project).ids("sdk_thing").is_empty());
}

#[test]
fn each_cached_version_is_displaced_and_restored() {
    let sandbox = Sandbox::new();
    let versions = ["0.14.0", "1.1.0"];
    for version in versions {
        sandbox.write(cached(&sandbox, version), version);
    }
    let unrelated = sandbox.write("pulumi/schemas/random-4.0.0.json", "{}");
    let original = |version| fs::read_to_string(cached(&sandbox, version)).unwrap();

    // The second install must not take the first for the original.
    for _ in 0..2 {
        ferrospan(&sandbox, &TAKE_OVER).succeeded();
    }
    assert_eq!(versions.map(|it| reported_version(&sandbox, it)), versions);

    ferrospan(&sandbox, &["uninstall", "--version", "v1.1.0"]).succeeded();
    assert_eq!(original("1.1.0"), "1.1.0");
    assert_eq!(reported_version(&sandbox, "0.14.0"), "0.14.0");

    ferrospan(&sandbox, &["uninstall"]).succeeded();
    assert_eq!(versions.map(original), versions);
    let folder = cached(&sandbox, "0.14.0").with_file_name("");
    assert_eq!(fs::read_dir(folder).unwrap().count(), 1);
    assert!(unrelated.exists());
    ferrospan(&sandbox, &["uninstall"])
        .succeeded()
        .assert_says("Nothing to uninstall");
}

#[test]
fn a_version_that_is_not_cached_must_be_named() {
    let mut sandbox = Sandbox::new();
    ferrospan(&sandbox, &TAKE_OVER)
        .failed()
        .assert_says("--version");

    // Neither an interrupted download nor a plugin on `PATH` is an original to go back to.
    sandbox.write(cached(&sandbox, "1.2.3"), "half");
    let unfinished = "pulumi/plugins/resource-terraform-provider-v1.2.3.partial";
    let unfinished = sandbox.write(unfinished, "");
    sandbox.write("bin/pulumi-resource-terraform-provider", "");
    sandbox.prepend_path(&sandbox.path("bin"));
    ferrospan(
        &sandbox,
        &[&TAKE_OVER[..], &["--version", "1.2.3"]].concat(),
    )
    .succeeded()
    .assert_says("since that is on PATH");
    assert_eq!(reported_version(&sandbox, "1.2.3"), "1.2.3");
    assert!(!unfinished.exists());

    ferrospan(&sandbox, &["uninstall"]).succeeded();
    assert!(!cached(&sandbox, "1.2.3").with_file_name("").exists());
}

#[test]
fn an_interrupted_uninstall_loses_no_original() {
    let sandbox = Sandbox::new();
    let path = sandbox.write(cached(&sandbox, "1.1.0"), "original");
    ferrospan(&sandbox, &TAKE_OVER).succeeded();
    fs::remove_file(path.with_file_name("ferrospan.installed")).unwrap();

    ferrospan(&sandbox, &TAKE_OVER).succeeded();
    ferrospan(&sandbox, &["uninstall"]).succeeded();
    assert_eq!(fs::read_to_string(path).unwrap(), "original");
}

/// The names in the folder of a cached version.
fn files_of(sandbox: &Sandbox, version: &str) -> Vec<String> {
    let entries = fs::read_dir(cached(sandbox, version).with_file_name("")).unwrap();
    let mut names =
        Vec::from_iter(entries.map(|it| it.unwrap().file_name().into_string().unwrap()));
    names.sort();
    names
}

fn start_taking_over(sandbox: &Sandbox) -> Running {
    Running::start(
        sandbox
            .command(Plugin::Ferrospan.executable())
            .args(TAKE_OVER),
    )
}

#[test]
fn installs_take_turns_and_keep_the_original() {
    let sandbox = Sandbox::new();
    let path = sandbox.write(cached(&sandbox, "1.1.0"), "original");
    // The race is too short to lose on purpose, so the test takes the first turn itself.
    let turn = fs::File::open(sandbox.path("pulumi/plugins")).unwrap();
    turn.lock().unwrap();
    let racers = [(); 3].map(|()| start_taking_over(&sandbox));
    // This is as much work as each of them has.
    ferrospan(&Sandbox::new(), &["install"]).succeeded();
    assert_eq!(
        files_of(&sandbox, "1.1.0"),
        ["pulumi-resource-terraform-provider"]
    );

    turn.unlock().unwrap();
    for racer in racers {
        racer.wait().succeeded();
    }
    assert_eq!(reported_version(&sandbox, "1.1.0"), "1.1.0");
    ferrospan(&sandbox, &["uninstall"]).succeeded();
    assert_eq!(fs::read_to_string(path).unwrap(), "original");
    assert_eq!(files_of(&sandbox, "1.1.0").len(), 1);
}

#[test]
fn a_killed_install_leaves_the_original_and_nothing_else() {
    let sandbox = Sandbox::new();
    let path = sandbox.write(cached(&sandbox, "1.1.0"), "original");
    let is_untouched = || {
        assert_eq!(fs::read_to_string(&path).unwrap(), "original");
        assert_eq!(
            files_of(&sandbox, "1.1.0"),
            ["pulumi-resource-terraform-provider"]
        );
    };
    // The limit on a file's size kills it in the middle of the copy.
    let executable = Plugin::Ferrospan.executable();
    let limited = [
        "-c",
        "ulimit -c 0; ulimit -f 100; exec \"$@\"",
        "sh",
        executable.to_str().unwrap(),
    ];
    let killed = sandbox.run("sh", &[&limited[..], &TAKE_OVER].concat());
    assert_eq!(killed.status.code(), None, "{killed}");
    if cfg!(target_os = "linux") {
        is_untouched();
    }

    // What a kill between its last steps leaves.
    sandbox.write(path.with_file_name("ferrospan.staged"), "ours");
    fs::hard_link(&path, path.with_file_name("ferrospan.original")).unwrap();
    ferrospan(&sandbox, &["uninstall"]).succeeded();
    is_untouched();
}
