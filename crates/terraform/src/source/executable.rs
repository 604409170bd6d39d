use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::{SourceError, SourceErrorKind, Version, parse_version};

const PREFIX: &str = "terraform-provider-";

/// A provider's file. Releases are named `terraform-provider-<type>_v<version>`, some with a further `_x5`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Executable(pub PathBuf);

impl Executable {
    /// Finds the provider of this type in an unpacked package: the first file, in order of name,
    /// that is called `terraform-provider-<type>`, alone or followed by `_` or `.`.
    ///
    /// # Errors
    /// [`SourceErrorKind::NotFound`] when the folder has no such file, and [`SourceErrorKind::Io`]
    /// when it cannot be read.
    pub fn in_folder(folder: &Path, provider_type: &str) -> Result<Self, SourceError> {
        let stem = format!("{PREFIX}{provider_type}");
        let mut candidates = Vec::new();
        for entry in fs_err::read_dir(folder)? {
            let entry = entry?;
            let file_name = entry.file_name();
            let suffix = file_name.to_str().and_then(|n| n.strip_prefix(&stem));
            if suffix.is_some_and(|s| s.is_empty() || s.starts_with(['_', '.']))
                && entry.path().is_file()
            {
                candidates.push(entry.path());
            }
        }
        candidates.into_iter().min().map(Self).ok_or_else(|| {
            let problem = format!("{} has no file called {stem} or {stem}_*", folder.display());
            SourceError::new(SourceErrorKind::NotFound, problem)
        })
    }

    /// The file at `path`. As under the Go plugin, the path may leave out the file's suffix.
    pub fn at(path: &Path) -> Option<Self> {
        if path.exists() {
            return Some(Self(path.to_owned()));
        }
        let provider_type = path.file_name()?.to_str()?.strip_prefix(PREFIX)?;
        Self::in_folder(path.parent()?, provider_type).ok()
    }

    /// The provider's type as the file's name gives it, and its version if the name has one.
    pub fn release(&self) -> (String, Option<Version>) {
        let file_name = self.0.file_name().unwrap_or_default().to_string_lossy();
        let name = file_name.rsplit(PREFIX).next().unwrap_or_default();
        let versioned = name.match_indices("_v").find_map(|(start, _)| {
            let version = parse_version(name[start + 2..].split('_').next()?).ok()?;
            Some((name[..start].to_owned(), Some(version)))
        });
        versioned.unwrap_or_else(|| (name.to_owned(), None))
    }
}

/// Text that changes when a file does, and costs no reading. Unlike the modification time, the
/// change time in it cannot be set back.
pub fn change_stamp(file: &Metadata) -> String {
    format!(
        "{} {} {}.{}",
        file.ino(),
        file.size(),
        file.ctime(),
        file.ctime_nsec()
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_file_named_for_the_provider_is_the_executable() {
        let folder = tempfile::tempdir().unwrap();
        let path = |suffix: &str| folder.path().join(format!("terraform-provider-{suffix}"));
        fs_err::create_dir(path("aws")).unwrap();
        for suffix in ["aws-extra", "awscc", "aws_v2", "aws_v1"] {
            fs_err::write(path(suffix), "").unwrap();
        }

        assert_eq!(
            Executable::in_folder(folder.path(), "aws"),
            Ok(Executable(path("aws_v1")))
        );
        let missing = Executable::in_folder(folder.path(), "aw").unwrap_err();
        assert_eq!(missing.kind(), SourceErrorKind::NotFound);
    }
}
