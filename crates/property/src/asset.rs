use std::collections::BTreeMap;

/// The contents of one file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Asset {
    /// The SHA-256 of the contents in hexadecimal, once the engine has computed it.
    pub hash: Option<String>,
    /// Where the contents are. The engine sends only the hash to `Diff`, `Read` and `Delete`, and
    /// it writes empty text in the same way.
    pub source: Option<AssetSource>,
}

/// Where an [`Asset`]'s contents are.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum AssetSource {
    /// In the value itself.
    Text(String),
    /// In a local file.
    Path(String),
    /// At a `file`, `http` or `https` address.
    Uri(String),
}

impl Asset {
    /// An asset whose hash is yet to be computed.
    pub fn new(source: AssetSource) -> Self {
        Self {
            hash: None,
            source: Some(source),
        }
    }
}

/// A collection of files.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Archive {
    /// The SHA-256 of the contents in hexadecimal, once the engine has computed it.
    pub hash: Option<String>,
    /// Where the contents are. The engine sends only the hash to `Diff`, `Read` and `Delete`.
    pub source: Option<ArchiveSource>,
}

/// Where an [`Archive`]'s contents are.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ArchiveSource {
    /// In the value itself, by file name.
    Assets(BTreeMap<String, ArchiveEntry>),
    /// In a local folder or archive file.
    Path(String),
    /// At a `file`, `http` or `https` address.
    Uri(String),
}

/// One member of an [`Archive`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ArchiveEntry {
    /// A file.
    Asset(Asset),
    /// A folder.
    Archive(Archive),
}

impl Archive {
    /// An archive whose hash is yet to be computed.
    pub fn new(source: ArchiveSource) -> Self {
        Self {
            hash: None,
            source: Some(source),
        }
    }
}
