//! An archive as a zip file that depends only on its files' names, bytes and executable bits.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufReader, Read, Seek, SeekFrom, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use ferrospan_property::{Archive, ArchiveEntry, ArchiveSource};
use flate2::read::MultiGzDecoder;
use tempfile::SpooledTempFile;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, ZipArchive, ZipWriter};

use super::Problem;
use super::content::{Source, copy, expect_empty, local_path, open};

/// Pulumi leaves this folder out of an archive, since a local backend keeps its state there.
const BOOKKEEPING: &str = ".pulumi";
/// The engine's hash of an archive is that of a tar file.
const EMPTY_TAR: [u8; 1024] = [0; 1024];
/// Short of 4 GiB, since compression can make a file a little larger.
const NEEDS_ZIP64: u64 = 0xF000_0000;
const MAX_UNPACKED_IN_MEMORY: usize = 8 << 20;
const MAX_LINK_BYTES: u64 = 4096;

pub(super) fn write(archive: &Archive, out: &mut (impl Write + Seek)) -> Result<(), Problem> {
    // A zip file may be signed, or have a hash that is known elsewhere.
    if let Some(path) = path_of(archive)?.filter(|path| Kind::of(path) == Some(Kind::Zip)) {
        return Source::File(path).write(out);
    }
    let mut listing = Listing {
        members: BTreeMap::new(),
        unpacked: tempfile::spooled_tempfile(MAX_UNPACKED_IN_MEMORY),
    };
    listing.add_archive("", archive)?;
    listing.write(out)
}

fn path_of(archive: &Archive) -> Result<Option<PathBuf>, Problem> {
    match &archive.source {
        Some(ArchiveSource::Path(path)) => Ok(Some(path.into())),
        Some(ArchiveSource::Uri(uri)) => local_path(uri).map(Some),
        Some(ArchiveSource::Assets(_)) | None => Ok(None),
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Folder,
    Zip,
    Tar,
    GzippedTar,
}

impl Kind {
    /// By the endings that Pulumi knows.
    fn of(path: &Path) -> Option<Self> {
        if path.is_dir() {
            return Some(Self::Folder);
        }
        match path.extension()?.to_str()? {
            "zip" | "jar" => Some(Self::Zip),
            "tar" => Some(Self::Tar),
            "tgz" => Some(Self::GzippedTar),
            "gz" if path.to_str()?.ends_with(".tar.gz") => Some(Self::GzippedTar),
            _ => None,
        }
    }
}

#[derive(Clone)]
enum Member<'a> {
    File {
        bytes: Bytes<'a>,
        size: u64,
        mode: u32,
    },
    /// A symbolic link from an archive file.
    Link(String),
}

#[derive(Clone)]
enum Bytes<'a> {
    Source(Source<'a>),
    /// At this offset of [`Listing::unpacked`].
    Unpacked(u64),
}

/// The files of an archive, in the order of their names.
struct Listing<'a> {
    members: BTreeMap<String, Member<'a>>,
    /// The members of archive files, end to end, since a tar file can be read only in its own order.
    unpacked: SpooledTempFile,
}

impl<'a> Listing<'a> {
    fn add_archive(&mut self, prefix: &str, archive: &'a Archive) -> Result<(), Problem> {
        if let Some(path) = path_of(archive)? {
            return self.add_path(prefix, &path);
        }
        let Some(ArchiveSource::Assets(entries)) = &archive.source else {
            return expect_empty(archive.hash.as_deref(), &EMPTY_TAR);
        };
        for (name, entry) in entries {
            let name = join(prefix, name)?;
            match entry {
                ArchiveEntry::Asset(asset) => self.add_file(name, Source::of(asset)?)?,
                ArchiveEntry::Archive(inner) => self.add_archive(&name, inner)?,
            }
        }
        Ok(())
    }

    fn add_path(&mut self, prefix: &str, path: &Path) -> Result<(), Problem> {
        let reader = || open(path).map(BufReader::new);
        match Kind::of(path) {
            Some(Kind::Folder) => self.add_folder(prefix, path, &mut Vec::new()),
            Some(Kind::Zip) => self.add_zip(prefix, path, reader()?),
            Some(Kind::Tar) => self.add_tar(prefix, path, reader()?),
            Some(Kind::GzippedTar) => self.add_tar(prefix, path, MultiGzDecoder::new(reader()?)),
            None => {
                // A folder that is missing has no ending either.
                reader()?;
                let advice = "Give a folder, or a .zip, .jar, .tar, .tgz or .tar.gz file";
                Err(Problem::new("has an archive of an unknown kind", advice).about(path.display()))
            }
        }
    }

    /// Follows links. `above` has the device and the inode of each folder on the way here.
    fn add_folder(
        &mut self,
        prefix: &str,
        folder: &Path,
        above: &mut Vec<(u64, u64)>,
    ) -> Result<(), Problem> {
        let unreadable = |error| Problem::unreadable(folder, error);
        let found = fs::metadata(folder).map_err(unreadable)?;
        if above.contains(&(found.dev(), found.ino())) {
            let problem = Problem::new("has a link to a folder that holds it", "Remove the link");
            return Err(problem.about(folder.display()));
        }
        above.push((found.dev(), found.ino()));
        for entry in fs::read_dir(folder).map_err(unreadable)? {
            let entry = entry.map_err(unreadable)?;
            let (path, name) = (entry.path(), entry.file_name());
            let name = utf8(name.as_encoded_bytes())?;
            if !path.is_dir() {
                self.add_file(join(prefix, name)?, Source::File(path))?;
            } else if name != BOOKKEEPING {
                self.add_folder(&join(prefix, name)?, &path, above)?;
            }
        }
        above.pop();
        Ok(())
    }

