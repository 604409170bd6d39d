//! Providers that pass calls on to others.

use std::sync::Arc;

use semver::Version;

use crate::message::*;
use crate::{Context, Provider, Result};

/// Implements [`Provider`] with the methods in the last braces, and gives each of those listed
/// before them to the provider that its expression picks. There `$this` is `self`.
macro_rules! forwarding_provider {
    (
        impl[$($generics:tt)*] $provider:ty where |$this:ident, $request:ident| {
            $($method:ident($input:ty) -> $output:ty => $target:expr;)*
        }
        { $($own:tt)* }
    ) => {
        #[async_trait::async_trait]
        impl<$($generics)*> Provider for $provider {
            $($own)*

            $(async fn $method(&self, context: &Context, $request: $input) -> Result<$output> {
                let $this = self;
                let target = &($target);
                target.$method(context, $request).await
            })*
        }
    };
}

pub(crate) use forwarding_provider;

forwarding_provider! {
    impl[P: Provider + ?Sized] Arc<P> where |this, request| {
        parameterize(ParameterizeRequest) -> ParameterizeResponse => **this;
        get_schema(GetSchemaRequest) -> GetSchemaResponse => **this;
        check_config(CheckRequest) -> CheckResponse => **this;
        diff_config(DiffRequest) -> DiffResponse => **this;
        configure(ConfigureRequest) -> () => **this;
        check(CheckRequest) -> CheckResponse => **this;
        diff(DiffRequest) -> DiffResponse => **this;
        create(CreateRequest) -> CreateResponse => **this;
        read(ReadRequest) -> Option<ReadResponse> => **this;
        update(UpdateRequest) -> UpdateResponse => **this;
        delete(DeleteRequest) -> () => **this;
        invoke(InvokeRequest) -> InvokeResponse => **this;
        construct(ConstructRequest) -> ConstructResponse => **this;
        call(CallRequest) -> CallResponse => **this;
        get_mapping(GetMappingRequest) -> Option<GetMappingResponse> => **this;
        get_mappings(GetMappingsRequest) -> GetMappingsResponse => **this;
    }
    {
        fn version(&self) -> Option<Version> {
            (**self).version()
        }

        async fn handshake(&self, context: &Context) -> Result<HandshakeResponse> {
            (**self).handshake(context).await
        }

        async fn cancel(&self, context: &Context) {
            (**self).cancel(context).await;
        }

        async fn shutdown(&self) {
            (**self).shutdown().await;
        }
    }
}
