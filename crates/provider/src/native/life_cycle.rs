//! Pulumi's calls about a resource, answered by a typed one.
//!
//! The stored outputs are one map: the inputs that the object has, under what the provider decided.

use std::panic::AssertUnwindSafe;

use async_trait::async_trait;
use ferrospan_diff::{Action, Change, Kind, Shape, carry_secrets, ignore_changes, refresh_inputs};
use ferrospan_property::{Map, Path, Secrets, Value};
use futures_util::FutureExt;

use super::model::{Field, Model, Source, refusal};
use super::secrecy::{masked, secret_if};
use super::time_limit::TimeLimit;
use super::{Failure, Outcome, Resource, State};
use crate::error::panic_message;
use crate::message::*;
use crate::{Context, Error, ErrorKind, PartialState, Provider, Result};

/// The stored output that marks what a failed create left behind.
const INCOMPLETE: &str = "__incomplete";

/// A typed resource as a provider of nothing else.
pub(super) struct LifeCycle<R> {
    resource: R,
    pub(super) inputs: Model,
    pub(super) outputs: Model,
    shape: Shape,
}

/// An object as the state has it.
struct Stored {
    inputs: Map,
    /// All its properties, the inputs included.
    outputs: Map,
}

impl<R: Resource> LifeCycle<R> {
    pub(super) fn new(name: &str, resource: R) -> Self {
        let mut inputs = Model::read(&resource.inputs_schema(), name);
        let mut outputs = Model::read(&resource.outputs_schema(), name);
        for model in [&mut inputs, &mut outputs] {
            model.forbid(|key| ["id", "urn", INCOMPLETE].contains(&key));
        }
        Self {
            shape: inputs.shape(),
            resource,
            inputs,
            outputs,
        }
    }

    fn load(&self, mut outputs: Map, old_inputs: &Map) -> Result<Stored> {
        let secrets = Secrets::of(outputs.values());
        let upgraded = self.resource.upgrade(&mut outputs);
        upgraded.map_err(|error| error.masked(&secrets))?;
        // An input that an output hides is as the program last gave it.
        let hidden = old_inputs.iter().filter(|(key, _)| self.outputs.has(key));
        let shown = outputs.iter().filter(|(key, _)| !self.outputs.has(key));
        let own = shown
            .chain(hidden)
            .filter(|(key, _)| self.inputs.takes(key));
        let mut inputs = own.map(|(key, it)| (key.clone(), it.clone())).collect();
        // A default that a later release added is no change.
        self.inputs.conform(&mut inputs, Source::Program);
        Ok(Stored { inputs, outputs })
    }

    fn state(&self, id: &str, stored: &Stored) -> Result<State<R>> {
        let decoded = (self.inputs.decode(&stored.inputs))
            .and_then(|inputs| Ok((inputs, self.outputs.decode(&stored.outputs)?)));
        let (inputs, outputs) = decoded.map_err(|error| {
            let problem = Error::failed(format!(
                "the stored state of '{id}' does not fit this version of the provider: {error}. \
                 Use the version that wrote it, or correct it with `pulumi state edit`"
            ));
            masked(problem, &[&stored.outputs])
        })?;
        Ok(State::new(id, inputs, outputs))
    }

    /// The inputs as a struct, unless some are unknown.
    fn checked(&self, inputs: &mut Map) -> Result<Option<R::Inputs>, Vec<CheckFailure>> {
        let Some(typed) = self.inputs.check(inputs, Source::Program)? else {
            return Ok(None);
        };
        let mut failures = self.resource.check(&typed);
        if failures.is_empty() {
            return Ok(Some(typed));
        }
        let secrets = Secrets::of(inputs.values());
        for failure in &mut failures {
            failure.reason = secrets.mask(&failure.reason);
        }
        Err(failures)
    }

    fn known(&self, inputs: &mut Map) -> Result<R::Inputs> {
        let checked = self.checked(inputs);
        let checked = checked.map_err(|failures| refusal("the inputs are", &failures))?;
        checked.ok_or_else(|| Error::invalid_argument("only a preview may have unknown inputs"))
    }

