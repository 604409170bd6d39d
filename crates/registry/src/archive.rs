//! A provider's zip file: checking it, and unpacking it within limits.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::path::{Component, Path};

use ferrospan_terraform::source::{SourceError, SourceErrorKind};
use zip::ZipArchive;

use crate::hashes::{self, Hashes, Listing, copy_and_hash};
use crate::{Result, unix};

/// Three times the largest provider that we know of.
const MAX_UNPACKED_GIB: u64 = 4;
const MAX_ENTRIES: usize = 10_000;

/// A zip file that has not been checked yet.
pub(crate) struct Archive {
    pub(crate) file: File,
    /// Its path or URL, for messages.
    pub(crate) origin: String,
    /// What its source says its checksum is. Unless there are none, one must match.
    pub(crate) promised: Vec<String>,
}

impl Archive {
    /// Checks the archive and writes its files below `target`, or with no target only reads them.
    ///
    /// After an error, `target` may hold anything and must be discarded.
    pub(crate) fn unpack(mut self, target: Option<&Path>) -> Result<Hashes> {
        self.file.rewind()?;
        let zip_hash = hashes::of_archive(&copy_and_hash(&self.file, io::sink())?.0);
        // Where that is enough to tell, an altered archive never reaches the zip reader.
        if self.promised.iter().all(|hash| hash.starts_with("zh:")) {
            self.check_promise(self.promised.contains(&zip_hash), &zip_hash)?;
        }

        let (files, entries) = self.read_entries(target)?;
        let hashes = Hashes {
            contents: files.hash(),
            archive: vec![zip_hash, entries.hash()],
        };
        self.check_promise(hashes.match_any(&self.promised), &hashes.contents)?;
        Ok(hashes)
    }

    /// Lists the files as they lie unpacked, and the entries as the archive names them.
    ///
    /// OpenTofu takes an archive's `h1:` from the second, which differs if there are folders in it.
    fn read_entries(&self, target: Option<&Path>) -> Result<(Listing, Listing)> {
        let mut zip = ZipArchive::new(BufReader::new(&self.file)).map_err(|e| self.damaged(e))?;
        self.check_limits(&mut zip)?;
        let (mut files, mut entries) = (Listing::default(), Listing::default());
        for index in 0..zip.len() {
            let entry = zip.by_index(index).map_err(|e| self.damaged(e))?;
            let name = String::from_utf8_lossy(entry.name_raw()).into_owned();
            let Some(path) = inner_path(&name) else {
                return Err(self.unsafe_to_unpack(format!(
                    "its entry {name:?} would land outside its folder"
                )));
            };
            if entry.is_dir() {
                entries.add(name, hashes::sha256(b""));
                continue;
            }
            let (size, executable) = (
                entry.size(),
                entry.unix_mode().is_some_and(|m| m & 0o111 != 0),
            );
            // A link becomes a plain file like any other entry, so nothing is written through one.
            let content = entry.take(size.saturating_add(1));
            let copied = match target {
                Some(target) => write_file(content, &target.join(&path), executable),
                None => copy_and_hash(content, io::sink()),
            };
            let (sum, length) = copied.map_err(|error| self.copy_failed(error))?;
            if length != size {
                return Err(self.damaged(format!("{name:?} is not of the size that it declares")));
            }
            files.add(path, sum.clone());
            entries.add(name, sum);
        }
        Ok((files, entries))
    }

    fn check_limits(&self, zip: &mut ZipArchive<impl Read + Seek>) -> Result<()> {
        if zip.len() > MAX_ENTRIES {
            return Err(self.unsafe_to_unpack(format!(
                "it has more than the limit of {MAX_ENTRIES} entries"
            )));
        }
        let mut total: u64 = 0;
        for index in 0..zip.len() {
            total =
                total.saturating_add(zip.by_index_raw(index).map_err(|e| self.damaged(e))?.size());
        }
        if total > MAX_UNPACKED_GIB << 30 {
            return Err(self.unsafe_to_unpack(format!(
                "it unpacks to more than the limit of {MAX_UNPACKED_GIB} GiB"
            )));
        }
        Ok(())
    }

    fn check_promise(&self, kept: bool, actual: &str) -> Result<()> {
        if kept || self.promised.is_empty() {
            return Ok(());
        }
        let problem = format!(
            "{} has the checksum {actual}, but its source lists {}",
            self.origin,
            self.promised.join(" and ")
        );
        Err(SourceError::new(SourceErrorKind::Untrusted, problem).with_hint(
            "The download was cut short or altered. Try again, and if it recurs, tell whoever runs that server.",
        ))
    }

    fn copy_failed(&self, error: io::Error) -> SourceError {
        use io::ErrorKind::{AlreadyExists, InvalidData, InvalidInput, UnexpectedEof};
        match error.kind() {
            AlreadyExists | InvalidData | InvalidInput | UnexpectedEof => self.damaged(error),
            _ => error.into(),
        }
    }

