//! The objects that one run keeps, so that no delete erases one of them.
//!
//! Pulumi does not say why it deletes an object, and deletes only after it has created. Where a
//! create overwrites (a file, a grant, a bucket's policy), the old object and a kept one can be one
//! remote thing. No schema tells which these are. So each process records what the run has shown it,
//! and before a delete every process of the run names the kept objects that may be affected.

mod history;
mod index;
mod keys;
mod peers;
mod spool;

use std::collections::HashMap;
use std::io;
use std::sync::{Arc, Weak};

use ferrospan_property::Urn;
use ferrospan_terraform as tf;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

pub(crate) use self::history::Event;
use self::history::History;
use self::index::Index;
pub(crate) use self::keys::{Key, Keys, RecordId};
pub(crate) use self::peers::{Channel, Listener, RunFolder};
pub(crate) use self::spool::Record;
use self::spool::{Spool, Spooled};

/// `T` is what the caller needs to work with a resource's type.
pub(crate) struct Ledger<T> {
    resources: Mutex<Resources<T>>,
    spool: Mutex<Spool>,
}

/// One object, as the stack stores it.
pub(crate) struct Entry<T> {
    pub(crate) ty: T,
    /// This run created it.
    pub(crate) is_new: bool,
    id: RecordId,
    keys: Keys,
    record: Spooled,
}

/// What is about to be deleted.
#[derive(Serialize, Deserialize)]
pub(crate) struct DeleteQuery {
    pub(crate) urn: String,
    pub(crate) id: RecordId,
    pub(crate) keys: Keys,
}

/// What one ledger knows of a delete.
#[derive(Default)]
pub(crate) struct Findings {
    /// The object is deleted before its replacement is created.
    pub(crate) is_early: bool,
    /// In the order in which the program declared them, which puts dependencies first.
    pub(crate) affected: Vec<Affected>,
}

/// A kept resource that a delete may affect.
pub(crate) struct Affected {
    pub(crate) urn: Urn,
    /// It replaces the object that is deleted.
    pub(crate) is_successor: bool,
    pub(crate) locks: Arc<Locks>,
}

/// What orders the changes to one resource's object.
#[derive(Default)]
pub(crate) struct Locks {
    /// Held to read or change the object, and never while waiting for another lock. It holds the
    /// object as the deletes that are now running first found it.
    pub(crate) turn: tokio::sync::Mutex<Weak<tf::Object>>,
    /// Held through the delete of a predecessor, so that it cannot undo another's repair.
    pub(crate) succession: tokio::sync::Mutex<()>,
}

struct Resources<T> {
    slots: Vec<Slot<T>>,
    by_urn: HashMap<Urn, usize>,
    /// An alias changes the URN, so the old object's record is all that leads to its successor.
    by_old_record: HashMap<RecordId, usize>,
    index: Index,
}

struct Slot<T> {
    urn: Urn,
    history: History<Arc<Entry<T>>>,
    locks: Arc<Locks>,
}

impl<T> Ledger<T> {
    pub(crate) fn new() -> Self {
        Self {
            resources: Mutex::new(Resources {
                slots: Vec::new(),
                by_urn: HashMap::new(),
                by_old_record: HashMap::new(),
                index: Index::default(),
            }),
            spool: Mutex::default(),
        }
    }

    /// Stores `record`. This cannot fail, since the object may have just been made: if the record
    /// is lost, [`Ledger::record`] says so when it is needed.
    pub(crate) fn entry(&self, ty: T, keys: Keys, record: Record, is_new: bool) -> Arc<Entry<T>> {
        let id = RecordId::of(&record.outputs);
        let bytes = record.into_bytes();
        Arc::new(Entry {
            ty,
            is_new,
            id,
            keys,
            record: self.spool.lock().write(bytes),
        })
    }

