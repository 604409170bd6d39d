//! `ferrospan cache`.

use anyhow::{Context, ensure};
use clap::Subcommand;
use ferrospan_terraform as tf;

use crate::home::cache_dir;
use crate::inspect::{print, with_package};
use crate::project::Project;

#[derive(Subcommand)]
pub(crate) enum Cache {
    /// Show the providers whose schemas are cached
    List,
    /// Download a provider and cache its schema now, so that its first run is fast too
    Warm {
        /// A provider's address or path. The default is each provider of the Pulumi project
        provider: Option<String>,
        /// A version or a constraint, such as `~> 3.6`. The default is the newest
        #[arg(long, requires = "provider")]
        version: Option<String>,
    },
    /// Empty the cache, and keep the providers that were downloaded
    Clean,
}

impl Cache {
    pub(crate) async fn run(self) -> anyhow::Result<()> {
        let folder = cache_dir()?;
        let cache = tf::Cache::new(&folder);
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
            Self::Clean => cache.clear()?,
        }
        let schemas = cache.schemas()?;
        print(&format!(
            "Schemas in {}: {}",
            folder.display(),
            schemas.len()
        ))?;
        for schema in schemas {
            let kibibytes = schema.bytes.div_ceil(1024);
            print(&format!(
                "{:>6} resources {kibibytes:>7} KiB  {}",
                schema.resources,
                schema.executable.display()
            ))?;
        }
        Ok(())
    }
}

/// A run does without a cache that it cannot write, so here we look for ourselves.
async fn warm(words: Vec<String>) -> anyhow::Result<()> {
    let folder = cache_dir()?;
    let unwritable = || {
        format!(
            "cannot write to the cache {} (FERROSPAN_CACHE_DIR can name another folder)",
            folder.display()
        )
    };
    let cache = tf::Cache::new(&folder);
    cache.ensure_writable().with_context(unwritable)?;
    let before = cache.schemas()?;
    with_package(words, async |_| Ok(())).await?;
    ensure!(
        cache
            .schemas()?
            .iter()
            .any(|schema| !before.contains(schema)),
        "{}: the schema was not stored. Check that the disk has room",
        unwritable()
    );
    Ok(())
}
