//! A resource whose inputs are described at run time.

use std::io::ErrorKind;
use std::path::PathBuf;

use ferrospan_provider::native::{Configured, Created, Outcome, Resource, State, stable};
use ferrospan_provider::{Context, Result, async_trait};
use fs_err as fs;
use schemars::{JsonSchema, Schema};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::Settings;

pub(crate) struct Document {
    pub(crate) settings: Configured<Settings>,
    /// What its files' names start with.
    pub(crate) prefix: String,
    pub(crate) schema: Schema,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct Stored {
    /// The file that holds the document.
    #[schemars(transform = stable)]
    file: PathBuf,
}

#[async_trait]
impl Resource for Document {
    type Inputs = Json;
    type Outputs = Stored;

    fn inputs_schema(&self) -> Schema {
        self.schema.clone()
    }

    async fn create(&self, _: &Context, document: Json) -> Outcome<Created<Stored>> {
        let id = format!("{}-{:016x}", self.prefix, fastrand::u64(..));
        let folder = &self.settings.get()?.folder;
        fs::create_dir_all(folder)?;
        let file = folder.join(format!("{id}.json"));
        fs::write(&file, format!("{document:#}\n"))?;
        Ok(Created::new(id, Stored { file }))
    }

    async fn update(&self, _: &Context, old: State<Self>, document: Json) -> Outcome<Stored> {
        fs::write(&old.outputs.file, format!("{document:#}\n"))?;
        Ok(old.outputs)
    }

    async fn delete(&self, _: &Context, state: State<Self>) -> Result<()> {
        match fs::remove_file(state.outputs.file) {
            Err(error) if error.kind() != ErrorKind::NotFound => Err(error.into()),
            _ => Ok(()),
        }
    }
}
