use ferrospan_diff::carry_secrets;
use ferrospan_property::{Map, Value};
use ferrospan_provider::{Context, Error, InvokeResponse, Result};
use ferrospan_terraform as tf;

use crate::convert::{Numbers, mark_sensitive, to_pulumi_map, to_terraform};
use crate::report::{Failure, Reporter, check_failures};
use crate::secrets::Secrets;
use crate::shape::Fields;

pub(super) async fn read(
    context: &Context,
    provider: &tf::Provider,
    name: &str,
    mut secrets: Secrets,
    mut arguments: Map,
) -> Result<InvokeResponse> {
    let source = provider.data_source(name).await.map_err(Error::failed)?;
    let fields = Fields::of(source.block());
    mark_sensitive(&fields, &mut arguments);
    secrets.learn(&arguments);
    let converted = to_terraform(&fields, &arguments);
    if let Some(refusal) = super::refusal(&converted) {
        return Ok(refusal);
    }

    let mut reporter = Reporter::new(&fields, secrets.clone());
    reporter.learn(&arguments);
    let outcome: Result<_, Failure> = async {
        let validation = source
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
        let state = source
            .read(&converted.value, &mut reporter.warnings)
            .await?;
        let mut result = to_pulumi_map(&fields, &state, Numbers::Rounded);
        carry_secrets(&fields.diff_shape(), &arguments, &mut result);
        mark_sensitive(&fields, &mut result);
        secrets.mark_copies(&arguments, &mut result);
        Ok(InvokeResponse::new(result))
    }
    .await;
    reporter.conclude(context, outcome).await
}
