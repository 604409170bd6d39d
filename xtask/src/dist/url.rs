//! What a download URL must be. A wrong one would fail only later, on someone else's machine.

use anyhow::{Context, Result, ensure};

/// Those from which Pulumi downloads an archive.
const SCHEMES: [&str; 4] = ["https://", "http://", "github://", "gitlab://"];

/// No message quotes `url`, which may hold a credential.
pub(super) fn check(url: &str) -> Result<()> {
    let rest = SCHEMES.iter().find_map(|scheme| url.strip_prefix(scheme));
    let rest = rest.with_context(|| format!("it must start with one of {}", SCHEMES.join(", ")))?;
    let host = rest.split('/').next().unwrap_or(rest);
    ensure!(
        !host.is_empty() && !url.contains(char::is_whitespace),
        "it needs a host and no spaces, as in https://example.com/plugins"
    );
    ensure!(
        !host.contains('@'),
        "it has a user or a password, which every SDK and stack would store. Leave them out"
    );
    ensure!(
        !url.contains(['?', '#']) && !url.ends_with(".tar.gz"),
        "Pulumi appends the archive's name to it. Give the folder, with no query or fragment"
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::check;

    #[test]
    fn the_forms_that_pulumi_reads_are_taken() {
        for url in [
            "https://example.com",
            "https://example.com/@team/v${VERSION}/",
            "http://127.0.0.1:8000",
            "github://git.example.com/team/ferrospan",
            "gitlab://git.example.com/42",
        ] {
            assert!(check(url).is_ok(), "{url}");
        }
    }

    #[test]
    fn each_mistake_is_named_and_never_quoted() {
        for (url, expected) in [
            ("", "must start with"),
            ("s3://hunter2", "must start with"),
            ("https:///hunter2", "needs a host"),
            ("https://example.com/hunter2 ", "no spaces"),
            ("https://me:hunter2@example.com", "a password"),
            ("https://example.com/?token=hunter2", "no query"),
            ("https://example.com/hunter2.tar.gz", "Give the folder"),
        ] {
            let message = check(url).unwrap_err().to_string();
            assert!(message.contains(expected), "{url}: {message}");
            assert!(!message.contains("hunter2"), "{message}");
        }
    }
}
