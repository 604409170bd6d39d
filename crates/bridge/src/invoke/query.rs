//! Data sources and ephemeral resources, which both turn arguments into a result and keep no state.

use ferrospan_diff::carry_secrets;
use ferrospan_property::{Map, Value};
use ferrospan_provider::{Context, Error, InvokeResponse, Result};
use ferrospan_terraform as tf;

use crate::convert::{Numbers, mark_sensitive, to_pulumi_map, to_terraform};
use crate::naming::Target;
use crate::report::{Failure, Reporter, check_failures};
use crate::secrets::Secrets;
use crate::shape::Fields;

enum Query {
    DataSource(tf::DataSource),
    Ephemeral(tf::Ephemeral),
}

impl Query {
    async fn of(provider: &tf::Provider, target: &Target) -> Result<Self, tf::Error> {
        Ok(match target.kind {
            tf::Kind::Ephemeral => {
                Self::Ephemeral(provider.ephemeral(&target.terraform_name).await?)
            }
            _ => Self::DataSource(provider.data_source(&target.terraform_name).await?),
        })
    }

    fn block(&self) -> &tf::Block {
        match self {
            Self::DataSource(source) => source.block(),
            Self::Ephemeral(resource) => resource.block(),
        }
    }

    async fn validate(
        &self,
        config: &tf::Value,
        reporter: &mut Reporter<'_>,
    ) -> Result<(), tf::Error> {
        match self {
            Self::DataSource(source) => source.validate(config, &mut reporter.warnings).await,
            Self::Ephemeral(resource) => resource.validate(config, &mut reporter.warnings).await,
        }
    }

    async fn ask(
        &self,
        context: &Context,
        config: &tf::Value,
        reporter: &mut Reporter<'_>,
    ) -> Result<tf::Value, tf::Error> {
        let resource = match self {
            Self::DataSource(source) => return source.read(config, &mut reporter.warnings).await,
            Self::Ephemeral(resource) => resource,
        };
        let (context, secrets) = (context.clone(), reporter.secrets.clone());
        let warn = move |error: tf::Error| {
            let warning = format!("an ephemeral resource could not be renewed or closed: {error}");
            let (context, warning) = (context.clone(), secrets.mask(&warning));
            tokio::spawn(async move { context.warn(warning).await });
        };
        resource.open(config, &mut reporter.warnings, warn).await
    }
}

pub(super) async fn run(
    context: &Context,
    provider: &tf::Provider,
    target: &Target,
    mut secrets: Secrets,
    mut arguments: Map,
) -> Result<InvokeResponse> {
    let query = Query::of(provider, target).await.map_err(Error::failed)?;
    let fields = Fields::of(query.block());
    mark_sensitive(&fields, &mut arguments);
    secrets.learn(&arguments);
    let converted = to_terraform(&fields, &arguments);
    if let Some(refusal) = super::refusal(&converted) {
        return Ok(refusal);
    }

    let mut reporter = Reporter::new(&fields, secrets.clone());
    reporter.learn(&arguments);
    let outcome: Result<_, Failure> = async {
        let validation = query.validate(&converted.value, &mut reporter).await;
        let reasons = reporter.failures(validation)?;
        if !reasons.is_empty() {
            return Ok(InvokeResponse::failed(check_failures(reasons)));
        }
        if !converted.value.is_wholly_known() {
            return Ok(InvokeResponse::new(
                fields
                    .iter()
                    .map(|field| (field.name.clone(), Value::Unknown))
                    .collect(),
            ));
        }
        let state = query.ask(context, &converted.value, &mut reporter).await?;
        let mut result = to_pulumi_map(&fields, &state, Numbers::Rounded);
        carry_secrets(&fields.diff_shape(), &arguments, &mut result);
        mark_sensitive(&fields, &mut result);
        secrets.mark_copies(&arguments, &mut result);
        if let Query::Ephemeral(_) = query {
            result
                .values_mut()
                .for_each(|value| *value = Value::secret(std::mem::take(value)));
        }
        Ok(InvokeResponse::new(result))
    }
    .await;
    reporter.conclude(context, outcome).await
}
