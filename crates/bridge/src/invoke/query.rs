//! Data sources and ephemeral resources, which both turn arguments into a result and keep no state.

use std::sync::Arc;

use ferrospan_property::{Map, Value};
use ferrospan_provider::{Context, Error, InvokeResponse, Result};
use ferrospan_terraform as tf;
use parking_lot::Mutex;

use crate::convert::{Numbers, carry_secrets, mark_sensitive, to_pulumi_map, to_terraform};
use crate::mapping::Target;
use crate::package::Package;
use crate::report::{Failure, Reporter, check_failures};
use crate::secrets::Secrets;
use crate::shape::Fields;

/// Warns of a failed lease. Its provider may quote any of `secrets`, which come to include its result.
fn warn_of_lease(context: Context, secrets: Arc<Mutex<Secrets>>) -> impl Fn(tf::Error) {
    move |error| {
        let warning = format!("an ephemeral resource could not be renewed or closed: {error}");
        let (context, warning) = (
            context.clone(),
            secrets.lock().with_all_in_flight().mask(&warning),
        );
        tokio::spawn(async move { context.warn(warning).await });
    }
}

pub(super) async fn run(
    context: &Context,
    package: &Package,
    target: &Target,
    secrets: Secrets,
    mut arguments: Map,
) -> Result<InvokeResponse> {
    let query = package
        .provider
        .query(target.kind, &target.terraform_name)
        .await;
    let query = query.map_err(Error::failed)?;
    let fields = Fields::of(query.block());
    mark_sensitive(&fields, &mut arguments);
    let converted = to_terraform(&fields, &arguments);
    if let Some(refusal) = super::refusal(&converted) {
        return Ok(refusal);
    }

    let mut reporter = Reporter::new(&fields, secrets).with_types(&package.tokens);
    reporter.learn(&arguments);
    let outcome: Result<_, Failure> = async {
        let validation = query
            .validate(&converted.value, &mut reporter.warnings)
            .await;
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
        let lasting = Arc::new(Mutex::new(reporter.secrets.clone()));
        let warn = warn_of_lease(context.clone(), lasting.clone());
        let state = query
            .run(&converted.value, &mut reporter.warnings, warn)
            .await?;
        let mut result = to_pulumi_map(&fields, &state, Numbers::Rounded);
        carry_secrets(&fields.diff_shape(), &arguments, &mut result);
        mark_sensitive(&fields, &mut result);
        reporter.secrets.mark_copies(&arguments, &mut result);
        reporter.secrets.learn(&result);
        lasting.lock().clone_from(&reporter.secrets);
        if target.kind == tf::Kind::Ephemeral {
            result
                .values_mut()
                .for_each(|value| *value = Value::secret(std::mem::take(value)));
        }
        Ok(InvokeResponse::new(result))
    }
    .await;
    reporter.conclude(context, outcome).await
}
