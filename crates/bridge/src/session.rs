//! What lasts from one `Configure` to the next: one run of the engine.

use std::collections::{HashMap, HashSet};
use std::sync::{Mutex, PoisonError};

use ferrospan_property::Urn;
use ferrospan_terraform as tf;

use crate::resource::History;
use crate::secrets::Secrets;

pub(crate) struct Session {
    pub(crate) config: tf::Value,
    /// The secrets in the configuration, which the provider may copy into any resource.
    pub(crate) secrets: Secrets,
    /// The client named the provider resource that it configured, as Pulumi's engine does.
    pub(crate) is_engines: bool,
    histories: Mutex<HashMap<Urn, History>>,
    warned: Mutex<HashSet<(Urn, String)>>,
}

impl Session {
    pub(crate) fn new(config: tf::Value, secrets: Secrets, is_engines: bool) -> Self {
        Self {
            config,
            secrets,
            is_engines,
            histories: Mutex::default(),
            warned: Mutex::default(),
        }
    }

    /// Reads or edits what this run has seen of one resource.
    pub(crate) fn history<T>(&self, urn: &Urn, visit: impl FnOnce(&mut History) -> T) -> T {
        let mut histories = self
            .histories
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        visit(histories.entry(urn.clone()).or_default())
    }

    /// A resource is validated and planned several times in a run, with the same warnings each time.
    pub(crate) fn is_new_warning(&self, urn: &Urn, warning: &str) -> bool {
        let mut warned = self.warned.lock().unwrap_or_else(PoisonError::into_inner);
        warned.insert((urn.clone(), warning.to_owned()))
    }
}
