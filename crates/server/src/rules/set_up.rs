//! `ferrospan rules init` and `remove`.

use std::fs::Permissions;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{self, Component, Path, PathBuf};

use anyhow::{Context, bail, ensure};
use ferrospan_property::Token;
use ferrospan_provider::Project;
use fs_err as fs;
use tempfile::NamedTempFile;

use super::{ENTRY_FILE, FOLDER};
use crate::inspect::print;
use crate::project;

const SCRIPT: &str = include_str!("language_host.sh");
const SCRIPT_PREFIX: &str = "pulumi-language-";
const TEMPLATE: &str = include_str!("template.yaml");
const SCHEMA_FILE: &str = "rules.schema.json";
/// A script with Windows's line ends does not run.
const GIT_ATTRIBUTES: (&str, &str) = (".gitattributes", "* text eol=lf\n");

pub(super) fn init(file: Option<PathBuf>) -> anyhow::Result<()> {
    let project = project::current()?;
    let (runtime, folder) = (project.runtime()?, project.root().join(FOLDER));
    ensure!(
        Token::is_name(&runtime),
        "the project's runtime is not one that has a language host"
    );
    let entry = format!("plugins: {{ languages: [{{ name: {runtime}, path: {FOLDER} }}] }}");
    let edited = match project
        .language_hosts()?
        .iter()
        .find(|(name, _)| *name == runtime)
    {
        None => Some(project.with_language_host(FOLDER)),
        Some((_, path)) if is_ours(path) => None,
        Some((_, path)) => bail!(
            "the project has a {runtime} host of its own, in {path}. Put that folder on PATH, and remove \
             its entry from `plugins.languages`"
        ),
    };
    let edited = edited
        .transpose()
        .map_err(|error| anyhow::anyhow!("{error}. Add `{entry}` to it, and run this again"))?;

    fs::create_dir_all(&folder)?;
    if file.is_some() || !folder.join(ENTRY_FILE).exists() {
        let file = file.map_or(Ok(project.root().join("rules.yaml")), path::absolute)?;
        use_file(&file, &folder)?;
    }
    let script = folder.join(format!("{SCRIPT_PREFIX}{runtime}"));
    fs::write(&script, SCRIPT)?;
    fs::set_permissions(script, Permissions::from_mode(0o755))?;
    fs::write(folder.join(GIT_ATTRIBUTES.0), GIT_ATTRIBUTES.1)?;
    fs::write(
        folder.join(SCHEMA_FILE),
        format!("{:#}\n", ferrospan_rules::json_schema()),
    )?;
    // Last, since Pulumi refuses a project that names a folder which is not there.
    if let Some(edited) = edited {
        replace(project.file(), &edited)?;
    }
    print(&format!(
        "The rules now apply to every resource of this project. Commit them with {FOLDER}/ and {}.\n\
         Next: ferrospan rules check",
        project.file().file_name().unwrap_or_default().display()
    ))
}

/// Makes the entry file include `file`, which is written first if it does not exist.
fn use_file(file: &Path, folder: &Path) -> anyhow::Result<()> {
    let name = file.file_name().filter(|_| !file.is_dir());
    let name = name.with_context(|| format!("{} is a folder. Name a file", file.display()))?;
    let parent = file.parent().unwrap_or(file);
    fs::create_dir_all(parent)?;
    let (parent, folder) = (fs::canonicalize(parent)?, fs::canonicalize(folder)?);
    ensure!(
        parent != folder,
        "Ferrospan rewrites {FOLDER}/. Keep the rule file outside it"
    );
    if !file.exists() {
        let schema = relative(&parent, &folder).join(SCHEMA_FILE);
        let text = match file.extension().is_some_and(|it| it == "json") {
            true => "[]\n".to_owned(),
            false => format!(
                "# yaml-language-server: $schema={}\n{TEMPLATE}",
                schema.display()
            ),
        };
        fs::write(file, text)?;
        print(&format!("Wrote {}", file.display()))?;
    }
    let included = serde_json::to_string(&relative(&folder, &parent).join(name))?;
    let text = format!(
        "# The project's rule file. `ferrospan rules init FILE` names another.\n- include: {included}\n"
    );
    Ok(fs::write(folder.join(ENTRY_FILE), text)?)
}

pub(super) fn remove() -> anyhow::Result<()> {
    let project = project::current()?;
    let folder = project.root().join(FOLDER);
    let mut was_on = folder.exists();
    while let Some(position) = project
        .language_hosts()?
        .iter()
        .position(|(_, path)| is_ours(path))
    {
        let edited = project.without_language_host(position);
        let advise = |error| {
            anyhow::anyhow!("{error}. Remove the entry for {FOLDER} from it, and run this again")
        };
        replace(project.file(), &edited.map_err(advise)?)?;
        was_on = true;
    }
    for entry in fs::read_dir(&folder).into_iter().flatten() {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.starts_with(SCRIPT_PREFIX)
            || [ENTRY_FILE, SCHEMA_FILE, GIT_ATTRIBUTES.0].contains(&&*name)
        {
            fs::remove_file(entry.path())?;
        }
    }
    // It stays if someone has put other files there.
    let _ = fs::remove_dir(folder);
    print(match was_on {
        true => "Rules are off. The next `pulumi up` undoes what they did, so read its preview.",
        false => "This project has no rules to turn off.",
    })
}

/// Fails unless Pulumi would run the rules in `project`.
pub(super) fn ensure_on(project: &Project) -> anyhow::Result<()> {
    let (runtime, hosts) = (project.runtime()?, project.language_hosts()?);
    let host = hosts.iter().find(|(name, _)| *name == runtime);
    let script = project
        .root()
        .join(FOLDER)
        .join(format!("{SCRIPT_PREFIX}{runtime}"));
    let can_run = script
        .metadata()
        .is_ok_and(|it| it.permissions().mode() & 0o100 != 0);
    ensure!(
        host.is_some_and(|(_, path)| is_ours(path)) && can_run,
        "rules are not on for this project's runtime, {runtime}. Run `ferrospan rules init`"
    );
    Ok(())
}

fn is_ours(path: &str) -> bool {
    Path::new(path.trim_start_matches("./")) == Path::new(FOLDER)
}

/// The way from one folder to another, both canonical.
fn relative(from: &Path, to: &Path) -> PathBuf {
    let shared = from
        .components()
        .zip(to.components())
        .take_while(|(a, b)| a == b)
        .count();
    let up = from.components().skip(shared).map(|_| Component::ParentDir);
    up.chain(to.components().skip(shared)).collect()
}

/// Gives a file new content in one step, through any link, and keeps its permissions.
fn replace(file: &Path, content: &[u8]) -> anyhow::Result<()> {
    let file = fs::canonicalize(file)?;
    let mut staged = NamedTempFile::new_in(file.parent().unwrap_or(&file))?;
    staged.write_all(content)?;
    staged
        .as_file()
        .set_permissions(fs::metadata(&file)?.permissions())?;
    staged.persist(file)?;
    Ok(())
}
