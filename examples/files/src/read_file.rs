//! The function `files:index:readFile`.

use ferrospan_provider::native::{Configured, Function};
use ferrospan_provider::{Context, Result, async_trait};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Settings;

pub(crate) struct ReadFile(pub(crate) Configured<Settings>);

/// Reads a text file.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct Inputs {
    /// Its name.
    name: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct Outputs {
    /// Its text.
    content: String,
}

#[async_trait]
impl Function for ReadFile {
    type Inputs = Inputs;
    type Outputs = Outputs;

    async fn invoke(&self, _: &Context, inputs: Inputs) -> Result<Outputs> {
        let content = fs_err::read_to_string(self.0.get()?.locate(&inputs.name)?)?;
        Ok(Outputs { content })
    }
}
