//! What the project's `Pulumi.yaml` says of a package. A registration names no more than its type,
//! so this is the only way to learn that its package is parameterized, and how.

use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};

use ferrospan_provider::{Error, PackageSpec, Result, Version};
use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

const FILE_NAMES: [&str; 3] = ["Pulumi.yaml", "Pulumi.yml", "Pulumi.json"];

#[derive(Default)]
pub(super) struct Project {
    folder: PathBuf,
    pub(super) packages: HashMap<String, PackageSpec>,
}

impl Project {
    /// The project that holds `folder`, or an empty one.
    pub(super) fn around(folder: &Path) -> Result<Self> {
        let mut paths = folder
            .ancestors()
            .flat_map(|folder| FILE_NAMES.map(|name| folder.join(name)));
        let Some(path) = paths.find(|path| path.is_file()) else {
            return Ok(Self::default());
        };
        let bytes = fs_err::read(&path).map_err(Error::failed)?;
        let packages = parse(&bytes)
            .map_err(|error| Error::failed(format_args!("{}: {error}", path.display())))?;
        Ok(Self {
            folder: path.with_file_name(""),
            packages,
        })
    }

    /// The version of a package that `pulumi package add` settled on for a YAML program. Such a
    /// program's resources name none, and the package's parameters may allow any.
    pub(super) fn yaml_sdk_version(&self, package: &str) -> Option<String> {
        self.packages.get(package)?;
        let files = fs_err::read_dir(self.folder.join("sdks").join(package)).ok()?;
        let versions = files.flatten().filter_map(|file| {
            let name = file.file_name();
            let version = name.to_str()?.strip_prefix(package)?.strip_prefix('-')?;
            version.strip_suffix(".yaml")?.parse::<Version>().ok()
        });
        versions.max().map(|version| version.to_string())
    }
}

fn parse(bytes: &[u8]) -> Result<HashMap<String, PackageSpec>, serde_saphyr::Error> {
    #[derive(Deserialize)]
    struct File {
        packages: Option<HashMap<String, Entry>>,
    }

    // A snippet could quote the program, which a YAML project keeps in the same file.
    let options = serde_saphyr::options! { with_snippet: false };
    let file: File = serde_saphyr::from_reader_with_options(bytes, options)?;
    Ok(file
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
