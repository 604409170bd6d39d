use std::sync::Arc;

use ferrospan_property::Value;
use ferrospan_proto::pulumirpc as pb;
use ferrospan_provider::*;
use pb::list_response::Response;
use tokio::sync::Notify;

use crate::harness::{Client, connect, wire};

/// Finds five resources, and then waits for word before it fails.
struct Five(Arc<Notify>);

#[async_trait]
impl Provider for Five {
    async fn list(&self, _: &Context, _: ListRequest, results: ListResults) -> Result<()> {
        for id in 0..5 {
            results.send(id.to_string(), "").await?;
        }
        self.0.notified().await;
        Err(Error::failed("the sixth is lost"))
    }
}

async fn page(client: &mut Client, request: pb::ListRequest) -> String {
    let (mut replies, mut text) = (
        client.list(request).await.unwrap().into_inner(),
        String::new(),
    );
    while let Some(reply) = replies.message().await.unwrap() {
        text += &match reply.response.unwrap() {
            Response::Result(result) => result.id,
            Response::Continuation(next) => format!(" from {}", next.continuation_token),
            Response::Computed(_) => "unknown".into(),
        };
    }
    text
}

#[tokio::test]
async fn results_come_in_pages_up_to_the_limit() {
    let mut client = connect(Five(Arc::default())).await;
    for (limit, page_size, token, expected) in [
        (3, 0, "", "012"),
        (0, 2, "", "01 from 2"),
        (3, 2, "2", "23 from 4"),
        (1, 2, "4", "4"),
    ] {
        let request = pb::ListRequest {
            limit,
            page_size,
            continuation_token: token.into(),
            ..Default::default()
        };
        assert_eq!(page(&mut client, request).await, expected);
    }
    let unknown = pb::ListRequest {
        query: wire("name", Value::Unknown),
        ..Default::default()
    };
    assert_eq!(page(&mut client, unknown).await, "unknown");
}

#[tokio::test]
async fn each_result_arrives_before_the_search_ends() {
    let word = Arc::new(Notify::new());
    let mut client = connect(Five(word.clone())).await;
    let mut replies = client
        .list(pb::ListRequest::default())
        .await
        .unwrap()
        .into_inner();
    for _ in 0..5 {
        assert!(replies.message().await.unwrap().is_some());
    }
    word.notify_one();
    assert_eq!(
        replies.message().await.unwrap_err().message(),
        "the sixth is lost"
    );
}
