//! The bytes of an asset or an archive, and their hashes.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use ferrospan_property::{Archive, Asset, AssetSource, Value};
use md5::Md5;
use percent_encoding::percent_decode_str;
use sha2::{Digest, Sha256};

use super::{Problem, archive};
use crate::mapping::HashFormat;

const BUFFER_BYTES: usize = 64 << 10;

pub(super) enum Content {
    Asset(Asset),
    Archive(Archive),
}

impl Content {
    /// Takes the asset or the archive out of `value`, if it is one, and leaves an unknown.
    pub(super) fn take(value: &mut Value) -> Option<Self> {
        match std::mem::replace(value, Value::Unknown) {
            Value::Asset(asset) => Some(Self::Asset(asset)),
            Value::Archive(archive) => Some(Self::Archive(archive)),
            other => {
                *value = other;
                None
            }
        }
    }

    pub(super) fn write(&self, out: &mut (impl Write + Seek)) -> Result<(), Problem> {
        match self {
            Self::Asset(asset) => Source::of(asset)?.write(out),
            Self::Archive(archive) => archive::write(archive, out),
        }
    }
}

/// Where the bytes of one file are.
#[derive(Clone)]
pub(super) enum Source<'a> {
    Text(&'a str),
    File(PathBuf),
}

impl<'a> Source<'a> {
    pub(super) fn of(asset: &'a Asset) -> Result<Self, Problem> {
        Ok(match &asset.source {
            Some(AssetSource::Text(text)) => Self::Text(text),
            Some(AssetSource::Path(path)) => Self::File(path.into()),
            Some(AssetSource::Uri(uri)) => Self::File(local_path(uri)?),
            None => {
                expect_empty(asset.hash.as_deref(), b"")?;
                Self::Text("")
            }
        })
    }

    pub(super) fn write(&self, out: &mut impl Write) -> Result<(), Problem> {
        match self {
            Self::Text(text) => out.write_all(text.as_bytes()).map_err(Problem::unwritable),
            Self::File(path) => copy(open(path)?, path, out).map(drop),
        }
    }
}

/// The engine writes empty content as no content, so only its `hash` tells the two apart.
pub(super) fn expect_empty(hash: Option<&str>, empty: &[u8]) -> Result<(), Problem> {
    match hash.is_none_or(|hash| hash == format!("{:x}", Sha256::digest(empty))) {
        true => Ok(()),
        false => Err(Problem::new(
            "came with a hash and no content",
            "Make it from a file or from text, and not from another resource's stored output",
        )),
    }
}

/// The error does not quote the URI, which may hold a credential.
pub(super) fn local_path(uri: &str) -> Result<PathBuf, Problem> {
    let rest = uri.strip_prefix("file://");
    let path = rest.map(|rest| rest.strip_prefix("localhost").unwrap_or(rest));
    let path = path.filter(|path| path.starts_with('/'));
    let path = path.and_then(|path| percent_decode_str(path).decode_utf8().ok());
    path.map(|path| PathBuf::from(&*path)).ok_or_else(|| {
        Problem::new(
            "has a remote asset or archive, and only a file:/// address can be read",
            "Download it first, and give the path of the file",
        )
    })
}

/// Opens a regular file. Opening a pipe would wait for ever.
pub(super) fn open(path: &Path) -> Result<File, Problem> {
    let unreadable = |error| Problem::unreadable(path, error);
    if !fs::metadata(path).map_err(unreadable)?.is_file() {
        let advice = "Give a folder as an archive, and leave out pipes, sockets and devices";
        return Err(
            Problem::new("names something that is not a file", advice).about(path.display())
        );
    }
    File::open(path).map_err(unreadable)
}

/// As [`io::copy`], but the error says which side failed. `origin` is the file behind `from`.
pub(super) fn copy(
    mut from: impl Read,
    origin: &Path,
    to: &mut impl Write,
) -> Result<u64, Problem> {
    let (mut buffer, mut copied) = (vec![0; BUFFER_BYTES], 0);
    loop {
        let chunk = match from.read(&mut buffer) {
            Ok(0) => return Ok(copied),
            Ok(length) => &buffer[..length],
            Err(error) if error.kind() == ErrorKind::Interrupted => continue,
            Err(error) => return Err(Problem::unreadable(origin, error)),
        };
        to.write_all(chunk).map_err(Problem::unwritable)?;
        copied += chunk.len() as u64;
    }
}

pub(super) struct Digests {
    /// In hexadecimal.
    pub(super) sha256: String,
    /// In the format that was asked for.
    pub(super) hash: Option<String>,
}

impl Digests {
    pub(super) fn of(mut bytes: impl Read, format: Option<HashFormat>) -> io::Result<Self> {
        let (mut sha256, mut md5) = (Sha256::new(), Md5::new());
        let mut buffer = vec![0; BUFFER_BYTES];
        while let length @ 1.. = bytes.read(&mut buffer)? {
            sha256.update(&buffer[..length]);
            if format == Some(HashFormat::Md5) {
                md5.update(&buffer[..length]);
            }
        }
        let sha256 = sha256.finalize();
        let hash = format.map(|format| match format {
            HashFormat::Base64Sha256 => BASE64_STANDARD.encode(sha256),
            HashFormat::Sha256 => format!("{sha256:x}"),
            HashFormat::Md5 => format!("{:x}", md5.finalize()),
        });
        let sha256 = format!("{sha256:x}");
        Ok(Self { sha256, hash })
    }
}
