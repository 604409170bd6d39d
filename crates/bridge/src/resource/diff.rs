use ferrospan_diff::{Action, Change, Diff, carry_secrets};
use ferrospan_property::{Map, Path};
use ferrospan_provider::{DiffRequest, DiffResponse};
use ferrospan_terraform as tf;

use super::autoname::NAME;
use super::drift::{Drift, changed_properties};
use super::history::{Current, Fingerprint, Replaced};
use super::{Operation, Outcome};
use crate::convert::{Numbers, expose_sensitive, mark_sensitive, to_pulumi_map, to_pulumi_path};

const NOTES_VARIABLE: &str = "FERROSPAN_NOTES";
const TAINTED_NOTE: &str = "Its creation failed part-way, so it is replaced.";
const MAX_LOGGED_PATHS: usize = 100;

impl Operation<'_> {
    pub(crate) async fn diff(&mut self, mut request: DiffRequest) -> Outcome<DiffResponse> {
        let drift = self.history(|history| history.drift.take());
        let refreshing = drift.is_some();
        let drift = drift.filter(|drift| drift.answers(&request.inputs));
        if drift.as_ref().is_some_and(Drift::is_empty) {
            return Ok(Diff::new().into());
        }
        let mut prior = self.load(&request.old_outputs).await?;
        // A refresh reports drift, and a taint is none.
        prior.tainted &= !refreshing;
        let inputs = (&request.old_inputs, &request.inputs);
        let (plan, planned_inputs) = self
            .plan_change(prior.clone(), inputs, &request.ignore_changes)
            .await?;

        let successor = match plan.action {
            tf::Action::Replace if !refreshing && !prior.tainted => {
                Some(self.plan_successor(&request.inputs).await?)
            }
            _ => None,
        };

        let diff = match &successor {
            Some(successor) => self.describe(&request, &prior.state, (&plan, successor), false),
            None => {
                let given = std::mem::replace(&mut request.inputs, planned_inputs);
                let diff =
                    self.describe(&request, &prior.state, (&plan, &plan.planned), refreshing);
                request.inputs = given;
                diff
            }
        };
        self.log_noise(diff.held_back()).await;
        if !refreshing {
            self.remember(request, prior, plan, &diff);
        }
        let mut response = DiffResponse::from(match drift {
            Some(drift) => drift.narrow(diff),
            None => diff,
        });
        response.delete_before_replace = self.ty.customization.delete_before_replace();
        Ok(response)
    }

    /// What a replacement will create. The plan that calls for one starts from the old object, so
    /// it holds values that will never be.
    async fn plan_successor(&mut self, inputs: &Map) -> Outcome<tf::Value> {
        let config = self.config(inputs)?;
        let warnings = &mut self.reporter.warnings;
        let plan = self.ty.terraform.plan(None, config, warnings).await?;
        Ok(plan.planned)
    }

    async fn log_noise(&self, paths: &[Path]) {
        if !paths.is_empty() {
            let first = paths.iter().take(MAX_LOGGED_PATHS).map(Path::to_string);
            let (count, first) = (paths.len(), first.collect::<Vec<_>>().join(", "));
            let message = format!("left out of the diff as noise ({count} in all): {first}");
            self.context.debug(message).await;
        }
    }

    /// The plan decides whether anything changes. The diff only says where.
    fn describe(
        &self,
        request: &DiffRequest,
        prior: &tf::Value,
        (plan, planned): (&tf::Plan, &tf::Value),
        refreshing: bool,
    ) -> Diff {
        let fields = &self.ty.fields;
        let mut changed = changed_properties(fields, prior, planned);
        let action = match plan.action {
            tf::Action::Replace => Action::Replace,
            tf::Action::NoOp => {
                changed = self.newly_secret(request);
                if changed.is_empty() || refreshing {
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
        let secrets = &self.session.secrets;
        Change::new(&self.ty.diff_shape, &before, &after)
            .inputs(&request.old_inputs, &request.inputs)
            .old_outputs(&request.old_outputs)
            .action(action)
            .changed_at(changed.into_iter().map(|name| Path::root().join(name)))
            .requires_replace(causes.map(|path| to_pulumi_path(fields, path)))
            .legacy_type_system(plan.legacy_type_system)
            .refreshing(refreshing)
            .hide_values(secrets.occur_in(&before) || secrets.occur_in(&after))
            .diff()
    }

    /// The properties that the program has made secret while their outputs lie in the clear. Only an
    /// update, though of the state alone, can encrypt those.
    fn newly_secret(&self, request: &DiffRequest) -> Vec<String> {
        let is_candidate = |(key, input): &(&String, &ferrospan_property::Value)| {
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

    fn remember(&self, request: DiffRequest, prior: tf::Object, plan: tf::Plan, diff: &Diff) {
        let note = if prior.tainted {
            Some(TAINTED_NOTE)
        } else {
            diff.note()
        };
        let wanted = std::env::var_os(NOTES_VARIABLE).is_none_or(|value| value != "off");
        let note = note
            .filter(|_| wanted)
            .map(|note| about(self.urn.name(), note));
        let replaced = (plan.action == tf::Action::Replace).then(|| Replaced {
            name: prior.state.member(NAME).clone(),
        });
        let current = (plan.action == tf::Action::NoOp).then(|| Current {
            object: prior,
            config: plan.config().clone(),
            stored_as: Fingerprint::of(&request.old_outputs),
            is_new: false,
        });
        let is_update = diff.action() == Action::Update;
        self.history(|history| {
            history.note = note;
            history.replaced = replaced;
            history.current = current;
            history.planned_update = is_update.then_some((request.inputs, plan.planned));
        });
    }
}

/// Puts `name` before each heading of `note`, since `--diff` prints all messages together at the end.
fn about(name: &str, note: &str) -> String {
    let line = |line: &str| match line.starts_with(' ') {
        true => line.to_owned(),
        false => format!("{name}: {line}"),
    };
    note.lines().map(line).collect::<Vec<_>>().join("\n")
}
