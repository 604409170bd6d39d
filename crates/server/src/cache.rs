//! `ferrospan cache`.

use anyhow::{Context, ensure};
use clap::Subcommand;
use ferrospan_terraform::{cached_schemas, clear_cache};

use crate::home::cache_dir;
use crate::inspect::with_package;
use crate::project::Project;

#[derive(Subcommand)]
pub(crate) enum Cache {
    /// Show the providers whose schemas are cached
    List,
    /// Install a provider and index its schema, so that its first run is fast too
    Warm {
        /// An address or a path. The default is every package of the Pulumi project here
        provider: Option<String>,
        /// A version or a constraint
        #[arg(long, requires = "provider")]
        version: Option<String>,
    },
    /// Remove the cached schemas and validations. Downloaded providers stay
    Clean,
}

impl Cache {
    pub(crate) async fn run(self) -> anyhow::Result<()> {
        let folder = cache_dir()?;
        match self {
            Self::List => {}
            Self::Warm {
                provider: Some(provider),
                version,
            } => warm([provider].into_iter().chain(version).collect()).await?,
            Self::Warm { provider: None, .. } => {
                let project = Project::find()?;
                ensure!(
                    !project.packages.is_empty(),
                    "{} has no Terraform provider among its packages. Name one to warm",
                    project.file.display()
                );
                // Local paths are relative to the project.
                std::env::set_current_dir(project.folder())?;
                for (name, words) in project.packages {
                    warm(words)
                        .await
                        .with_context(|| format!("cannot warm the package {name}"))?;
                }
            }
            Self::Clean => clear_cache(&folder)?,
        }
        let schemas = cached_schemas(&folder)?;
        println!("Schemas in {}: {}", folder.display(), schemas.len());
        for schema in schemas {
            let kibibytes = schema.bytes.div_ceil(1024);
            println!(
                "{:>6} resources {kibibytes:>7} KiB  {}",
                schema.resources,
                schema.executable.display()
            );
        }
        Ok(())
    }
}

async fn warm(words: Vec<String>) -> anyhow::Result<()> {
    with_package(words, async |_| Ok(())).await
}
