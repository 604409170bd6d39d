//! Pulumi's calls on a resource, in terms of Terraform's life cycle.

mod apply;
mod autoname;
mod check;
mod delete;
mod diff;
mod drift;
mod history;
mod import;
mod read;
mod timeouts;

use std::sync::Arc;

use ferrospan_diff::carry_secrets;
use ferrospan_property::{Map, Path, Urn};
use ferrospan_provider::{Context, Error};
use ferrospan_terraform as tf;

pub(crate) use self::autoname::is_auto_named;
pub(crate) use self::check::judge_strays;
pub(crate) use self::history::History;
use crate::convert::{Numbers, mark_sensitive, omit_absent_blocks, to_pulumi_map, to_terraform};
use crate::report::{Failure, Reporter, reject};
use crate::secrets::keep_secrets;
use crate::session::Session;
use crate::shape::Fields;
use crate::{ResourceCustomization, state};

type Outcome<T> = Result<T, Failure>;

pub(crate) struct ResourceType {
    terraform: tf::Resource,
    fields: Fields,
    diff_shape: ferrospan_diff::Shape,
    customization: Arc<dyn ResourceCustomization>,
}

impl ResourceType {
    pub(crate) fn new(
        fields: Fields,
        terraform: tf::Resource,
        customization: Arc<dyn ResourceCustomization>,
    ) -> Self {
        Self {
            diff_shape: fields.diff_shape(),
            terraform,
            fields,
            customization,
        }
    }
}

/// One call about one resource. [`Operation::conclude`] must follow the call.
pub(crate) struct Operation<'a> {
    context: &'a Context,
    session: &'a Session,
    ty: &'a ResourceType,
    urn: Urn,
    reporter: Reporter<'a>,
}

impl<'a> Operation<'a> {
    pub(crate) fn new(
        context: &'a Context,
        session: &'a Session,
        ty: &'a ResourceType,
        urn: Urn,
    ) -> Self {
        let reporter = Reporter::new(&ty.fields, session.secrets.clone());
        Self {
            context,
            session,
            ty,
            urn,
            reporter,
        }
    }

    /// Shows the provider's warnings, and words the error if there is one.
    pub(crate) async fn conclude<T>(mut self, outcome: Outcome<T>) -> Result<T, Error> {
        for warning in self.reporter.take_warnings() {
            self.warn(warning).await;
        }
        outcome.map_err(|failure| self.reporter.error(failure))
    }

    async fn warn(&self, warning: String) {
        if self.session.is_new_warning(&self.urn, &warning) {
            // `--diff` prints all messages together at the end, with nothing to say whose they are.
            let name = self.urn.name();
            self.context.warn(format!("{name}: {warning}")).await;
        }
    }

    fn history<T>(&self, visit: impl FnOnce(&mut History) -> T) -> T {
        self.session.history(&self.urn, visit)
    }

    /// The provider's configuration for checked inputs.
    fn config(&mut self, inputs: &Map) -> Outcome<tf::Value> {
        self.reporter.learn(inputs);
        let converted = to_terraform(&self.ty.fields, inputs);
        reject(&converted.problems)?;
        Ok(converted.value)
    }

    /// The object that stored outputs record, in the provider's current schema.
    async fn load(&mut self, outputs: &Map) -> Outcome<tf::Object> {
        self.reporter.secrets.learn(outputs);
        let mut stored = state::load(&self.ty.fields, outputs).map_err(|problem| {
            Error::failed(format!(
                "the stored state cannot be read, and was left as it is: {problem}. If it was edited, \
                 restore it with `pulumi stack import`"
            ))
        })?;
        self.ty.customization.before_upgrade(&mut stored)?;
        let mut object = self
            .ty
            .terraform
            .upgrade(stored, &mut self.reporter.warnings)
            .await?;
        self.ty.customization.after_upgrade(&mut object)?;
        Ok(object)
    }

    /// The object's ID, if it has one fit to use.
    fn id(&self, object: &tf::Object, inputs: &Map, outputs: &Map) -> Option<String> {
        let custom = self
            .ty
            .customization
            .id(outputs)
            .filter(|id| !id.is_empty());
        custom.or_else(|| state::resource_id(&self.ty.fields, &object.state, inputs))
    }

    /// Plans a change to an existing object, leaving it as it is at the `ignored` paths.
    /// Also returns the inputs that say so.
    async fn plan_change(
        &mut self,
        prior: tf::Object,
        (old_inputs, inputs): (&Map, &Map),
        ignored: &[Path],
    ) -> Outcome<(tf::Plan, Map)> {
        let mut inputs = inputs.clone();
        if !ignored.is_empty() && !prior.tainted {
            let mut live = to_pulumi_map(&self.ty.fields, &prior.state, Numbers::Exact);
            carry_secrets(&self.ty.diff_shape, old_inputs, &mut live);
            let kept = ferrospan_diff::ignore_changes(
                &self.ty.diff_shape,
                ignored,
                &live,
                old_inputs,
                &inputs,
            );
            for warning in kept.warnings {
                self.warn(warning).await;
            }
            inputs = kept.inputs;
        }
        let config = self.config(&inputs)?;
        let plan = self
            .ty
            .terraform
            .plan(Some(prior), config, &mut self.reporter.warnings)
            .await?;
        Ok((plan, inputs))
    }

    /// A state or a plan as outputs, each as secret as the schema or its source makes it.
    fn outputs(&mut self, state: &tf::Value, inputs: &Map, old_outputs: &Map) -> Map {
        let mut outputs = to_pulumi_map(&self.ty.fields, state, Numbers::Rounded);
        omit_absent_blocks(&self.ty.fields, inputs, &mut outputs);
        carry_secrets(&self.ty.diff_shape, inputs, &mut outputs);
        mark_sensitive(&self.ty.fields, &mut outputs);
        let mut secrets = self.session.secrets.clone();
        secrets.learn(inputs);
        secrets.mark_copies(inputs, &mut outputs);
        keep_secrets(old_outputs, inputs, &mut outputs);
        self.reporter.secrets.learn(&outputs);
        outputs
    }

    /// `outputs` with all that is needed to load `object` from them again.
    fn with_bookkeeping(&self, object: &tf::Object, mut outputs: Map) -> Map {
        state::store(
            &self.ty.fields,
            &self.ty.terraform.stored(object),
            &mut outputs,
        );
        outputs
    }
}