    pub(crate) fn record(&self, entry: &Entry<T>) -> io::Result<Record> {
        Record::from_bytes(&self.spool.lock().read(&entry.record)?)
    }

    pub(crate) fn advance(&self, urn: &Urn, event: Event<Arc<Entry<T>>>) {
        let mut resources = self.resources.lock();
        let slot = resources.slot(urn);
        let was_kept = resources.slots[slot].history.kept().is_some();
        resources.advance(slot, event);
        match (was_kept, resources.slots[slot].history.kept()) {
            (false, Some(_)) => {
                tracing::debug!("the ledger keeps this object, so no delete may erase it")
            }
            (true, None) => tracing::debug!("the ledger no longer keeps this object"),
            _ => {}
        }
    }

    /// Lets a delete find, and wait for, a create that has yet to return.
    pub(crate) fn begin_create(&self, urn: &Urn, keys: Keys) {
        let mut resources = self.resources.lock();
        let slot = resources.slot(urn);
        resources.advance(slot, Event::CreateBegan);
        resources.index.set(slot, keys);
    }

    pub(crate) fn locks(&self, urn: &Urn) -> Arc<Locks> {
        let mut resources = self.resources.lock();
        let slot = resources.slot(urn);
        resources.slots[slot].locks.clone()
    }

    /// The object that the stack keeps under `urn`.
    pub(crate) fn kept(&self, urn: &Urn) -> Option<Arc<Entry<T>>> {
        let resources = self.resources.lock();
        let slot = &resources.slots[*resources.by_urn.get(urn)?];
        slot.history.kept().cloned()
    }

    /// Forgets the object that is to be deleted, and finds those that its delete may affect.
    pub(crate) fn query(&self, target: &DeleteQuery) -> Findings {
        let mut resources = self.resources.lock();
        let urn = target.urn.parse::<Urn>().ok();
        let namesake = urn.and_then(|urn| resources.by_urn.get(&urn).copied());
        let aliased = resources.by_old_record.get(&target.id).copied();

        let mut findings = Findings::default();
        let mut successors = Vec::new();
        for slot in namesake.into_iter().chain(aliased) {
            let history = &resources.slots[slot].history;
            findings.is_early |= matches!(history, History::Declared { .. });
            let is_target = match history {
                History::Declared { old } => old.as_ref().is_some_and(|old| old.id == target.id),
                // Without serials, a replacement can have the very outputs of the old object.
                History::Kept(kept) => kept.id == target.id && kept.id.is_unique(),
                _ => false,
            };
            if is_target {
                resources.advance(slot, Event::Deleted);
            } else if history.kept().is_some() {
                successors.push(slot);
            }
        }

        let mut slots = resources.index.related(&target.keys);
        slots.extend(&successors);
        slots.sort_unstable();
        slots.dedup();
        findings.affected.extend(slots.into_iter().map(|slot| {
            let Slot { urn, locks, .. } = &resources.slots[slot];
            Affected {
                urn: urn.clone(),
                is_successor: successors.contains(&slot),
                locks: locks.clone(),
            }
        }));
        findings
    }
}

impl<T> Resources<T> {
    fn slot(&mut self, urn: &Urn) -> usize {
        if let Some(slot) = self.by_urn.get(urn) {
            return *slot;
        }
        self.by_urn.insert(urn.clone(), self.slots.len());
        self.slots.push(Slot {
            urn: urn.clone(),
            history: History::Unseen,
            locks: Arc::default(),
        });
        self.slots.len() - 1
    }

    fn advance(&mut self, slot: usize, event: Event<Arc<Entry<T>>>) {
        let history = &mut self.slots[slot].history;
        *history = std::mem::replace(history, History::Unseen).after(event);
        if let History::Declared { old: Some(old) } = history {
            self.by_old_record.insert(old.id, slot);
        }
        let keys = history.kept().map(|kept| kept.keys.clone());
        self.index.set(slot, keys.unwrap_or_default());
    }
}
