//! The project and the stack that resources go into.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context as _, ensure};
use clap::Args;
use ferrospan_migrate::{Adoption, Package, Stack};
use ferrospan_provider::{Context, Project, Version};

use super::{counted, ensure_free, write_new};
use crate::console::Console;
use crate::inspect::print;
use crate::plugin::OWN_NAME;
use crate::{install, project, pulumi};

/// An older release drops the outputs that a converter gives, and reads each object by its ID.
const OLDEST_PULUMI: Version = Version::new(3, 277, 0);

#[derive(Args)]
pub(super) struct Options {
    /// Write the code to this file, which must not exist. The default is to print it
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Go ahead without asking
    #[arg(long, short)]
    yes: bool,
    /// The Pulumi stack. The default is the one that `pulumi stack select` chose
    #[arg(long, short)]
    stack: Option<String>,
}

pub(super) struct Destination {
    pub(super) project: Project,
    pub(super) stack: Stack,
    pub(super) console: Arc<Console>,
    pub(super) context: Context,
    /// Each package that the project lacks, with the words of `pulumi package add`.
    pub(super) new_packages: Vec<(Package, [String; 2])>,
    options: Options,
}

impl Destination {
    pub(super) async fn open(options: Options) -> anyhow::Result<Self> {
        let project = project::current()?;
        let chosen = pulumi::stack_flag(options.stack.as_ref());
        let ask = async |command: &[&str]| pulumi::output(&[command, &chosen].concat()).await;
        let (version, name, export, config) = tokio::try_join!(
            pulumi::output(&["version"]),
            ask(&["stack", "--show-name"]),
            ask(&["stack", "export", "--show-secrets"]),
            ask(&["config", "--json", "--show-secrets"]),
        )?;
        let version = version.trim().trim_start_matches('v');
        ensure!(
            version.parse().is_ok_and(|it: Version| it >= OLDEST_PULUMI),
            "this command needs Pulumi {OLDEST_PULUMI} or later, and yours is {version}"
        );
        let name = name
            .trim()
            .rsplit('/')
            .next()
            .unwrap_or_default()
            .to_owned();
        let console = Arc::new(Console::new());
        Ok(Self {
            stack: Stack::new(project.name()?, name, &export, &config)?,
            context: Context::default().with_engine(console.clone()),
            new_packages: Vec::new(),
            project,
            console,
            options,
        })
    }

    /// Shows what will happen, asks, imports and gives the code. Says whether it imported anything.
    ///
    /// All that can fail is tried before the first change, and a second run takes up where one stopped.
    pub(super) async fn receive(
        &self,
        adoption: &Adoption,
        stdin_is_taken: bool,
    ) -> anyhow::Result<bool> {
        let (console, out, stack) = (&self.console, &self.options.out, self.stack.name());
        let (new, held) = (
            adoption.new_count(),
            adoption.count() - adoption.new_count(),
        );
        if held > 0 {
            console.say(&format!(
                "Skipping {}, which the stack {stack} has.",
                counted(held, "object")
            ));
        }
        if new == 0 && (held == 0 || out.as_ref().is_some_and(|it| it.exists())) {
            console.say("There is nothing to import.");
            return Ok(false);
        }
        out.iter().try_for_each(|it| ensure_free(it))?;
        let runtime = self.project.runtime()?;
        let (imports, code) = (
            adoption.imports(&runtime)?,
            self.code(adoption, &runtime).await?,
        );

        let packages = self
            .new_packages
            .iter()
            .map(|(_, words)| format!("  add the package {}\n", words.join(" ")));
        let changes_the_stack = new > 0 || !adoption.config().is_empty();
        if changes_the_stack || !self.new_packages.is_empty() {
            let packages = String::from_iter(packages);
            console.say(&format!(
                "In the stack {stack}, this will:\n{packages}{adoption}"
            ));
        }
        if !self.options.yes && changes_the_stack {
            console.confirm(stdin_is_taken)?;
        }
        self.prepare(adoption).await?;
        if new > 0 {
            self.import(imports, new).await?;
        }
        console.clear();
        match out {
            Some(file) => write_new(file, &code, 0o666)
                .context("the import is done, so run this again for the code")?,
            None => print(code.trim_end())?,
        }
        console.say(&self.next_steps(adoption, held));
        Ok(new > 0)
    }

