//! Turns the files in `proto/` into the committed bindings of `ferrospan-proto`.

#[cfg(test)]
mod tests;
#[cfg(test)]
mod upstream_tests;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use fs_err as fs;
use tonic_prost_build::{Config, FileDescriptorSet};
use xtask::workspace_root;

const SOURCES: &str = "proto";
const BINDINGS: &str = "crates/proto/src/generated";
const STAMP: &str = "// Generated from proto/ by `cargo xtask codegen`. Do not edit.\n";
const GRPC_ONLY: &str = r#"#[cfg(feature = "grpc")]"#;

/// The contents of a folder's files, by name.
type Files = BTreeMap<PathBuf, String>;

/// Brings the bindings up to date or, with `check`, fails if they are not.
pub(crate) fn run(check: bool) -> Result<()> {
    let wanted = generate(descriptors(&workspace_root().join(SOURCES))?)?;
    let folder = workspace_root().join(BINDINGS);
    if check {
        verify(&folder, &wanted)
    } else {
        refresh(&folder, &wanted)
    }
}

/// Compiles every `.proto` file under `sources`.
fn descriptors(sources: &Path) -> Result<FileDescriptorSet> {
    let mut files = files_under(sources)?;
    files.retain(|file| file.extension().is_some_and(|it| it == "proto"));
    // Only protox's `Debug` output names the file and line.
    protox::compile(files, [sources]).map_err(|error| anyhow::anyhow!("{error:?}"))
}

fn generate(descriptors: FileDescriptorSet) -> Result<Files> {
    let mut messages = Config::new();
    // Type names let a message be packed into `Any`, which is how error details travel.
    messages
        .enable_type_names()
        .type_name_domain(["."], "type.googleapis.com");

    let scratch = tempfile::tempdir()?;
    tonic_prost_build::configure()
        .out_dir(scratch.path())
        .emit_rerun_if_changed(false)
        .btree_map(".")
        .generate_default_stubs(true)
        .client_mod_attribute(".", GRPC_ONLY)
        .server_mod_attribute(".", GRPC_ONLY)
        .compile_fds_with_config(descriptors, messages)
        .context("generating the bindings")?;

    let mut files = read(scratch.path())?;
    for text in files.values_mut() {
        text.insert_str(0, STAMP);
    }
    Ok(files)
}

fn verify(folder: &Path, wanted: &Files) -> Result<()> {
    let stale = stale(folder, wanted)?;
    let names: Vec<_> = stale.iter().map(|name| name.to_string_lossy()).collect();
    ensure!(
        stale.is_empty(),
        "the bindings in {BINDINGS} do not match {SOURCES}/: {}\n\
         Run `cargo xtask codegen` and commit the result.",
        names.join(", "),
    );
    Ok(())
}

/// Leaves fresh files untouched, since rewriting one makes Cargo rebuild most of the workspace.
fn refresh(folder: &Path, wanted: &Files) -> Result<()> {
    fs::create_dir_all(folder)?;
    for name in stale(folder, wanted)? {
        match wanted.get(&name) {
            Some(text) => fs::write(folder.join(&name), text)?,
            None => fs::remove_file(folder.join(&name))?,
        }
        eprintln!("refreshed {BINDINGS}/{}", name.display());
    }
    Ok(())
}

/// Names the files that are missing from `folder`, differ, or are no longer generated.
fn stale(folder: &Path, wanted: &Files) -> Result<BTreeSet<PathBuf>> {
    let found = if folder.exists() {
        read(folder)?
    } else {
        Files::new()
    };
    let names = wanted.keys().chain(found.keys());
    Ok(names
        .filter(|name| wanted.get(*name) != found.get(*name))
        .cloned()
        .collect())
}

fn read(folder: &Path) -> Result<Files> {
    files_under(folder)?
        .into_iter()
        .filter(|file| file.extension().is_some_and(|it| it == "rs"))
        .map(|file| Ok((file.strip_prefix(folder)?.into(), fs::read_to_string(file)?)))
        .collect()
}

/// Lists files in sorted order, because the order of the sources is the order of the output.
fn files_under(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            files.extend(files_under(&path)?);
        } else {
            files.push(path);
        }
    }
    files.sort();
    Ok(files)
}
