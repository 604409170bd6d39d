#![doc = include_str!("../README.md")]

mod archive;
mod cache;
mod config;
mod environment;
mod hashes;
mod hcl;
mod http;
mod installer;
mod lock_file;
mod locking;
mod method;
mod release;
mod session;
mod signature;
mod unix;

pub use crate::installer::Installer;
pub use crate::lock_file::locked_versions;
pub use crate::locking::{LockRequest, Locked};
pub use crate::release::Platform;

type Result<T, E = ferrospan_terraform::source::SourceError> = std::result::Result<T, E>;
