//! What lasts from one `Configure` to the next: one run of the engine.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use ferrospan_property::Urn;
use ferrospan_provider::{Context, Error, Result};
use ferrospan_terraform as tf;
use parking_lot::Mutex;

use super::delete::guard_kept_objects;
use super::{Handover, ResourceType};
use crate::asset::Store;
use crate::ledger::{Key, Ledger, Listener, RunFolder};
use crate::secrets::Secrets;

pub(crate) struct Session {
    pub(crate) config: tf::Value,
    /// The secrets in the configuration, which the provider may copy into any resource.
    pub(crate) secrets: Secrets,
    pub(crate) ledger: Ledger<Arc<ResourceType>>,
    /// Absent if the client gave no address, by which the run's other processes could be found.
    pub(crate) run_folder: Option<RunFolder>,
    pub(super) assets: Arc<Store>,
    listener: Mutex<Option<Listener>>,
    handovers: Mutex<HashMap<Urn, Handover>>,
    said: Mutex<HashSet<Key>>,
}

impl Session {
    pub(crate) fn new(config: tf::Value, secrets: Secrets) -> Self {
        Self {
            config,
            secrets,
            ledger: Ledger::new(),
            run_folder: None,
            assets: Arc::default(),
            listener: Mutex::default(),
            handovers: Mutex::default(),
            said: Mutex::default(),
        }
    }

    /// Lets every process of the run consult the ledger. This must precede its first entry.
    pub(crate) fn join_run(self: &Arc<Self>, context: &Context) -> Result<()> {
        let mut listener = self.listener.lock();
        let (Some(place), None) = (&self.run_folder, &*listener) else {
            return Ok(());
        };
        let (session, context) = (Arc::downgrade(self), context.clone());
        let joined = place.join(move |channel| {
            let (Some(session), context) = (session.upgrade(), context.clone()) else {
                return;
            };
            tokio::spawn(async move { guard_kept_objects(&session, &context, channel).await });
        });
        *listener = Some(joined.map_err(|error| {
            Error::failed(format!(
                "cannot listen in {}, where the plugin's processes meet: {error}. If the folder is \
                 at fault, set TMPDIR to one that you can write to",
                place.folder().display()
            ))
        })?);
        Ok(())
    }

    pub(crate) fn leave_run(&self) {
        self.listener.lock().take();
        self.assets.clear();
    }

    /// Reads or edits what the last call about a resource left for the next.
    pub(super) fn handover<T>(&self, urn: &Urn, visit: impl FnOnce(&mut Handover) -> T) -> T {
        let mut handovers = self.handovers.lock();
        let mut handover = handovers.remove(urn).unwrap_or_default();
        let result = visit(&mut handover);
        if !handover.is_empty() {
            handovers.insert(urn.clone(), handover);
        }
        result
    }

    /// A resource is validated and planned several times in a run, with the same warnings each time.
    pub(crate) fn is_new_message(&self, urn: &Urn, message: &str) -> bool {
        self.said.lock().insert(Key::of([urn.as_str(), message]))
    }
}
