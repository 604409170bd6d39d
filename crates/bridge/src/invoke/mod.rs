//! Pulumi functions: Terraform's data sources, ephemeral resources and provider functions.

mod function;
mod query;

use ferrospan_provider::{Context, InvokeRequest, InvokeResponse, Result};
use ferrospan_terraform::Kind;

use crate::convert::{Converted, Problem};
use crate::package::Package;
use crate::report::check_failures;
use crate::secrets::Secrets;

/// `secrets` are those of the provider's configuration.
pub(crate) async fn invoke(
    context: &Context,
    package: &Package,
    secrets: Secrets,
    request: InvokeRequest,
) -> Result<InvokeResponse> {
    let target = package.target(&request.token, "function", |kind| kind != Kind::Resource)?;
    let (provider, name) = (&package.provider, &target.terraform_name);
    match target.kind {
        Kind::Function => function::call(provider, name, secrets, request.args).await,
        _ => query::run(context, package, target, secrets, request.args).await,
    }
}

/// The response for arguments that do not fit, if any do not.
fn refusal(arguments: &Converted) -> Option<InvokeResponse> {
    let problems = arguments
        .unknown_properties
        .iter()
        .chain(&arguments.problems);
    let failures = check_failures(problems.map(Problem::to_string));
    (!failures.is_empty()).then(|| InvokeResponse::failed(failures))
}
