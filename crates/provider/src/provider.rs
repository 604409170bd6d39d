use std::sync::Arc;

use async_trait::async_trait;
use semver::Version;

use crate::message::*;
use crate::{Context, Error, Result};

/// Gives the call to the provider of its token, or else to the wrapped one, if there is such.
macro_rules! forward {
    ($this:ident.$method:ident($($argument:ident),*), $token:expr) => {
        if let Some(owner) = $this.route($token).await? {
            return owner.$method($($argument),*).await;
        }
        forward!($this.$method($($argument),*));
    };
    ($this:ident.$method:ident($($argument:ident),*)) => {
        if let Some(inner) = $this.inner() {
            return inner.$method($($argument),*).await;
        }
    };
}

/// A Pulumi provider. Every method has a default, so implement only what you offer.
///
/// The engine starts one process for each provider resource and one for each schema load. A
/// process sees [`handshake`](Self::handshake), [`parameterize`](Self::parameterize) (for a
/// parameterized package), [`check_config`](Self::check_config),
/// [`diff_config`](Self::diff_config) and [`configure`](Self::configure) in that order, and then
/// resource calls, concurrently. Under `PULUMI_DEBUG_PROVIDERS` one process serves every instance
/// and every run, so all of these repeat.
///
/// # Secrets
/// Secrets arrive as [`Value::Secret`](ferrospan_property::Value::Secret), and the provider must
/// mark every output that derives from one.
///
/// # Cancellation
/// When the engine cancels, or its connection breaks, a call's future is dropped. The exceptions
/// are [`create`](Self::create), [`update`](Self::update) and [`delete`](Self::delete), which
/// always run to their end. They should watch [`Context::cancelled`], stop early and report what
/// they did.
#[async_trait]
pub trait Provider: Send + Sync + 'static {
    /// The provider that this one wraps. If there is one, every method that you do not implement
    /// passes its call on to it, in place of the default that is described here.
    fn inner(&self) -> Option<&dyn Provider> {
        None
    }

    /// The provider that answers for one type or function, ahead of [`inner`](Self::inner).
    async fn route(&self, _token: &str) -> Result<Option<Arc<dyn Provider>>> {
        Ok(None)
    }

    /// The plugin's own version, never that of a package that it was parameterized into. The
    /// engine warns if it is lower than the one it asked for. The default is none.
    fn version(&self) -> Option<Version> {
        self.inner()?.version()
    }

    /// The first call, after which [`Context::handshake`] has what the engine said. An old engine
    /// skips it.
    ///
    /// It must answer within ten seconds, and must not make the engine load another plugin.
    async fn handshake(&self, context: &Context) -> Result<HandshakeResponse> {
        forward!(self.handshake(context));
        Ok(HandshakeResponse::new())
    }

    /// Becomes the package that the parameters describe.
    ///
    /// Arguments, and the value that the schema then records, must lead to the same behaviour.
    /// Given a value, the response must echo its name and version. Unimplemented by default.
    async fn parameterize(
        &self,
        context: &Context,
        request: ParameterizeRequest,
    ) -> Result<ParameterizeResponse> {
        forward!(self.parameterize(context, request));
        Err(Error::unimplemented("this provider takes no parameters"))
    }

    /// Returns the package schema. The provider may not be configured. Unimplemented by default.
    async fn get_schema(
        &self,
        context: &Context,
        request: GetSchemaRequest,
    ) -> Result<GetSchemaResponse> {
        forward!(self.get_schema(context, request));
        Err(Error::unimplemented("this provider has no schema"))
    }

    /// Validates and normalises the provider's own configuration. The default accepts it as it is.
    ///
    /// Values may be unknown in a preview, and **secrets may arrive unwrapped**. A default
    /// provider's values are all strings, structured ones being JSON text. The `version` key must
    /// come back unchanged. A provider that is revived from the state does not get this call.
    async fn check_config(
        &self,
        context: &Context,
        request: CheckRequest,
    ) -> Result<CheckResponse> {
        forward!(self.check_config(context, request));
        Ok(CheckResponse::new(request.inputs))
    }

    /// Compares two checked configurations. The default leaves that to the engine.
    ///
    /// A replacement here replaces every resource of the provider. The call is also made on each
    /// upgrade, so a change of `version` must never ask for one.
    async fn diff_config(&self, context: &Context, request: DiffRequest) -> Result<DiffResponse> {
        forward!(self.diff_config(context, request));
        Ok(DiffResponse::undecided())
    }

    /// Takes the checked configuration, which is wholly known. The default ignores it.
    ///
    /// The user sees an error from here on the first resource call. If the configuration has an
    /// unknown, the engine makes neither this call nor any resource call.
    async fn configure(&self, context: &Context, request: ConfigureRequest) -> Result<()> {
        forward!(self.configure(context, request));
        Ok(())
    }

    /// Validates a resource's inputs and fills in defaults. The default accepts them as they are.
    ///
    /// What it returns is stored, and is what `diff`, `create` and `update` receive. Once a
    /// replacement is decided it runs again, with no old inputs. Only a preview has unknowns.
    async fn check(&self, context: &Context, request: CheckRequest) -> Result<CheckResponse> {
        forward!(self.check(context, request), request.urn.type_token());
        Ok(CheckResponse::new(request.inputs))
    }

    /// Decides what to do with an existing resource. The default leaves the engine to compare the
    /// inputs.
    ///
    /// It is called even if no input changed, and during a refresh. Inputs may be unknown in a
    /// preview, and in a real update that probes the dependents of a delete-before-replace.
    async fn diff(&self, context: &Context, request: DiffRequest) -> Result<DiffResponse> {
        forward!(self.diff(context, request), request.urn.type_token());
        Ok(DiffResponse::undecided())
    }

    /// Creates a resource, or in a preview predicts its outputs. Unimplemented by default.
    ///
    /// An error tells the engine that nothing exists. If something does, return
    /// [`Error::partial`].
    async fn create(&self, context: &Context, request: CreateRequest) -> Result<CreateResponse> {
        forward!(self.create(context, request), request.urn.type_token());
        Err(unsupported("create", request.urn.type_token()))
    }

    /// Reads a live resource for a refresh, an import or a program's `get`. `None` means that it
    /// does not exist. Nothing here may be unknown.
    ///
    /// The default returns the stored state unchanged, and cannot import.
    async fn read(&self, context: &Context, request: ReadRequest) -> Result<Option<ReadResponse>> {
        forward!(self.read(context, request), request.urn.type_token());
        match request.outputs {
            Some(outputs) => Ok(Some(ReadResponse::new(request.id, outputs))),
            None => Err(unsupported("import", request.urn.type_token())),
        }
    }

    /// Finds existing resources of a type whose schema has `listInputs`. The server does the paging,
    /// for which a repeated search must give the same order. Unimplemented by default.
    async fn list(
        &self,
        context: &Context,
        request: ListRequest,
        results: ListResults,
    ) -> Result<()> {
        forward!(self.list(context, request, results), &request.token);
        Err(unsupported("list", &request.token))
    }

    /// Changes a resource in place, or in a preview predicts its outputs. Unimplemented by default.
    ///
    /// It follows a `diff` that found changes, or any `diff` if the last operation failed partway.
    /// An error tells the engine that nothing changed. If something did, return
    /// [`Error::partial`].
    async fn update(&self, context: &Context, request: UpdateRequest) -> Result<UpdateResponse> {
        forward!(self.update(context, request), request.urn.type_token());
        Err(unsupported("update", request.urn.type_token()))
    }

    /// Deletes a resource; never called in a preview. After any error it stays in the state.
    ///
    /// Unimplemented by default, since success would make the engine forget a live object.
    async fn delete(&self, context: &Context, request: DeleteRequest) -> Result<()> {
        forward!(self.delete(context, request), request.urn.type_token());
        Err(unsupported("delete", request.urn.type_token()))
    }

    /// Runs a function, in previews too. The result must be wholly known. Unimplemented by default.
    async fn invoke(&self, context: &Context, request: InvokeRequest) -> Result<InvokeResponse> {
        forward!(self.invoke(context, request), &request.token);
        Err(unsupported("invoke", &request.token))
    }

    /// Builds a component, by registering it, its children and its outputs with
    /// [`Context::monitor`]. Unimplemented by default; [`Components`](crate::Components) implements
    /// it for you.
    async fn construct(
        &self,
        context: &Context,
        request: ConstructRequest,
    ) -> Result<ConstructResponse> {
        forward!(self.construct(context, request), request.urn.type_token());
        Err(unsupported("construct", request.urn.type_token()))
    }

    /// Runs a method of a resource, which may use [`Context::monitor`]. Arguments may be unknown in
    /// a preview. Unimplemented by default.
    async fn call(&self, context: &Context, request: CallRequest) -> Result<CallResponse> {
        forward!(self.call(context, request), &request.token);
        Err(unsupported("call", &request.token))
    }

    /// Returns what `pulumi convert` needs to translate another ecosystem's programs, if there is
    /// such a mapping. The provider may not be configured. The default has none.
    async fn get_mapping(
        &self,
        context: &Context,
        request: GetMappingRequest,
    ) -> Result<Option<GetMappingResponse>> {
        forward!(self.get_mapping(context, request));
        Ok(None)
    }

    /// Lists the foreign providers that [`get_mapping`](Self::get_mapping) knows. The default
    /// knows none.
    async fn get_mappings(
        &self,
        context: &Context,
        request: GetMappingsRequest,
    ) -> Result<GetMappingsResponse> {
        forward!(self.get_mappings(context, request));
        Ok(GetMappingsResponse::default())
    }

    /// The engine wants running work to stop. This runs after the calls in flight have been told
    /// through their contexts.
    ///
    /// It comes on Ctrl-C and at every normal shutdown, and may repeat. The engine gets its reply
    /// within a second even if this is still running. Release resources in
    /// [`shutdown`](Self::shutdown), not here.
    async fn cancel(&self, context: &Context) {
        forward!(self.cancel(context));
    }

    /// Releases what would outlive the process, such as a child process.
    ///
    /// It is awaited once, on SIGINT, SIGTERM or the loss of the engine. By then every call has
    /// been cancelled, and those that change something have had three seconds to end. The engine
    /// kills a plugin five seconds after its SIGINT.
    async fn shutdown(&self) {
        forward!(self.shutdown());
    }
}

impl<P: Provider> Provider for Arc<P> {
    fn inner(&self) -> Option<&dyn Provider> {
        Some(&**self)
    }
}

impl Provider for Arc<dyn Provider> {
    fn inner(&self) -> Option<&dyn Provider> {
        Some(&**self)
    }
}

pub(crate) fn unsupported(verb: &str, token: &str) -> Error {
    Error::unimplemented(format!("this provider cannot {verb} {token}"))
}