    async fn code(&self, adoption: &Adoption, runtime: &str) -> anyhow::Result<String> {
        self.console.progress("Writing the program");
        let (pcl, schemas) = adoption.program();
        let files = ferrospan_host::generate_program(runtime, pcl, schemas).await?;
        let own = files
            .into_iter()
            .filter(|(name, _)| !name.starts_with("sdks/"));
        let code: String = own
            .map(|(_, text)| format!("{}\n", text.trim_end()))
            .collect();
        // YAML's generator starts with a key that its own host warns of as deprecated.
        Ok(code
            .strip_prefix("configuration:")
            .map(|rest| format!("config:{rest}"))
            .unwrap_or(code))
    }

    async fn prepare(&self, adoption: &Adoption) -> anyhow::Result<()> {
        install::ensure_installed()?;
        for (_, words) in &self.new_packages {
            self.console
                .say(&format!("Adding the package {}", words.join(" ")));
            let words = words.iter().map(String::as_str);
            pulumi::output(&Vec::from_iter(
                ["package", "add", OWN_NAME, "--"].into_iter().chain(words),
            ))
            .await?;
        }
        let count = adoption.config().len();
        for (position, (key, value)) in adoption.config().iter().enumerate() {
            self.console.progress(&format!(
                "Setting configuration value {} of {count}",
                position + 1
            ));
            let secrecy = if value.is_secret() {
                "--secret"
            } else {
                "--plaintext"
            };
            let command = self.in_stack(&["config", "set", "--raw", secrecy, key])?;
            // Any user can read a process's arguments.
            pulumi::run(
                command,
                value.exposed().as_str().unwrap_or_default(),
                |_| {},
            )
            .await?;
        }
        Ok(())
    }

    async fn import(
        &self,
        imports: ferrospan_migrate::converter::Imports,
        count: usize,
    ) -> anyhow::Result<()> {
        self.console
            .say(&format!("Importing {}", counted(count, "object")));
        let offer = imports.offer()?;
        let mut command = self.in_stack(&[
            "import",
            "--from",
            OWN_NAME,
            "--yes",
            "--skip-preview",
            "--generate-code=false",
        ])?;
        command
            .arg("--generate-resources")
            .arg(offer.discard())
            .arg(offer.socket());
        // Pulumi would save the whole stack after each object. No object changes, so a crash loses nothing.
        command.env("PULUMI_SKIP_CHECKPOINTS", "true");
        let mut done = 0;
        let watch = |line: &str| {
            done += usize::from(line.contains(" imported ("));
            self.console
                .progress(&format!("Imported {done} of {count}"));
        };
        Ok(pulumi::run(command, "", watch).await.map(drop)?)
    }

    fn in_stack(&self, command: &[&str]) -> anyhow::Result<tokio::process::Command> {
        let chosen = pulumi::stack_flag(self.options.stack.as_ref());
        Ok(pulumi::command(&[command, &chosen].concat())?)
    }

    fn next_steps(&self, adoption: &Adoption, held: usize) -> String {
        let place = self
            .options
            .out
            .as_ref()
            .map_or("above".into(), |it| format!("in {}", it.display()));
        let mut steps = vec![format!("Make the code {place} part of your program.")];
        if held > 0 {
            steps.push("It also declares the skipped objects, as Terraform has them. Declare each only once.".into());
        }
        for (key, purpose) in adoption.to_fill_in() {
            steps.push(format!(
                "No state holds {purpose}. Give it with `pulumi config set --secret {key}`."
            ));
        }
        steps.push("Run `pulumi preview`, and then `pulumi up`, which records the dependencies. Until then each object is protected.".into());
        let steps = steps
            .iter()
            .enumerate()
            .map(|(index, step)| format!("\n  {}. {step}", index + 1));
        format!(
            "\nImported {}. Next:{}",
            counted(adoption.new_count(), "object"),
            String::from_iter(steps)
        )
    }
}
