//! Asking the provider what it makes of some inputs.

use std::collections::BTreeSet;
use std::time::Duration;

use ferrospan_property::{Map, Path, Value};
use ferrospan_terraform as tf;
use tokio::time::timeout;

use super::setting::{
    Content, Difference, Setting, Tally, holder, holds_objects, lacking, settings,
};
use crate::convert::{Numbers, to_pulumi_map, to_terraform};
use crate::resource::{Outcome, ResourceType};
use crate::shape::{Fields, Mode};

/// Once an import has made this many calls, the inputs that it has not tried to leave out stay.
const MAX_CALLS: usize = 512;

/// The provider's answer, or the errors with which it refuses the inputs.
pub(super) type Answer<T> = Result<T, Vec<tf::Diagnostic>>;

/// The questions of one import. The provider's warnings about inputs that we made up are dropped.
pub(super) struct Trials<'a> {
    pub(super) fields: &'a Fields,
    pub(super) object: &'a tf::Object,
    resource: &'a tf::Resource,
    calls: usize,
    /// How long a plan may take. It is zero once one has taken longer, and then no more are made.
    patience: Duration,
}

/// What some inputs would do to the imported object.
pub(super) struct Change {
    pub(super) action: tf::Action,
    pub(super) differences: BTreeSet<Difference>,
    /// The routes worth naming to the user.
    pub(super) routes: Vec<Path>,
}

impl<'a> Trials<'a> {
    pub(super) fn new(ty: &'a ResourceType, object: &'a tf::Object) -> Self {
        Self {
            fields: &ty.fields,
            object,
            resource: &ty.terraform,
            calls: 0,
            patience: Duration::MAX,
        }
    }

    pub(super) fn with_patience(self, patience: Duration) -> Self {
        Self { patience, ..self }
    }

    pub(super) fn are_spent(&self) -> bool {
        self.calls >= MAX_CALLS
    }

    /// The errors that validation finds.
    pub(super) async fn validate(&mut self, inputs: &Map) -> Outcome<Vec<tf::Diagnostic>> {
        self.calls += 1;
        let config = self.config(inputs);
        let validation = self.resource.validate(&config, &mut Vec::new()).await;
        Ok(answer(validation)?.err().unwrap_or_default())
    }

    /// The settings that a new object would have. An empty one is as good as none.
    pub(super) async fn create(&mut self, inputs: &Map) -> Outcome<Answer<Tally>> {
        Ok(self.plan(None, inputs).await?.map(|plan| {
            let counts = |setting: &Setting| match setting.content() {
                Content::Empty => false,
                _ if setting.field.mode == Mode::OptionalComputed => true,
                _ if holds_objects(setting.field) => false,
                // SDKv2 takes a missing value for zero.
                Content::Zero => !plan.legacy_type_system,
                Content::Full => true,
            };
            Tally::of(self.fields, &self.properties(&plan.planned), counts)
        }))
    }

    pub(super) async fn change(&mut self, inputs: &Map) -> Outcome<Answer<Change>> {
        let plan = self.plan(Some(self.object.clone()), inputs).await?;
        Ok(plan.map(|plan| {
            let counts = |setting: &Setting| {
                !plan.legacy_type_system
                    || holds_objects(setting.field)
                    || setting.content() == Content::Full
            };
            let [before, after] = [&self.object.state, &plan.planned].map(|it| self.properties(it));
            let tally = |properties| Tally::of(self.fields, properties, counts);
            let differences = tally(&before).differences(&tally(&after));
            Change {
                action: plan.action,
                routes: causes(self.fields, &differences, &after),
                differences,
            }
        }))
    }

    pub(super) async fn plan(
        &mut self,
        prior: Option<tf::Object>,
        inputs: &Map,
    ) -> Outcome<Answer<tf::Plan>> {
        if self.patience.is_zero() {
            return Ok(Err(Vec::new()));
        }
        self.calls += 1;
        let (config, warnings) = (self.config(inputs), &mut Vec::new());
        let Ok(plan) = timeout(self.patience, self.resource.plan(prior, config, warnings)).await
        else {
            self.patience = Duration::ZERO;
            return Ok(Err(Vec::new()));
        };
        match plan {
            // A deferred plan only repeats the inputs, so it shows nothing.
            Ok(plan) if plan.deferred.is_some() => Ok(Err(Vec::new())),
            result => answer(result),
        }
    }

    /// What is required and was not read is unknown, so that the provider can judge the rest.
    fn config(&self, inputs: &Map) -> tf::Value {
        let mut completed = inputs.clone();
        for setting in lacking(self.fields, inputs) {
            if let Some(object) = holder(&mut completed, &setting.place) {
                object.insert(setting.field.name.clone(), Value::Unknown);
            }
        }
        to_terraform(self.fields, &completed).value
    }

    fn properties(&self, value: &tf::Value) -> Map {
        to_pulumi_map(self.fields, value, Numbers::Exact)
    }
}

fn answer<T>(result: Result<T, tf::Error>) -> Outcome<Answer<T>> {
    match result {
        Ok(value) => Ok(Ok(value)),
        Err(tf::Error::Diagnostics(errors)) => Ok(Err(errors)),
        Err(error) => Err(error.into()),
    }
}

/// The outermost routes that differ, but for those that the provider only means to compute again.
fn causes(fields: &Fields, differences: &BTreeSet<Difference>, planned: &Map) -> Vec<Path> {
    let mut recomputed = settings(fields, planned);
    recomputed.retain(|it| it.field.mode == Mode::OptionalComputed && it.value.is_unknown());
    let mut causes = Vec::<Path>::new();
    for route in differences.iter().map(|it| &it.key.route) {
        let is_covered = causes.last().is_some_and(|outer| outer.contains(route));
        if !is_covered && !recomputed.iter().any(|it| it.route.contains(route)) {
            causes.push(route.clone());
        }
    }
    causes
}
