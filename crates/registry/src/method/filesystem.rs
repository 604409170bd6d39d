//! A mirror in a folder, with packages packed, unpacked or both.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use ferrospan_terraform::source::{Address, Version, parse_version};

use super::{Location, Packed};
use crate::release::Release;
use crate::{Platform, Result};

pub(crate) fn versions(root: &Path, address: &Address) -> Result<Vec<Version>> {
    Ok(packages(root, address)?
        .into_iter()
        .map(|(version, ..)| version)
        .collect())
}

pub(super) fn locate(root: &Path, release: &Release) -> Result<Option<Location>> {
    let mut packages = packages(root, &release.address)?.into_iter();
    let found = packages.find(|(version, platform, _)| {
        (version, platform) == (&release.version, &release.platform)
    });
    Ok(found.map(|(.., location)| location))
}

/// The same provider under another host, which is the usual reason that a mirror seems to lack it.
pub(crate) fn namesake(root: &Path, address: &Address) -> Option<Address> {
    let hosts = children(root).ok()?.into_iter();
    let mut namesakes = hosts.filter_map(|(host, _)| {
        format!("{host}/{}/{}", address.namespace(), address.name())
            .parse()
            .ok()
    });
    namesakes.find(|other| versions(root, other).is_ok_and(|found| !found.is_empty()))
}

fn packages(root: &Path, address: &Address) -> Result<Vec<(Version, Platform, Location)>> {
    let prefix = format!("terraform-provider-{}_", address.name());
    let mut packages = Vec::new();
    for folder in provider_folders(root, address)? {
        for (name, path) in children(&folder)? {
            if let Ok(version) = parse_version(&name) {
                for (platform, path) in children(&path)? {
                    if let (Ok(platform), true) = (platform.parse(), path.is_dir()) {
                        packages.push((version.clone(), platform, Location::Unpacked(path)));
                    }
                }
            } else if let Some((version, platform)) = parse_archive_name(&name, &prefix) {
                packages.push((version, platform, Location::Packed(Packed::File(path))));
            }
        }
    }
    Ok(packages)
}

/// Addresses ignore letter case, so `DataDog/datadog` on disk is found too.
fn provider_folders(root: &Path, address: &Address) -> Result<Vec<PathBuf>> {
    let mut folders = vec![std::path::absolute(root)?];
    for part in [address.host().as_str(), address.namespace(), address.name()] {
        for folder in std::mem::take(&mut folders) {
            let matching = children(&folder)?
                .into_iter()
                .filter(|(name, _)| name.to_lowercase() == part);
            folders.extend(matching.map(|(_, path)| path));
        }
    }
    Ok(folders)
}

fn parse_archive_name(name: &str, prefix: &str) -> Option<(Version, Platform)> {
    let name = name.to_lowercase();
    let (version, platform) = name
        .strip_prefix(prefix)?
        .strip_suffix(".zip")?
        .split_once('_')?;
    Some((parse_version(version).ok()?, platform.parse().ok()?))
}

/// The names and paths in `folder`, in order. A file has none.
fn children(folder: &Path) -> Result<Vec<(String, PathBuf)>> {
    let entries = match fs_err::read_dir(folder) {
        Err(error) if [ErrorKind::NotFound, ErrorKind::NotADirectory].contains(&error.kind()) => {
            return Ok(Vec::new());
        }
        entries => entries?,
    };
    let mut children = Vec::new();
    for entry in entries {
        let entry = entry?;
        children.push((
            entry.file_name().to_string_lossy().into_owned(),
            entry.path(),
        ));
    }
    children.sort();
    Ok(children)
}
