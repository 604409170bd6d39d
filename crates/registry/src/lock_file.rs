//! `.terraform.lock.hcl`: reading it, holding packages to it, and writing it as OpenTofu does.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::io::Write;
use std::path::{Path, PathBuf};

use ferrospan_terraform::source::{
    Address, Constraints, SourceError, SourceErrorKind, Version, parse_version, published,
};

use crate::hashes::Hashes;
use crate::hcl::{self, Item, Parsed};
use crate::{Result, unix};

const HEADER: &str = "# This file pins each provider's version and checksums.\n\
                      # `ferrospan lock` and `tofu init` maintain it, and keep no comments.\n";

pub(crate) struct LockFile {
    pub(crate) entries: BTreeMap<Address, Entry>,
}

/// One `provider` block.
#[derive(Clone)]
pub(crate) struct Entry {
    pub(crate) version: Version,
    pub(crate) constraints: Constraints,
    pub(crate) hashes: BTreeSet<String>,
    /// The lock file, for messages.
    pub(crate) file: PathBuf,
}

/// The version of each provider in a `.terraform.lock.hcl`. A file that is not there has none.
pub fn locked_versions(file: &Path) -> Result<BTreeMap<Address, Version>> {
    let entries = LockFile::read(file)?.into_iter().flat_map(|it| it.entries);
    Ok(entries.map(|(address, it)| (address, it.version)).collect())
}

impl LockFile {
    /// Reads `file`, or returns `None` if there is no such file.
    pub(crate) fn read(file: &Path) -> Result<Option<Self>> {
        let Some(Parsed { items, faults }) = hcl::read(file, &[])? else {
            return Ok(None);
        };
        if let Some(fault) = faults.into_iter().next() {
            return Err(fault.error);
        }
        let mut entries = BTreeMap::new();
        for item in items.iter().filter(|item| item.key != "module") {
            if item.key != "provider" {
                return Err(item.error("expected a `provider` block"));
            }
            for block in item.items()? {
                let wrong =
                    |_| block.error("the label must be a provider's address, host/namespace/name");
                let address: Address = block.key.parse().map_err(wrong)?;
                if entries.insert(address, Entry::read(block, file)?).is_some() {
                    return Err(block.error("this provider is locked twice"));
                }
            }
        }
        Ok(Some(Self { entries }))
    }

    /// Replaces `file` in one step, unless it already says the same.
    pub(crate) fn write(&self, file: &Path) -> Result<()> {
        let text = self.to_string();
        if Self::read(file)?.is_some_and(|old| old.to_string() == text) {
            return Ok(());
        }
        // Through a link, so that a lock file shared by several projects stays shared.
        let file = fs_err::canonicalize(file).or_else(|_| std::path::absolute(file))?;
        let mut staged = tempfile::NamedTempFile::new_in(file.parent().unwrap_or(&file))?;
        staged.write_all(text.as_bytes())?;
        unix::set_executable(staged.path(), false)?;
        Ok(fs_err::rename(staged.path(), &file)?)
    }
}

impl fmt::Display for LockFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(HEADER)?;
        for (address, entry) in &self.entries {
            writeln!(f, "\nprovider \"{address}\" {{")?;
            if entry.constraints.is_any() {
                writeln!(f, "  version = \"{}\"", published(&entry.version))?;
            } else {
                writeln!(f, "  version     = \"{}\"", published(&entry.version))?;
                writeln!(f, "  constraints = \"{}\"", entry.constraints)?;
            }
            writeln!(f, "  hashes = [")?;
            for hash in &entry.hashes {
                writeln!(f, "    \"{hash}\",")?;
            }
            writeln!(f, "  ]\n}}")?;
        }
        Ok(())
    }
}

impl Entry {
    fn read(block: &Item, file: &Path) -> Result<Self> {
        let (mut version, mut constraints, mut hashes) =
            (None, Constraints::default(), BTreeSet::new());
        for item in block.items()? {
            match item.key.as_str() {
                "version" if version.is_some() => {
                    return Err(item.error("`version` is given twice"));
                }
                "version" => version = Some(read_version(item)?),
                "constraints" => {
                    let wrong = |_| {
                        item.error("`constraints` must be terms with commas between them, such as \">= 3.6, < 4\"")
                    };
                    constraints = item.text()?.parse().map_err(wrong)?;
                }
                "hashes" => hashes.extend(read_hashes(item)?),
                // Ignoring a misspelt `hashes` would turn enforcement off.
                _ => return Err(item.error("expected `version`, `constraints` or `hashes`")),
            }
        }
        let version = version.ok_or_else(|| block.error("this block has no `version`"))?;
        Ok(Self {
            version,
            constraints,
            hashes,
            file: file.to_owned(),
        })
    }

