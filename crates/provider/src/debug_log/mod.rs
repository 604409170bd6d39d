//! The debug log: what Ferrospan's crates report through `tracing`, for whoever has asked.
//!
//! If nobody has, no subscriber is installed, and an event costs one comparison. Nothing here masks
//! secrets, so an event may hold names from a schema, a program's names for its resources, files,
//! counts and durations, and never a value, an ID, a map's key or the text of a call's error.

mod debug_flag;
mod relay;

use std::fs::File;
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::sync::Arc;

use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::writer::BoxMakeWriter;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

pub(crate) use self::relay::Relay;
use crate::{Context, Error, Result};

const VARIABLE: &str = "FERROSPAN_LOG";

/// Writes Ferrospan's debug log to where `FERROSPAN_LOG` says, if that is set: `stderr`, or a file.
///
/// This is for a command-line tool, since [`serve`](crate::serve) does the same for a plugin. A
/// process that already has a `tracing` subscriber keeps it.
///
/// # Errors
/// If the variable has another value, or its file cannot be opened.
pub fn start_debug_log() -> Result<()> {
    install(Destination::from_env()?, None);
    Ok(())
}

/// As [`start_debug_log`], and sends the log to `launcher` too if that engine will show it.
///
/// The engine hides what a plugin prints, so a log that cannot be written draws a warning.
pub(crate) async fn start_in_plugin(launcher: Option<Context>) -> Option<Relay> {
    let destination = match Destination::from_env() {
        Ok(destination) => destination,
        Err(error) => {
            let context = launcher.clone().unwrap_or_default();
            context.warn(error.message()).await;
            None
        }
    };
    let relay = launcher.filter(|_| debug_flag::is_set()).map(Relay::to);
    // The engine would show those lines twice.
    let is_shown = |it: &Destination| relay.is_some() && matches!(it, Destination::Stderr);
    install(destination.filter(|it| !is_shown(it)), relay.clone());
    relay
}

enum Destination {
    Stderr,
    File(File),
}

impl Destination {
    fn from_env() -> Result<Option<Self>> {
        let value = std::env::var_os(VARIABLE).unwrap_or_default();
        match &*value.to_string_lossy() {
            "" | "off" => Ok(None),
            "stderr" => Ok(Some(Self::Stderr)),
            path if path.contains(['/', '.']) => Self::open(value.as_ref()).map(Some),
            // More likely meant as a level than as a file.
            word => Err(Error::invalid_argument(format!(
                "{VARIABLE} is '{word}'. Set it to stderr, or to a file such as ./ferrospan.log"
            ))),
        }
    }

    /// For appending, since all the processes of a run share the file.
    fn open(path: &Path) -> Result<Self> {
        let mut options = File::options();
        let file = options.create(true).append(true).mode(0o600).open(path);
        file.map(Self::File).map_err(|error| {
            Error::failed(format!(
                "{VARIABLE} names {}, which cannot be written: {error}. Name another file",
                path.display()
            ))
        })
    }

    fn into_writer(self) -> BoxMakeWriter {
        match self {
            Self::Stderr => BoxMakeWriter::new(io::stderr),
            Self::File(file) => BoxMakeWriter::new(Arc::new(file)),
        }
    }
}

fn install(destination: Option<Destination>, relay: Option<Relay>) {
    if destination.is_none() && relay.is_none() {
        return;
    }
    let lines = destination.map(|destination| {
        tracing_subscriber::fmt::layer()
            .with_level(false)
            .with_target(false)
            // A full disk must not disturb a change.
            .log_internal_errors(false)
            .with_writer(destination.into_writer())
    });
    // Other crates make no promise about secrets: h2 describes the frames that it carries.
    let ours = Targets::new().with_target("ferrospan", Level::DEBUG);
    let subscriber = tracing_subscriber::registry().with(lines).with(relay);
    let _ = subscriber.with(ours).try_init();
}
