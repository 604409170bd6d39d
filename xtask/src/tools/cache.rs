//! The folder that holds installed tools, shared by every checkout and every concurrent test.

use std::env;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result};
use fs_err as fs;

/// Written last, so that an entry without it is an interrupted installation. Staging and renaming
/// would not do, since conda and Python environments record their own path.
const COMPLETE: &str = ".complete";

/// `$FERROSPAN_TOOLS_DIR`, or else `ferrospan-tools` in the user's cache folder.
pub fn root() -> Result<PathBuf> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty());
    if let Some(folder) = variable("FERROSPAN_TOOLS_DIR") {
        return Ok(path::absolute(folder)?);
    }
    let caches = variable("XDG_CACHE_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(env::home_dir()?.join(".cache")))
        .context("there is no home folder; set FERROSPAN_TOOLS_DIR to a folder for the tools")?;
    Ok(caches.join("ferrospan-tools"))
}

/// Has `fill` make the folder `entry`, unless some thread or process has done so or is doing so.
pub(super) fn fill_once(entry: &Path, fill: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    let complete = entry.join(COMPLETE);
    if complete.exists() {
        return Ok(());
    }
    if let Some(parent) = entry.parent() {
        fs::create_dir_all(parent)?;
    }
    let lock = fs::File::create(entry.with_added_extension("lock"))?;
    lock.file().lock()?;
    if complete.exists() {
        return Ok(());
    }
    if entry.exists() {
        fs::remove_dir_all(entry)?;
    }
    fill(entry)?;
    Ok(fs::write(complete, "")?)
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};
    use std::thread;

    use super::*;

    #[test]
    fn racing_callers_fill_an_entry_once() {
        let cache = tempfile::tempdir().unwrap();
        let entry = cache.path().join("tool");
        let fills = AtomicUsize::new(0);
        let fill = |folder: &Path| {
            fills.fetch_add(1, Ordering::SeqCst);
            Ok(fs::create_dir(folder)?)
        };
        thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| fill_once(&entry, fill).unwrap());
            }
        });
        assert_eq!(fills.into_inner(), 1);
    }

    #[test]
    fn a_failed_installation_is_started_afresh() {
        let cache = tempfile::tempdir().unwrap();
        let entry = cache.path().join("tool");
        let failed = fill_once(&entry, |folder| {
            fs::create_dir_all(folder.join("half"))?;
            anyhow::bail!("interrupted")
        });
        assert!(failed.is_err());

        fill_once(&entry, |folder| {
            Ok(fs::create_dir_all(folder.join("whole"))?)
        })
        .unwrap();
        assert!(entry.join("whole").exists());
        assert!(!entry.join("half").exists());
    }
}
