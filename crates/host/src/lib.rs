#![doc = include_str!("../README.md")]

mod generate;
mod language;
mod monitor;
mod process;
mod proxy;
mod supervision;

pub use generate::generate_program;
pub use process::{pulumi_executable, pulumi_home, serve};
pub use supervision::{Run, Supervision, Supervisor};
