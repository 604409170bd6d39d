//! Pulumi's calls on a resource, in terms of Terraform's life cycle.

mod adopt;
mod apply;
mod autoname;
mod check;
mod debug_log;
mod delete;
mod diff;
mod drift;
mod files;
mod handover;
mod ignored;
mod import;
mod list;
mod load;
mod outputs;
mod read;
mod session;
mod size;
mod timeouts;
mod write_only;

use std::sync::Arc;

use ferrospan_property::{Map, Path, Urn};
use ferrospan_provider::{Context, Error};
use ferrospan_terraform as tf;

pub(crate) use self::debug_log::on_behalf_of;
use self::handover::{Attempt, Handover};
pub(crate) use self::session::Session;
use crate::convert::{Numbers, carry_secrets, to_pulumi_map, to_terraform, to_terraform_path};
use crate::customization::ResourceCustomization;
use crate::ledger::{Entry, Keys, Record};
use crate::mapping::Tokens;
use crate::package::Package;
use crate::report::{Failure, Reporter, reject};
use crate::shape::Fields;
use crate::state::{self, Provenance};

type Outcome<T> = Result<T, Failure>;

pub(crate) struct ResourceType {
    terraform: tf::Resource,
    /// For the other types, whose state an alias may bring.
    provider: tf::Provider,
    provider_address: String,
    provider_description: String,
    /// Those of the whole package, whose other types a diagnostic may name.
    tokens: Arc<Tokens>,
    fields: Fields,
    diff_shape: ferrospan_diff::Shape,
    deletes_before_replace: bool,
    customization: Arc<dyn ResourceCustomization>,
}

impl ResourceType {
    pub(crate) fn new(
        package: &Package,
        terraform: tf::Resource,
        customization: Arc<dyn ResourceCustomization>,
    ) -> Self {
        let (fields, _) = package.resource_fields(&terraform);
        Self {
            diff_shape: fields.diff_shape(),
            deletes_before_replace: package.deletes_before_replace(terraform.name()),
            terraform,
            provider: package.provider.clone(),
            provider_address: package.address().to_owned(),
            provider_description: package.provider_description.clone(),
            tokens: package.tokens.clone(),
            fields,
            customization,
        }
    }
}

/// One call about one resource. [`Operation::conclude`] must follow the call.
pub(crate) struct Operation<'a> {
    context: &'a Context,
    session: &'a Session,
    ty: &'a Arc<ResourceType>,
    urn: Urn,
    reporter: Reporter<'a>,
    attempt: Option<Attempt>,
    /// Where a plan is to leave the prior state alone.
    ignored: Vec<tf::Path>,
}

impl<'a> Operation<'a> {
    pub(crate) fn new(
        context: &'a Context,
        session: &'a Session,
        ty: &'a Arc<ResourceType>,
        urn: Urn,
    ) -> Self {
        let reporter = Reporter::new(&ty.fields, session.secrets.clone()).with_types(&ty.tokens);
        Self {
            context,
            session,
            ty,
            urn,
            reporter,
            attempt: None,
            ignored: Vec::new(),
        }
    }

    /// Shows the provider's warnings, and words the error if there is one.
    pub(crate) async fn conclude<T>(mut self, outcome: Outcome<T>) -> Result<T, Error> {
        for warning in self.reporter.take_warnings() {
            self.warn(warning).await;
        }
        let outcome = outcome.map_err(|failure| self.reporter.error(failure));
        if let (Some(attempt), Err(error)) = (self.attempt, &outcome) {
            self.handover(|handover| handover.failure = Some((attempt, error.message().into())));
        }
        outcome
    }

    /// Starts a change. Of a retried one the engine shows only the last error, but an earlier one may
    /// have a crash's trace, or tell of an object that the state lacks.
    async fn begin(&mut self, attempt: Attempt) {
        self.attempt = Some(attempt);
        let is_retried = |(earlier, _): &mut (Attempt, String)| *earlier == attempt;
        if let Some((_, reason)) = self.handover(|handover| handover.failure.take_if(is_retried)) {
            self.warn(format!("an attempt failed before this retry: {reason}"))
                .await;
        }
    }

    async fn warn(&self, warning: String) {
        if self.session.is_new_message(&self.urn, &warning) {
            // `--diff` prints all messages together at the end, with nothing to say whose they are.
            let name = self.urn.name();
            self.context.warn(format!("{name}: {warning}")).await;
        }
    }

    fn handover<T>(&self, visit: impl FnOnce(&mut Handover) -> T) -> T {
        self.session.handover(&self.urn, visit)
    }

    /// An entry for the run's ledger, of the `object` that `record` stores.
    fn ledger_entry(
        &self,
        object: &tf::Object,
        record: Record,
        is_new: bool,
    ) -> Arc<Entry<Arc<ResourceType>>> {
        let keys = Keys::of_object(self.ty.terraform.name(), object, &record.inputs);
        self.session
            .ledger
            .entry(self.ty.clone(), keys, record, is_new)
    }

    /// The provider's configuration for checked inputs.
    fn config(&mut self, inputs: &Map) -> Outcome<tf::Value> {
        self.reporter.learn(inputs);
        let converted = to_terraform(&self.ty.fields, inputs);
        reject(&converted.problems)?;
        Ok(converted.value)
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

    /// `inputs` with the values of `prior` at the `ignored` paths, so that a plan leaves those alone.
    async fn ignore_changes(
        &mut self,
        prior: &tf::Object,
        (old_inputs, inputs): (&Map, &Map),
        ignored: &[Path],
    ) -> Map {
        if ignored.is_empty() || prior.tainted {
            return inputs.clone();
        }
        let respell = |path| ignored::respell(&self.ty.fields, path);
        let (ignored, warnings): (Vec<_>, Vec<_>) = ignored.iter().map(respell).unzip();
        let in_terraform = |path| to_terraform_path(&self.ty.fields, path);
        self.ignored = ignored.iter().filter_map(in_terraform).collect();
        let shape = &self.ty.diff_shape;
        let mut live = to_pulumi_map(&self.ty.fields, &prior.state, Numbers::Exact);
        carry_secrets(shape, old_inputs, &mut live);
        self.reporter.secrets.mark_copies(old_inputs, &mut live);
        let kept = ferrospan_diff::ignore_changes(shape, &ignored, &live, old_inputs, inputs);
        for warning in warnings.into_iter().flatten().chain(kept.warnings) {
            self.warn(warning).await;
        }
        kept.inputs
    }

    /// A plan to show, which the provider may defer.
    async fn plan(&mut self, prior: Option<tf::Object>, inputs: &Map) -> Outcome<tf::Plan> {
        let config = self.config(inputs)?;
        Ok(self.plan_to_show(prior, config).await?)
    }

    /// `outputs` with all that is needed to load `object` from them again.
    fn with_bookkeeping(
        &self,
        object: &tf::Object,
        mut provenance: Provenance,
        inputs: &Map,
        mut outputs: Map,
    ) -> Map {
        let terraform = &self.ty.terraform;
        state::store(
            &self.ty.fields,
            &terraform.stored(object),
            inputs,
            &mut outputs,
        );
        provenance.terraform_type = Some(terraform.name().to_owned());
        provenance.add_to(&mut outputs);
        outputs
    }
}

/// What a preview says of a plan that the provider has put off.
fn deferral_note(reason: tf::Deferral) -> String {
    format!(
        "The provider cannot plan this yet, since {reason}. It is planned again when it is applied, \
         and its outputs are unknown until then."
    )
}
