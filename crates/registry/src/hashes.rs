//! The checksums that lock files and mirrors use: `zh:` of an archive, `h1:` of the files in it.

use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::path::Path;

use aws_lc_rs::digest::{self, SHA256};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};

/// Every checksum that is known of one package.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Hashes {
    /// The `h1:` of its files.
    pub(crate) contents: String,
    /// Those of the archive that it came in, if we saw that.
    pub(crate) archive: Vec<String>,
}

impl Hashes {
    pub(crate) fn of_folder(folder: &Path) -> io::Result<Self> {
        let mut listing = Listing::default();
        for name in files_under(folder)? {
            let file = fs_err::File::open(folder.join(&name))?;
            listing.add(name, copy_and_hash(file, io::sink())?.0);
        }
        Ok(Self {
            contents: listing.hash(),
            archive: Vec::new(),
        })
    }

    pub(crate) fn match_any<'a>(&self, allowed: impl IntoIterator<Item = &'a String>) -> bool {
        allowed
            .into_iter()
            .any(|hash| *hash == self.contents || self.archive.contains(hash))
    }
}

/// File names with their SHA-256s, of which an `h1:` is made.
#[derive(Default)]
pub(crate) struct Listing(BTreeMap<String, String>);

impl Listing {
    pub(crate) fn add(&mut self, name: String, sha256: String) {
        self.0.insert(name, sha256);
    }

    pub(crate) fn hash(&self) -> String {
        let lines: String = self
            .0
            .iter()
            .map(|(name, sum)| format!("{sum}  {name}\n"))
            .collect();
        format!(
            "h1:{}",
            BASE64_STANDARD.encode(digest::digest(&SHA256, lines.as_bytes()))
        )
    }
}

/// The `zh:` form of an archive's SHA-256.
pub(crate) fn of_archive(sha256: &str) -> String {
    format!("zh:{}", sha256.to_ascii_lowercase())
}

pub(crate) fn sha256(bytes: &[u8]) -> String {
    hex(&digest::digest(&SHA256, bytes))
}

/// Copies all of `from`, and returns its SHA-256 in hexadecimal and its length.
pub(crate) fn copy_and_hash(mut from: impl Read, mut to: impl Write) -> io::Result<(String, u64)> {
    let mut context = digest::Context::new(&SHA256);
    let mut buffer = vec![0; 256 << 10];
    let mut length = 0;
    loop {
        match from.read(&mut buffer) {
            Ok(0) => return Ok((hex(&context.finish()), length)),
            Ok(count) => {
                context.update(&buffer[..count]);
                to.write_all(&buffer[..count])?;
                length += count as u64;
            }
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
}

/// The path of every file below `folder`, relative to it, in order.
pub(crate) fn files_under(folder: &Path) -> io::Result<Vec<String>> {
    let mut files = Vec::new();
    let mut pending = vec![String::new()];
    while let Some(prefix) = pending.pop() {
        for entry in fs_err::read_dir(folder.join(&prefix))? {
            let entry = entry?;
            let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
            if entry.file_type()?.is_dir() {
                pending.push(name + "/");
            } else {
                files.push(name);
            }
        }
    }
    files.sort();
    Ok(files)
}

fn hex(digest: &digest::Digest) -> String {
    digest
        .as_ref()
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}
