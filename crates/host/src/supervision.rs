//! What a stand-in does to one run of the program.

use std::fmt;
use std::sync::Arc;

use async_trait::async_trait;
use ferrospan_property::Urn;
use ferrospan_provider::Context;
use ferrospan_transforms::{Registration, Result, Transform};

/// A preview or an update whose program is about to start.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Run {
    /// The way to the engine and its resource monitor. It is cancelled on Ctrl-C, and when the run ends.
    pub context: Context,
    /// The stack's organization.
    pub organization: String,
    /// The project's name.
    pub project: String,
    /// The stack's name.
    pub stack: String,
    /// Whether this is a preview.
    pub preview: bool,
}

impl Run {
    /// A preview of a stack, with no engine.
    pub fn new(
        organization: impl Into<String>,
        project: impl Into<String>,
        stack: impl Into<String>,
    ) -> Self {
        Self {
            context: Context::default(),
            organization: organization.into(),
            project: project.into(),
            stack: stack.into(),
            preview: true,
        }
    }
}

/// What to put in front of one run.
#[must_use]
pub struct Supervision {
    pub(crate) transform: Arc<dyn Transform>,
    pub(crate) supervisor: Option<Arc<dyn Supervisor>>,
}

impl Supervision {
    /// Gives every resource to `transform`, after its own and its ancestors' transforms, and before
    /// the stack transforms that the program adds.
    pub fn new(transform: impl Transform) -> Self {
        Self {
            transform: Arc::new(transform),
            supervisor: None,
        }
    }

    /// Adds what a transform cannot do.
    pub fn with_supervisor(mut self, supervisor: Arc<dyn Supervisor>) -> Self {
        self.supervisor = Some(supervisor);
        self
    }
}

impl fmt::Debug for Supervision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Supervision")
            .field(&self.transform.name())
            .finish()
    }
}

/// Orders the program's resources, and judges the run as a whole.
///
/// A packaged component talks to the engine directly, so its children reach only the transform.
#[async_trait]
#[allow(unused_variables)]
pub trait Supervisor: Send + Sync + 'static {
    /// Whether to call [`dependencies`](Self::dependencies) and [`answered`](Self::answered), for
    /// which all the program's calls to the engine must pass through the stand-in. The default is no.
    fn orders_resources(&self) -> bool {
        false
    }

    /// Holds back a resource that the program registers, and returns what it is to depend on beside
    /// its own dependencies. Each of those must have been answered. An error fails the resource.
    ///
    /// No transform has run yet, and `resource` has no options.
    async fn dependencies(&self, urn: &Urn, resource: Registration) -> Result<Vec<Urn>> {
        Ok(Vec::new())
    }

    /// The engine has answered the registration of `urn`. If `is_registered`, others may now depend
    /// on it, and the engine skips them if its step failed. Otherwise the answer was an error.
    fn answered(&self, urn: &Urn, is_registered: bool) {}

    /// The program has ended without an error. An error from here fails the run.
    async fn finish(&self) -> Result<()> {
        Ok(())
    }
}
