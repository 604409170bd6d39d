//! Applying a kept object's configuration again, after a delete has undone it.

use std::sync::Arc;

use ferrospan_property::Map;
use ferrospan_provider::Error;
use ferrospan_terraform as tf;

use crate::ledger::Entry;
use crate::resource::{Operation, Outcome, ResourceType};
use crate::state::resource_id;

impl Operation<'_> {
    /// Restores the object if it is no longer as it was `before`, or else as it is stored, and says
    /// whether it did.
    pub(super) async fn repair(
        &mut self,
        entry: &Entry<Arc<ResourceType>>,
        before: Option<&tf::Object>,
    ) -> Outcome<bool> {
        let record = self.recall(entry)?;
        let stored = self.load_kept(&record).await?;
        let before = before.unwrap_or(&stored);
        let after = self.read_quietly(before).await?;
        if after
            .as_ref()
            .is_some_and(|it| it.state.is_like(&before.state))
        {
            tracing::debug!("the delete left this object as it was");
            return Ok(false);
        }
        let config = self.config(&record.inputs)?;
        let mut plan = self.plan_to_apply(after, config.clone()).await?;
        if !mends_what_changed(&plan, &before.state) {
            tracing::debug!(
                "this object changed during the delete, but in nothing that the program sets"
            );
            return Ok(false);
        }
        tracing::debug!("the delete undid this object, so it is applied again");
        // The repair never deletes. Its create is an upsert, or it would not be needed.
        if plan.action == tf::Action::Replace {
            plan = self.plan_to_apply(None, config).await?;
        }
        let is_create = plan.action == tf::Action::Create;
        let restored = match self.apply_plan(plan).await {
            Ok(restored) => restored,
            Err(failure) => {
                let made = match &failure.object {
                    Some(object) => self.name_if_unrecorded(object, &stored, &record.inputs),
                    None if failure.outcome_unknown && is_create => MAY_EXIST.into(),
                    None => String::new(),
                };
                let cause = self.reporter.error(failure.error);
                return Err(Error::failed(format!("{cause}{made}")).into());
            }
        };

        let made = self.name_if_unrecorded(&restored, &stored, &record.inputs);
        let is_as_stored = made.is_empty()
            && (restored.state.is_like(&stored.state)
                || (self.read_quietly(&restored).await?)
                    .is_some_and(|it| it.state.is_like(&before.state)));
        if !is_as_stored && is_create {
            let problem = "the delete erased it, and creating it again gave other values";
            return Err(Error::failed(format!("{problem}{made}")).into());
        }
        if !is_as_stored {
            let warning =
                "applying it again changed its outputs. Run `pulumi refresh` to store them";
            self.warn(warning.into()).await;
        }
        Ok(true)
    }

    /// A `Delete` cannot return state, so an object under a new ID can only be named.
    fn name_if_unrecorded(&self, made: &tf::Object, stored: &tf::Object, inputs: &Map) -> String {
        let is_recorded = made.state.member("id") == stored.state.member("id")
            && (made.identity == stored.identity
                || made.identity.is_none()
                || stored.identity.is_none());
        if is_recorded {
            return String::new();
        }
        let name = match resource_id(&self.ty.fields, &made.state, inputs) {
            Some(id) => format!("the object '{id}'"),
            None => "a new object".into(),
        };
        self.reporter.secrets.mask(&format!(
            "\nThat made {name}, which the state lacks. To adopt it, run `pulumi refresh` and give \
             its ID in this resource's `import` option; or delete it by hand."
        ))
    }
}

const MAY_EXIST: &str = "\nA new object may exist that the state lacks. Import or delete it.";

/// Whether `plan` puts back something that the delete changed. Otherwise only something volatile
/// moved between the two reads, and any drift that the plan shows is not ours to correct unasked.
fn mends_what_changed(plan: &tf::Plan, before: &tf::Value) -> bool {
    let Some(after) = plan.prior() else {
        return true;
    };
    let mut attributes = after.state.entries().into_iter().flatten();
    plan.action != tf::Action::NoOp
        && attributes.any(|(name, now)| {
            let planned = plan.planned.member(name);
            !now.is_like(before.member(name)) && !now.is_like(planned) && !planned.is_unknown()
        })
}
