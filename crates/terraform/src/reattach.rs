use std::collections::BTreeMap;

use serde::Deserialize;

use crate::process::Handshake;
use crate::source::Address;

/// A provider that is running already, usually under a debugger. It is never started or ended by
/// us, and its schema is never cached.
#[derive(Clone, Debug)]
pub struct Reattach(pub(crate) Handshake);

/// The text is not what a provider prints when it is run with `-debug`.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ReattachError(String);

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Entry {
    #[serde(default)]
    protocol_version: u8,
    addr: Socket,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Socket {
    network: String,
    string: String,
}

impl Reattach {
    /// The entry for `address` in JSON of the form of `TF_REATTACH_PROVIDERS`, if there is one.
    pub fn find(json: &str, address: &Address) -> Result<Option<Self>, ReattachError> {
        let invalid = |problem: &dyn std::fmt::Display| ReattachError(problem.to_string());
        let entries: BTreeMap<String, Entry> =
            serde_json::from_str(json).map_err(|error| invalid(&error))?;
        for (key, entry) in entries {
            if key.parse::<Address>().map_err(|error| invalid(&error))? == *address {
                let version = entry.protocol_version.max(5).to_string();
                let handshake = Handshake::new(&version, &entry.addr.network, &entry.addr.string);
                return handshake
                    .map(|handshake| Some(Self(handshake)))
                    .map_err(ReattachError);
            }
        }
        Ok(None)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_are_found_by_address() {
        let json = r#"{"Acme/x": {"Protocol": "grpc", "Pid": 1, "Addr": {"Network": "unix", "String": "/s"}}}"#;
        let find = |json, address: &str| Reattach::find(json, &address.parse().unwrap());
        assert_eq!(
            find(json, "acme/x").unwrap().unwrap().0,
            Handshake::new("5", "unix", "/s").unwrap()
        );
        assert!(find(json, "acme/y").unwrap().is_none());
        assert!(find("{", "acme/x").is_err());
    }
}
