//! The keeper's side of a delete. It uses its own release of the provider and its own credentials.

use std::io;
use std::sync::Arc;

use ferrospan_provider::{Context, Error};
use ferrospan_terraform as tf;

use super::likeness::{Kept, Likeness, share_an_id};
use super::{CURE, Claim, DeleteTarget, QueryReply, Reply};
use crate::ledger::{Affected, Channel, Entry, Record};
use crate::resource::Session;
use crate::resource::{Operation, Outcome, ResourceType, on_behalf_of};

/// What the debug log calls the work on a kept object.
const TASK: &str = "Guard";

/// Answers one deleter, until it has no more to ask.
pub(crate) async fn guard_kept_objects(session: &Session, context: &Context, channel: Channel) {
    // A deleter that gets no answer fails, and says so itself.
    let _ = Keeper { session, context }.answer_deleter(channel).await;
}

struct Keeper<'a> {
    session: &'a Session,
    context: &'a Context,
}

/// A kept object as it was before the delete.
type Baseline = Arc<tf::Object>;

impl Keeper<'_> {
    async fn answer_deleter(&self, mut deleter: Channel) -> io::Result<()> {
        let findings = self.session.ledger.query(&deleter.receive().await?);
        let affected = &findings.affected;
        let reply = QueryReply {
            is_early: findings.is_early,
            has_affected: !affected.is_empty(),
        };
        deleter.send(&reply).await?;

        let target: DeleteTarget = deleter.receive().await?;
        let record = Record::from_bytes(&deleter.receive_bytes().await?)?;
        let mut successions = Vec::new();
        for successor in affected.iter().filter(|it| it.is_successor) {
            successions.push(successor.locks.succession.lock().await);
        }
        let mut watched = Vec::new();
        let claims = self.watch_all(affected, (&target, &record), &mut watched);
        deleter.send(&claims.await).await?;

        // A deleter that has died may have got as far as the delete.
        if !deleter.receive().await.unwrap_or(true) {
            return Ok(());
        }
        let mut damage = Vec::new();
        for (resource, baseline) in &watched {
            damage.extend(self.restore(resource, baseline, &target).await.err());
        }
        let reply: Reply<()> = match damage.is_empty() {
            true => Ok(()),
            false => Err(damage.join("\n")),
        };
        deleter.send(&reply).await
    }

    async fn watch_all<'n>(
        &self,
        affected: &'n [Affected],
        target: (&DeleteTarget, &Record),
        watched: &mut Vec<(&'n Affected, Baseline)>,
    ) -> Reply<Vec<Claim>> {
        let mut claims = Vec::new();
        for resource in affected {
            let mut turn = resource.locks.turn.lock().await;
            let Some(entry) = self.session.ledger.kept(&resource.urn) else {
                continue;
            };
            let context = self.context.clone().with_urn(resource.urn.clone());
            let mut operation =
                Operation::new(&context, self.session, &entry.ty, resource.urn.clone());
            let outcome = operation.watch(&entry, resource, turn.upgrade(), target);
            let outcome = on_behalf_of(TASK, &resource.urn, outcome);
            let (baseline, likeness) = outcome.await.map_err(|failure| {
                let (name, cause) = (resource.urn.name(), operation.reporter.error(failure));
                format!("the old object was not deleted, since that might erase '{name}': {cause}")
            })?;
            if let Some(baseline) = baseline {
                *turn = Arc::downgrade(&baseline);
                watched.push((resource, baseline));
            }
            let claim = Claim {
                name: resource.urn.name().to_owned(),
                is_successor: resource.is_successor,
                likeness,
            };
            if matches!(claim.likeness, Likeness::Same) {
                return Ok(vec![claim]);
            }
            claims.push(claim);
        }
        Ok(claims)
    }

    async fn restore(
        &self,
        resource: &Affected,
        baseline: &Baseline,
        target: &DeleteTarget,
    ) -> Reply<()> {
        let turn = resource.locks.turn.lock().await;
        let Some(entry) = self.session.ledger.kept(&resource.urn) else {
            return Ok(());
        };
        let context = self.context.clone().with_urn(resource.urn.clone());
        let mut operation = Operation::new(&context, self.session, &entry.ty, resource.urn.clone());
        // An update that ran beside the delete has changed the object on purpose.
        let is_current = turn.ptr_eq(&Arc::downgrade(baseline));
        let outcome = operation.repair(&entry, is_current.then_some(&**baseline));
        let outcome = on_behalf_of(TASK, &resource.urn, outcome).await;
        let name = resource.urn.name();
        let (culprit, victim) = match resource.is_successor {
            true => ("the old object".into(), "its replacement".into()),
            false => (format!("'{}'", target.name), format!("'{name}'")),
        };
        match operation.conclude(outcome).await {
            Ok(false) => {}
            Ok(true) => {
                let note = format!("Deleting {culprit} undid {victim}, so that was applied again.");
                context.info(note).await;
            }
            Err(cause) => return Err(format!("'{name}' may now differ from the state: {cause}")),
        }
        Ok(())
    }
}

