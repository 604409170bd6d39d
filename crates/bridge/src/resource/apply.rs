//! `Create` and `Update`.

use std::time::Duration;

use ferrospan_property::Map;
use ferrospan_provider::{
    CreateRequest, CreateResponse, Error, PartialState, UpdateRequest, UpdateResponse,
};
use ferrospan_terraform as tf;

use super::autoname::NAME;
use super::history::{Current, Fingerprint};
use super::{Operation, Outcome, timeouts};
use crate::convert::to_pulumi_path;
use crate::report::Reporter;
use crate::secrets::Secrets;
use crate::state::MISSING_ID;

const CURES: &str =
    "give the new one another name, or set the resource option `deleteBeforeReplace`";
const MAY_EXIST: &str = "\nThe object may exist although the state lacks it. Look for it before you \
    try again, and import or delete it.";
const MAY_DIFFER: &str = "\nThe object may have changed. Run `pulumi refresh` to find out.";
const SECRET_ID: &str = "its ID holds a secret input, and Pulumi stores IDs unencrypted";

/// What a create or an update was asked to do.
struct Change<'a> {
    /// Absent for a create.
    id: Option<&'a str>,
    config: tf::Value,
    inputs: &'a Map,
    old_outputs: &'a Map,
}

impl Operation<'_> {
    pub(crate) async fn create(&mut self, request: CreateRequest) -> Outcome<CreateResponse> {
        self.show_note().await;
        let config = self.config(&request.inputs)?;
        let old_name =
            self.history(|history| history.replaced.as_ref().map(|old| old.name.clone()));
        if request.preview {
            let keeps_name =
                old_name.is_some_and(|old| !old.is_null() && old == *config.member(NAME));
            if keeps_name && !self.ty.customization.delete_before_replace() {
                let warning = format!(
                    "the replacement keeps the '{NAME}' of the old object, and by default is created \
                     while that still exists. If the two cannot share a name, {CURES}"
                );
                self.warn(warning).await;
            }
            let plan = self
                .ty
                .terraform
                .plan(None, config, &mut self.reporter.warnings)
                .await?;
            let outputs = self.outputs(&plan.planned, &request.inputs, &Map::new());
            return Ok(CreateResponse::preview(outputs));
        }

        let applied = self.apply(None, &config, ("create", request.timeout)).await;
        let advice = match (&applied, old_name) {
            (Err(failure), _) if failure.outcome_unknown => MAY_EXIST.into(),
            (_, Some(_)) => format!(
                "\nThe object that this one replaces still exists. If the two collide, {CURES}."
            ),
            (_, None) => String::new(),
        };
        let change = Change {
            id: None,
            config,
            inputs: &request.inputs,
            old_outputs: &Map::new(),
        };
        let (id, outputs) = self.record(applied, change, &advice)?;
        let mut secrets = Secrets::default();
        secrets.learn(&request.inputs);
        if secrets.is_in(&id) {
            self.warn(SECRET_ID.into()).await;
        }
        Ok(CreateResponse::new(id, outputs))
    }

    pub(crate) async fn update(&mut self, request: UpdateRequest) -> Outcome<UpdateResponse> {
        self.show_note().await;
        let old_outputs = &request.old_outputs;
        let from_diff = self.history(|history| history.planned_update.take());
        if let Some((inputs, planned)) = from_diff
            && request.preview
            && inputs == request.inputs
        {
            let outputs = self.outputs(&planned, &inputs, old_outputs);
            return Ok(UpdateResponse::new(outputs));
        }

        let prior = self.load(old_outputs).await?;
        let inputs = (&request.old_inputs, &request.inputs);
        let (plan, inputs) = self
            .plan_change(prior, inputs, &request.ignore_changes)
            .await?;
        if request.preview {
            let outputs = self.outputs(&plan.planned, &inputs, old_outputs);
            return Ok(UpdateResponse::new(outputs));
        }
        if plan.action == tf::Action::Replace {
            return Err(self.unexpected_replacement(&plan).into());
        }
        let change = Change {
            id: Some(&request.id),
            config: plan.config().clone(),
            inputs: &inputs,
            old_outputs,
        };
        let limit = ("update", request.timeout);
        let applied = self.apply(Some(plan), &change.config, limit).await;
        let advice = match &applied {
            Err(failure) if failure.outcome_unknown => MAY_DIFFER,
            _ => "",
        };
        let (_, outputs) = self.record(applied, change, advice)?;
        Ok(UpdateResponse::new(outputs))
    }

    /// Applies `config`. With no plan yet, this creates.
    async fn apply(
        &mut self,
        plan: Option<tf::Plan>,
        config: &tf::Value,
        (verb, timeout): (&str, Option<Duration>),
    ) -> Result<tf::Object, tf::ApplyError> {
        let terraform = &self.ty.terraform;
        let plan = match plan {
            Some(plan) if plan.action == tf::Action::NoOp => {
                return terraform.apply(plan, &mut self.reporter.warnings).await;
            }
            plan => plan,
        };
        let timed = match timeout {
            Some(timeout) => self.with_timeout(config, verb, timeout).await,
            None => None,
        };
        let warnings = &mut self.reporter.warnings;
        let plan = match (plan, &timed) {
            (Some(plan), None) => plan,
            (plan, timed) => {
                let prior = plan.and_then(|plan| plan.prior().cloned());
                let config = timed.as_ref().unwrap_or(config).clone();
                terraform.plan(prior, config, warnings).await?
            }
        };
        self.prepare_change().await?;
        let mut applied = terraform.apply(plan, &mut self.reporter.warnings).await;

        let object = match &mut applied {
            Ok(object) => Some(object),
            Err(failure) => failure.object.as_deref_mut(),
        };
        if let Some(object) = object.filter(|_| timed.is_some()) {
            timeouts::restore(&mut object.state, config);
        }
        applied
    }

    /// The last chance to cancel. A provider that was told to stop still runs calls that come later.
    pub(super) async fn prepare_change(&self) -> Result<(), tf::Error> {
        self.ty.terraform.prepare_change().await?;
        if self.context.is_cancelled() {
            let summary = "Cancelled before any change";
            return Err(tf::Diagnostic::new(summary, "", tf::Path::default()).into());
        }
        Ok(())
    }

    /// The ID and outputs of what the provider left behind. An error carries them too, so that the
    /// state records the object either way.
    fn record(
        &mut self,
        applied: Result<tf::Object, tf::ApplyError>,
        change: Change,
        advice: &str,
    ) -> Result<(String, Map), Error> {
        let reason = |reporter: &Reporter, error| format!("{}{advice}", reporter.error(error));
        let (object, error) = match applied {
            Ok(object) => (object, None),
            Err(failure) => match failure.object {
                Some(object) => (*object, Some(failure.error)),
                None => return Err(Error::failed(reason(&self.reporter, failure.error))),
            },
        };
        let outputs = self.outputs(&object.state, change.inputs, change.old_outputs);
        let outputs = self.with_bookkeeping(&object, outputs);
        let id = change.id.map(str::to_owned);
        let id = id.or_else(|| self.id(&object, change.inputs, &outputs));
        let id = id.unwrap_or_else(|| MISSING_ID.into());
        if let Some(error) = error {
            let state = PartialState::new(id, outputs, reason(&self.reporter, error));
            return Err(Error::partial(state.with_inputs(change.inputs.clone())));
        }
        let current = Current {
            object,
            stored_as: Fingerprint::of(&outputs),
            config: change.config,
            is_new: change.id.is_none(),
        };
        self.history(|history| history.current = Some(current));
        Ok((id, outputs))
    }

    fn unexpected_replacement(&self, plan: &tf::Plan) -> Error {
        let paths = plan
            .requires_replace
            .iter()
            .map(|path| format!(" '{}'", to_pulumi_path(&self.ty.fields, path)));
        Error::failed(self.reporter.secrets.mask(&format!(
            "the provider now requires a replacement where it had planned an update, so nothing was \
             changed. Run the update again, or pass `--replace` for this resource. The causes:{}",
            paths.collect::<String>()
        )))
    }

    /// The note waits for a step, so that a refresh or a speculative `Diff` stays quiet.
    pub(super) async fn show_note(&self) {
        if let Some(note) = self.history(|history| history.note.take()) {
            self.context.info(note).await;
        }
    }
}
