//! `ferrospan adopt`, `import` and `export-tfstate`.

mod destination;
mod packages;

use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context as _, ensure};
use clap::Args;
use ferrospan_migrate::{Adoption, Configuration, Folder, Record, TerraformState};
use ferrospan_property::Value;
use ferrospan_provider::Context;

use self::destination::{Destination, Options};
use crate::console::Console;
use crate::lock::LOCK_FILE;
use crate::plugin::{GO_PLUGIN, Identity, OWN_NAME};
use crate::pulumi;

const STANDARD_STREAM: &str = "-";

#[derive(Args)]
pub(crate) struct Adopt {
    /// A Terraform folder, a state file, or `-` to read the state from standard input
    path: PathBuf,
    /// Move only what has this Terraform address, such as `module.network` or `aws_subnet.*`. May be repeated
    #[arg(long, value_name = "ADDRESS")]
    only: Vec<String>,
    /// The folder with the `.tf` files and the lock file. The default is the folder of the state
    #[arg(long, value_name = "FOLDER")]
    configuration: Option<PathBuf>,
    #[command(flatten)]
    options: Options,
}

#[derive(Args)]
pub(crate) struct Import {
    /// The resource type, by either name: `aws:S3Bucket` or `aws_s3_bucket`
    #[arg(value_name = "TYPE")]
    type_name: String,
    /// The name that the resource gets in your program
    #[arg(required_unless_present = "all")]
    name: Option<String>,
    /// The ID that the provider documents for imports, or the object's identity as JSON
    #[arg(required_unless_present = "all")]
    id: Option<String>,
    /// Import every object of this type that the stack does not have yet
    #[arg(long, conflicts_with_all = ["name", "id"])]
    all: bool,
    /// With `--all`, an argument that narrows the provider's search. Write a list or an object as JSON. May be repeated
    #[arg(long = "where", value_name = "KEY=VALUE", conflicts_with_all = ["name", "id"], value_parser = condition)]
    conditions: Vec<(String, Value)>,
    #[command(flatten)]
    options: Options,
}

#[derive(Args)]
pub(crate) struct Export {
    /// The file to write, which must not exist, or `-` to print the state
    #[arg(long, short, value_name = "FILE", default_value = "terraform.tfstate")]
    out: PathBuf,
    /// The Pulumi stack. The default is the one that `pulumi stack select` chose
    #[arg(long, short)]
    stack: Option<String>,
}

impl Adopt {
    pub(crate) async fn run(self) -> anyhow::Result<()> {
        let is_piped = self.path == Path::new(STANDARD_STREAM);
        let (state, own_folder) = read_state(&self.path, is_piped)?;
        let folder = self.configuration.or(own_folder).map(Folder::new);
        let configuration = folder
            .as_ref()
            .map(Configuration::read)
            .transpose()?
            .unwrap_or_default();
        let lock_file = folder.as_ref().map(|it| it.path().join(LOCK_FILE));
        let locked = lock_file
            .map(|it| ferrospan_registry::locked_versions(&it))
            .transpose()?;
        let selection = state.select(&self.only)?;

        let mut destination = Destination::open(self.options).await?;
        let mut packages = BTreeMap::new();
        for provider in selection.providers() {
            let package = destination.package_for(&provider, locked.as_ref()).await?;
            packages.insert(provider, package);
        }
        let source = (&selection, &configuration);
        let adoption =
            Adoption::of_state(&destination.context, &destination.stack, source, &packages).await?;
        if let Some(folder) = &folder {
            let program_folder = destination.project.program_folder()?;
            adoption
                .warn_of_relative_paths(&destination.context, folder, &program_folder)
                .await;
        }
        if destination.receive(&adoption, is_piped).await? {
            destination.console.say(&match selection.is_whole() {
                true => "\nTerraform's state is unchanged, and has the same objects. Retire it, and never destroy it.".into(),
                false => format!("\nTerraform still has these objects. {}", selection.how_to_forget()),
            });
        }
        Ok(())
    }
}

