//! Versions as providers publish them, which is not always as SemVer allows.

use semver::Version;

/// Starts the part of a version's build metadata that holds its prerelease as it was published.
const MARK: &str = "published-as.";

/// Reads a version as OpenTofu does: a missing number is zero, and any may have leading zeros.
///
/// SemVer, and so Pulumi, forbids those in a prerelease. They move to the build metadata, from
/// which [`published`] restores them.
///
/// ```
/// # use ferrospan_terraform::source::{parse_version, published};
/// let version = parse_version("1.0.0-rc.01")?;
/// assert_eq!(version.to_string(), "1.0.0-rc.1+published-as.rc.01");
/// assert_eq!(published(&version), "1.0.0-rc.01");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn parse_version(text: &str) -> Result<Version, VersionError> {
    read(text).map(|(version, _)| version).map_err(VersionError)
}

/// A version as registries, mirrors, caches and lock files spell it.
pub fn published(version: &Version) -> String {
    let Version {
        major,
        minor,
        patch,
        pre,
        build,
    } = version;
    match build.rsplit_once(MARK) {
        Some((build, spelling)) if without_zeros(spelling) == pre.as_str() => {
            let build = build.strip_suffix('.').map(|build| format!("+{build}"));
            format!(
                "{major}.{minor}.{patch}-{spelling}{}",
                build.unwrap_or_default()
            )
        }
        _ => version.to_string(),
    }
}

/// Why some text is not a version.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct VersionError(&'static str);

/// A version, and how many of its numbers were written.
pub(super) fn read(text: &str) -> Result<(Version, usize), &'static str> {
    const SHAPE: &str = "a version is one to three numbers, such as 3.6 or 3.6.0";

    if text.starts_with(['v', 'V']) {
        return Err("leave out the \"v\" before the version");
    }
    if text.contains(char::is_whitespace) {
        return Err("put a comma between terms, as in \">= 3.6, < 4\"");
    }
    let (numbers, suffix) = text.split_at(text.find(['-', '+']).unwrap_or(text.len()));
    if numbers.contains(['*', 'x', 'X']) {
        return Err("there are no wildcards; \"~> 3.0\" allows every 3.x");
    }
    let numbers: Result<Vec<u64>, _> = numbers.split('.').map(str::parse).collect();
    let numbers = numbers.map_err(|_| SHAPE)?;
    let (major, minor, patch) = match *numbers {
        [major] => (major, 0, 0),
        [major, minor] => (major, minor, 0),
        [major, minor, patch] => (major, minor, patch),
        _ => return Err(SHAPE),
    };
    let version = format!("{major}.{minor}.{patch}{}", strict_suffix(suffix)).parse();
    Ok((version.map_err(|_| SHAPE)?, numbers.len()))
}

/// `-<prerelease>+<build>`, in a form that SemVer allows.
fn strict_suffix(suffix: &str) -> String {
    let (pre, build) = suffix.split_at(suffix.find('+').unwrap_or(suffix.len()));
    let spelling = pre.strip_prefix('-').unwrap_or(pre);
    let strict = without_zeros(spelling);
    if strict == spelling {
        return suffix.to_owned();
    }
    let joint = if build.is_empty() { '+' } else { '.' };
    format!("-{strict}{build}{joint}{MARK}{spelling}")
}

fn without_zeros(prerelease: &str) -> String {
    let parts = prerelease.split('.').map(|part| {
        let is_number = part.bytes().all(|byte| byte.is_ascii_digit());
        let zeros = part.len() - part.trim_start_matches('0').len();
        if is_number {
            &part[zeros.min(part.len().saturating_sub(1))..]
        } else {
            part
        }
    });
    Vec::from_iter(parts).join(".")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_keeps_its_spelling_through_semver() {
        for text in [
            "1.0.0",
            "1.0.0-rc.1+01",
            "1.0.0-rc.01",
            "1.0.0-00.0a+x.1",
            "1.0.0-2024.01.05",
        ] {
            let stored = parse_version(text).unwrap().to_string();
            assert_eq!(published(&parse_version(&stored).unwrap()), text);
        }
    }

    #[test]
    fn leading_zeros_change_neither_order_nor_identity() {
        let [padded, plain, later] =
            ["1.0.0-rc.02", "1.0.0-rc.2", "1.0.0-rc.10"].map(|text| parse_version(text).unwrap());
        assert!(padded != plain && padded < later);
    }
}
