//! A provider's whole schema, stored so that each type can be decoded alone.
//!
//! The file is a header (the directory's length and CRC-32, both little-endian `u32`), the
//! directory, and then each type's schema exactly as the provider sent it. Opening reads only the
//! directory. Every part has a checksum, so damage is noticed where it would matter.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs::File;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{IdentitySchema, Kind, Schema, Signature, decode};
use crate::process::read_exact_at;
use crate::rpc::{Protocol, RawSchemas};

const HEADER_SIZE: usize = 8;

pub(crate) struct Index {
    directory: Directory,
    storage: Storage,
    entries_start: u64,
}

#[derive(Serialize, Deserialize)]
struct Directory {
    /// Where the provider was when it was indexed, for people to tell entries apart.
    executable: String,
    protocol: Protocol,
    capabilities: Capabilities,
    configuration: Entry,
    types: BTreeMap<Kind, BTreeMap<String, Entry>>,
    identities: BTreeMap<String, Entry>,
}

/// What the provider declared about itself along with its schema.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Capabilities {
    pub(crate) plans_destroy: bool,
    pub(crate) moves_state: bool,
    pub(crate) schema_call_optional: bool,
    pub(crate) takes_provider_meta: bool,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Entry {
    offset: u64,
    size: usize,
    checksum: u32,
}

/// Why an entry could not be had.
#[derive(Debug, PartialEq)]
pub(crate) enum LookupError {
    Missing,
    /// The file changed since it was written. Asking the provider again will help.
    Damaged,
    /// The provider sent something that we cannot read.
    Unusable(String),
}

impl Index {
    pub(crate) fn encode(
        executable: &Path,
        protocol: Protocol,
        schemas: RawSchemas,
        identities: BTreeMap<String, Vec<u8>>,
    ) -> Result<Vec<u8>, postcard::Error> {
        let mut entries = Vec::new();
        let mut append = |bytes: Vec<u8>| {
            let entry = Entry {
                offset: entries.len() as u64,
                size: bytes.len(),
                checksum: crc32fast::hash(&bytes),
            };
            entries.extend(bytes);
            entry
        };
        let configuration = append(schemas.provider);
        let mut table = |schemas: BTreeMap<String, Vec<u8>>| -> BTreeMap<_, _> {
            let schemas = schemas.into_iter();
            schemas.map(|(name, bytes)| (name, append(bytes))).collect()
        };
        let declared = schemas.capabilities.unwrap_or_default();
        let directory = postcard::to_stdvec(&Directory {
            executable: executable.display().to_string(),
            protocol,
            capabilities: Capabilities {
                plans_destroy: declared.plan_destroy,
                moves_state: declared.move_resource_state,
                schema_call_optional: declared.get_provider_schema_optional,
                takes_provider_meta: schemas.provider_meta.is_some(),
            },
            configuration,
            types: BTreeMap::from([
                (Kind::Resource, table(schemas.resources)),
                (Kind::DataSource, table(schemas.data_sources)),
                (Kind::Ephemeral, table(schemas.ephemerals)),
                (Kind::Function, table(schemas.functions)),
                (Kind::List, table(schemas.lists)),
            ]),
            identities: table(identities),
        })?;
        let size =
            u32::try_from(directory.len()).map_err(|_| postcard::Error::SerializeBufferFull)?;
        let header = [
            size.to_le_bytes(),
            crc32fast::hash(&directory).to_le_bytes(),
        ];
        Ok([header.as_flattened(), &directory, &entries].concat())
    }

    /// Opens an index file. A missing or damaged one is `None`.
    pub(crate) fn open(path: &Path) -> Option<Self> {
        Self::load(Storage::File(File::open(path).ok()?))
    }

    pub(crate) fn in_memory(bytes: impl Into<Cow<'static, [u8]>>) -> Option<Self> {
        Self::load(Storage::Memory(bytes.into()))
    }

    pub(crate) fn to_bytes(&self) -> Result<Vec<u8>, LookupError> {
        let size = self
            .storage
            .size()
            .and_then(|size| usize::try_from(size).ok());
        size.and_then(|size| self.storage.read(0, size))
            .ok_or(LookupError::Damaged)
    }

    fn load(storage: Storage) -> Option<Self> {
        let header = storage.read(0, HEADER_SIZE)?;
        let (&[size, checksum], _) = header.as_chunks() else {
            return None;
        };
        let directory = storage.read_checked(Entry {
            offset: HEADER_SIZE as u64,
            size: u32::from_le_bytes(size) as usize,
            checksum: u32::from_le_bytes(checksum),
        })?;
        Some(Self {
            entries_start: (HEADER_SIZE + directory.len()) as u64,
            directory: postcard::from_bytes(&directory).ok()?,
            storage,
        })
    }

    pub(crate) fn executable(&self) -> &str {
        &self.directory.executable
    }

    pub(crate) fn capabilities(&self) -> Capabilities {
        self.directory.capabilities
    }

    /// The names of one kind, in byte order.
    pub(crate) fn names(&self, kind: Kind) -> impl Iterator<Item = &String> {
        self.directory
            .types
            .get(&kind)
            .into_iter()
            .flat_map(BTreeMap::keys)
    }

    pub(crate) fn has(&self, kind: Kind, name: &str) -> bool {
        self.entry(kind, name).is_ok()
    }

    pub(crate) fn configuration(&self) -> Result<Schema, LookupError> {
        self.decode_schema(self.directory.configuration)
    }

