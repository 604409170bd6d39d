//! `Delete`, and the repair of a successor that it damages.
//!
//! Pulumi creates a replacement before it deletes the old object. Where create is an upsert (a file,
//! a grant, an inline policy) the two are one remote thing, and the delete erases what was just
//! made. No schema tells which resources these are, so we look at the successor before and after.

use ferrospan_provider::{DeleteRequest, Error};
use ferrospan_terraform as tf;

use super::history::{Current, Fingerprint};
use super::{Operation, Outcome};

impl Operation<'_> {
    pub(crate) async fn delete(&mut self, request: DeleteRequest) -> Outcome<()> {
        self.show_note().await;
        self.reporter.learn(&request.inputs);
        let mut object = self.load(&request.outputs).await?;
        self.limit(&mut object, "delete", request.timeout).await;

        let successor = self.take_successor(&request);
        let before = match &successor {
            Some(successor) => {
                self.ty
                    .terraform
                    .read(&successor.object, &mut Vec::new())
                    .await?
            }
            None => None,
        };
        if self.context.is_cancelled() {
            return Err(Error::cancelled().into());
        }
        let deleted = self
            .ty
            .terraform
            .destroy(&object, &mut self.reporter.warnings)
            .await;
        if deleted.is_ok() {
            self.history(|history| history.replaced = None);
        }
        // Even a delete that failed may have done damage.
        let repaired = match successor.zip(before) {
            Some((successor, before)) => self.repair(successor, before).await,
            None => Ok(()),
        };
        deleted?;
        repaired.map_err(|failure| {
            let cause = self.reporter.error(failure);
            Error::failed(format!(
                "the old object was deleted, but its replacement may now differ from the state: {cause}\n\
                 Run `pulumi refresh`, and then `pulumi up`."
            ))
            .into()
        })
    }

    /// The object that the stack keeps under this URN, unless that is the one to delete.
    fn take_successor(&self, request: &DeleteRequest) -> Option<Current> {
        let (current, is_replacing) =
            self.history(|history| (history.current.take(), history.replaced.is_some()));
        current.filter(|current| {
            // `--replace` asks for no `Diff`, and may yield the very same outputs. The engine never
            // deletes what it has just created, but another client may.
            let follows_creation = current.is_new && (is_replacing || self.session.is_engines);
            follows_creation || current.stored_as != Fingerprint::of(&request.outputs)
        })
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
            return Err(Error::failed(
                "the delete undid it, and applying it again gave other values",
            )
            .into());
        }
        self.context
            .info("Deleting the old object undid its replacement, so that was applied again.")
            .await;
        Ok(())
    }
}
