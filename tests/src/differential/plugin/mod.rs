//! Takes each case of a batch through a Pulumi plugin, over gRPC, in the engine's order of calls.

mod diff;
mod engine;
mod resource;

use anyhow::Result;
use serde_json::Value;

use self::engine::Messages;
use self::resource::{Resource, State};
use super::batch::Batch;
use super::case::Case;
use super::outcome::{Action, Actual, Diff};
use crate::{Client, Package, Plugin, reveal};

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

type Stage = fn(&mut Trial<'_>, &Resource<'_>, &Messages) -> Result<()>;

/// What a plugin does with each of `cases`. The objects are made by one process and changed by
/// another, so nothing but the stored state passes between the two.
pub(super) fn exercise<'a>(
    contender: Contender,
    batch: &Batch,
    cases: impl Iterator<Item = &'a Case>,
) -> Result<Vec<Actual>> {
    let (mut sandbox, settings) = batch.prepare();
    let plugin = if contender == Contender::Ferrospan {
        Plugin::Ferrospan
    } else {
        Plugin::Go
    };
    if contender == Contender::GoAccurate {
        sandbox.set_env("PULUMI_TF_BRIDGE_ACCURATE_PF_BRIDGE_PREVIEW", "true");
    }
    let types: Vec<_> = batch.cases.iter().map(Case::type_name).collect();
    let types: Vec<_> = types.iter().map(String::as_str).collect();
    let package = Package::local(&batch.executable()?, &types);
    let mut trials: Vec<_> = cases.map(Trial::new).collect();
    let stages: [Stage; 2] = [
        |trial, resource, _| trial.create(resource),
        |trial, resource, messages| {
            // The next plugin needs the object's name.
            trial
                .change(resource, messages)
                .and(resource.delete(&trial.state))
        },
    ];

    for (stage, settings) in stages.into_iter().zip(&settings) {
        let start = || {
            let client = Client::configured(plugin, &sandbox, &package, settings);
            engine::attach(&client).map(|messages| (client, messages))
        };
        let (mut client, mut messages) = start()?;
        for trial in trials
            .iter_mut()
            .filter(|trial| trial.actual.error.is_none())
        {
            let resource = Resource::new(&client, plugin, trial.case);
            if let Err(error) = stage(trial, &resource, &messages) {
                trial.actual.error = Some(error.to_string());
                // A crash must not count against the cases that follow.
                (client, messages) = start()?;
            }
        }
    }
    Ok(trials.into_iter().map(|trial| trial.actual).collect())
}

/// One case on its way through a plugin.
struct Trial<'a> {
    case: &'a Case,
    state: State,
    actual: Actual,
}

impl<'a> Trial<'a> {
    fn new(case: &'a Case) -> Self {
        Self {
            case,
            state: State::default(),
            actual: Actual::default(),
        }
    }

    fn create(&mut self, resource: &Resource<'_>) -> Result<()> {
        self.state = resource.create(&self.case.before, false)?;
        self.actual.created = Some(resource.object(&self.state));
        Ok(())
    }

    /// A preview, an `up`, a refresh and another preview.
    fn change(&mut self, resource: &Resource<'_>, messages: &Messages) -> Result<()> {
        let Case {
            after, resolved, ..
        } = self.case;

        // These are the previous case's.
        messages.take_noted_paths();
        let (diff, inputs) = self.diff(resource, after)?;
        let action = self.actual.diff.insert(diff).action;
        let planned = self.step(resource, action, after, inputs, true)?;
        self.actual.planned = Some(resource.object(&planned));
        self.actual.noted = messages.take_noted_paths();

        let (diff, inputs) = self.diff(resource, resolved)?;
        self.state = self.step(resource, diff.action, resolved, inputs, false)?;
        self.actual.applied = Some(resource.object(&self.state));

        self.state = resource.refresh(&self.state)?;
        self.actual.next = Some(self.diff(resource, resolved)?.0.action);
        Ok(())
    }

    /// The diff of a configuration against the state, and its checked inputs.
    fn diff(&self, resource: &Resource<'_>, config: &Value) -> Result<(Diff, Value)> {
        let inputs = resource.check(&self.state.inputs, config)?;
        let reply = resource.diff(&self.state, &inputs)?;
        let [old, new] = [&self.state.inputs, &inputs].map(reveal);
        Ok((diff::interpret(&reply, &old, &new)?, inputs))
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
                let successor = resource.create(config, preview)?;
                if !preview {
                    resource.delete(&self.state)?;
                }
                Ok(successor)
            }
        }
    }
}