    pub(crate) fn schema(&self, kind: Kind, name: &str) -> Result<Schema, LookupError> {
        self.decode_schema(self.entry(kind, name)?)
    }

    pub(crate) fn signature(&self, name: &str) -> Result<Signature, LookupError> {
        self.decode(self.entry(Kind::Function, name)?, decode::signature)
    }

    pub(crate) fn identity(&self, resource: &str) -> Result<Option<IdentitySchema>, LookupError> {
        let entry = self.directory.identities.get(resource);
        entry
            .map(|entry| self.decode(*entry, decode::identity))
            .transpose()
    }

    fn entry(&self, kind: Kind, name: &str) -> Result<Entry, LookupError> {
        let entry = self
            .directory
            .types
            .get(&kind)
            .and_then(|table| table.get(name));
        entry.copied().ok_or(LookupError::Missing)
    }

    fn decode_schema(&self, entry: Entry) -> Result<Schema, LookupError> {
        self.decode(entry, |bytes| {
            decode::schema(self.directory.protocol, bytes)
        })
    }

    fn decode<T>(
        &self,
        entry: Entry,
        decode: impl Fn(&[u8]) -> Result<T, String>,
    ) -> Result<T, LookupError> {
        let offset = self.entries_start.saturating_add(entry.offset);
        let bytes = self.storage.read_checked(Entry { offset, ..entry });
        decode(&bytes.ok_or(LookupError::Damaged)?).map_err(LookupError::Unusable)
    }
}

enum Storage {
    File(File),
    /// For an embedded index, and for when there is no cache that can be written.
    Memory(Cow<'static, [u8]>),
}

impl Storage {
    fn size(&self) -> Option<u64> {
        match self {
            Self::Memory(bytes) => Some(bytes.len() as u64),
            Self::File(file) => Some(file.metadata().ok()?.len()),
        }
    }

    fn read_checked(&self, entry: Entry) -> Option<Vec<u8>> {
        let bytes = self.read(entry.offset, entry.size)?;
        (crc32fast::hash(&bytes) == entry.checksum).then_some(bytes)
    }

    fn read(&self, offset: u64, size: usize) -> Option<Vec<u8>> {
        match self {
            Self::Memory(bytes) => {
                let rest = bytes.get(usize::try_from(offset).ok()?..)?;
                rest.get(..size).map(<[u8]>::to_vec)
            }
            Self::File(file) => {
                // A damaged size must not become an allocation.
                if offset.checked_add(size as u64)? > self.size()? {
                    return None;
                }
                let mut bytes = vec![0; size];
                read_exact_at(file, &mut bytes, offset).ok().map(|()| bytes)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use ferrospan_proto::{tfplugin5, tfplugin6};
    use prost::Message;

    use super::*;

    fn v5_schema(attribute: &str, ty: &str) -> Vec<u8> {
        let attribute = tfplugin5::schema::Attribute {
            name: attribute.into(),
            r#type: ty.as_bytes().to_vec(),
            write_only: true,
            ..Default::default()
        };
        let block = Some(tfplugin5::schema::Block {
            attributes: vec![attribute],
            ..Default::default()
        });
        tfplugin5::Schema { version: 3, block }.encode_to_vec()
    }

    fn sample() -> Vec<u8> {
        let schemas = RawSchemas {
            resources: BTreeMap::from([
                ("x_good".into(), v5_schema("password", r#""string""#)),
                ("x_odd".into(), v5_schema("blob", r#""bytes""#)),
            ]),
            capabilities: Some(tfplugin6::ServerCapabilities {
                plan_destroy: true,
                ..Default::default()
            }),
            ..Default::default()
        };
        Index::encode(Path::new("x"), Protocol::V5, schemas, BTreeMap::new()).unwrap()
    }

    #[test]
    fn an_odd_type_costs_only_itself() {
        let index = Index::in_memory(sample()).unwrap();
        assert!(index.capabilities().plans_destroy);
        assert!(index.names(Kind::Resource).eq(["x_good", "x_odd"]));

        let good = index.schema(Kind::Resource, "x_good").unwrap();
        assert_eq!(good.version, 3);
        assert!(good.block.members["password"].write_only);
        assert_eq!(
            index.schema(Kind::Resource, "x_odd").unwrap_err(),
            LookupError::Unusable(r#"blob: unreadable type "bytes""#.into())
        );
        assert_eq!(
            index.schema(Kind::DataSource, "x_good").unwrap_err(),
            LookupError::Missing
        );
    }

    /// The directory does not describe itself, so another layout would be misread and not refused.
    #[test]
    fn the_layout_changes_only_with_the_cache_folders_version() {
        assert_eq!(
            (crate::cache::SCHEMAS, crc32fast::hash(&sample())),
            ("schemas-v3", 3_066_210_135)
        );
    }

    #[test]
    fn damage_to_any_byte_is_noticed() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("index");
        let intact = sample();
        for place in 0..intact.len() {
            let mut flipped = intact.clone();
            flipped[place] ^= 0x80;
            for damaged in [&flipped[..], &intact[..place]] {
                std::fs::write(&path, damaged).unwrap();
                let noticed = Index::open(&path).is_none_or(|index| {
                    let lookup = |name| index.schema(Kind::Resource, name).err();
                    ["x_good", "x_odd"]
                        .map(lookup)
                        .contains(&Some(LookupError::Damaged))
                });
                assert!(noticed, "byte {place}");
            }
        }
    }
}
