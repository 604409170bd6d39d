use std::collections::BTreeMap;
use std::fmt;

use ferrospan_proto::raw;
use prost::Message;
use prost::bytes::Bytes;

use super::malformed;
use crate::Result;

/// Options as they arrived, with whatever a newer engine put in them.
#[derive(Clone, Default)]
pub(crate) struct Received(pub(super) Bytes);

impl Received {
    /// These bytes, but for the fields in which `edited` differs from `understood`, which is what
    /// we made of them.
    pub(super) fn patch<M: Message>(&self, understood: &M, edited: &M) -> Result<Bytes> {
        let mut patched = fields(self.0.clone())?;
        let before = fields(understood.encode_to_vec())?;
        let after = fields(edited.encode_to_vec())?;
        patched.retain(|tag, _| after.contains_key(tag) || !before.contains_key(tag));
        let changed = |(tag, field): &(u32, Vec<u8>)| before.get(tag) != Some(field);
        patched.extend(after.into_iter().filter(changed));
        Ok(patched.into_values().flatten().collect())
    }
}

/// The encoding of each field of a message, by number.
fn fields(message: impl Into<Bytes>) -> Result<BTreeMap<u32, Vec<u8>>> {
    let mut fields = BTreeMap::<_, Vec<u8>>::new();
    for field in raw::fields(message.into()).map_err(malformed)? {
        fields
            .entry(field.number)
            .or_default()
            .extend(field.encoded);
    }
    Ok(fields)
}

/// It is no part of a subject's meaning.
impl PartialEq for Received {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// A replacement trigger can hold a secret.
impl fmt::Debug for Received {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}
