//! `ferrospan rules`, and the language host that applies a project's rules.

mod check;
mod set_up;

use std::env;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Context;
use clap::Subcommand;
use ferrospan_host::Run;
use ferrospan_rules::{Mistakes, ProjectRules, Rules};
use ferrospan_transforms::Error;

use crate::inspect::print;
use crate::plugin::Identity;
use crate::schemas::IndexedSchemas;

/// The folder in the project's root that Pulumi takes for a language host's.
const FOLDER: &str = ".ferrospan";
/// In that folder, the rule file that includes the user's.
const ENTRY_FILE: &str = "rules.yaml";
/// How the script in that folder starts this executable. The runtime, the project's root and the
/// engine's arguments follow.
const HOST_FLAG: &str = "--language-host";

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Turn rules on for this project, and write a first rule file if there is none
    Init {
        /// The rule file. The default is the one in use, or else `rules.yaml` beside `Pulumi.yaml`
        file: Option<PathBuf>,
    },
    /// Turn rules off for this project, and keep the rule file
    Remove,
    /// Validate the rules, and show what each would change in a stack, without running the program
    Check {
        /// The Pulumi stack. The default is the one that `pulumi stack select` chose
        #[arg(long, short)]
        stack: Option<String>,
    },
    /// Print the JSON Schema of rule files, for an editor
    Schema,
}

impl Command {
    pub(crate) async fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Init { file } => set_up::init(file),
            Self::Remove => set_up::remove(),
            Self::Check { stack } => check::run(stack).await,
            Self::Schema => print(&format!("{:#}", ferrospan_rules::json_schema())),
        }
    }
}

pub(crate) fn is_language_host() -> bool {
    env::args_os().nth(1).is_some_and(|it| it == HOST_FLAG)
}

pub(crate) async fn serve_language_host() -> anyhow::Result<ExitCode> {
    let mut arguments = env::args_os().skip(2);
    let given = arguments.next().zip(arguments.next());
    let (runtime, root) =
        given.context("only the script that `ferrospan rules init` writes gives this flag")?;
    let prepare = move |run| {
        let rules = read(root.as_ref()).map_err(|mistakes| {
            Error::new(format_args!(
                "the project's rules cannot be read, so the program was not run:\n{mistakes}\n\
                 Correct them, and try them with `ferrospan rules check`"
            ))
        });
        async { Ok(for_run(rules?, run).into_supervision()) }
    };
    Ok(ferrospan_host::serve(&runtime.to_string_lossy(), arguments, prepare).await?)
}

fn read(root: &Path) -> Result<Rules, Mistakes> {
    Rules::from_file(root, &Path::new(FOLDER).join(ENTRY_FILE))
}

fn for_run(rules: Rules, run: Run) -> ProjectRules {
    let schemas = IndexedSchemas::new(Identity::own().into_plugin());
    ProjectRules::new(rules, run, Arc::new(schemas))
}
