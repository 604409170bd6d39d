//! What the debug log says of a resource. It takes names from the schema, and nothing from a value.

use std::collections::BTreeSet;

use ferrospan_property::{Path, Urn};
use ferrospan_terraform as tf;
use tracing::{Instrument, Level};

use super::Operation;
use crate::convert::to_pulumi_path;

/// Puts `work` under the resource `urn` in both logs, where no call from the engine is about it.
/// `task` heads its lines in the debug log, as a call's method would.
pub(crate) fn on_behalf_of<F: Future>(
    task: &str,
    urn: &Urn,
    work: F,
) -> impl Future<Output = F::Output> + use<F> {
    let span = tracing::debug_span!("resource", %task, %urn);
    tf::on_behalf_of(urn.to_string(), work).instrument(span)
}

impl Operation<'_> {
    /// Says what serves the resource, once in a run.
    pub(crate) fn log_provider(&self) {
        let (ty, provider) = (self.ty.terraform.name(), &self.ty.provider_description);
        if tracing::enabled!(Level::DEBUG) && self.session.is_new_message(&self.urn, provider) {
            tracing::debug!("the type is {ty}, of the provider {provider}");
        }
    }

    pub(super) fn log_plan(&self, plan: &tf::Plan) {
        tracing::debug!("the plan {}", self.verdict(plan));
    }

    pub(super) fn log_held_back(&self, paths: &[Path]) {
        if tracing::enabled!(Level::DEBUG) && !paths.is_empty() {
            let properties = BTreeSet::from_iter(paths.iter().filter_map(Path::first_key));
            let properties = Vec::from_iter(properties).join(", ");
            tracing::debug!(
                "the diff leaves out noise, or copies of other changes, in {properties}"
            );
        }
    }

    fn verdict(&self, plan: &tf::Plan) -> String {
        if let Some(reason) = plan.deferred {
            return format!("is put off, because {reason}");
        }
        match plan.action {
            tf::Action::NoOp => "changes nothing".into(),
            tf::Action::Create => "creates the object".into(),
            tf::Action::Replace if plan.requires_replace.is_empty() => {
                "replaces the object, whose creation failed part-way".into()
            }
            tf::Action::Replace => {
                let property = |path| {
                    let path = to_pulumi_path(&self.ty.fields, path);
                    path.first_key().map(str::to_owned)
                };
                let causes = BTreeSet::from_iter(plan.requires_replace.iter().filter_map(property));
                format!(
                    "replaces the object, for {}",
                    Vec::from_iter(causes).join(", ")
                )
            }
            _ => "updates the object in place".into(),
        }
    }
}
