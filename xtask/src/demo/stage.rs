//! The scratch folder in which the demo runs, and how it speaks.

use std::env;
use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use fs_err as fs;
use semver::Version;
use tempfile::TempDir;

use crate::{cargo, scratch, tools};

/// The oldest Pulumi on `PATH` that the demo uses instead of building its own.
const RECENT_PULUMI: Version = Version::new(3, 259, 0);
/// Time to read one scene before the next.
const PAUSE: Duration = Duration::from_secs(2);

const HEADING: &str = "1;35";
const COMMAND: &str = "1";
const QUOTE: &str = "2";
const ADDED: &str = "32";

pub(super) struct Stage {
    _folder: TempDir,
    project: PathBuf,
    environment: Vec<(&'static str, OsString)>,
    scenes: u32,
}

impl Stage {
    /// A scratch project, with `ferrospan` and `pulumi` on its `PATH`.
    pub(super) fn new(ferrospan: &Path) -> Result<Self> {
        let folder = TempDir::with_prefix("ferrospan-demo-")?;
        let [home, state, project] =
            ["home", "state", "project"].map(|name| folder.path().join(name));
        for folder in [&home, &state, &project] {
            fs::create_dir(folder)?;
        }
        let environment = scratch::pulumi_environment(&home, &state);
        let mut stage = Self {
            _folder: folder,
            project,
            environment,
            scenes: 0,
        };

        let pulumi = match stage.recent_pulumi() {
            Some(pulumi) => pulumi,
            None => tools::PULUMI.path()?,
        };
        // Pulumi's releases come with the host, but a build from source does not.
        if !fs::canonicalize(&pulumi)?
            .with_file_name("pulumi-language-yaml")
            .exists()
        {
            scratch::install_yaml_host(&home)?;
        }
        let ours = [ferrospan, &pulumi]
            .into_iter()
            .filter_map(Path::parent)
            .map(Path::to_owned);
        stage
            .environment
            .push(("PATH", env::join_paths(ours.chain(search_path()))?));
        Ok(stage)
    }

    pub(super) fn project(&self) -> &Path {
        &self.project
    }

    pub(super) fn scene(&mut self, title: &str) {
        if self.scenes > 0 && io::stdout().is_terminal() {
            thread::sleep(PAUSE);
        }
        self.scenes += 1;
        println!("\n{}", paint(HEADING, &format!("{}. {title}", self.scenes)));
    }

    pub(super) fn quote(&self, text: &str) {
        for line in text.lines() {
            println!("{}", paint(QUOTE, &format!("  {line}")));
        }
    }

    pub(super) fn quote_added(&self, line: &str) {
        println!("{}", paint(ADDED, &format!("+ {line}")));
    }

    /// Shows a command line, whose words have no spaces, and runs it in the project.
    pub(super) fn play(&self, line: &str) -> Result<()> {
        println!("\n{}", paint(COMMAND, &format!("$ {line}")));
        let mut words = line.split(' ');
        let program = words.next().context("the command line is empty")?;
        cargo::run(self.command(program.as_ref()).args(words))
    }

    fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        // The user's own settings could lead to their account, stacks or caches.
        for (name, _) in env::vars_os() {
            let text = name.to_string_lossy();
            if ["PULUMI_", "FERROSPAN_", "TF_"]
                .iter()
                .any(|prefix| text.starts_with(prefix))
            {
                command.env_remove(name);
            }
        }
        command
            .current_dir(&self.project)
            .envs(self.environment.iter().cloned());
        command
    }

    fn recent_pulumi(&self) -> Option<PathBuf> {
        let pulumi = search_path()
            .into_iter()
            .map(|folder| folder.join("pulumi"))
            .find(|file| file.is_file())?;
        let printed = self.command(&pulumi).arg("version").output().ok()?.stdout;
        let version = Version::parse(
            str::from_utf8(&printed)
                .ok()?
                .trim()
                .trim_start_matches('v'),
        )
        .ok()?;
        (version >= RECENT_PULUMI).then_some(pulumi)
    }
}

fn search_path() -> Vec<PathBuf> {
    env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect()
}

fn paint(style: &str, text: &str) -> String {
    if io::stdout().is_terminal() && env::var_os("NO_COLOR").is_none() {
        format!("\x1b[{style}m{text}\x1b[0m")
    } else {
        text.to_owned()
    }
}
