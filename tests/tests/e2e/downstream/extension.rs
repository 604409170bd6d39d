use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use ferrospan_proto::pulumirpc::resource_provider_client::ResourceProviderClient;
use ferrospan_proto::pulumirpc::{DeleteRequest as Delete, GetSchemaRequest as GetSchema};
use ferrospan_provider::native::Native;
use ferrospan_provider::{
    Context, DeleteRequest, Error, Provider, Result, Rpc, Server, Version, async_trait,
};
use tower::util::MapRequestLayer;

/// Any provider, but for one call.
struct NoDeletes<P>(P);

#[async_trait]
impl<P: Provider> Provider for NoDeletes<P> {
    fn inner(&self) -> Option<&dyn Provider> {
        Some(&self.0)
    }

    async fn delete(&self, _: &Context, request: DeleteRequest) -> Result<()> {
        Err(Error::failed(format!(
            "{} may not be deleted",
            request.urn.name()
        )))
    }
}

#[tokio::test]
async fn a_wrapper_overrides_one_call_and_a_layer_sees_them_all() {
    static CHANGES: AtomicUsize = AtomicUsize::new(0);
    let count_changes = MapRequestLayer::new(|rpc: Rpc| {
        CHANGES.fetch_add(rpc.method.is_change().into(), SeqCst);
        rpc
    });
    let provider = NoDeletes(Native::new("acme", Version::new(1, 0, 0)));
    let server = Server::bind(Arc::new(provider))
        .await
        .unwrap()
        .with_layer(count_changes);
    let address = format!("http://127.0.0.1:{}", server.port());
    tokio::spawn(server.run(std::future::pending()));

    let mut client = ResourceProviderClient::connect(address).await.unwrap();
    let schema = client.get_schema(GetSchema::default()).await.unwrap();
    assert!(schema.into_inner().schema.contains(r#""name":"acme""#));
    let delete = Delete {
        urn: "urn:pulumi:dev::shop::acme:index:Bucket::logs".into(),
        ..Delete::default()
    };
    let refusal = client.delete(delete).await.unwrap_err();
    assert_eq!(refusal.message(), "logs may not be deleted");
    assert_eq!(CHANGES.load(SeqCst), 1);
}
