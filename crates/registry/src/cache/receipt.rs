//! A folder's checksums, remembered so that starting a provider never has to read all of it.

use std::io;
use std::path::{Path, PathBuf};

use ferrospan_terraform::source::change_stamp;
use serde::{Deserialize, Serialize};

use crate::hashes::{self, Hashes};

/// An unpacked package, and the file that remembers its checksums.
#[derive(Clone)]
pub(super) struct Tracked {
    pub(super) folder: PathBuf,
    pub(super) receipt: PathBuf,
}

/// What reading a folder afresh showed.
pub(super) enum Measured {
    /// It is what the receipt says, or there was no receipt.
    Intact(Hashes),
    Changed(Hashes),
}

#[derive(Serialize, Deserialize)]
struct Receipt {
    /// While this is the same, the files are.
    stamp: String,
    hashes: Hashes,
}

impl Tracked {
    /// The checksums, if the folder has not been touched since they were taken.
    pub(super) fn recall(&self) -> Option<Hashes> {
        let receipt = self.read()?;
        (receipt.stamp == stamp(&self.folder).ok()?).then_some(receipt.hashes)
    }

    /// Reads every file, and renews the receipt of an intact folder, such as one restored in CI.
    ///
    /// The archive's checksums are not carried over: a stale receipt may have come from anyone.
    pub(super) fn measure(&self) -> io::Result<Measured> {
        // Taken first, so that a change made while we read shows next time.
        let stamp = stamp(&self.folder)?;
        let hashes = Hashes::of_folder(&self.folder)?;
        if self
            .read()
            .is_some_and(|old| old.hashes.contents != hashes.contents)
        {
            return Ok(Measured::Changed(hashes));
        }
        self.write(stamp, &hashes);
        Ok(Measured::Intact(hashes))
    }

    /// Vouches for a folder that has just been written.
    pub(super) fn record(&self, hashes: &Hashes) -> io::Result<()> {
        self.write(stamp(&self.folder)?, hashes);
        Ok(())
    }

    pub(super) fn forget(&self) {
        fs_err::remove_file(&self.receipt).ok();
    }

    fn read(&self) -> Option<Receipt> {
        serde_json::from_slice(&fs_err::read(&self.receipt).ok()?).ok()
    }

    /// A receipt that is missing or cut short only costs time, so failure is no error.
    fn write(&self, stamp: String, hashes: &Hashes) {
        let receipt = Receipt {
            stamp,
            hashes: hashes.clone(),
        };
        if let (Some(parent), Ok(json)) = (self.receipt.parent(), serde_json::to_vec(&receipt)) {
            fs_err::create_dir_all(parent)
                .and_then(|()| fs_err::write(&self.receipt, json))
                .ok();
        }
    }
}

fn stamp(folder: &Path) -> io::Result<String> {
    let mut lines = String::new();
    for name in hashes::files_under(folder)? {
        lines += &format!(
            "{} {name:?}\n",
            change_stamp(&fs_err::metadata(folder.join(&name))?)
        );
    }
    Ok(hashes::sha256(lines.as_bytes()))
}
