//! The resource `files:index:File`.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use ferrospan_provider::native::{
    Configured, Created, Failure, Outcome, Resource, State, in_place, stable,
};
use ferrospan_provider::{CheckFailure, Context, Result, async_trait};
use fs_err as fs;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{NOT_A_FILE_NAME, Settings, is_file_name};

pub(crate) struct File(pub(crate) Configured<Settings>);

/// A text file.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct Inputs {
    /// Its name, which is also its ID.
    name: String,
    /// Its text.
    #[schemars(transform = in_place)]
    content: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct Outputs {
    /// Where it is.
    #[schemars(transform = stable)]
    path: PathBuf,
    /// Its size in bytes.
    size: usize,
}

impl Outputs {
    fn of(path: &Path, content: &str) -> Self {
        let (path, size) = (path.to_owned(), content.len());
        Self { path, size }
    }
}

#[async_trait]
impl Resource for File {
    type Inputs = Inputs;
    type Outputs = Outputs;

    fn check(&self, inputs: &Inputs) -> Vec<CheckFailure> {
        let failure = CheckFailure::new(format!("`name`: {NOT_A_FILE_NAME}"));
        Vec::from_iter((!is_file_name(&inputs.name)).then_some(failure))
    }

    async fn create(&self, _: &Context, inputs: Inputs) -> Outcome<Created<Outputs>> {
        let path = self.0.get()?.locate(&inputs.name)?;
        let mut file = fs::File::create_new(&path)?;
        let created = Created::new(inputs.name, Outputs::of(&path, &inputs.content));
        match file.write_all(inputs.content.as_bytes()) {
            Ok(()) => Ok(created),
            // The file exists by now, so the state must have it.
            Err(error) => Err(Failure::Partial(created, error.into())),
        }
    }

    async fn update(&self, _: &Context, old: State<Self>, inputs: Inputs) -> Outcome<Outputs> {
        fs::write(&old.outputs.path, &inputs.content)?;
        Ok(Outputs::of(&old.outputs.path, &inputs.content))
    }

    async fn delete(&self, _: &Context, state: State<Self>) -> Result<()> {
        unless_gone(fs::remove_file(state.outputs.path)).map(drop)
    }

    async fn read(&self, _: &Context, state: State<Self>) -> Result<Option<State<Self>>> {
        look(&state.outputs.path, state.id)
    }

    async fn import(&self, _: &Context, name: String) -> Result<Option<State<Self>>> {
        look(&self.0.get()?.locate(&name)?, name)
    }

    /// A forced replacement keeps the name.
    fn delete_before_replace(&self) -> bool {
        true
    }
}

fn look(path: &Path, name: String) -> Result<Option<State<File>>> {
    Ok(unless_gone(fs::read_to_string(path))?.map(|content| {
        let outputs = Outputs::of(path, &content);
        State::new(name.clone(), Inputs { name, content }, outputs)
    }))
}

fn unless_gone<T>(result: std::io::Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => Ok(Some(other?)),
    }
}