    fn damaged(&self, cause: impl Display) -> SourceError {
        let problem = format!("{} is not a sound zip file: {cause}", self.origin);
        SourceError::new(SourceErrorKind::Untrusted, problem)
            .with_hint("It may have been cut short. Have a fresh copy put in its place.")
    }

    fn unsafe_to_unpack(&self, cause: String) -> SourceError {
        SourceError::new(
            SourceErrorKind::Untrusted,
            format!("{} is refused: {cause}", self.origin),
        )
        .with_hint("Tell the provider's publisher, or choose another version.")
    }
}

/// `name` in its plainest form, unless it is absolute or has a `..` in it.
fn inner_path(name: &str) -> Option<String> {
    let parts = Path::new(name)
        .components()
        .filter(|part| *part != Component::CurDir);
    let parts = parts.map(|part| match part {
        Component::Normal(part) => part.to_str(),
        _ => None,
    });
    Some(parts.collect::<Option<Vec<_>>>()?.join("/"))
}

fn write_file(content: impl Read, path: &Path, executable: bool) -> io::Result<(String, u64)> {
    if let Some(folder) = path.parent() {
        fs_err::create_dir_all(folder)?;
    }
    let mut file = fs_err::File::create_new(path)?;
    let copied = copy_and_hash(content, &mut file)?;
    // Otherwise a power cut could leave a short file behind a receipt that vouches for it.
    file.sync_all()?;
    unix::set_executable(path, executable)?;
    Ok(copied)
}

#[cfg(test)]
mod tests {
    use std::io::{Cursor, Write};

    use zip::ZipWriter;
    use zip::write::SimpleFileOptions;

    use super::*;

    fn zip(names: &[&str]) -> Vec<u8> {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for name in names {
            if name.ends_with('/') {
                zip.add_directory(*name, SimpleFileOptions::default())
                    .unwrap();
            } else {
                zip.start_file(*name, SimpleFileOptions::default()).unwrap();
                zip.write_all(&[b'a'; 1000]).unwrap();
            }
        }
        zip.finish().unwrap().into_inner()
    }

    fn unpack(bytes: &[u8], target: Option<&Path>) -> Result<Hashes> {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(bytes).unwrap();
        Archive {
            file,
            origin: "a.zip".into(),
            promised: Vec::new(),
        }
        .unpack(target)
    }

    /// Sets the unpacked size of every entry in the central directory.
    fn declaring(size: u32, mut zip: Vec<u8>) -> Vec<u8> {
        for at in 0..zip.len() {
            if zip[at..].starts_with(b"PK\x01\x02") {
                zip[at + 24..at + 28].copy_from_slice(&size.to_le_bytes());
            }
        }
        zip
    }

    #[test]
    fn the_hash_of_the_contents_is_the_same_packed_or_not() {
        let folder = tempfile::tempdir().unwrap();
        let bytes = zip(&["./b", "a/", "a/c", "a.txt"]);
        let unpacked = unpack(&bytes, Some(folder.path())).unwrap();

        assert_eq!(
            hashes::files_under(folder.path()).unwrap(),
            ["a.txt", "a/c", "b"]
        );
        assert_eq!(
            Hashes::of_folder(folder.path()).unwrap().contents,
            unpacked.contents
        );
        assert_eq!(unpack(&bytes, None).unwrap().contents, unpacked.contents);
    }

    #[test]
    fn a_bad_archive_is_refused_and_writes_nothing_outside_its_folder() {
        let parent = tempfile::tempdir().unwrap();
        let outside = parent.path().join("outside");
        let many: Vec<_> = (0..=MAX_ENTRIES).map(|n| format!("{n}/")).collect();
        let cases = [
            (zip(&["a/../../outside"]), "would land outside its folder"),
            (
                zip(&[outside.to_str().unwrap()]),
                "would land outside its folder",
            ),
            (
                zip(&many.iter().map(String::as_str).collect::<Vec<_>>()),
                "limit of 10000 entries",
            ),
            (declaring(3 << 30, zip(&["a", "b"])), "limit of 4 GiB"),
            (declaring(10, zip(&["a"])), "not a sound zip file"),
            (zip(&["a", "./a"]), "not a sound zip file"),
            (zip(&["a"])[..60].to_vec(), "not a sound zip file"),
        ];
        for (index, (bytes, expected)) in cases.into_iter().enumerate() {
            let error = unpack(&bytes, Some(&parent.path().join(index.to_string()))).unwrap_err();
            assert!(error.to_string().contains(expected), "{index}: {error}");
            assert_eq!(error.kind(), SourceErrorKind::Untrusted);
        }
        assert!(!outside.exists());
    }
}
