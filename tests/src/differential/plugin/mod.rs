//! Takes each case of a batch through a Pulumi plugin, over gRPC, in the engine's order of calls.

mod diff;
mod engine;
mod note;
mod resource;

use std::path::Path;

use anyhow::Result;
use serde_json::Value;

pub(super) use self::diff::by_position;
use self::engine::Messages;
use self::resource::{Resource, State};
use super::batch::Batch;
use super::case::{Case, Interlude};
use super::outcome::{Action, Actual, Diff, Expected};
use crate::{Client, Package, Plugin, Sandbox};

/// A plugin to compare with OpenTofu, with its settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contender {
    /// Our plugin.
    Ferrospan,
    /// Pulumi's Go plugin as it comes.
    Go,
    /// The same, with the variable that turns on its detailed diff.
    GoAccurate,
}

impl Contender {
    pub(super) fn label(self) -> &'static str {
        match self {
            Self::Ferrospan => "Ferrospan",
            Self::Go => "Go plugin",
            Self::GoAccurate => "Go, accurate previews",
        }
    }
}

/// What a plugin does with each of `cases`. The objects are made by one process and changed by
/// another, so nothing but the stored state passes between the two.
pub(super) fn exercise<'a>(
    contender: Contender,
    batch: &Batch,
    cases: impl Iterator<Item = (&'a Case, &'a Expected)>,
) -> Result<Vec<Actual>> {
    let (mut sandbox, [old, new]) = batch.prepare();
    if contender == Contender::GoAccurate {
        sandbox.set_env("PULUMI_TF_BRIDGE_ACCURATE_PF_BRIDGE_PREVIEW", "true");
    }
    let mut run = Run {
        plugin: match contender {
            Contender::Ferrospan => Plugin::Ferrospan,
            Contender::Go | Contender::GoAccurate => Plugin::Go,
        },
        batch,
        trials: cases.map(Trial::new).collect(),
    };
    let (first, later) = (batch.executable()?, batch.later_executable(&sandbox)?);
    run.stage(&sandbox, (&first, &old), None, &|trial, resource, _| {
        trial.create(resource)?;
        batch.disturb(&sandbox, trial.case, &trial.expected.stored)
    })?;
    for values in [false, true] {
        sandbox.set_env("FERROSPAN_NOTES", if values { "values" } else { "" });
        if batch.interlude() == Interlude::Refresh {
            run.stage(&sandbox, (&first, &old), Some(values), &Trial::refresh)?;
        }
        run.stage(
            &sandbox,
            (&later, &new),
            Some(values),
            &|trial, resource, messages| {
                // The next plugin needs the object's name.
                trial
                    .change(resource, messages)
                    .and(resource.delete(&trial.state))
            },
        )?;
    }
    Ok(run.trials.into_iter().map(|trial| trial.actual).collect())
}

struct Run<'a, 'b> {
    plugin: Plugin,
    batch: &'b Batch,
    trials: Vec<Trial<'a>>,
}

impl<'a> Run<'a, '_> {
    /// Takes the cases through `step` in a new process: all of them, or those that want such notes.
    fn stage(
        &mut self,
        sandbox: &Sandbox,
        (provider, settings): (&Path, &Value),
        notes_values: Option<bool>,
        step: &dyn Fn(&mut Trial<'a>, &Resource<'_>, &Messages) -> Result<()>,
    ) -> Result<()> {
        let types: Vec<_> = self.batch.cases.iter().map(Case::type_name).collect();
        let types: Vec<_> = types.iter().map(String::as_str).collect();
        let package = Package::local(provider, &types);
        let is_due = |trial: &&mut Trial<'_>| {
            trial.actual.error.is_none()
                && notes_values.is_none_or(|it| it == trial.case.notes_values)
        };
        let mut running = None;
        for trial in self.trials.iter_mut().filter(is_due) {
            let (client, messages) = match running.take() {
                Some(running) => running,
                None => {
                    let client = Client::configured(self.plugin, sandbox, &package, settings);
                    engine::attach(&client).map(|messages| (client, messages))?
                }
            };
            match step(
                trial,
                &Resource::new(&client, self.plugin, trial.case),
                &messages,
            ) {
                Ok(()) => running = Some((client, messages)),
                // A crash must not count against the cases that follow.
                Err(error) => trial.actual.error = Some(error.to_string()),
            }
        }
        Ok(())
    }
}

