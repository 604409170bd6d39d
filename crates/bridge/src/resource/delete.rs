//! `Delete`, and the repair of a successor that it damages.
//!
//! Pulumi creates a replacement before it deletes the old object. Where create is an upsert (a file,
//! a grant, an inline policy) the two are one remote thing, and the delete erases what was just
//! made. No schema tells which resources these are, so we look at the successor before and after.

use ferrospan_property::Map;
use ferrospan_provider::{DeleteRequest, Error};
use ferrospan_terraform as tf;

use super::history::{Current, Fingerprint};
use super::{Operation, Outcome};
use crate::state::resource_id;

const CURE: &str = "Run `pulumi refresh`, and then `pulumi up`.";

impl Operation<'_> {
    pub(crate) async fn delete(&mut self, request: DeleteRequest) -> Outcome<()> {
        self.show_note().await;
        self.reporter.learn(&request.inputs);
        let mut object = self.load(&request.outputs).await?;
        self.limit(&mut object, "delete", request.timeout).await;

        let turn = self.history(|history| history.deleting.clone());
        let _turn = turn.lock().await;
        let stored_as = Fingerprint::of(&request.outputs);
        match self.successor(&stored_as) {
            None => {
                self.destroy(&object).await?;
                self.history(|history| history.current = None);
            }
            // The provider would get the very call that deletes the successor.
            Some(successor) if successor.stored_as == stored_as => {
                let note = "The old object is its own replacement, so nothing was deleted.";
                self.context.info(note).await;
            }
            Some(successor) => self.destroy_beside(&object, successor).await?,
        }
        self.history(|history| history.replaced = None);
        Ok(())
    }

    /// The object that the stack keeps under this URN, unless that is the one to delete.
    fn successor(&self, doomed: &Fingerprint) -> Option<Current> {
        self.history(|history| {
            let current = history.current.as_ref()?;
            // Equal outputs prove nothing, since `--replace` may yield those. The engine never
            // deletes what it has just checked and settled, but another client may.
            let is_kept = current.stored_as != *doomed
                || (self.session.is_engines && history.checked)
                || (current.is_new && history.replaced.is_some());
            is_kept.then(|| current.clone())
        })
    }

    async fn destroy(&mut self, object: &tf::Object) -> Outcome<()> {
        self.prepare_change().await?;
        let warnings = &mut self.reporter.warnings;
        Ok(self.ty.terraform.destroy(object, warnings).await?)
    }

    async fn destroy_beside(&mut self, old: &tf::Object, successor: Current) -> Outcome<()> {
        let terraform = &self.ty.terraform;
        let before = match terraform.read(&successor.object, &mut Vec::new()).await? {
            Some(before) => before,
            // A new object may take a while to show.
            None if successor.is_new => return self.destroy(old).await,
            // An earlier run's delete erased it. Creating it again will give the same ID again.
            None if share_an_id(old, &successor.object) => successor.object.clone(),
            None => {
                let problem = "its replacement no longer exists, so the old object was kept";
                return Err(Error::failed(format!("{problem}. {CURE}")).into());
            }
        };
        let deleted = self.destroy(old).await;
        // Even a delete that failed may have done damage.
        let Err(failure) = self.repair(successor, before).await else {
            return deleted;
        };
        let outcome = match deleted {
            Ok(()) => "the old object was deleted".into(),
            Err(failure) => self.reporter.error(failure).to_string(),
        };
        let cause = self.reporter.error(failure);
        Err(Error::failed(format!(
            "{outcome}\nIts replacement may now differ from the state: {cause}\n{CURE}"
        ))
        .into())
    }

    async fn repair(&mut self, successor: Current, before: tf::Object) -> Outcome<()> {
        let (terraform, warnings) = (&self.ty.terraform, &mut self.reporter.warnings);
        let after = terraform.read(&before, warnings).await?;
        if after
            .as_ref()
            .is_some_and(|after| after.state == before.state)
        {
            return Ok(());
        }
        let mut plan = terraform
            .plan(after, successor.config.clone(), warnings)
            .await?;
        match plan.action {
            // Only something volatile moved between the two reads.
            tf::Action::NoOp => return Ok(()),
            // The repair never deletes. Its create is an upsert, or it would not be needed.
            tf::Action::Replace => plan = terraform.plan(None, successor.config, warnings).await?,
            _ => {}
        }
        let restored = terraform
            .apply(plan, warnings)
            .await
            .map_err(|failure| failure.error)?;
        let is_as_stored = restored.state == successor.object.state
            || terraform
                .read(&restored, warnings)
                .await?
                .is_some_and(|now| now.state == before.state);
        if !is_as_stored {
            return Err(self.unrecorded(&restored, &successor.object).into());
        }
        self.context
            .info("Deleting the old object undid its replacement, so that was applied again.")
            .await;
        Ok(())
    }

    /// A `Delete` cannot return state, so an object under a new ID can only be named.
    fn unrecorded(&self, restored: &tf::Object, stored: &tf::Object) -> Error {
        let mut problem = "the delete undid it, and applying it again gave other values".to_owned();
        if !share_an_id(restored, stored)
            && let Some(id) = resource_id(&self.ty.fields, &restored.state, &Map::new())
        {
            problem +=
                &format!(", under the ID '{id}', which the state lacks. Import or delete it");
        }
        Error::failed(self.reporter.secrets.mask(&problem))
    }
}

fn share_an_id(one: &tf::Object, other: &tf::Object) -> bool {
    let id = one.state.member("id");
    matches!(id, tf::Value::String(text) if !text.is_empty()) && id == other.state.member("id")
}
