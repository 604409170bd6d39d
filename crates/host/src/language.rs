//! The language host as the engine sees it: the real one, with a transform registered before `Run`.

use std::sync::Arc;

use ferrospan_provider::{Context, Handshake};
use ferrospan_transforms::{Callbacks, Error, Result};
use parking_lot::Mutex;
use prost::Message as _;
use prost::bytes::Bytes;
use tokio_util::sync::CancellationToken;
use tonic::Status;

use crate::proxy::{Call, Message, Upstream};
use crate::{Run, Supervision, Supervisor, monitor};

const RUN: &str = "/pulumirpc.LanguageRuntime/Run";
const CANCEL: &str = "/pulumirpc.LanguageRuntime/Cancel";

/// The fields of `RunRequest` that we need. The rest pass unread.
#[derive(prost::Message)]
struct RunRequest {
    #[prost(string, tag = "1")]
    project: String,
    #[prost(string, tag = "2")]
    stack: String,
    #[prost(bool, tag = "7")]
    preview: bool,
    #[prost(string, tag = "9")]
    monitor_address: String,
    #[prost(string, tag = "12")]
    organization: String,
    #[prost(string, tag = "15")]
    loader_address: String,
}

#[derive(prost::Message)]
struct RunResponse {
    #[prost(string, tag = "1")]
    error: String,
    /// The program failed, and has said why itself.
    #[prost(bool, tag = "2")]
    bail: bool,
}

pub(crate) struct LanguageHost<P> {
    pub(crate) upstream: Upstream,
    pub(crate) engine_address: String,
    pub(crate) prepare: P,
    /// Cancelled when the real host has exited.
    pub(crate) stop: CancellationToken,
    /// The token of each run's context, which `Cancel` fires.
    pub(crate) runs: Mutex<Vec<CancellationToken>>,
    /// The engine may call a transform after the program has ended, for a packaged component.
    pub(crate) callbacks: Callbacks,
}

impl<P, F> LanguageHost<P>
where
    P: Fn(Run) -> F,
    F: Future<Output = Result<Supervision>>,
{
    pub(crate) async fn answer(self: Arc<Self>, call: Call) {
        match call.path() {
            RUN => return call.answer(|it| self.run(it)).await,
            CANCEL => self.runs.lock().drain(..).for_each(|run| run.cancel()),
            _ => {}
        }
        call.pass_to(&self.upstream).await;
    }

    async fn run(&self, request: Message) -> Result<Message, Status> {
        let cancellation = self.stop.child_token();
        self.runs.lock().push(cancellation.clone());
        let _ends_waits = cancellation.clone().drop_guard();

        let (supervisor, overrides) = match self.begin(request.body.clone(), cancellation).await {
            Ok(begun) => begun,
            Err(error) => return Ok(failure(&error)),
        };
        let reply = self
            .upstream
            .call(RUN, request.merged_with(&overrides))
            .await?;
        let succeeded =
            RunResponse::decode(reply.body.clone()).is_ok_and(|it| it.error.is_empty() && !it.bail);
        if let Some(supervisor) = supervisor.filter(|_| succeeded)
            && let Err(error) = supervisor.finish().await
        {
            return Ok(failure(&error));
        }
        Ok(reply)
    }

    /// Registers the transform. Returns the supervisor, and what to change in the request.
    async fn begin(
        &self,
        request: Bytes,
        cancellation: CancellationToken,
    ) -> Result<(Option<Arc<dyn Supervisor>>, RunRequest)> {
        let request = RunRequest::decode(request).map_err(Error::new)?;
        let mut handshake = Handshake::default();
        handshake.engine_address = Some(self.engine_address.clone());
        handshake.loader_address = Some(request.loader_address).filter(|it| !it.is_empty());
        let context =
            Context::connect(handshake, &request.monitor_address, request.preview).await?;
        let run = Run {
            context: context.with_cancellation(cancellation),
            preview: request.preview,
            ..Run::new(request.organization, request.project, request.stack)
        };

        let Supervision {
            transform,
            supervisor,
        } = (self.prepare)(run.clone()).await?;
        let engine = run
            .context
            .monitor()
            .ok_or(Error::new("there is no resource monitor"))?;
        engine
            .add_stack_transform(&self.callbacks.register(transform)?)
            .await?;

        let mut overrides = RunRequest::default();
        if let Some(supervisor) = supervisor.clone().filter(|it| it.orders_resources()) {
            let ours = monitor::serve(
                &request.monitor_address,
                &run,
                supervisor,
                self.stop.clone(),
            );
            overrides.monitor_address = ours.await.map_err(Error::new)?;
        }
        Ok((supervisor, overrides))
    }
}

fn failure(error: &Error) -> Message {
    let response = RunResponse {
        error: error.to_string(),
        bail: false,
    };
    Message::new(&response)
}
