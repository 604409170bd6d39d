//! How a change ends.

use std::any::Any;

use crate::Error;

/// The result of a change to a remote object. `?` turns any error into [`Failure::Unchanged`].
pub type Outcome<T> = Result<T, Failure<T>>;

/// A change that failed, and what it left behind.
#[derive(Debug)]
#[non_exhaustive]
pub enum Failure<T> {
    /// Nothing was changed.
    Unchanged(Error),
    /// The object exists with these outputs, but is not as asked. The state records it and the run
    /// fails. The next run repeats an update, and replaces what a create left.
    Partial(T, Error),
}

impl<T, E: std::error::Error + 'static> From<E> for Failure<T> {
    fn from(error: E) -> Self {
        let ours = (&error as &dyn Any).downcast_ref::<Error>().cloned();
        Self::Unchanged(ours.unwrap_or_else(|| Error::from_error(&error)))
    }
}

/// An object that now exists.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Created<T> {
    /// What identifies it from now on. It must not be empty, and is stored unencrypted.
    pub id: String,
    /// What its creation decided.
    pub outputs: T,
}

impl<T> Created<T> {
    /// The object `id`.
    pub fn new(id: impl Into<String>, outputs: T) -> Self {
        let id = id.into();
        Self { id, outputs }
    }
}
