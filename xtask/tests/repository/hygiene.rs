//! Checks on the files that git tracks.

use xtask::workspace_root;

use crate::{assert_none, output_of};

/// Anything larger is a build product or a download, which every clone would carry for ever.
const MAX_FILE_BYTES: usize = 1024 * 1024;

#[test]
fn no_file_is_large() {
    let large = tracked().filter(|(_, bytes)| bytes.len() > MAX_FILE_BYTES);
    let problems = large.map(|(name, bytes)| format!("{name} has {} bytes", bytes.len()));
    assert_none(&problems.collect::<Vec<_>>());
}

/// A file that names its author's checkout or home folder works on no other machine.
#[test]
fn no_file_names_this_machines_folders() {
    let folders = [Some(workspace_root().to_owned()), std::env::home_dir()];
    // A container's `/src` or `/root` is too common a piece of text to mean anything.
    let folders = folders.iter().flatten().filter(|it| it.iter().count() > 2);
    let folders: Vec<_> = folders.map(|it| format!("{}/", it.display())).collect();

    let mut problems = Vec::new();
    for (name, text) in tracked_text("") {
        let named = folders.iter().filter(|folder| text.contains(*folder));
        problems.extend(named.map(|folder| format!("{name} names {folder}")));
    }
    assert_none(&problems);
}

/// A crate that does not opt in silently escapes the ban on `unsafe` and `unwrap`.
#[test]
fn every_crate_inherits_the_workspace_lints() {
    let lax = tracked_text("/Cargo.toml")
        .filter(|(_, manifest)| !manifest.contains("[lints]\nworkspace = true"))
        .map(|(name, _)| format!("{name} lacks `workspace = true` under [lints]"));
    assert_none(&lax.collect::<Vec<_>>());
}

/// prost may change that module in any release, and a test beside the one user pins what it needs.
#[test]
fn only_one_file_uses_the_hidden_part_of_prost() {
    let hidden = ["prost", "encoding"].join("::");
    let users = tracked_text(".rs").filter(|(_, text)| text.contains(&hidden));
    assert_eq!(
        Vec::from_iter(users.map(|(name, _)| name)),
        ["crates/proto/src/raw.rs"]
    );
}

pub(crate) fn tracked_text(suffix: &str) -> impl Iterator<Item = (String, String)> {
    tracked()
        .filter(move |(name, _)| name.ends_with(suffix))
        .filter_map(|(name, bytes)| Some((name, String::from_utf8(bytes).ok()?)))
}

/// Each tracked file's name and present contents, leaving out those deleted but not yet staged.
fn tracked() -> impl Iterator<Item = (String, Vec<u8>)> {
    let listing = output_of("git", &["ls-files", "-z"]);
    let names: Vec<_> = listing.split_terminator('\0').map(str::to_owned).collect();
    assert!(!names.is_empty(), "git tracks no files here");
    names.into_iter().filter_map(|name| {
        let path = workspace_root().join(&name);
        let read = || fs_err::read(&path).expect("a tracked file is readable");
        path.is_file().then(|| (name, read()))
    })
}
