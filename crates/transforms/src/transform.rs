use std::any::Any;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use async_trait::async_trait;
use futures_util::FutureExt;

use crate::{Error, Registration, Result};

/// A change to resources that someone else declares or, as `Transform<Invocation>`, to their
/// function calls. Any `Fn(Registration) -> impl Future<Output = Result<Registration>>` is one.
///
/// Calls are concurrent and have no deadline. A packaged component passes through twice, so
/// applying a transform to its own result must change nothing.
#[async_trait]
pub trait Transform<S: Send + 'static = Registration>: Send + Sync + 'static {
    /// Returns `subject`, changed or not. An error or a panic fails its registration.
    async fn transform(&self, subject: S) -> Result<S>;

    /// What errors call this transform. The default is the name of its type.
    fn name(&self) -> &str {
        std::any::type_name::<Self>()
    }
}

#[async_trait]
impl<S, F, R> Transform<S> for F
where
    S: Send + 'static,
    F: Fn(S) -> R + Send + Sync + 'static,
    R: Future<Output = Result<S>> + Send,
{
    async fn transform(&self, subject: S) -> Result<S> {
        self(subject).await
    }
}

#[async_trait]
impl<S: Send + 'static, T: Transform<S> + ?Sized> Transform<S> for Arc<T> {
    async fn transform(&self, subject: S) -> Result<S> {
        T::transform(self, subject).await
    }

    fn name(&self) -> &str {
        T::name(self)
    }
}

/// What the engine hands to transforms: a [`Registration`] or an [`Invocation`](crate::Invocation).
pub trait Subject: Sealed {}

/// The part of [`Subject`] that only this crate sees.
pub trait Sealed: Clone + Send + Sync + 'static {
    /// The subject as an error names it.
    fn describe(&self) -> String;

    fn decode_request(request: Vec<u8>) -> Result<Self>;

    fn encode_request(&self) -> Result<Vec<u8>>;

    /// The response that turns this subject into `after`.
    fn encode_response(&self, after: &Self) -> Result<Vec<u8>>;

    fn apply_response(self, response: Vec<u8>) -> Result<Self>;
}

/// Gives `transform` a name for errors, which a closure otherwise takes from its function.
pub fn named<S: Send + 'static>(
    name: impl Into<String>,
    transform: impl Transform<S>,
) -> impl Transform<S> {
    let name = name.into();
    Named { name, transform }
}

struct Named<T> {
    name: String,
    transform: T,
}

#[async_trait]
impl<S: Send + 'static, T: Transform<S>> Transform<S> for Named<T> {
    async fn transform(&self, subject: S) -> Result<S> {
        self.transform.transform(subject).await
    }

    fn name(&self) -> &str {
        &self.name
    }
}

/// Runs `transform`, and turns its error or panic into an error that names it and its subject.
pub(crate) async fn run<S: Subject>(transform: &dyn Transform<S>, subject: S) -> Result<S> {
    let description = subject.describe();
    let running = AssertUnwindSafe(async { transform.transform(subject).await });
    let outcome = running.catch_unwind().await;
    outcome
        .unwrap_or_else(|payload| Err(panicked(&*payload)))
        .map_err(|error| error.attribute(transform.name(), &description))
}

fn panicked(payload: &(dyn Any + Send)) -> Error {
    let text = match payload.downcast_ref::<String>() {
        Some(text) => text,
        None => *payload.downcast_ref::<&str>().unwrap_or(&"no message"),
    };
    Error::new(format_args!("it panicked: {text}"))
}