    /// What to store for an object that has `inputs`.
    fn properties(&self, inputs: &Map, mut outputs: Map) -> Map {
        carry_secrets(&self.shape, inputs, &mut outputs);
        let mut properties = inputs.clone();
        properties.extend(secret_if(
            outputs,
            self.inputs.has_undeclared_secret(inputs),
        ));
        properties
    }

    fn predicted(&self, inputs: &Map, old_outputs: Option<&Map>) -> Map {
        let predict = |(key, field): (&String, &Field)| {
            let value = match old_outputs.filter(|_| field.stable) {
                Some(old) => old.get(key)?.clone(),
                None => Value::Unknown,
            };
            Some((key.clone(), value))
        };
        let mut outputs = self
            .outputs
            .root
            .fields
            .iter()
            .filter_map(predict)
            .collect();
        self.outputs.conform(&mut outputs, Source::Provider);
        self.properties(inputs, outputs)
    }

    /// The new inputs, with the ignored ones as the object has them.
    fn wanted(&self, stored: &Stored, ignored: &[Path], old: &Map, new: &Map) -> Map {
        ignore_changes(&self.shape, ignored, &stored.inputs, old, new).inputs
    }

    /// The inputs that the state holds in plaintext, and that the program has since made secret.
    fn newly_secret(&self, stored: &Stored, inputs: &Map) -> Vec<String> {
        let mut outputs = stored.outputs.clone();
        carry_secrets(&self.shape, inputs, &mut outputs);
        outputs.retain(|key, value| stored.outputs.get(key) != Some(value));
        outputs.into_keys().collect()
    }

    async fn updated(&self, context: &Context, request: &UpdateRequest) -> Result<UpdateResponse> {
        let (old_inputs, ignored) = (&request.old_inputs, &request.ignore_changes);
        let stored = self.load(request.old_outputs.clone(), old_inputs)?;
        let mut wanted = self.wanted(&stored, ignored, old_inputs, &request.inputs);
        let mut kept = stored.outputs.clone();
        kept.retain(|key, _| self.outputs.has(key));

        let change = Change::new(&self.shape, &stored.inputs, &wanted);
        let incomplete = stored.outputs.get_key_value(INCOMPLETE);
        let only_secrecy_changes = incomplete.is_none()
            && change.diff().action() == Action::Same
            && !self.newly_secret(&stored, &wanted).is_empty();
        if only_secrecy_changes {
            return Ok(UpdateResponse::new(self.properties(&wanted, kept)));
        } else if request.preview {
            return Ok(UpdateResponse::new(self.predicted(&wanted, Some(&kept))));
        }

        let (typed, old) = (self.known(&mut wanted)?, self.state(&request.id, &stored)?);
        let (context, limit) = TimeLimit::on(
            &context.masking(&[&request.inputs, &request.old_inputs, &request.old_outputs]),
            request.timeout,
        );
        let outcome = limit.run(self.resource.update(&context, old, typed)).await;
        let (outputs, failure) = split_outcome(outcome, &[&wanted, &stored.outputs])?;

        let encoded = self.outputs.encode(&outputs);
        let outputs = encoded.clone().unwrap_or(kept);
        let Some(error) = failure.or(encoded.err()) else {
            return Ok(UpdateResponse::new(self.properties(&wanted, outputs)));
        };
        // With the old inputs stored, the next run sees the same change.
        let outputs = secret_if(outputs, self.inputs.has_undeclared_secret(&wanted));
        let mut outputs = self.properties(&stored.inputs, outputs);
        outputs.extend(incomplete.map(owned));
        Err(partial(request.id.clone(), outputs, &error))
    }

