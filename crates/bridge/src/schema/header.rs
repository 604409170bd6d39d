//! What a schema says of the package as a whole.

use ferrospan_provider::Result;
use ferrospan_provider::schema::PackageSchema;
use serde_json::json;

use crate::package::{Package, Plugin};

/// The schema of the plugin itself, before it has been given a provider.
pub(crate) fn unparameterized(plugin: &Plugin) -> Result<String> {
    let name = &plugin.name;
    let mut schema = with_download_url(PackageSchema::new(name, &plugin.version), plugin)?;
    let description = format!(
        "Use any Terraform or OpenTofu provider: `pulumi package add {name} <provider> [version]`."
    );
    schema.set("description", description)?;
    // Without `supportPack`, a generated SDK would ask for version 0.0.0 of the plugin.
    schema.set("meta", json!({ "supportPack": true }))?;
    schema.to_json()
}

/// The language settings shape the generated SDKs, so they are the Go plugin's.
pub(super) fn header(plugin: &Plugin, package: &Package) -> Result<PackageSchema> {
    let (name, version, provider_type) = (&package.name, &package.version, &package.provider_type);
    let description = format!("The Terraform provider {provider_type} as a Pulumi package.");
    let major = if version.major > 1 {
        format!("/v{}", version.major)
    } else {
        String::new()
    };
    let language = json!({
        "csharp": {
            "compatibility": "tfbridge20",
            "liftSingleValueMethodReturns": true,
            "respectSchemaVersion": true,
        },
        "go": {
            "importBasePath": format!("github.com/pulumi/pulumi-terraform-provider/sdks/go/{name}{major}/{name}"),
            "rootPackageName": name,
            "generateExtraInputTypes": true,
            "liftSingleValueMethodReturns": true,
            "respectSchemaVersion": true,
        },
        "java": { "basePackage": "", "buildFiles": "", "gradleNexusPublishPluginVersion": "", "gradleTest": "" },
        "nodejs": {
            "packageDescription": description,
            "compatibility": "tfbridge20",
            "disableUnionOutputTypes": true,
            "liftSingleValueMethodReturns": true,
            "respectSchemaVersion": true,
        },
        "python": {
            "compatibility": "tfbridge20",
            "pyproject": { "enabled": true },
            "respectSchemaVersion": true,
        },
    });
    let mut schema = with_download_url(PackageSchema::new(name, version), plugin)?;
    schema.set("description", description)?;
    schema.set("meta", json!({ "moduleFormat": "(.*)(?:/[^/]*)" }))?;
    schema.set("language", language)?;
    if let Some(namespace) = &package.namespace {
        schema.set("publisher", namespace)?;
    }
    Ok(schema)
}

/// In a parameterized package's schema too, Pulumi takes this as the place of the plugin.
fn with_download_url(mut schema: PackageSchema, plugin: &Plugin) -> Result<PackageSchema> {
    if let Some(url) = &plugin.download_url {
        schema.set("pluginDownloadURL", url)?;
    }
    Ok(schema)
}
