//! Where the records of kept objects wait, since few are ever needed again.
//!
//! The first stay in memory. The rest go to a file that has no name, encrypted with a key that only
//! this process's memory has.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;

use chacha20poly1305::aead::Aead;
use chacha20poly1305::{ChaCha20Poly1305, KeyInit, Nonce};
use ferrospan_property::{Map, Value};
use serde::Deserialize;

const MAX_BYTES_IN_MEMORY: usize = 4 << 20;

/// A resource as the stack stores it, secrets included.
pub(crate) struct Record {
    pub(crate) id: String,
    pub(crate) inputs: Map,
    pub(crate) outputs: Map,
}

impl Record {
    pub(crate) fn into_bytes(self) -> io::Result<Vec<u8>> {
        // As text straight away, so that the two trees are never held together.
        let json = |properties| {
            let tree = Value::Object(properties)
                .to_json()
                .map_err(io::Error::other)?;
            io::Result::Ok(serde_json::value::to_raw_value(&tree)?)
        };
        Ok(serde_json::to_vec(&(
            self.id,
            json(self.inputs)?,
            json(self.outputs)?,
        ))?)
    }

    pub(crate) fn from_bytes(bytes: &[u8]) -> io::Result<Self> {
        let mut reader = serde_json::Deserializer::from_slice(bytes);
        // Properties nest deeper than serde_json allows, and `into_bytes` has bounded them.
        reader.disable_recursion_limit();
        let (id, inputs, outputs) = Deserialize::deserialize(&mut reader)?;
        let properties = |json| {
            let value = Value::from_json(json).map_err(io::Error::other)?;
            io::Result::Ok(value.into_object().unwrap_or_default())
        };
        Ok(Self {
            id,
            inputs: properties(inputs)?,
            outputs: properties(outputs)?,
        })
    }
}

pub(super) enum Spooled {
    InMemory(Box<[u8]>),
    InFile { offset: u64, length: usize },
    Lost(String),
}

#[derive(Default)]
pub(super) struct Spool {
    bytes_in_memory: usize,
    file: Option<EncryptedFile>,
}

impl Spool {
    pub(super) fn write(&mut self, bytes: io::Result<Vec<u8>>) -> Spooled {
        let written = bytes.and_then(|bytes| {
            if self.bytes_in_memory + bytes.len() <= MAX_BYTES_IN_MEMORY {
                self.bytes_in_memory += bytes.len();
                return Ok(Spooled::InMemory(bytes.into()));
            }
            match &mut self.file {
                Some(file) => file.append(&bytes),
                vacant => vacant.insert(EncryptedFile::new()?).append(&bytes),
            }
        });
        written.unwrap_or_else(|error| Spooled::Lost(error.to_string()))
    }

    pub(super) fn read(&self, spooled: &Spooled) -> io::Result<Vec<u8>> {
        match (spooled, &self.file) {
            (Spooled::InMemory(bytes), _) => Ok(bytes.to_vec()),
            (Spooled::InFile { offset, length }, Some(file)) => file.read(*offset, *length),
            (Spooled::InFile { .. }, None) => Err(io::ErrorKind::NotFound.into()),
            (Spooled::Lost(cause), _) => Err(io::Error::other(cause.clone())),
        }
    }
}

struct EncryptedFile {
    file: File,
    cipher: ChaCha20Poly1305,
    end: u64,
}

impl EncryptedFile {
    fn new() -> io::Result<Self> {
        let mut key = [0; 32];
        getrandom::fill(&mut key)?;
        Ok(Self {
            file: tempfile::tempfile()?,
            cipher: ChaCha20Poly1305::new(&key.into()),
            end: 0,
        })
    }

    fn append(&mut self, bytes: &[u8]) -> io::Result<Spooled> {
        let offset = self.end;
        let sealed = self.cipher.encrypt(&nonce(offset), bytes);
        let sealed = sealed.map_err(|_| io::Error::other("it is too large to encrypt"))?;
        // The end moves even if the write fails, so that no nonce is used twice.
        self.end += sealed.len() as u64;
        self.file.write_all_at(&sealed, offset)?;
        let length = sealed.len();
        Ok(Spooled::InFile { offset, length })
    }

    fn read(&self, offset: u64, length: usize) -> io::Result<Vec<u8>> {
        let mut sealed = vec![0; length];
        self.file.read_exact_at(&mut sealed, offset)?;
        let opened = self.cipher.decrypt(&nonce(offset), sealed.as_slice());
        opened.map_err(|_| io::Error::other("its temporary file was altered"))
    }
}

fn nonce(offset: u64) -> Nonce {
    let mut nonce = [0; 12];
    nonce[..8].copy_from_slice(&offset.to_le_bytes());
    nonce.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_past_the_bound_comes_back_whole_and_is_never_in_the_clear() {
        let deep = (0..200).fold(Value::secret("hunter2"), |inner, _| vec![inner].into());
        let outputs = Map::from([("deep".to_owned(), deep)]);
        let record = Record {
            id: String::new(),
            inputs: Map::new(),
            outputs: outputs.clone(),
        };
        let mut spool = Spool::default();
        spool.write(Ok(vec![0; MAX_BYTES_IN_MEMORY]));
        let spooled = spool.write(record.into_bytes());
        let again = Record::from_bytes(&spool.read(&spooled).unwrap()).unwrap();
        assert_eq!(again.outputs, outputs);

        let EncryptedFile { file, end, .. } = spool.file.as_ref().unwrap();
        let mut on_disk = vec![0; *end as usize];
        file.read_exact_at(&mut on_disk, 0).unwrap();
        assert!(!String::from_utf8_lossy(&on_disk).contains("hunter2"));

        file.write_all_at(&[!on_disk[0]], 0).unwrap();
        assert!(spool.read(&spooled).is_err());
    }
}