    /// Reads an object by its ID alone. What `given` has as a secret stays one.
    async fn imported(
        &self,
        context: &Context,
        request: &ReadRequest,
        given: &Map,
    ) -> Result<Option<ReadResponse>> {
        let (context, limit) = TimeLimit::on(&context.masking(&[given]), request.timeout);
        let found = limit.run(self.resource.import(&context, request.id.clone()));
        let found = found.await.map_err(|error| masked(error, &[given]));
        let Some(state) = found? else {
            return Ok(None);
        };
        let mut inputs = self.inputs.encode(&state.inputs)?;
        carry_secrets(&self.shape, given, &mut inputs);
        let outputs = self.properties(&inputs, self.outputs.encode(&state.outputs)?);
        Ok(Some(
            ReadResponse::new(state.id, outputs).with_inputs(inputs),
        ))
    }

    /// Whether these are the properties of a program's `get`, which the engine sends as both inputs
    /// and outputs. A stored object can have the two alike as well, but then it is whole, and has
    /// nothing but inputs.
    fn is_get(&self, id: &str, inputs: &Map, outputs: &Map) -> bool {
        let is_whole = || {
            let stored = self.load(outputs.clone(), inputs);
            stored.is_ok_and(|stored| self.state(id, &stored).is_ok())
        };
        let is_output = |key: &String| self.outputs.has(key) && !self.inputs.has(key);
        inputs == outputs && (inputs.keys().any(is_output) || !is_whole())
    }
}

#[async_trait]
impl<R: Resource> Provider for LifeCycle<R> {
    async fn check(&self, _: &Context, mut request: CheckRequest) -> Result<CheckResponse> {
        let failures = self.checked(&mut request.inputs).err();
        Ok(CheckResponse::new(request.inputs).with_failures(failures.unwrap_or_default()))
    }

    async fn diff(&self, context: &Context, request: DiffRequest) -> Result<DiffResponse> {
        let (old_inputs, ignored) = (&request.old_inputs, &request.ignore_changes);
        let stored = self.load(request.old_outputs.clone(), old_inputs)?;
        let wanted = self.wanted(&stored, ignored, old_inputs, &request.inputs);
        let is_in_place = |key| {
            self.inputs
                .root
                .fields
                .get(key)
                .is_some_and(|it| it.in_place)
        };
        let keys = stored.inputs.keys().chain(wanted.keys());
        let fixed = keys.filter(|key| !is_in_place(*key));
        let mut change = Change::new(&self.shape, &stored.inputs, &wanted)
            .inputs(old_inputs, &wanted)
            .old_outputs(&request.old_outputs)
            .requires_replace(fixed.map(|key| Path::root().join(key.as_str())));

        let is_incomplete = stored.outputs.contains_key(INCOMPLETE);
        if is_incomplete {
            change = change.action(Action::Replace);
            let note = "it is replaced because its creation failed partway";
            context.info(note).await;
        }
        let mut diff = change.diff();
        if diff.action() == Action::Same {
            // Without a step, the engine would keep the plaintext. With an update, it would print it.
            for key in self.newly_secret(&stored, &wanted) {
                diff.insert(Path::root().join(key), Kind::Add);
            }
        }
        let mut response = DiffResponse::from(diff);
        response.delete_before_replace = is_incomplete || self.resource.delete_before_replace();
        Ok(response)
    }

    async fn create(&self, context: &Context, request: CreateRequest) -> Result<CreateResponse> {
        let mut inputs = request.inputs;
        if request.preview {
            return Ok(CreateResponse::preview(self.predicted(&inputs, None)));
        }
        let typed = self.known(&mut inputs)?;
        let (context, limit) = TimeLimit::on(&context.masking(&[&inputs]), request.timeout);
        let outcome = limit.run(self.resource.create(&context, typed)).await;
        let (created, failure) = split_outcome(outcome, &[&inputs])?;

        let encoded = self.outputs.encode(&created.outputs);
        let mut outputs = self.properties(&inputs, encoded.clone().unwrap_or_default());
        let Some(error) = failure.or(encoded.err()) else {
            return Ok(CreateResponse::new(created.id, outputs));
        };
        outputs.insert(INCOMPLETE.into(), true.into());
        Err(partial(created.id, outputs, &error))
    }