/// One case on its way through a plugin.
struct Trial<'a> {
    case: &'a Case,
    expected: &'a Expected,
    state: State,
    actual: Actual,
}

impl<'a> Trial<'a> {
    fn new((case, expected): (&'a Case, &'a Expected)) -> Self {
        Self {
            case,
            expected,
            state: State::default(),
            actual: Actual::default(),
        }
    }

    fn create(&mut self, resource: &Resource<'_>) -> Result<()> {
        self.state = resource.create(&self.case.at_first().before, false)?;
        Ok(())
    }

    /// The engine ends a refresh with a diff from the new state back to the old inputs.
    fn refresh(&mut self, resource: &Resource<'_>, messages: &Messages) -> Result<()> {
        messages.take();
        let refreshed = resource.read(&self.state)?;
        let reply = resource.diff(&refreshed, &self.state.inputs)?;
        let inputs = [&refreshed.inputs, &self.state.inputs];
        let outputs = [&refreshed.outputs, &self.state.outputs];
        let diff = self
            .actual
            .refresh
            .insert(diff::interpret(resource, &reply, inputs, outputs)?);
        diff.note = note::read(&messages.take())?;
        self.state = refreshed;
        Ok(())
    }

    /// A preview, an `up`, a refresh and another preview.
    fn change(&mut self, resource: &Resource<'_>, messages: &Messages) -> Result<()> {
        let Case {
            after, resolved, ..
        } = self.case;
        if self.case.interlude == Interlude::Import {
            self.state = resource.read(&State {
                id: self.state.id.clone(),
                ..State::default()
            })?;
        }
        self.actual.prior = Some(resource.object(&self.state));

        messages.take();
        let (diff, inputs) = self.diff(resource, after)?;
        let action = self.actual.preview.insert(diff).action;
        let planned = self.step(resource, action, after, inputs, true)?;
        self.actual.planned = Some(resource.object(&planned));
        if let Some(diff) = &mut self.actual.preview {
            diff.note = note::read(&messages.take())?;
        }

        let (diff, inputs) = self.diff(resource, resolved)?;
        self.state = self.step(resource, diff.action, resolved, inputs, false)?;
        self.actual.applied = Some(resource.object(&self.state));

        let refreshed = resource.read(&self.state)?;
        resource.diff(&refreshed, &self.state.inputs)?;
        self.state = refreshed;
        self.actual.next = Some(self.diff(resource, resolved)?.0.action);
        Ok(())
    }

    /// The diff of a configuration against the state, and its checked inputs.
    fn diff(&self, resource: &Resource<'_>, config: &Value) -> Result<(Diff, Value)> {
        let config = resource.with_ignored_reset(&self.state.inputs, config);
        let inputs = resource.check(&self.state.inputs, &config)?;
        let reply = resource.diff(&self.state, &inputs)?;
        let [in_inputs, in_outputs] =
            [&self.state.inputs, &self.state.outputs].map(|old| [old, &inputs]);
        let diff = diff::interpret(resource, &reply, in_inputs, in_outputs)?;
        Ok((diff, inputs))
    }

    fn step(
        &self,
        resource: &Resource<'_>,
        action: Action,
        config: &Value,
        inputs: Value,
        preview: bool,
    ) -> Result<State> {
        match action {
            Action::Same => Ok(State {
                inputs,
                ..self.state.clone()
            }),
            Action::Update => resource.update(&self.state, inputs, preview),
            Action::Replace => {
                // On a real server the two objects may have one name.
                let deletes_first = !self.case.provider.is_fixture();
                if !preview && deletes_first {
                    resource.delete(&self.state)?;
                }
                let successor = resource.create(config, preview)?;
                if !preview && !deletes_first {
                    resource.delete(&self.state)?;
                }
                Ok(successor)
            }
        }
    }
}

/// Gives a plugin an engine that takes its messages, which it would otherwise print.
pub fn attach_engine(client: &Client) {
    engine::attach(client).unwrap();
}