    fn add_file(&mut self, name: String, source: Source<'a>) -> Result<(), Problem> {
        let (size, mode) = match &source {
            Source::Text(text) => (text.len() as u64, 0),
            Source::File(path) => {
                let found = fs::metadata(path).map_err(|it| Problem::unreadable(path, it))?;
                (found.len(), found.mode())
            }
        };
        let bytes = Bytes::Source(source);
        self.add(name, Member::File { bytes, size, mode })
    }

    fn add_zip(&mut self, prefix: &str, path: &Path, file: BufReader<File>) -> Result<(), Problem> {
        let unreadable = |error| Problem::unreadable(path, error);
        let mut zip = ZipArchive::new(file).map_err(unreadable)?;
        for index in 0..zip.len() {
            let entry = zip.by_index(index).map_err(unreadable)?;
            let name = join(prefix, utf8(entry.name_raw())?)?;
            let member = if entry.is_dir() {
                continue;
            } else if entry.is_symlink() {
                let mut target = Vec::new();
                copy(entry.take(MAX_LINK_BYTES), path, &mut target)?;
                Member::Link(utf8(&target)?.to_owned())
            } else {
                let mode = entry.unix_mode().unwrap_or_default();
                self.unpack(entry, path, mode)?
            };
            self.add(name, member)?;
        }
        Ok(())
    }

    fn add_tar(&mut self, prefix: &str, path: &Path, file: impl Read) -> Result<(), Problem> {
        let unreadable = |error| Problem::unreadable(path, error);
        for entry in tar::Archive::new(file).entries().map_err(unreadable)? {
            let entry = entry.map_err(unreadable)?;
            let name = join(prefix, utf8(&entry.path_bytes())?)?;
            let target = utf8(&entry.link_name_bytes().unwrap_or_default())?.to_owned();
            let kind = entry.header().entry_type();
            let member = if kind.is_file() || kind.is_contiguous() || kind.is_gnu_sparse() {
                let mode = entry.header().mode().map_err(unreadable)?;
                self.unpack(entry, path, mode)?
            } else if kind.is_symlink() {
                Member::Link(target)
            } else if kind.is_hard_link() {
                let linked = self.members.get(&join(prefix, &target)?).cloned();
                linked
                    .ok_or_else(|| Problem::unreadable(path, format!("{name} links to no file")))?
            } else {
                continue;
            };
            self.add(name, member)?;
        }
        Ok(())
    }

    fn unpack(&mut self, entry: impl Read, path: &Path, mode: u32) -> Result<Member<'a>, Problem> {
        let offset = self.unpacked.stream_position();
        let bytes = Bytes::Unpacked(offset.map_err(Problem::unwritable)?);
        let size = copy(entry, path, &mut self.unpacked)?;
        Ok(Member::File { bytes, size, mode })
    }

    fn add(&mut self, name: String, member: Member<'a>) -> Result<(), Problem> {
        if name.is_empty() {
            return Err(Problem::new("has a file with no name", "Name it"));
        }
        if self.members.contains_key(&name) {
            return Err(Problem::new("has two files of one name", "Remove one").about(name));
        }
        self.members.insert(name, member);
        Ok(())
    }

    fn write(mut self, out: &mut (impl Write + Seek)) -> Result<(), Problem> {
        let options = SimpleFileOptions::default()
            .compression_method(CompressionMethod::Deflated)
            .last_modified_time(DateTime::default());
        let mut zip = ZipWriter::new(out);
        for (name, member) in self.members {
            let (bytes, size, mode) = match member {
                Member::File { bytes, size, mode } => (bytes, size, mode),
                Member::Link(target) => {
                    let added = zip.add_symlink(name, target, options);
                    added.map_err(Problem::unwritable)?;
                    continue;
                }
            };
            // As in Git, only the owner's bit counts: the rest comes from the machine's umask.
            let mode = if mode & 0o100 == 0 { 0o644 } else { 0o755 };
            let options = options
                .unix_permissions(mode)
                .large_file(size >= NEEDS_ZIP64);
            zip.start_file(name, options).map_err(Problem::unwritable)?;
            match bytes {
                Bytes::Source(source) => source.write(&mut zip)?,
                Bytes::Unpacked(offset) => {
                    let found = self.unpacked.seek(SeekFrom::Start(offset));
                    found.map_err(Problem::unwritable)?;
                    copy(
                        (&mut self.unpacked).take(size),
                        &std::env::temp_dir(),
                        &mut zip,
                    )?;
                }
            }
        }
        zip.finish().map(drop).map_err(Problem::unwritable)
    }
}

/// The name of a member below the folder `prefix`, in its one spelling.
fn join(prefix: &str, name: &str) -> Result<String, Problem> {
    let steps = prefix.split('/').chain(name.split('/'));
    let steps: Vec<_> = steps.filter(|step| !["", "."].contains(step)).collect();
    if steps.contains(&"..") {
        let problem = Problem::new(
            "has a name that leads out of the archive",
            "Remove the '..'",
        );
        return Err(problem.about(name));
    }
    Ok(steps.join("/"))
}

fn utf8(name: &[u8]) -> Result<&str, Problem> {
    str::from_utf8(name).map_err(|_| {
        Problem::new("has a file whose name is not UTF-8", "Rename it")
            .about(String::from_utf8_lossy(name))
    })
}
