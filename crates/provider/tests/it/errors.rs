use ferrospan_property::{Map, Value};
use ferrospan_proto::pulumirpc as pb;
use ferrospan_provider::*;
use tonic::{Code, Status};

use crate::harness::{URN, bag, connect, create_request, detail, wire};

/// Answers every create and update with the same outputs or error.
struct Fixed(Result<Map>);

#[async_trait]
impl Provider for Fixed {
    async fn create(&self, _: &Context, _: CreateRequest) -> Result<CreateResponse> {
        Ok(CreateResponse::new("made", self.0.clone()?))
    }

    async fn update(&self, _: &Context, _: UpdateRequest) -> Result<UpdateResponse> {
        Ok(UpdateResponse::new(self.0.clone()?))
    }

    async fn delete(&self, _: &Context, request: DeleteRequest) -> Result<()> {
        panic!("no such thing as {}", request.urn.name());
    }
}

async fn failure(answer: Result<Map>) -> Status {
    let mut client = connect(Fixed(answer)).await;
    client.create(create_request()).await.unwrap_err()
}

fn init_failed(status: &Status) -> pb::ErrorResourceInitFailed {
    detail(status, "ErrorResourceInitFailed")
}

#[tokio::test]
async fn each_kind_has_its_code_and_the_message_arrives_as_written() {
    let text = "100% of \"naïve\"\n\ttext, %41";
    for (error, code) in [
        (Error::failed(text), Code::Unknown),
        (Error::invalid_argument(text), Code::InvalidArgument),
        (Error::failed_precondition(text), Code::FailedPrecondition),
        (Error::unimplemented(text), Code::Unimplemented),
        (Error::internal(text), Code::Internal),
    ] {
        let status = failure(Err(error)).await;
        assert_eq!((status.code(), status.message()), (code, text));
    }
}

#[tokio::test]
async fn a_huge_message_keeps_both_its_ends() {
    let text = format!("start{}end", "é".repeat(10 << 20));
    let status = failure(Err(Error::failed(text))).await;
    let message = status.message();
    assert!(message.starts_with("starté") && message.ends_with("éend"));
    assert!(message.contains("bytes left out") && message.len() < 33 << 10);
}

#[tokio::test]
async fn missing_keys_are_a_detail() {
    let error = Error::missing_config(vec![MissingKey::new("aws:region", "Where.")]);
    let status = failure(Err(error)).await;
    assert_eq!(
        status.message(),
        "missing required configuration: aws:region"
    );
    let missing: pb::ConfigureErrorMissingKeys = detail(&status, "ConfigureErrorMissingKeys");
    let key = &missing.missing_keys[0];
    assert_eq!([&key.name, &key.description], ["aws:region", "Where."]);
}

#[tokio::test]
async fn a_partial_failure_carries_the_state() {
    let state = PartialState::new("id", bag("key", Value::secret("k")), "timed out");
    let status = failure(Err(Error::partial(state.with_inputs(bag("a", 1))))).await;
    let expected = pb::ErrorResourceInitFailed {
        id: "id".into(),
        properties: wire("key", Value::secret("k")),
        inputs: wire("a", 1),
        reasons: vec!["timed out".into()],
        ..Default::default()
    };
    assert_eq!(init_failed(&status), expected);
}

#[tokio::test]
async fn a_partial_failure_too_large_for_trailers_loses_only_its_largest_outputs() {
    let mut outputs = bag("big", "x".repeat(20 << 20));
    outputs.insert("small".into(), 1.into());
    let status = failure(Err(Error::partial(PartialState::new("id", outputs, "no")))).await;
    let recorded = init_failed(&status);
    assert_eq!(recorded.properties, wire("small", 1));
    assert!(recorded.reasons[1].ends_with("`pulumi refresh`: big"));
}

#[tokio::test]
async fn an_object_whose_outputs_cannot_be_stored_is_still_recorded() {
    let reserved = bag("4dabf18193072939515e22adb298388d", "mine");
    for bad in [f64::NAN.into(), Value::Unknown, reserved.into()] {
        let outputs = Map::from([("bad".into(), bad), ("good".into(), 1.into())]);
        let mut client = connect(Fixed(Ok(outputs))).await;
        let update = pb::UpdateRequest {
            id: "made".into(),
            urn: URN.into(),
            ..Default::default()
        };
        for status in [
            client.create(create_request()).await.unwrap_err(),
            client.update(update).await.unwrap_err(),
        ] {
            let recorded = init_failed(&status);
            assert_eq!(
                (recorded.id, recorded.properties),
                ("made".into(), wire("good", 1))
            );
            assert!(recorded.reasons[1].ends_with(": bad"), "{status}");
        }
    }
}

#[tokio::test]
async fn a_preview_that_cannot_be_sent_records_nothing() {
    let mut client = connect(Fixed(Ok(bag("ratio", f64::NAN)))).await;
    let preview = pb::CreateRequest {
        preview: true,
        ..create_request()
    };
    let status = client.create(preview).await.unwrap_err();
    assert!(status.message().contains("ratio: ") && status.details().is_empty());
}

#[tokio::test]
async fn a_panic_fails_only_its_own_call() {
    let mut client = connect(Fixed(Ok(Map::new()))).await;
    let delete = pb::DeleteRequest {
        urn: URN.into(),
        ..Default::default()
    };
    let status = client.delete(delete).await.unwrap_err();
    assert_eq!(status.code(), Code::Internal);
    assert!(
        status
            .message()
            .contains("panicked in Delete: no such thing as thing")
    );
    assert_eq!(
        client.create(create_request()).await.unwrap().get_ref().id,
        "made"
    );
}

#[tokio::test]
async fn a_malformed_request_is_refused_with_its_place() {
    let mut client = connect(Fixed(Ok(Map::new()))).await;
    let fields = [("size".to_owned(), prost_types::Value::default())].into();
    let properties = Some(prost_types::Struct { fields });
    for (request, cause) in [
        (
            pb::CreateRequest {
                properties,
                ..create_request()
            },
            "size: the value has no kind",
        ),
        (pb::CreateRequest::default(), "is not a URN"),
    ] {
        let status = client.create(request).await.unwrap_err();
        assert_eq!(status.code(), Code::InvalidArgument);
        assert!(status.message().contains(cause), "{status}");
    }
}
