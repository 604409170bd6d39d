//! What a schema says of the package as a whole.

use serde_json::{Value as Json, json};

use crate::package::Package;
use crate::plugin::Plugin;

/// The schema of the plugin itself, before it has been given a provider.
pub(crate) fn unparameterized(plugin: &Plugin) -> String {
    let Plugin { name, version, .. } = plugin;
    let description = format!(
        "Use any Terraform or OpenTofu provider: `pulumi package add {name} <provider> [version]`."
    );
    // Without `supportPack`, a generated SDK would ask for version 0.0.0 of the plugin.
    let meta = json!({ "supportPack": true });
    let mut schema = json!({ "name": name, "version": version.to_string(), "description": description, "meta": meta });
    add_download_url(&mut schema, plugin);
    schema.to_string()
}

/// The language settings shape the generated SDKs, so they are the Go plugin's.
pub(super) fn header(plugin: &Plugin, package: &Package) -> Json {
    let Package {
        name,
        version,
        provider_type,
        ..
    } = package;
    let description = format!("The Terraform provider {provider_type} as a Pulumi package.");
    let major = if version.major > 1 {
        format!("/v{}", version.major)
    } else {
        String::new()
    };
    let mut header = json!({
        "name": name,
        "version": version.to_string(),
        "description": description,
        "meta": { "moduleFormat": "(.*)(?:/[^/]*)" },
        "language": {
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
        },
    });
    if let Some(namespace) = &package.namespace {
        header["publisher"] = json!(namespace);
    }
    add_download_url(&mut header, plugin);
    header
}

/// In a parameterized package's schema too, Pulumi takes this as the place of the plugin.
fn add_download_url(schema: &mut Json, plugin: &Plugin) {
    if let Some(url) = &plugin.download_url {
        schema["pluginDownloadURL"] = json!(url);
    }
}
