//! What a refresh found.
//!
//! The engine asks for drift with a `Diff` from the refreshed state to the stored inputs. That plan
//! holds what differed before the refresh too, and lacks what the program leaves out. So it decides
//! only whether the resource counts as changed, and the answer describes the drift itself.

use ferrospan_diff::{Action, Change, Diff};
use ferrospan_property::Map;
use ferrospan_provider::{DiffRequest, DiffResponse};
use ferrospan_terraform as tf;

use super::diff::about;
use super::{Operation, Outcome};
use crate::convert::{Numbers, composed, to_pulumi_map};
use crate::report::Notes;

/// What a refresh's `Read` leaves for the `Diff` that follows it.
pub(super) enum Drift {
    None,
    /// The state and the inputs before the refresh.
    From(tf::Value, Map),
}

impl Drift {
    pub(super) fn new(before: tf::Value, after: &tf::Value, inputs: &Map) -> Self {
        match before.is_like(after) {
            true => Self::None,
            false => Self::From(before, inputs.clone()),
        }
    }
}

impl Operation<'_> {
    pub(super) async fn diff_drift(
        &mut self,
        request: DiffRequest,
        drift: Drift,
    ) -> Outcome<DiffResponse> {
        let Drift::From(before, old_inputs) = drift else {
            return Ok(Diff::new().into());
        };
        let mut object = self.load(&request.id, &request.old_outputs).await?.object;
        // A taint is no drift.
        object.tainted = false;
        let inputs = (&request.old_inputs, &request.inputs);
        let inputs = self
            .ignore_changes(&object, inputs, &request.ignore_changes)
            .await;
        let [before, after] = [&before, &object.state]
            .map(|state| to_pulumi_map(&self.ty.fields, state, Numbers::Exact));
        let plan = self.plan(Some(object), &inputs).await?;

        let notes = Notes::from_env();
        let diff = Change::drift(&self.ty.diff_shape, &before, &after)
            .inputs(&composed(&request.old_inputs), &composed(&old_inputs))
            .old_outputs(&request.old_outputs)
            .action(match plan.action {
                tf::Action::NoOp => Action::Same,
                _ => Action::Update,
            })
            .legacy_type_system(plan.legacy_type_system)
            .secrets(&self.session.secrets)
            .reveal_values(notes == Notes::Values)
            .diff();
        if let Some(note) = diff.note().filter(|_| notes != Notes::Off) {
            self.context.info(about(self.urn.name(), note)).await;
        }
        Ok(diff.into())
    }
}
