use ferrospan_diff::{Action, Change, Diff};
use ferrospan_property::{Map, Path, Value};
use ferrospan_provider::{Changes, DiffRequest, DiffResponse};
use ferrospan_terraform as tf;

use super::autoname::NAME;
use super::load::{Loaded, Outdated};
use super::{Operation, Outcome, deferral_note};
use crate::convert::{
    Numbers, carry_secrets, composed, expose_sensitive, mark_sensitive, to_pulumi_map,
    to_pulumi_path,
};
use crate::ledger::{Event, Record};
use crate::report::Notes;
use crate::shape::{Field, Fields};

const TAINTED_NOTE: &str = "Its creation failed part-way, so it is replaced.";

impl Operation<'_> {
    pub(crate) async fn diff(&mut self, request: DiffRequest) -> Outcome<DiffResponse> {
        // Unknowns mark the engine's search for the dependents of a replacement.
        let drift = self.handover(|handover| handover.drift.take());
        if let Some(drift) = drift.filter(|_| !request.inputs.values().any(Value::contains_unknown))
        {
            return self.diff_drift(request, drift).await;
        }
        let Loaded {
            object: prior,
            outdated,
        } = self.load(&request.id, &request.old_outputs).await?;
        let inputs = (&request.old_inputs, &request.inputs);
        let planned_inputs = self
            .ignore_changes(&prior, inputs, &request.ignore_changes)
            .await;
        let plan = self.plan(Some(prior.clone()), &planned_inputs).await?;

        let diff = if plan.action == tf::Action::Replace && !prior.tainted {
            // The plan that calls for a replacement starts from the old object, so it holds values
            // that will never be.
            let successor = self.plan(None, &request.inputs).await?.planned;
            self.describe(&request, &prior.state, &plan, (&request.inputs, &successor))
        } else {
            self.describe(
                &request,
                &prior.state,
                &plan,
                (&planned_inputs, &plan.planned),
            )
        };
        self.log_held_back(diff.held_back());
        let needs_step = outdated.is_some() || plan.deferred.is_some();
        self.warn_of_unsent_values(&request, plan.action).await;
        let note = self.note(&prior, outdated, &plan, &diff);
        self.remember(request, planned_inputs, (&prior, plan), (&diff, note));
        let mut response = DiffResponse::from(diff);
        if needs_step {
            response.changes = Changes::Some;
        }
        response.delete_before_replace = self.ty.deletes_before_replace;
        Ok(response)
    }

    /// The plan decides whether anything changes. The diff only says where.
    fn describe(
        &self,
        request: &DiffRequest,
        prior: &tf::Value,
        plan: &tf::Plan,
        (inputs, planned): (&Map, &tf::Value),
    ) -> Diff {
        let fields = &self.ty.fields;
        let mut changed = changed_properties(fields, prior, planned);
        let action = match plan.action {
            tf::Action::Replace => Action::Replace,
            tf::Action::NoOp => {
                changed = self.newly_secret(request);
                if changed.is_empty() {
                    return Diff::new();
                }
                Action::Update
            }
            _ => Action::Update,
        };
        let [before, after] =
            [prior, planned].map(|value| to_pulumi_map(fields, value, Numbers::Exact));
        // SDKv2 lists `id` with every replacement, of which it is the effect and not the cause.
        let is_id = |path: &&tf::Path| path.steps() == [tf::Step::Attribute("id".into())];
        let causes = plan
            .requires_replace
            .iter()
            .filter(|path| plan.requires_replace.len() == 1 || !is_id(path));
        Change::new(&self.ty.diff_shape, &before, &after)
            .inputs(&composed(&request.old_inputs), &composed(inputs))
            .old_outputs(&request.old_outputs)
            .action(action)
            .changed_at(changed.into_iter().map(|name| Path::root().join(name)))
            .requires_replace(causes.map(|path| to_pulumi_path(fields, path)))
            .legacy_type_system(plan.legacy_type_system)
            .secrets(&self.session.secrets)
            .reveal_values(Notes::from_env() == Notes::Values)
            .diff()
    }

    /// The properties that the program has made secret while their outputs lie in the clear. Only an
    /// update, though of the state alone, can encrypt those.
    fn newly_secret(&self, request: &DiffRequest) -> Vec<String> {
        let is_candidate = |(key, input): &(&String, &Value)| {
            input.contains_secret() && request.old_inputs.get(*key) != Some(input)
        };
        let mut candidates: Map = request
            .inputs
            .iter()
            .filter(is_candidate)
            .map(|(k, v)| (k.clone(), v.clone()))
            .collect();
        if candidates.is_empty() {
            return Vec::new();
        }
        // The schema places its own secrets exactly. Carried from the inputs, they would spread over
        // a whole element that holds an edit which the provider overlooks.
        let mut outputs = request.old_outputs.clone();
        mark_sensitive(&self.ty.fields, &mut outputs);
        expose_sensitive(&self.ty.fields, &mut candidates);
        carry_secrets(&self.ty.diff_shape, &candidates, &mut outputs);
        candidates
            .into_keys()
            .filter(|key| outputs.get(key) != request.old_outputs.get(key))
            .collect()
    }

    /// What the diff cannot show.
    fn note(
        &self,
        prior: &tf::Object,
        outdated: Option<Outdated>,
        plan: &tf::Plan,
        diff: &Diff,
    ) -> Option<String> {
        let own_type = self.ty.terraform.name();
        let moved = outdated.map(|reason| match reason {
            Outdated::MovedFrom(source) => format!("Its state moves from {source} to {own_type}."),
            Outdated::Renamed => "Its state takes the new names of its properties.".into(),
        });
        let cause = match plan.deferred {
            _ if prior.tainted => Some(TAINTED_NOTE.to_owned()),
            Some(reason) => Some(deferral_note(reason)),
            None => diff.note().map(str::to_owned),
        };
        let lines = Vec::from_iter(moved.into_iter().chain(cause));
        let wanted = Notes::from_env() != Notes::Off;
        (wanted && !lines.is_empty()).then(|| about(self.urn.name(), &lines.join("\n")))
    }

    /// Tells the ledger of the object, and leaves for the next step what that needs.
    fn remember(
        &self,
        request: DiffRequest,
        planned_inputs: Map,
        (prior, plan): (&tf::Object, tf::Plan),
        (diff, note): (&Diff, Option<String>),
    ) {
        let record = Record {
            id: request.id,
            // Until a change is applied, the old inputs are the ones that describe the object.
            inputs: match plan.action {
                tf::Action::NoOp => planned_inputs,
                _ => request.old_inputs,
            },
            outputs: request.old_outputs,
        };
        let entry = self.ledger_entry(prior, record, false);
        let is_replaced = plan.action == tf::Action::Replace;
        let event = match is_replaced {
            true => Event::DiffReplaces(entry),
            false => Event::DiffKeeps(entry),
        };
        self.session.ledger.advance(&self.urn, event);

        let is_update = diff.action() == Action::Update;
        self.handover(|handover| {
            handover.note = note;
            handover.replaced_name = is_replaced.then(|| prior.state.member(NAME).clone());
            handover.planned_update = is_update.then_some((request.inputs, plan.planned));
        });
    }
}

/// Puts `name` before each heading of `note`, since `--diff` prints all messages together at the end.
pub(super) fn about(name: &str, note: &str) -> String {
    let line = |line: &str| match line.starts_with(' ') {
        true => line.to_owned(),
        false => format!("{name}: {line}"),
    };
    note.lines().map(line).collect::<Vec<_>>().join("\n")
}

/// The names of the properties in which two states differ.
fn changed_properties(fields: &Fields, before: &tf::Value, after: &tf::Value) -> Vec<String> {
    let differs = |field: &&Field| {
        let name = &field.terraform_name;
        !before.member(name).is_like(after.member(name))
    };
    let changed = fields.iter().filter(differs);
    changed.map(|field| field.name.clone()).collect()
}
