//! `List`, the one call that streams. Its continuation token is the count of earlier results.

use ferrospan_property::Value;
use ferrospan_proto::pulumirpc as pb;
use pb::list_response::{self as reply, Response};
use prost::Message;
use prost::bytes::Bytes;
use tokio::sync::mpsc;

use super::wire::request::{present, with_bags};
use crate::{Context, Error, ListRequest, ListResults, ListedResource, Provider, Result};

/// Sends one page of results to `stream`, and returns the message that ends it, which may be empty.
pub(super) async fn answer(
    provider: &dyn Provider,
    context: &Context,
    body: Bytes,
    stream: mpsc::Sender<Result<Vec<u8>>>,
) -> Result<Vec<u8>> {
    let (message, [query]): (pb::ListRequest, _) = with_bags(body, [2])?;
    let mut request = ListRequest::new(message.token, query.unwrap_or_default());
    if request.query.values().any(Value::contains_unknown) {
        return Ok(encode(Response::Computed(reply::Computed {})));
    }
    let skipped = present(message.continuation_token).map_or(Ok(0), |it| it.parse::<usize>());
    let skipped =
        skipped.map_err(|_| Error::invalid_argument("the continuation token is not ours"))?;
    let count = |it| usize::try_from(it).ok().filter(|it| *it > 0);
    let limit = count(message.limit);
    let page = count(message.page_size).filter(|page| limit.is_none_or(|limit| *page < limit));
    let end = page.or(limit).map(|size| size.saturating_add(skipped));
    // Only one more result shows that there is another page.
    request.limit = end.map(|end| end.saturating_add(page.is_some().into()));

    let (results, mut found) = ListResults::channel();
    let relay = async {
        let mut position = 0;
        while let Some(ListedResource { id, name }) = found.recv().await {
            if Some(position) == end {
                let continuation_token = position.to_string();
                return Some(encode(Response::Continuation(reply::Continuation {
                    continuation_token,
                })));
            }
            if position >= skipped {
                let result = encode(Response::Result(reply::Result { id, name }));
                stream.send(Ok(result)).await.ok()?;
            }
            position += 1;
            if Some(position) == end && page.is_none() {
                return Some(Vec::new());
            }
        }
        None
    };
    // A full page ends the search. An error waits for the results before it.
    let (mut search, mut relay) = (
        provider.list(context, request, results),
        std::pin::pin!(relay),
    );
    let (outcome, last) = tokio::select! {
        outcome = &mut search => (outcome, relay.await),
        last = &mut relay => match last {
            Some(last) => return Ok(last),
            None => (search.await, None),
        },
    };
    last.map_or(outcome.map(|()| Vec::new()), Ok)
}

fn encode(response: Response) -> Vec<u8> {
    let response = Some(response);
    pb::ListResponse { response }.encode_to_vec()
}
