use std::sync::Arc;

use ferrospan_property::{MAX_DEPTH, Map, Value, proto};
use ferrospan_proto::pulumirpc as pb;
use ferrospan_provider::*;
use prost::Message;
use prost::bytes::Bytes;
use tonic::{Code, Request, Status};

use crate::harness::{Bare, Plugin, URN, bag, connect, wire};

/// A `CheckRequest` or `CheckResponse` with its inputs as bytes, for what prost could not nest.
#[derive(Clone, Message)]
struct ShallowRequest {
    #[prost(string, tag = "1")]
    urn: String,
    #[prost(bytes = "vec", tag = "3")]
    news: Vec<u8>,
}

#[derive(Message)]
struct ShallowResponse {
    #[prost(bytes = "bytes", tag = "1")]
    inputs: Bytes,
}

async fn check(news: Vec<u8>) -> Result<Map, Status> {
    let plugin = Plugin::start(Arc::new(Bare)).await;
    let mut grpc = tonic::client::Grpc::new(plugin.channel);
    grpc.ready().await.unwrap();
    let request = Request::new(ShallowRequest {
        urn: URN.into(),
        news,
    });
    let path = "/pulumirpc.ResourceProvider/Check".parse().unwrap();
    let reply = grpc
        .unary(request, path, tonic_prost::ProstCodec::default())
        .await;
    let reply: ShallowResponse = reply?.into_inner();
    Ok(proto::from_bytes(reply.inputs).unwrap())
}

#[tokio::test]
async fn values_nest_up_to_the_stated_depth() {
    let deepest = (1..MAX_DEPTH).fold(bag("a", 1), |inner, _| bag("a", inner));
    let encoded = proto::to_struct(&deepest).unwrap();
    assert_eq!(check(encoded.encode_to_vec()).await.unwrap(), deepest);

    let kind = prost_types::value::Kind::StructValue(encoded);
    let fields = [("top".to_owned(), kind.into())].into();
    let status = check(prost_types::Struct { fields }.encode_to_vec())
        .await
        .unwrap_err();
    assert_eq!(status.code(), Code::InvalidArgument);
    assert!(status.message().starts_with("top.a.a"), "{status}");
    assert!(status.message().ends_with("at most 256 levels deep"));
}

#[tokio::test]
async fn messages_far_beyond_grpcs_default_pass_both_ways() {
    let news = wire("body", Value::from("x".repeat(32 << 20)));
    let request = pb::CheckRequest {
        urn: URN.into(),
        news: news.clone(),
        ..Default::default()
    };
    let reply = connect(Bare).await.check(request).await.unwrap();
    assert!(reply.into_inner().inputs == news);
}

#[tokio::test]
async fn a_reply_over_the_limit_is_explained() {
    struct Verbose;

    #[async_trait]
    impl Provider for Verbose {
        async fn get_mapping(
            &self,
            _: &Context,
            _: GetMappingRequest,
        ) -> Result<Option<GetMappingResponse>> {
            Ok(Some(GetMappingResponse::new(
                "big",
                vec![0; MAX_MESSAGE_BYTES],
            )))
        }
    }

    let reply = connect(Verbose)
        .await
        .get_mapping(pb::GetMappingRequest::default())
        .await;
    assert_eq!(
        reply.map(drop).unwrap_err().message(),
        "the reply to GetMapping takes 401 MiB, and Pulumi accepts at most 400 MiB"
    );
}
