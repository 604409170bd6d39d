use std::fmt;

use serde::{Deserialize, Serialize};

use super::NumberError;

/// One step into a value.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Step {
    /// An attribute or nested block of an object.
    Attribute(String),
    /// An entry of a map.
    Key(String),
    /// An element of a list or tuple.
    Index(usize),
}

/// A place in a value. A set's elements have no address, so a path ends at the set.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Path(Vec<Step>);

impl Path {
    /// The steps, from the outside in.
    pub fn steps(&self) -> &[Step] {
        &self.0
    }

    /// This path, one step deeper.
    pub fn join(&self, step: Step) -> Self {
        self.0.iter().cloned().chain([step]).collect()
    }
}

impl FromIterator<Step> for Path {
    fn from_iter<I: IntoIterator<Item = Step>>(steps: I) -> Self {
        Self(steps.into_iter().collect())
    }
}

/// Map keys are data and may be sensitive, so they are not shown.
impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.is_empty() {
            return f.write_str("the top level");
        }
        for (position, step) in self.0.iter().enumerate() {
            match step {
                Step::Attribute(name) if position == 0 => f.write_str(name)?,
                Step::Attribute(name) => write!(f, ".{name}")?,
                Step::Key(_) => f.write_str("[...]")?,
                Step::Index(index) => write!(f, "[{index}]")?,
            }
        }
        Ok(())
    }
}

/// A value could not be encoded or decoded. The message never quotes the value.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{problem} at {path}")]
pub struct ValueError {
    path: Path,
    problem: String,
}

impl From<NumberError> for ValueError {
    fn from(error: NumberError) -> Self {
        Self::new(error.to_string())
    }
}

impl ValueError {
    pub(crate) fn new(problem: impl Into<String>) -> Self {
        Self {
            path: Path::default(),
            problem: problem.into(),
        }
    }

    /// The same error, as seen from the enclosing value.
    pub(crate) fn inside(mut self, step: Step) -> Self {
        self.path.0.insert(0, step);
        self
    }

    /// The place, and what was found there.
    pub(crate) fn into_parts(self) -> (Path, String) {
        (self.path, self.problem)
    }

    pub(crate) fn too_deep() -> Self {
        Self::new(format!("nesting deeper than {} levels", super::MAX_DEPTH))
    }
}
