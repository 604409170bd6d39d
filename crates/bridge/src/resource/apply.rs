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
use crate::state::MISSING_ID;

const CURES: &str =
    "give the new one another name, or set the resource option `deleteBeforeReplace`";
const MAY_EXIST: &str = "\nThe object may exist although the state lacks it. Look for it before you \
    try again, and import or delete it.";
const MAY_DIFFER: &str = "\nThe object may have changed. Run `pulumi refresh` to find out.";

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
            return Ok(CreateResponse::preview(
                self.outputs(&plan.planned, &request.inputs),
            ));
        }

        let applied = self
            .apply(None, config, &request.inputs, ("create", request.timeout))
            .await;
        let advice = match (&applied, old_name) {
            (Err(failure), _) if failure.outcome_unknown => MAY_EXIST.into(),
            (_, Some(_)) => format!(
                "\nThe object that this one replaces still exists. If the two collide, {CURES}."
            ),
            (_, None) => String::new(),
        };
        let id = |object: &tf::Object, outputs: &Map| {
            self.id(object, &request.inputs, outputs)
                .unwrap_or_else(|| MISSING_ID.into())
        };
        match applied {
            Ok((object, outputs)) => Ok(CreateResponse::new(id(&object, &outputs), outputs)),
            Err(failure) => Err(self
                .apply_error(failure, &request.inputs, id, &advice)
                .into()),
        }
    }

    pub(crate) async fn update(&mut self, request: UpdateRequest) -> Outcome<UpdateResponse> {
        self.show_note().await;
        let from_diff = self.history(|history| history.planned_update.take());
        if let Some((inputs, planned)) = from_diff
            && request.preview
            && inputs == request.inputs
        {
            return Ok(UpdateResponse::new(self.outputs(&planned, &inputs)));
        }

        let prior = self.load(&request.old_outputs).await?;
        let inputs = (&request.old_inputs, &request.inputs);
        let (plan, inputs) = self
            .plan_change(prior, inputs, &request.ignore_changes)
            .await?;
        if request.preview {
            return Ok(UpdateResponse::new(self.outputs(&plan.planned, &inputs)));
        }
        if plan.action == tf::Action::Replace {
            return Err(self.unexpected_replacement(&plan).into());
        }
        let config = plan.config().clone();
        match self
            .apply(Some(plan), config, &inputs, ("update", request.timeout))
            .await
        {
            Ok((_, outputs)) => Ok(UpdateResponse::new(outputs)),
            Err(failure) => {
                let advice = if failure.outcome_unknown {
                    MAY_DIFFER
                } else {
                    ""
                };
                let id = |_: &tf::Object, _: &Map| request.id.clone();
                Err(self.apply_error(failure, &inputs, id, advice).into())
            }
        }
    }

    /// Applies `config`, and returns the object with its outputs. With no plan yet, this creates.
    async fn apply(
        &mut self,
        plan: Option<tf::Plan>,
        config: tf::Value,
        inputs: &Map,
        (verb, timeout): (&str, Option<Duration>),
    ) -> Result<(tf::Object, Map), tf::ApplyError> {
        let is_new = plan.is_none();
        let is_no_op = plan
            .as_ref()
            .is_some_and(|plan| plan.action == tf::Action::NoOp);
        let timed = match timeout.filter(|_| !is_no_op) {
            Some(timeout) => self.with_timeout(&config, verb, timeout).await,
            None => None,
        };
        let (terraform, warnings) = (&self.ty.terraform, &mut self.reporter.warnings);
        let plan = match (plan, timed.clone()) {
            (Some(plan), None) => plan,
            (plan, timed) => {
                let prior = plan.and_then(|plan| plan.prior().cloned());
                terraform
                    .plan(prior, timed.unwrap_or_else(|| config.clone()), warnings)
                    .await?
            }
        };
        if self.context.is_cancelled() {
            let cancelled =
                tf::Diagnostic::new("Cancelled before any change", "", tf::Path::default());
            return Err(tf::Error::from(cancelled).into());
        }
        let mut applied = terraform.apply(plan, warnings).await;

        let object = match &mut applied {
            Ok(object) => Some(object),
            Err(failure) => failure.object.as_deref_mut(),
        };
        if let Some(object) = object.filter(|_| timed.is_some()) {
            timeouts::restore(&mut object.state, &config);
        }
        let object = applied?;
        let outputs = self.with_bookkeeping(&object, self.outputs(&object.state, inputs));
        let current = Current {
            object: object.clone(),
            stored_as: Fingerprint::of(&outputs),
            config,
            is_new,
        };
        self.history(|history| history.current = Some(current));
        Ok((object, outputs))
    }

    /// An error that carries whatever the provider left behind, so that the state records it.
    fn apply_error(
        &self,
        failure: tf::ApplyError,
        inputs: &Map,
        id: impl Fn(&tf::Object, &Map) -> String,
        advice: &str,
    ) -> Error {
        let reason = format!("{}{advice}", self.reporter.error(failure.error));
        let Some(object) = failure.object else {
            return Error::failed(reason);
        };
        let outputs = self.with_bookkeeping(&object, self.outputs(&object.state, inputs));
        let mut secrets = crate::secrets::Secrets::default();
        secrets.learn(&outputs);
        Error::partial(
            PartialState::new(id(&object, &outputs), outputs, secrets.mask(&reason))
                .with_inputs(inputs.clone()),
        )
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