    /// The error for `constraints` that rule the locked version out.
    pub(crate) fn conflict(&self, address: &Address, constraints: &Constraints) -> SourceError {
        let problem = format!(
            "{} locks {address} at {}, but \"{constraints}\" is asked for",
            self.file.display(),
            published(&self.version)
        );
        SourceError::new(SourceErrorKind::NoMatchingVersion, problem).with_hint(format!(
            "To move the lock, run `ferrospan lock {address} --version \"{constraints}\" --upgrade`."
        ))
    }

    /// Refuses a package that matches none of the hashes. With none listed, only the version is pinned.
    pub(crate) fn check(&self, hashes: &Hashes, origin: impl fmt::Display) -> Result<()> {
        if self.hashes.is_empty() || hashes.match_any(&self.hashes) {
            return Ok(());
        }
        let problem = format!(
            "{origin} matches none of the hashes in {}; its own is {}",
            self.file.display(),
            hashes.contents
        );
        Err(SourceError::new(SourceErrorKind::Untrusted, problem).with_hint(
            "If the lock file was written on another platform, add this one with `ferrospan lock`. \
             Otherwise the package is not the one that was locked: find out why before you remove \
             its block from the lock file.",
        ))
    }
}

fn read_version(item: &Item) -> Result<Version> {
    let text = item.text()?;
    let whole = parse_version(text)
        .ok()
        .filter(|version| published(version) == text);
    whole.ok_or_else(|| item.error("`version` must be a whole version, such as \"3.6.0\""))
}

fn read_hashes(item: &Item) -> Result<Vec<String>> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || ":+/=-_".contains(c);
    let hashes = item.texts()?;
    if !hashes
        .iter()
        .all(|hash| hash.contains(':') && hash.chars().all(is_plain))
    {
        return Err(item
            .error("each hash must be a scheme and a value, such as \"h1:...\", with no spaces"));
    }
    Ok(hashes.into_iter().map(str::to_owned).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    const BLOCKS: &str = r#"
provider "example.com/acme/dns" {
  version = "1.0.0-rc1"
  hashes = [
    "h1:a+/=",
  ]
}

provider "registry.opentofu.org/hashicorp/random" {
  version     = "3.9.0"
  constraints = ">= 3.0.0, ~> 3.6"
  hashes = [
    "h1:b",
    "zh:0c",
  ]
}
"#;

    fn rewritten(text: &str) -> Result<String> {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs_err::write(file.path(), text).unwrap();
        Ok(LockFile::read(file.path())?.unwrap().to_string())
    }

    #[test]
    fn line_ends_a_byte_order_mark_and_comments_change_nothing() {
        let from_windows = format!("\u{feff}/* a */{}", BLOCKS.replace('\n', " # b\r\n"));
        for text in [BLOCKS, &from_windows] {
            assert_eq!(rewritten(text).unwrap(), format!("{HEADER}{BLOCKS}"));
        }
    }

    #[test]
    fn no_mistake_is_quoted() {
        for part in [
            "provider",
            "example.com/acme/dns",
            "version",
            "3.9.0",
            "~> 3.6",
            "hashes",
            "h1:b",
            "= [",
            "}",
        ] {
            let message = rewritten(&BLOCKS.replace(part, "s3cr_t"))
                .unwrap_err()
                .to_string();
            assert!(!message.contains("s3cr_t"), "{message}");
        }
    }

    #[test]
    fn a_link_to_nothing_is_not_read_as_no_lock() {
        let folder = tempfile::tempdir().unwrap();
        let link = folder.path().join("link");
        assert!(LockFile::read(&link).unwrap().is_none());
        fs_err::os::unix::fs::symlink("moved", &link).unwrap();
        assert!(LockFile::read(&link).is_err());
    }

    #[test]
    fn a_mistake_is_never_read_as_no_lock() {
        for (text, expected) in [
            (
                BLOCKS.replace("hashes", "hash"),
                ":4: expected `version`, `constraints` or `hashes`",
            ),
            (
                BLOCKS.replace("provider ", "providers "),
                ":2: expected a `provider` block",
            ),
            (
                BLOCKS.replace("3.9.0", "3.9"),
                ":10: `version` must be a whole version",
            ),
            (BLOCKS.replace("h1:b", "b"), ":12: each hash must be"),
            (BLOCKS.repeat(2), ":18: this provider is locked twice"),
            (format!("<<<<<<< HEAD{BLOCKS}"), ":1: expected a name"),
        ] {
            let message = rewritten(&text).unwrap_err().to_string();
            assert!(message.contains(expected), "{message}");
        }
    }
}
