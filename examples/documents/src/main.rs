//! The plugin `pulumi-resource-documents`. Each of its extensions stores JSON documents of the
//! types that some JSON Schema files describe.

mod document;
mod extensions;

use std::path::PathBuf;

use ferrospan_provider::native::{Config, Configured, Native};
use ferrospan_provider::{Parameterized, Version};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize, JsonSchema)]
struct Settings {
    /// The folder in which every extension keeps its documents.
    folder: PathBuf,
}

impl Config for Settings {}

#[tokio::main]
async fn main() -> std::io::Result<()> {
    let settings = Configured::new();
    let base = Native::new("documents", Version::new(1, 0, 0)).with_config(&settings);
    let extensions = extensions::FromSchemaFiles(settings);
    ferrospan_provider::serve(Parameterized::extension("documents", base, extensions)).await
}