    /// Every failure carries the state. The engine retries a create that failed partway with an
    /// update, and forgets the object unless the last attempt tells of it.
    async fn update(&self, context: &Context, request: UpdateRequest) -> Result<UpdateResponse> {
        let outcome = AssertUnwindSafe(self.updated(context, &request)).catch_unwind();
        let outcome = outcome.await.unwrap_or_else(|payload| {
            let cause = panic_message(&*payload);
            let bug =
                format!("the provider panicked in Update: {cause}. This is a bug in the provider");
            Err(masked(
                Error::internal(bug),
                &[&request.inputs, &request.old_outputs],
            ))
        });
        outcome.map_err(|error| match error.kind() {
            ErrorKind::Partial(_) => error,
            _ if request.preview => error,
            _ => partial(request.id, request.old_outputs, &error),
        })
    }

    async fn read(&self, context: &Context, request: ReadRequest) -> Result<Option<ReadResponse>> {
        let (Some(outputs), Some(old_inputs)) = (&request.outputs, &request.inputs) else {
            let given = request.outputs.clone().unwrap_or_default();
            return self.imported(context, &request, &given).await;
        };
        if self.is_get(&request.id, old_inputs, outputs) {
            match self.imported(context, &request, outputs).await {
                // Without `import`, `read` needs all the properties, and names one that is missing.
                Err(error) if *error.kind() == ErrorKind::Unimplemented => {}
                found => return found,
            }
        }
        let stored = self.load(outputs.clone(), old_inputs)?;
        let state = self.state(&request.id, &stored)?;
        let (context, limit) = TimeLimit::on(&context.masking(&[&stored.outputs]), request.timeout);
        let found = limit.run(self.resource.read(&context, state)).await;
        let Some(state) = found.map_err(|error| masked(error, &[&stored.outputs]))? else {
            return Ok(None);
        };

        let mut live = self.inputs.encode(&state.inputs)?;
        carry_secrets(&self.shape, &stored.inputs, &mut live);
        let live = refresh_of(&self.shape, &stored.inputs, live);
        let mut outputs = self.properties(&live, self.outputs.encode(&state.outputs)?);
        outputs.extend(stored.outputs.get_key_value(INCOMPLETE).map(owned));
        let inputs = refresh_inputs(&self.shape, old_inputs, &stored.inputs, &live);
        Ok(Some(
            ReadResponse::new(state.id, outputs).with_inputs(inputs),
        ))
    }

    async fn delete(&self, context: &Context, request: DeleteRequest) -> Result<()> {
        let stored = self.load(request.outputs, &request.inputs)?;
        let state = self.state(&request.id, &stored)?;
        let (context, limit) = TimeLimit::on(&context.masking(&[&stored.outputs]), request.timeout);
        let deleted = limit.run(self.resource.delete(&context, state)).await;
        deleted.map_err(|error| masked(error, &[&stored.outputs]))
    }
}

/// `live`, with each unchanged property as it is stored: a struct may reorder a set.
fn refresh_of(shape: &Shape, stored: &Map, live: Map) -> Map {
    let diff = Change::new(shape, stored, &live).diff();
    let changed = diff.changed_keys();
    let is_changed = |key: &String| changed.contains(&key.as_str());
    let unchanged = stored.iter().filter(|(key, _)| !is_changed(key)).map(owned);
    let drifted = live.iter().filter(|(key, _)| is_changed(key)).map(owned);
    unchanged.chain(drifted).collect()
}

fn owned((key, value): (&String, &Value)) -> (String, Value) {
    (key.clone(), value.clone())
}

/// What exists after a change, and why it is not as asked if it is not.
fn split_outcome<T>(outcome: Outcome<T>, bags: &[&Map]) -> Result<(T, Option<Error>)> {
    match outcome {
        Ok(done) => Ok((done, None)),
        Err(Failure::Partial(left, error)) => Ok((left, Some(masked(error, bags)))),
        Err(Failure::Unchanged(error)) => Err(masked(error, bags)),
    }
}

fn partial(id: String, outputs: Map, error: &Error) -> Error {
    Error::partial(PartialState::new(id, outputs, error.message()))
}
