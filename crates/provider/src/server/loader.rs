//! The engine's schema loader and package resolver. Either may start or download a plugin, so
//! neither call has a deadline.

use ferrospan_proto::codegen::{self, loader_client::LoaderClient};
use ferrospan_proto::pulumirpc::{self as pb, package_resolver_client::PackageResolverClient};
use tonic::transport::Channel;

use super::MAX_MESSAGE_BYTES;
use super::engine::{endpoint, refusal};
use super::wire::request::present;
use crate::{Error, Package, PackageSpec, Parameterization, Result};

fn channel(address: Option<&str>) -> Result<Channel> {
    let address = address.ok_or_else(|| {
        Error::failed_precondition("reading another package needs Pulumi 3.248 or later")
    })?;
    Ok(endpoint(address)?.connect_lazy())
}

pub(super) async fn load_schema(address: Option<&str>, package: Package) -> Result<String> {
    let action = format!("load a schema from the plugin {}", package.plugin);
    let request = codegen::GetSchemaRequest {
        package: package.plugin,
        version: package.version.unwrap_or_default(),
        download_url: package.download_url.unwrap_or_default(),
        parameterization: package
            .parameterization
            .map(|it| codegen::Parameterization {
                name: it.name,
                version: it.version,
                value: it.value,
            }),
    };
    let mut loader =
        LoaderClient::new(channel(address)?).max_decoding_message_size(MAX_MESSAGE_BYTES);
    let reply = loader.get_schema(request).await;
    let schema = reply.map_err(refusal(action.clone()))?.into_inner().schema;
    String::from_utf8(schema).map_err(|error| Error::failed(format!("cannot {action}: {error}")))
}

pub(super) async fn resolve(address: Option<&str>, spec: PackageSpec) -> Result<Package> {
    let action = format!("resolve the package {}", spec.source);
    let request = pb::PackageSpec {
        source: spec.source,
        version: spec.version.unwrap_or_default(),
        parameters: spec.parameters,
        server: spec.download_url.unwrap_or_default(),
        ..Default::default()
    };
    let resolver = PackageResolverClient::new(channel(address)?);
    let mut resolver = resolver.max_decoding_message_size(MAX_MESSAGE_BYTES);
    let reply = resolver.resolve_package(request).await;
    let resolved = reply.map_err(refusal(action))?.into_inner();
    let parameterization = resolved.parameterization;
    Ok(Package {
        plugin: resolved.name,
        version: present(resolved.version),
        download_url: present(resolved.server),
        checksums: resolved.checksums,
        parameterization: parameterization
            .map(|it| Parameterization::new(it.name, it.version, it.value)),
    })
}