/// The state at `path`, and the folder that it belongs to.
fn read_state(path: &Path, is_piped: bool) -> anyhow::Result<(TerraformState, Option<PathBuf>)> {
    if is_piped {
        let mut bytes = Vec::new();
        io::stdin().read_to_end(&mut bytes)?;
        return Ok((TerraformState::parse(&bytes)?, None));
    }
    let (file, folder) = match path.is_dir() {
        true => (Folder::new(path).state_file()?, path.to_owned()),
        false => (path.to_owned(), folder_of(path)?),
    };
    let state = TerraformState::parse(&fs_err::read(&file)?);
    Ok((
        state.with_context(|| file.display().to_string())?,
        Some(folder),
    ))
}

impl Import {
    pub(crate) async fn run(self) -> anyhow::Result<()> {
        let destination = Destination::open(self.options).await?;
        let (package, token) = destination.package_with(&self.type_name).await?;
        let (context, stack, kind) = (
            &destination.context,
            &destination.stack,
            (&package, &*token),
        );
        let adoption = match self.name.zip(self.id) {
            Some((name, id)) => Adoption::of_id(context, stack, kind, &name, &id).await?,
            None => {
                Adoption::of_list(context, stack, kind, self.conditions.into_iter().collect())
                    .await?
            }
        };
        destination.receive(&adoption, false).await.map(drop)
    }
}

fn condition(text: &str) -> Result<(String, Value), String> {
    let (key, value) = text.split_once('=').ok_or("write it as key=value")?;
    let value = match value.starts_with(['[', '{']) {
        true => serde_json::from_str(value).map_err(|_| "a list or an object must be JSON")?,
        false => value.into(),
    };
    Ok((key.to_owned(), value))
}

impl Export {
    pub(crate) async fn run(self) -> anyhow::Result<()> {
        let is_printed = self.out == Path::new(STANDARD_STREAM);
        if !is_printed {
            ensure_free(&self.out)?;
        }
        let command = [
            &["stack", "export", "--show-secrets"],
            &pulumi::stack_flag(self.stack.as_ref())[..],
        ];
        let records = Record::all(&pulumi::output(&command.concat()).await?)?;
        let console = Arc::new(Console::new());
        let (context, plugin) = (
            Context::default().with_engine(console.clone()),
            Identity::own().into_plugin(),
        );
        let state =
            ferrospan_migrate::export(&context, &records, &plugin, &[OWN_NAME, GO_PLUGIN]).await?;
        if is_printed {
            return crate::inspect::print(state.json.trim_end());
        }
        write_new(&self.out, &state.json, 0o600)?;
        let (count, file) = (counted(state.count, "object"), self.out.display());
        console.say(&format!(
            "Wrote {count} to {file}. Like any Terraform state it holds secrets in the clear, so do not commit it."
        ));
        Ok(())
    }
}

fn ensure_free(file: &Path) -> anyhow::Result<()> {
    let shown = file.display();
    ensure!(
        file.symlink_metadata().is_err(),
        "{shown} exists, and is never overwritten. Give --out another file"
    );
    ensure!(
        folder_of(file)?.is_dir(),
        "the folder of {shown} does not exist"
    );
    Ok(())
}

/// The file appears whole or not at all, and never in the place of another.
fn write_new(file: &Path, text: &str, mode: u32) -> anyhow::Result<()> {
    let written = || {
        let permissions = std::fs::Permissions::from_mode(mode);
        let mut staged = tempfile::Builder::new()
            .permissions(permissions)
            .tempfile_in(folder_of(file)?)?;
        staged.write_all(text.as_bytes())?;
        staged
            .persist_noclobber(file)
            .map(drop)
            .map_err(|it| it.error)
    };
    written().with_context(|| format!("cannot write {}", file.display()))
}

fn folder_of(file: &Path) -> io::Result<PathBuf> {
    Ok(std::path::absolute(file)?.with_file_name(""))
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
