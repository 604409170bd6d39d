//! Where OpenTofu looks for its settings and for local providers.

use std::io;
use std::path::{Path, PathBuf};

use ferrospan_terraform::source::Progress;

use crate::environment::Environment;

/// The files to read, in order. Only one that the user named can be missing.
pub(super) fn config_files(environment: &Environment, progress: &Progress) -> Vec<PathBuf> {
    let named = environment.path("TF_CLI_CONFIG_FILE");
    if let Some(file) = named.or_else(|| environment.path("TERRAFORM_CONFIG")) {
        return vec![file];
    }
    let home = |name| environment.path("HOME").map(|home| home.join(name));
    let xdg = |name| {
        environment
            .path("XDG_CONFIG_HOME")
            .map(|xdg| xdg.join(name))
    };
    let main = first_existing([
        home(".tofurc"),
        home(".terraformrc"),
        xdg("opentofu/tofurc"),
    ]);
    let folder = first_existing([home(".terraform.d"), xdg("opentofu")]);

    let others = folder.filter(|folder| folder.is_dir()).and_then(|folder| {
        config_files_in(&folder)
            .inspect_err(|error| {
                progress.warn(format!(
                    "A folder of the CLI configuration is ignored: {error}"
                ))
            })
            .ok()
    });
    main.into_iter()
        .chain(others.into_iter().flatten())
        .collect()
}

fn config_files_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let entries = fs_err::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut files = entries.collect::<io::Result<Vec<_>>>()?;
    files.retain(|file| {
        let name = file.to_string_lossy();
        name.ends_with(".tfrc") || name.ends_with(".tfrc.json")
    });
    files.sort();
    Ok(files)
}

/// The user's own plugin folders, which also hold credentials helpers.
pub(super) fn plugin_folders(environment: &Environment) -> Vec<PathBuf> {
    let home = environment
        .path("HOME")
        .map(|home| home.join(".terraform.d/plugins"));
    let xdg = environment
        .path("XDG_DATA_HOME")
        .map(|xdg| xdg.join("opentofu/plugins"));
    home.into_iter().chain(xdg).collect()
}

/// The folders that act as mirrors when there is no `provider_installation` block.
pub(super) fn implied_mirrors(environment: &Environment) -> Vec<PathBuf> {
    let mut folders = vec![environment.resolve("terraform.d/plugins")];
    folders.extend(plugin_folders(environment));
    let home = environment.path("HOME");
    if cfg!(target_os = "macos") {
        let roots = home.into_iter().chain([PathBuf::from("/")]);
        folders.extend(
            roots.map(|root| root.join("Library/Application Support/io.terraform/plugins")),
        );
    } else {
        let own = environment
            .path("XDG_DATA_HOME")
            .or(home.map(|home| home.join(".local/share")));
        let shared = environment
            .get("XDG_DATA_DIRS")
            .unwrap_or("/usr/local/share:/usr/share");
        let roots = own.into_iter().chain(std::env::split_paths(shared));
        folders.extend(roots.map(|root| root.join("terraform/plugins")));
    }
    folders
}

fn first_existing<const N: usize>(paths: [Option<PathBuf>; N]) -> Option<PathBuf> {
    paths.into_iter().flatten().find(|path| path.exists())
}
