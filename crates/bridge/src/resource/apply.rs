//! `Create` and `Update`.

use std::sync::Weak;
use std::time::Duration;

use ferrospan_property::Map;
use ferrospan_provider::{
    CreateRequest, CreateResponse, Error, ErrorKind, PartialState, UpdateRequest, UpdateResponse,
};
use ferrospan_terraform as tf;

use super::autoname::NAME;
use super::{Attempt, Operation, Outcome, deferral_note, size, timeouts};
use crate::convert::to_pulumi_path;
use crate::ledger::{Event, Keys, Record};
use crate::report::Reporter;
use crate::secrets::Secrets;
use crate::state::{MISSING_ID, Provenance};

const CURES: &str =
    "give the new one another name, or set the resource option `deleteBeforeReplace`";
const MAY_EXIST: &str = "\nThe object may exist although the state lacks it. Look for it before you \
    try again, and import or delete it.";
const MAY_DIFFER: &str = "\nThe object may have changed. Run `pulumi refresh` to find out.";
const NO_RETRY: &str = "the object exists, but its creation failed part-way, which a retry cannot \
    mend. It is in the state, and the next `pulumi up` replaces it";
const SECRET_ID: &str = "its ID holds a secret input, and Pulumi stores IDs unencrypted";

impl Operation<'_> {
    pub(crate) async fn create(&mut self, request: CreateRequest) -> Outcome<CreateResponse> {
        self.show_note().await;
        let config = self.config(&request.inputs)?;
        let old_name = self.handover(|handover| handover.replaced_name.take());
        if request.preview {
            let keeps_name =
                old_name.is_some_and(|old| !old.is_null() && old == *config.member(NAME));
            return self
                .preview_create(&request.inputs, config, keeps_name)
                .await;
        }

        self.begin(Attempt::Apply).await;
        let ledger = &self.session.ledger;
        let locks = ledger.locks(&self.urn);
        let mut turn = locks.turn.lock().await;
        *turn = Weak::new();
        let keys = Keys::of_inputs(self.ty.terraform.name(), &request.inputs);
        ledger.begin_create(&self.urn, keys);
        let applied = self.apply(None, config, ("create", request.timeout)).await;
        let advice = match (&applied, old_name) {
            (Err(failure), _) if failure.outcome_unknown => MAY_EXIST.into(),
            (_, Some(_)) => format!(
                "\nThe object that this one replaces still exists. If the two collide, {CURES}."
            ),
            (_, None) => String::new(),
        };
        let recorded = self.record(applied, &request.inputs, None, &advice);
        let (id, outputs) =
            recorded.inspect_err(|_| ledger.advance(&self.urn, Event::CreateFailed))?;
        let mut secrets = Secrets::default();
        secrets.learn_given(&request.inputs);
        if secrets.is_in(&id) {
            self.warn(SECRET_ID.into()).await;
        }
        Ok(CreateResponse::new(id, outputs))
    }

    async fn preview_create(
        &mut self,
        inputs: &Map,
        config: tf::Value,
        keeps_name: bool,
    ) -> Outcome<CreateResponse> {
        if keeps_name && !self.ty.deletes_before_replace {
            let warning = format!(
                "the replacement keeps the '{NAME}' of the old object, and by default is created \
                 while that still exists. If the two cannot share a name, {CURES}"
            );
            self.warn(warning).await;
        }
        let plan = self.plan_to_show(None, config).await?;
        if let Some(reason) = plan.deferred {
            let (name, note) = (self.urn.name(), deferral_note(reason));
            self.context.info(format!("{name}: {note}")).await;
        }
        let outputs = self.outputs(&plan.planned, inputs, &Map::new());
        Ok(CreateResponse::preview(outputs))
    }

    pub(crate) async fn update(&mut self, mut request: UpdateRequest) -> Outcome<UpdateResponse> {
        self.show_note().await;
        let from_diff = self.handover(|handover| handover.planned_update.take());
        if request.preview {
            return self.preview_update(&request, from_diff).await;
        }

        // An error hook retries a create with an `Update`, and an update from the same old outputs.
        // The engine stores only what the last attempt returns.
        self.begin(Attempt::Apply).await;
        let left = self.handover(|handover| handover.partial_outputs.clone());
        let is_unstored = left.is_some();
        request.old_outputs = left.unwrap_or(request.old_outputs);
        let error = match self.apply_update(&request, is_unstored).await {
            Ok(outputs) => return Ok(UpdateResponse::new(outputs)),
            Err(failure) => self.reporter.error(failure),
        };
        // A plain error leaves the stored outputs whole, which is better than a part of them.
        let is_stored_whole = !is_unstored && !size::fits_in_an_error(&request.old_outputs);
        if is_stored_whole || matches!(error.kind(), ErrorKind::Partial(_)) {
            return Err(error.into());
        }
        let state = PartialState::new(request.id, request.old_outputs, error.message());
        Err(Error::partial(state).into())
    }

    async fn preview_update(
        &mut self,
        request: &UpdateRequest,
        from_diff: Option<(Map, tf::Value)>,
    ) -> Outcome<UpdateResponse> {
        let (inputs, planned) = match from_diff.filter(|(inputs, _)| *inputs == request.inputs) {
            Some(from_diff) => from_diff,
            None => {
                let prior = self.load(&request.id, &request.old_outputs).await?.object;
                let inputs = (&request.old_inputs, &request.inputs);
                let inputs = self
                    .ignore_changes(&prior, inputs, &request.ignore_changes)
                    .await;
                let planned = self.plan(Some(prior), &inputs).await?.planned;
                (inputs, planned)
            }
        };
        let outputs = self.outputs(&planned, &inputs, &request.old_outputs);
        Ok(UpdateResponse::new(outputs))
    }

    async fn apply_update(&mut self, request: &UpdateRequest, is_retry: bool) -> Outcome<Map> {
        self.reporter.learn(&request.inputs);
        let locks = self.session.ledger.locks(&self.urn);
        let mut turn = locks.turn.lock().await;
        *turn = Weak::new();

        let mut prior = self.load(&request.id, &request.old_outputs).await?.object;
        if is_retry && prior.tainted {
            return Err(Error::failed(NO_RETRY).into());
        }
        let terraform = &self.ty.terraform;
        // The Go plugin stores no identity, and the Framework fails an update that ends without one.
        if terraform.has_identity() && prior.identity.is_none() {
            let live = terraform.read(&prior, &mut self.reporter.warnings).await?;
            prior.identity = live.and_then(|live| live.identity);
        }
        let inputs = (&request.old_inputs, &request.inputs);
        let inputs = self
            .ignore_changes(&prior, inputs, &request.ignore_changes)
            .await;
        let config = self.config(&inputs)?;
        let plan = self.plan_to_apply(Some(prior), config.clone()).await?;
        if plan.action == tf::Action::Replace {
            return Err(self.unexpected_replacement(&plan).into());
        }
        let (action, limit) = (plan.action, ("update", request.timeout));
        let applied = self.apply(Some(plan), config, limit).await;
        let advice = match &applied {
            Err(failure) if failure.outcome_unknown => MAY_DIFFER,
            _ => "",
        };
        Ok(self
            .record(applied, &inputs, Some((request, action)), advice)?
            .1)
    }

    /// Applies `config`. With no plan yet, this creates.
    async fn apply(
        &mut self,
        plan: Option<tf::Plan>,
        config: tf::Value,
        (verb, timeout): (&str, Option<Duration>),
    ) -> Result<tf::Object, tf::ApplyError> {
        let plan = match plan {
            Some(plan) if plan.action == tf::Action::NoOp => {
                return self.apply_plan(plan).await;
            }
            plan => plan,
        };
        let timed = match timeout {
            Some(timeout) => self.with_timeout(&config, verb, timeout).await,
            None => None,
        };
        let plan = match (plan, &timed) {
            (Some(plan), None) => plan,
            (plan, timed) => {
                let prior = plan.and_then(|plan| plan.prior().cloned());
                let config = timed.as_ref().unwrap_or(&config).clone();
                self.plan_to_apply(prior, config).await?
            }
        };
        self.prepare_change().await?;
        let mut applied = self.apply_plan(plan).await;

        let object = match &mut applied {
            Ok(object) => Some(object),
            Err(failure) => failure.object.as_deref_mut(),
        };
        if let Some(object) = object.filter(|_| timed.is_some()) {
            timeouts::restore(&mut object.state, &config);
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
        inputs: &Map,
        update: Option<(&UpdateRequest, tf::Action)>,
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
        let write_only = self.write_only_digests(inputs, update, error.is_none());
        let update = update.map(|(request, _)| request);
        let no_outputs = Map::new();
        let old_outputs = update.map_or(&no_outputs, |update| &update.old_outputs);
        let outputs = self.outputs(&object.state, inputs, old_outputs);
        let provenance = Provenance {
            write_only,
            sensitive: None,
            ..Provenance::of(old_outputs)
        };
        let outputs = self.with_bookkeeping(&object, provenance, inputs, outputs);
        let id = update.map(|update| update.id.clone());
        let id = id.or_else(|| self.id(&object, inputs, &outputs));
        let id = id.unwrap_or_else(|| MISSING_ID.into());

        // The engine keeps the old inputs of an update that failed.
        let failed_update = update.filter(|_| error.is_some());
        let record = Record {
            id: id.clone(),
            inputs: failed_update
                .map_or(inputs, |update| &update.old_inputs)
                .clone(),
            outputs: outputs.clone(),
        };
        let entry = self.ledger_entry(&object, record, update.is_none());
        self.session
            .ledger
            .advance(&self.urn, Event::Applied(entry));

        let Some(error) = error else {
            self.handover(|handover| handover.partial_outputs = None);
            return Ok((id, outputs));
        };
        self.handover(|handover| handover.partial_outputs = Some(outputs.clone()));
        let state = PartialState::new(id, outputs, reason(&self.reporter, error));
        Err(Error::partial(state.with_inputs(inputs.clone())))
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
        if let Some(note) = self.handover(|handover| handover.note.take()) {
            self.context.info(note).await;
        }
    }
}
