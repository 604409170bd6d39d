//! The plugin `pulumi-resource-files`, which manages text files in one folder.

mod file;
mod read_file;

use std::path::{Component, Path, PathBuf};

use ferrospan_provider::native::{Config, Configured, Native};
use ferrospan_provider::{Error, Result, Version};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize, JsonSchema)]
struct Settings {
    /// The folder that holds the files. The default is the project's.
    #[serde(default)]
    folder: PathBuf,
}

impl Config for Settings {}

impl Settings {
    fn locate(&self, name: &str) -> Result<PathBuf> {
        match is_file_name(name) {
            true => Ok(self.folder.join(name)),
            false => Err(Error::invalid_argument(NOT_A_FILE_NAME)),
        }
    }
}

const NOT_A_FILE_NAME: &str = "give a file's name with no folder, such as `notes.txt`";

fn is_file_name(name: &str) -> bool {
    let mut parts = Path::new(name).components();
    matches!(parts.next(), Some(Component::Normal(only)) if only == name)
}

fn provider() -> Native {
    let settings = Configured::new();
    Native::new("files", Version::new(1, 0, 0))
        .with_metadata("description", "Text files in one folder.")
        .with_config(&settings)
        .with_resource("File", file::File(settings.clone()))
        .with_function("readFile", read_file::ReadFile(settings))
}

#[tokio::main]
async fn main() -> std::io::Result<()> {
    ferrospan_provider::serve(provider()).await
}

#[cfg(test)]
mod tests {
    use ferrospan_provider::testing::{Harness, Op};
    use serde_json::json;

    #[tokio::test]
    async fn a_file_is_edited_in_place_and_replaced_by_a_rename() -> ferrospan_provider::Result<()>
    {
        let folder = tempfile::tempdir()?;
        let harness = Harness::start(super::provider(), json!({ "folder": folder.path() })).await?;
        let steps = [("a", "one"), ("a", "two"), ("b", "two")]
            .map(|(name, content)| json!({ "name": name, "content": content }));
        let ops = harness.life_cycle("files:index:File", steps).await?;
        assert_eq!(ops, [Op::Create, Op::Update, Op::Replace]);
        assert_eq!(folder.path().read_dir()?.count(), 0);
        Ok(())
    }
}
