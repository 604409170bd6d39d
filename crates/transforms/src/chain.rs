use std::fmt;
use std::sync::Arc;

use async_trait::async_trait;

use crate::transform::run;
use crate::{Registration, Result, Subject, Transform};

/// Transforms that run in order, each on the result of the one before, until one fails.
///
/// The engine makes one call for the whole chain. An error names the link that failed.
#[derive(Clone)]
pub struct Chain<S: Subject = Registration>(Vec<Arc<dyn Transform<S>>>);

impl<S: Subject> Chain<S> {
    /// A chain that changes nothing.
    pub fn new() -> Self {
        Self(Vec::new())
    }

    /// Adds `transform` at the end.
    #[must_use]
    pub fn then(mut self, transform: impl Transform<S>) -> Self {
        self.0.push(Arc::new(transform));
        self
    }
}

impl<S: Subject> Default for Chain<S> {
    fn default() -> Self {
        Self::new()
    }
}

impl<S: Subject, T: Transform<S>> FromIterator<T> for Chain<S> {
    fn from_iter<I: IntoIterator<Item = T>>(transforms: I) -> Self {
        transforms.into_iter().fold(Self::new(), Self::then)
    }
}

#[async_trait]
impl<S: Subject> Transform<S> for Chain<S> {
    async fn transform(&self, mut subject: S) -> Result<S> {
        for link in &self.0 {
            subject = run(&**link, subject).await?;
        }
        Ok(subject)
    }
}

impl<S: Subject> fmt::Debug for Chain<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = self.0.iter().map(|link| link.name());
        f.debug_list().entries(names).finish()
    }
}
