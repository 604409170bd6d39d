//! What the project's `Pulumi.yaml` says of a package. A registration names no more than its type,
//! so this is the only way to learn that its package is parameterized, and how.

use std::collections::HashMap;
use std::fmt;
use std::path::Path;

use ferrospan_provider::{Error, PackageSpec, Result};
use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

const FILE_NAMES: [&str; 3] = ["Pulumi.yaml", "Pulumi.yml", "Pulumi.json"];

/// The packages of the project that holds `folder`, by name.
pub(super) fn declarations(folder: &Path) -> Result<HashMap<String, PackageSpec>> {
    let mut paths = folder
        .ancestors()
        .flat_map(|folder| FILE_NAMES.map(|name| folder.join(name)));
    let Some(path) = paths.find(|path| path.is_file()) else {
        return Ok(HashMap::new());
    };
    let bytes = fs_err::read(&path).map_err(Error::failed)?;
    parse(&bytes).map_err(|error| Error::failed(format_args!("{}: {error}", path.display())))
}

fn parse(bytes: &[u8]) -> Result<HashMap<String, PackageSpec>, serde_saphyr::Error> {
    #[derive(Deserialize)]
    struct Project {
        packages: Option<HashMap<String, Entry>>,
    }

    // A snippet could quote the program, which a YAML project keeps in the same file.
    let options = serde_saphyr::options! { with_snippet: false };
    let project: Project = serde_saphyr::from_reader_with_options(bytes, options)?;
    Ok(project
        .packages
        .into_iter()
        .flatten()
        .map(|(name, entry)| (name, entry.0))
        .collect())
}

/// A map, or the short form `source@version`. An untagged enum would first read the parameter
/// `3.10` as a number.
struct Entry(PackageSpec);

impl<'de> Deserialize<'de> for Entry {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(EntryVisitor).map(Self)
    }
}

struct EntryVisitor;

impl<'de> Visitor<'de> for EntryVisitor {
    type Value = PackageSpec;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a package's source, or a map with one")
    }

    fn visit_str<E>(self, text: &str) -> Result<PackageSpec, E> {
        let Some((source, version)) = text.rsplit_once('@') else {
            return Ok(PackageSpec::new(text));
        };
        let mut spec = PackageSpec::new(source);
        spec.version = Some(version.to_owned());
        Ok(spec)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<PackageSpec, A::Error> {
        let mut spec = PackageSpec::new("");
        while let Some(key) = map.next_key::<String>()? {
            match key.as_str() {
                "source" => spec.source = map.next_value()?,
                "version" => spec.version = map.next_value()?,
                "parameters" => spec.parameters = map.next_value()?,
                "pluginDownloadURL" => spec.download_url = map.next_value()?,
                _ => _ = map.next_value::<IgnoredAny>()?,
            }
        }
        Ok(spec)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_forms_are_read_as_typed() {
        let text = "\u{feff}name: app\r\npackages:\r\n  short: acme@1.2.0\r\n  random:\r\n    source: ferrospan\r\n    \
                    parameters: [hashicorp/random, 3.10]\r\nresources: { a: { type: x } }\r\n";
        let packages = parse(text.as_bytes()).unwrap();
        assert_eq!(
            (
                &*packages["short"].source,
                packages["short"].version.as_deref()
            ),
            ("acme", Some("1.2.0"))
        );
        assert_eq!(packages["random"].parameters, ["hashicorp/random", "3.10"]);
        assert!(parse(b"name: app\npackages:\n").unwrap().is_empty());
    }
}