impl Operation<'_> {
    /// Reads the kept object, unless a delete that is still running has, and compares the two.
    async fn watch(
        &mut self,
        entry: &Entry<Arc<ResourceType>>,
        resource: &Affected,
        shared: Option<Baseline>,
        (target, target_record): (&DeleteTarget, &Record),
    ) -> Outcome<(Option<Baseline>, Likeness)> {
        tracing::debug!(
            "deleting the old object of '{}' may affect this one, so it is watched",
            target.name
        );
        let record = self.recall(entry)?;
        let stored = self.load_kept(&record).await?;
        let old = self.load_comparable(target, target_record, &record).await?;
        if let Some(old) = &old
            && self.is_stored_alike(old, target, &stored)
        {
            return Ok((None, Likeness::Same));
        }

        let live = match shared {
            Some(baseline) => Some(baseline),
            None => self.read_quietly(&stored).await?.map(Arc::new),
        };
        let Some(live) = live else {
            let baseline = self
                .baseline_if_missing(entry, resource, stored, target)
                .await?;
            return Ok((baseline, Likeness::Distinct));
        };
        let kept = Kept {
            record: &record,
            stored: &stored,
            live: &live,
            is_successor: resource.is_successor,
        };
        let likeness = self.likeness(&kept, old, (target, target_record)).await?;
        Ok((Some(live), likeness))
    }

    /// What to restore a kept object to that is gone even before the delete, if to anything.
    async fn baseline_if_missing(
        &self,
        entry: &Entry<Arc<ResourceType>>,
        resource: &Affected,
        stored: tf::Object,
        target: &DeleteTarget,
    ) -> Outcome<Option<Baseline>> {
        let is_same_type = target.terraform_type == self.ty.terraform.name();
        // An earlier run's delete erased it. Creating it again will give the same ID again.
        if is_same_type && share_an_id(&stored, &target.id) {
            return Ok(Some(Arc::new(stored)));
        }
        // A new object may take a while to show.
        if entry.is_new {
            return Ok(None);
        }
        if resource.is_successor {
            return Err(Error::failed(format!("its replacement no longer exists. {CURE}")).into());
        }
        self.warn(format!("it no longer exists. {CURE}")).await;
        Ok(None)
    }

    /// A kept object's record, whose secrets are masked from now on.
    pub(super) fn recall(&mut self, entry: &Entry<Arc<ResourceType>>) -> Outcome<Record> {
        let record = self.session.ledger.record(entry).map_err(|error| {
            Error::failed(format!(
                "the plugin could not keep its record of that object: {error}. Make room in TMPDIR, \
                 and run the update again"
            ))
        })?;
        self.reporter.learn(&record.inputs);
        self.reporter.secrets.learn(&record.outputs);
        Ok(record)
    }

    /// A taint is left to the next run, so here the object counts as sound.
    pub(super) async fn load_kept(&mut self, record: &Record) -> Outcome<tf::Object> {
        let mut object = self.load(&record.id, &record.outputs).await?.object;
        object.tainted = false;
        Ok(object)
    }

    /// For reads that the user did not ask for, whose warnings would only puzzle.
    pub(super) async fn read_quietly(
        &self,
        object: &tf::Object,
    ) -> Result<Option<tf::Object>, tf::Error> {
        self.ty.terraform.read(object, &mut Vec::new()).await
    }
}
