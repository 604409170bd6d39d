//! Holds a registration back until the resources that `dependsOn` names exist.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use ferrospan_property::Urn;
use ferrospan_transforms::{Error, Result};
use tokio::sync::watch;

use crate::action::Dependency;

pub(crate) struct Waits {
    /// Only resources of these names are worth keeping track of.
    names: BTreeSet<String>,
    board: watch::Sender<Board>,
}

#[derive(Default)]
struct Board {
    /// By name.
    arrived: BTreeMap<String, BTreeSet<Urn>>,
    failed: BTreeSet<Urn>,
    /// Those whose registration we pass on ourselves, and whether the engine has answered it.
    proxied: BTreeMap<Urn, bool>,
    /// What each dependent waits for, or did.
    edges: BTreeMap<Urn, Vec<Arc<Dependency>>>,
    /// The same, by the name that is waited for.
    wanted: BTreeMap<String, Vec<Arc<Dependency>>>,
}

impl Waits {
    pub(crate) fn new<'a>(dependencies: impl Iterator<Item = &'a Arc<Dependency>>) -> Self {
        Self {
            names: dependencies.map(|it| it.name.clone()).collect(),
            board: watch::Sender::default(),
        }
    }

    /// Records an ordinary resource, which others may be waiting for.
    pub(crate) fn arrive(&self, urn: &Urn) -> Result<()> {
        if !self.names.contains(urn.name()) {
            return Ok(());
        }
        self.board.send_if_modified(|board| {
            let namesakes = board.arrived.entry(urn.name().to_owned()).or_default();
            namesakes.insert(urn.clone())
        });
        let board = self.board.borrow();
        let wanted = board.wanted.get(urn.name()).into_iter().flatten();
        let mut wanted = wanted.filter(|it| it.fits(urn));
        wanted.try_for_each(|dependency| board.target(dependency).map(drop))
    }

    /// Records how far a registration that we pass on has come, so that a wait needs no polling.
    pub(crate) fn proxy(&self, urn: &Urn, is_answered: bool) {
        if self.names.contains(urn.name()) {
            self.board.send_modify(|board| {
                board.proxied.insert(urn.clone(), is_answered);
            });
        }
    }

    /// Records that a resource will never exist.
    pub(crate) fn fail(&self, urn: &Urn) {
        if self.names.contains(urn.name()) {
            self.board
                .send_if_modified(|board| board.failed.insert(urn.clone()));
        }
    }

    /// Records that `dependent` is about to wait, and fails if that closes a cycle.
    pub(crate) fn declare(&self, dependent: &Urn, dependency: &Arc<Dependency>) -> Result<()> {
        // No one waits for an edge, so no one is woken.
        self.board.send_if_modified(|board| {
            board
                .edges
                .entry(dependent.clone())
                .or_default()
                .push(Arc::clone(dependency));
            let wanted = board.wanted.entry(dependency.name.clone()).or_default();
            wanted.push(Arc::clone(dependency));
            false
        });
        let Some(cycle) = self.board.borrow().cycle_through(dependent, dependency) else {
            return Ok(());
        };
        let names: Vec<_> = cycle
            .iter()
            .chain([dependent])
            .map(|urn| format!("{:?}", urn.name()))
            .collect();
        let advice = match cycle.len() {
            1 => "Exclude it from the rule's `match`, or give `dependsOn` the `type` of the other",
            _ => "Remove one of these dependencies",
        };
        Err(Error::new(format_args!(
            "`dependsOn` makes a cycle: {}. {advice}",
            names.join(" -> ")
        )))
    }

    /// Waits for the resource that `dependency` names to arrive, and then for its answer. If it does not
    /// pass through us, `created` must wait for that.
    pub(crate) async fn wait<F>(
        &self,
        dependency: &Dependency,
        created: impl FnOnce(Urn) -> F,
    ) -> Result<Urn>
    where
        F: Future<Output = Result<()>>,
    {
        let Dependency { name, timeout, .. } = dependency;
        let waiting = async {
            let target = self
                .until(|board| Some(board.target(dependency).transpose()?.cloned()))
                .await?;
            let is_proxied = self.board.borrow().proxied.contains_key(&target);
            tokio::select! {
                outcome = created(target.clone()), if !is_proxied => outcome.map(|()| target.clone()),
                () = self.until(|board| board.proxied.get(&target)?.then_some(())) => Ok(target.clone()),
                _ = self.until(|board| board.failed.contains(&target).then_some(())) => {
                    Err(Error::new(format_args!("it depends on {name:?}, which failed")))
                }
            }
        };
        tokio::time::timeout(timeout.length, waiting).await.unwrap_or_else(|_| {
            Err(Error::new(match self.board.borrow().candidates(dependency).next() {
                Some(_) => format!("{name:?} was still not ready after {timeout}. If it is just slow, raise `timeout`"),
                None => format!(
                    "no resource {name:?} came within {timeout}. Check the `name` and `type` in `dependsOn`, \
                     that the rules reach that resource, that it is neither a component nor a provider, \
                     and that it does not itself depend on this one. If it is just slow, raise `timeout`"
                ),
            }))
        })
    }

    async fn until<T>(&self, find: impl Fn(&Board) -> Option<T>) -> T {
        let mut board = self.board.subscribe();
        loop {
            if let Some(found) = find(&board.borrow_and_update()) {
                return found;
            }
            // The channel cannot close while we hold its sender.
            let _ = board.changed().await;
        }
    }
}

impl Board {
    fn candidates(&self, dependency: &Dependency) -> impl Iterator<Item = &Urn> {
        let namesakes = self.arrived.get(&dependency.name).into_iter().flatten();
        namesakes.filter(|urn| dependency.fits(urn))
    }

    /// The one resource that fits. Whichever comes last of the dependent and a second candidate
    /// meets this error, so no order of arrival escapes it.
    fn target(&self, dependency: &Dependency) -> Result<Option<&Urn>> {
        let mut candidates = self.candidates(dependency);
        match (candidates.next(), candidates.next()) {
            (Some(one), Some(other)) => Err(Error::new(format_args!(
                "`dependsOn` names {:?}, which is both {one} and {other}. Give it a `type`",
                dependency.name
            ))),
            (only, _) => Ok(only),
        }
    }

    /// A chain of dependencies that leaves `start` by `first`, and whose last member depends on `start`.
    fn cycle_through(&self, start: &Urn, first: &Dependency) -> Option<Vec<Urn>> {
        let mut dependents = BTreeMap::new();
        let mut pending = vec![(start, first)];
        while let Some((from, dependency)) = pending.pop() {
            for next in self.candidates(dependency) {
                if next == start {
                    let back =
                        std::iter::successors(Some(from), |urn| dependents.get(urn).copied());
                    let mut chain: Vec<_> = back.cloned().collect();
                    chain.reverse();
                    return Some(chain);
                }
                if let Entry::Vacant(unseen) = dependents.entry(next) {
                    unseen.insert(from);
                    let onward = self.edges.get(next).into_iter().flatten();
                    pending.extend(onward.map(|it| (next, &**it)));
                }
            }
        }
        None
    }
}
