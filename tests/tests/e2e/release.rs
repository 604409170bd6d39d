//! The ways in which the plugin reaches another machine.

use std::path::{Path, PathBuf};
use std::process::Command;

use ferrospan_tests::Op::{Create, Delete, Replace};
use ferrospan_tests::registry::{PLATFORM, Registry, Reply};
use ferrospan_tests::{Project, tools};
use fs_err as fs;
use xtask::metadata::{VERSION, Workspace};
use xtask::{cargo, workspace_root};

/// Has Cargo reuse the checkout's compiled dependencies, and put what it makes in `target`, away
/// from the plugin that other tests run.
pub(crate) fn run_cargo(mut cargo: Command, target: &Path) -> String {
    cargo.env(
        "CARGO_BUILD_BUILD_DIR",
        Workspace::read().unwrap().build_directory,
    );
    succeed(cargo.env("CARGO_TARGET_DIR", target))
}

fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{command:?}: {said}");
    String::from_utf8(output.stdout).unwrap()
}

fn pet(length: u8) -> String {
    format!("resources: {{ pet: {{ type: random:Pet, properties: {{ length: {length} }} }} }}")
}

fn do_the_main_job(project: &Project) {
    project.add(&tools::RANDOM, &[]);
    project.program(pet(2));
    project.up().assert_changes(&[("pet", Create)]);
    project.program(pet(3));
    project.up().assert_changes(&[("pet", Replace)]);
    project.refresh().assert_no_changes();
    project.destroy().assert_changes(&[("pet", Delete)]);
}

#[test]
fn the_archive_installs_from_a_file_and_from_its_download_url() {
    let (server, mut author) = (Registry::new(), Project::without_plugin());
    server.serve(&mut author);
    let url = server.url("/plugins");
    let mut dist = cargo::command();
    dist.args(["xtask", "dist", "--debug", "--download-url", &url]);
    let archive = PathBuf::from(run_cargo(dist, &author.path("target")).trim_end());

    let platform = PLATFORM.replace('_', "-");
    let name = format!("pulumi-resource-ferrospan-v{VERSION}-{platform}.tar.gz");
    assert_eq!(archive, author.path("target/dist").join(&name));
    let mut verify = author.command("sha256sum");
    verify.current_dir(author.path("target/dist"));
    succeed(verify.args(["--check", &format!("{name}.sha256")]));

    author.install_file("ferrospan", VERSION, &archive);
    do_the_main_job(&author);

    // A teammate has the project's files and no plugin.
    let mut teammate = Project::without_plugin();
    server.serve(&mut teammate);
    server.set(
        &format!("/plugins/{name}"),
        Reply::body(fs::read(&archive).unwrap()),
    );
    teammate.remove_env("PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION");
    let mut copy = author.command("cp");
    succeed(copy.args(["-R", "sdks"]).arg(teammate.path("project")));
    teammate.program(pet(2));
    teammate.up().assert_changes(&[("pet", Create)]);
    let requests = server.take_requests();
    assert!(
        requests
            .iter()
            .any(|request| request.target.ends_with(&name))
    );
}

#[test]
fn cargo_installs_it_from_a_git_repository() {
    // One place for all runs, since Cargo keeps a clone of each repository that it meets.
    let repository = Path::new(env!("CARGO_TARGET_TMPDIR")).join("ferrospan.git");
    let project = Project::without_plugin();
    let git = |words: &str| {
        let mut git = project.command("git");
        git.env("GIT_DIR", &repository)
            .current_dir(workspace_root());
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]);
        succeed(git.args(words.split(' ')))
    };
    git("init --bare");
    git("--work-tree=. add --all");
    git("--work-tree=. commit --allow-empty --message=checkout");

    let mut install = cargo::command();
    install.current_dir(project.path("project"));
    install.args(["install", "ferrospan", "--locked", "--debug", "--git"]);
    install.arg(format!("file://{}", repository.display()));
    install.arg("--root").arg(project.path("cargo"));
    run_cargo(install, &project.path("target"));

    let installed = project.path("cargo/bin/ferrospan");
    project.run(installed, &["install"]).succeeded();
    do_the_main_job(&project);
}
