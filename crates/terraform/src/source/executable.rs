use std::path::{Path, PathBuf};

use super::{SourceError, SourceErrorKind};

/// Finds the executable of the provider called `name` in an unpacked package.
///
/// It is the first file, in order of name, that is called `terraform-provider-<name>`, alone or
/// followed by `_` or `.`.
///
/// # Errors
/// [`SourceErrorKind::NotFound`] when the folder has no such file, and [`SourceErrorKind::Io`] when
/// it cannot be read.
pub fn find_executable(folder: &Path, name: &str) -> Result<PathBuf, SourceError> {
    let stem = format!("terraform-provider-{name}");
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
    candidates.into_iter().min().ok_or_else(|| {
        let problem = format!("{} has no file called {stem} or {stem}_*", folder.display());
        SourceError::new(SourceErrorKind::NotFound, problem)
    })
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

        assert_eq!(find_executable(folder.path(), "aws"), Ok(path("aws_v1")));
        let missing = find_executable(folder.path(), "aw").unwrap_err();
        assert_eq!(missing.kind(), SourceErrorKind::NotFound);
    }
}
