//! The archive's contents, and its checksum.

use std::path::Path;

use anyhow::Result;
use flate2::Compression;
use flate2::write::GzEncoder;
use fs_err as fs;
use sha2::{Digest, Sha256};

use crate::workspace_root;

/// Writes the archive `name`, and `<name>.sha256` in the format of `sha256sum`.
pub(super) fn write(
    folder: &Path,
    name: &str,
    executable: &Path,
    compression: Compression,
) -> Result<()> {
    let mut tar = tar::Builder::new(GzEncoder::new(Vec::new(), compression));
    // No owner or time, so that the same files give the same checksum.
    tar.mode(tar::HeaderMode::Deterministic);
    tar.sparse(false);
    // Pulumi unpacks it as the plugin's folder, so nothing is nested.
    for (source, entry) in [
        (executable, "pulumi-resource-ferrospan"),
        (&workspace_root().join("LICENSE"), "LICENSE"),
        (
            &workspace_root().join("crates/server/README.md"),
            "README.md",
        ),
    ] {
        tar.append_file(entry, fs::File::open(source)?.file_mut())?;
    }
    let bytes = tar.into_inner()?.finish()?;

    fs::create_dir_all(folder)?;
    fs::write(folder.join(name), &bytes)?;
    let line = format!("{:x}  {name}\n", Sha256::digest(&bytes));
    Ok(fs::write(folder.join(format!("{name}.sha256")), line)?)
}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use super::*;

    #[test]
    fn the_checksum_follows_the_contents_and_not_their_time() {
        let folder = tempfile::tempdir().unwrap();
        let (folder, executable) = (folder.path(), folder.path().join("plugin"));
        let checksum = |contents: &str, time| {
            fs::write(&executable, contents).unwrap();
            let file = fs::File::open(&executable).unwrap();
            file.file().set_modified(time).unwrap();
            write(folder, "a.tar.gz", &executable, Compression::best()).unwrap();
            fs::read_to_string(folder.join("a.tar.gz.sha256")).unwrap()
        };
        let first = checksum("one", SystemTime::now());
        assert_eq!(checksum("one", SystemTime::UNIX_EPOCH), first);
        assert_ne!(checksum("two", SystemTime::UNIX_EPOCH), first);
    }
}
