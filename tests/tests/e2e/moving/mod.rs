//! Moving between Terraform and Pulumi, with OpenTofu as the witness.

mod discovery;
mod export;
mod fixtures;
mod projects;
mod refusals;

use std::path::{Path, PathBuf};

use ferrospan_tests::{Plugin, Project, Run, TerraformFolder, Tool, tools};
use fs_err as fs;

const PROGRAM: &str = "project/Main.yaml";

/// A project that can install `providers`, and has no package yet.
fn project_with(providers: &[&Tool]) -> Project {
    let mut project = Project::with(Plugin::Ferrospan);
    TerraformFolder::offer(&mut project, providers, &[]);
    project
}

/// A project that has both fixtures, beside a folder in which OpenTofu has applied `configuration`.
fn applied_on_fixtures(configuration: &str) -> Project {
    let mut project = Project::with(Plugin::Ferrospan);
    let fixtures = [&tools::SDK_FIXTURE, &tools::FRAMEWORK_FIXTURE];
    TerraformFolder::offer(&mut project, &[], &fixtures);
    for fixture in fixtures
        .into_iter()
        .filter(|it| configuration.contains(&format!("\"{}_", it.name())))
    {
        project.add(fixture, &[]);
    }
    TerraformFolder(&project)
        .write("main.tf", configuration)
        .apply();
    project
}

/// `ferrospan adopt` of the folder, whether it succeeds or not.
fn try_adopt(project: &Project, flags: &[&str]) -> Run {
    project.ferrospan(&[&["adopt", "../terraform"], flags].concat())
}

/// Adopts the folder as the project's program.
#[track_caller]
fn adopt(project: &Project) -> Run {
    try_adopt(project, &["--yes", "--out", "Main.yaml"]).succeeded()
}

/// Adopts what a shell command prints, whether it succeeds or not.
fn adopt_piped(project: &Project, command: &str, flags: &str) -> Run {
    let ferrospan = Plugin::Ferrospan.executable();
    project.run(
        "sh",
        &["-c", &format!("{command} | {ferrospan:?} adopt - {flags}")],
    )
}

fn read(project: &Project, file: &str) -> String {
    fs::read_to_string(project.path(file)).unwrap()
}

#[track_caller]
fn replace_in(project: &Project, file: &str, old: &str, new: &str) {
    let text = read(project, file);
    assert!(text.contains(old), "{old} is not in\n{text}");
    project.write(file, text.replace(old, new));
}

/// Asserts that no file of the project, the backend, Pulumi's home or the scratch folder has a secret.
#[track_caller]
fn assert_nowhere(project: &Project, secrets: &[&str]) {
    fn files(folder: &Path) -> Vec<PathBuf> {
        let entries = fs::read_dir(folder).unwrap().map(|it| it.unwrap().path());
        let small = entries.filter(|it| !it.is_symlink() && !it.ends_with("plugins"));
        small
            .flat_map(|it| if it.is_dir() { files(&it) } else { vec![it] })
            .collect()
    }
    for file in ["project", "state", "pulumi", "tmp"]
        .iter()
        .flat_map(|it| files(&project.path(it)))
    {
        let text = String::from_utf8_lossy(&fs::read(&file).unwrap_or_default()).into_owned();
        let found = secrets.iter().find(|it| text.contains(**it));
        assert_eq!(found, None, "in {}", file.display());
    }
}
