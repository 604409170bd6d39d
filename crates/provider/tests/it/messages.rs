//! Each field of each call arrives where it should, and so does each field of its reply.

use std::time::Duration;

use ferrospan_diff::{Diff, Entry, Kind};
use ferrospan_property::{Map, Path, ResourceId, ResourceReference, Value};
use ferrospan_proto::pulumirpc as pb;
use ferrospan_provider::*;
use tonic::Code;

use crate::harness::{Bare, URN, bag, connect, create_request, urn, wire};

fn path(text: &str) -> Path {
    text.parse().unwrap()
}

/// A request for the resource [`URN`] with the given fields.
macro_rules! request {
    ($message:ident { $($field:ident: $value:expr),* $(,)? }) => {
        pb::$message { urn: URN.into(), $($field: $value,)* ..Default::default() }
    };
}

/// Knows what each test sends. A failed assertion fails the call.
struct Expectant;

#[async_trait]
impl Provider for Expectant {
    fn version(&self) -> Option<Version> {
        Some(Version::new(1, 2, 3))
    }

    async fn parameterize(
        &self,
        _: &Context,
        request: ParameterizeRequest,
    ) -> Result<ParameterizeResponse> {
        Ok(match request.parameters {
            Parameters::Args(args) => {
                ParameterizeResponse::new(args.join("+"), Version::new(0, 1, 0))
            }
            Parameters::Value {
                name,
                version,
                value,
            } => {
                assert_eq!(value, b"saved");
                ParameterizeResponse::new(name, version)
            }
        })
    }

    async fn get_schema(
        &self,
        _: &Context,
        request: GetSchemaRequest,
    ) -> Result<GetSchemaResponse> {
        let package = request.subpackage_name.zip(request.subpackage_version);
        let schema = package.map_or("base".into(), |(name, version)| format!("{name}@{version}"));
        Ok(GetSchemaResponse::new(schema))
    }

    async fn get_mapping(
        &self,
        _: &Context,
        request: GetMappingRequest,
    ) -> Result<Option<GetMappingResponse>> {
        Ok(request
            .provider
            .map(|name| GetMappingResponse::new(name, request.key)))
    }

    async fn get_mappings(
        &self,
        _: &Context,
        request: GetMappingsRequest,
    ) -> Result<GetMappingsResponse> {
        Ok(GetMappingsResponse::new(vec![request.key]))
    }

    async fn configure(&self, context: &Context, request: ConfigureRequest) -> Result<()> {
        assert_eq!(request.config, bag("token", Value::secret("t")));
        assert_eq!(context.urn(), Some(&urn()));
        Ok(())
    }

    async fn check(&self, _: &Context, request: CheckRequest) -> Result<CheckResponse> {
        let mut expected = CheckRequest::new(urn(), bag("new", Value::Unknown));
        expected.old_inputs = bag("old", 1);
        expected.old_outputs = Some(bag("out", 2));
        expected.random_seed = vec![7];
        expected.autonaming = Some(Autonaming::Enforce("exact".into()));
        assert_eq!(request, expected);
        let failures = [
            CheckFailure::at(path("a[0]"), "bad"),
            CheckFailure::new("worse"),
        ];
        Ok(CheckResponse::new(request.inputs).with_failures(failures))
    }

    async fn diff(&self, _: &Context, request: DiffRequest) -> Result<DiffResponse> {
        let mut expected = DiffRequest::new(urn(), "id", bag("out", 1), bag("new", 2));
        expected.old_inputs = bag("old", 3);
        expected.ignore_changes = vec![path("tags[*]")];
        assert_eq!(request, expected);
        let mut response = DiffResponse::from(Diff::from_iter([
            (path("list[0]"), Entry::in_inputs(Kind::Add)),
            (path("list[1]"), Kind::Delete.into()),
            (Path::from_iter(["tags", "a\\"]), Kind::Add.into()),
            (Path::from_iter(["tags", "b\\"]), Kind::DeleteReplace.into()),
        ]));
        response.delete_before_replace = true;
        Ok(response)
    }

    async fn diff_config(&self, _: &Context, _: DiffRequest) -> Result<DiffResponse> {
        Ok(Diff::from_iter([(Path::root(), Kind::UpdateReplace)]).into())
    }

    async fn create(&self, _: &Context, request: CreateRequest) -> Result<CreateResponse> {
        assert_eq!((request.preview, request.timeout), (true, None));
        Ok(CreateResponse::new("id", request.inputs))
    }

    async fn read(&self, _: &Context, request: ReadRequest) -> Result<Option<ReadResponse>> {
        Ok(request.outputs.map(|outputs| {
            let mut response = ReadResponse::new(request.id, outputs);
            response.inputs = request.inputs;
            response
        }))
    }

    async fn update(&self, _: &Context, request: UpdateRequest) -> Result<UpdateResponse> {
        let mut expected = UpdateRequest::new(urn(), "id", bag("out", 1), bag("new", 2));
        expected.old_inputs = bag("old", 3);
        expected.ignore_changes = vec![path("a")];
        expected.timeout = Some(Duration::from_millis(1500));
        assert_eq!(request, expected);
        Ok(UpdateResponse::new(request.inputs))
    }

    async fn delete(&self, _: &Context, request: DeleteRequest) -> Result<()> {
        let mut expected = DeleteRequest::new(urn(), "id", bag("out", 1));
        expected.inputs = bag("old", 2);
        expected.timeout = Some(Duration::from_secs(60));
        assert_eq!(request, expected);
        Ok(())
    }

    async fn invoke(&self, _: &Context, request: InvokeRequest) -> Result<InvokeResponse> {
        assert_eq!((request.token.as_str(), request.preview), ("a:b:f", true));
        Ok(InvokeResponse::new(request.args))
    }

    async fn call(&self, _: &Context, request: CallRequest) -> Result<CallResponse> {
        let receiver = request.receiver().unwrap().urn.name();
        Ok(CallResponse::new(bag(&request.token, receiver)))
    }
}

#[tokio::test]
async fn defaults_pass_inputs_through_and_never_pretend_to_change_anything() {
    let mut client = connect(Bare).await;
    let check = request!(CheckRequest { news: wire("a", 1) });
    let config = client
        .check_config(check.clone())
        .await
        .unwrap()
        .into_inner();
    assert_eq!(config.inputs, wire("a", 1));
    assert_eq!(client.check(check).await.unwrap().into_inner(), config);
    let diff = client.diff(request!(DiffRequest {})).await.unwrap();
    assert_eq!(diff.into_inner(), pb::DiffResponse::default());
    let refresh = request!(ReadRequest {
        id: "id".into(),
        properties: wire("a", 1)
    });
    assert_eq!(
        client.read(refresh).await.unwrap().into_inner().properties,
        wire("a", 1)
    );

    for refusal in [
        client.create(create_request()).await.unwrap_err(),
        client.read(request!(ReadRequest {})).await.unwrap_err(),
        client.update(request!(UpdateRequest {})).await.unwrap_err(),
        client.delete(request!(DeleteRequest {})).await.unwrap_err(),
        client
            .construct(pb::ConstructRequest::default())
            .await
            .unwrap_err(),
        client
            .check_config2(request!(CheckConfigRequest {}))
            .await
            .unwrap_err(),
    ] {
        assert_eq!(refusal.code(), Code::Unimplemented, "{refusal}");
    }
}

#[tokio::test]
async fn handshake_and_configure_claim_the_same() {
    let mut client = connect(Expectant).await;
    let hello = client
        .handshake(pb::ProviderHandshakeRequest::default())
        .await;
    let configure = pb::ConfigureRequest {
        args: wire("token", Value::secret("t")),
        urn: Some(URN.into()),
        ..Default::default()
    };
    let configured = client.configure(configure).await.unwrap().into_inner();
    let hello = hello.unwrap().into_inner();
    assert!(hello.accept_secrets && configured.accept_secrets);
    assert!(hello.accept_resources && configured.accept_resources);
    assert!(
        hello.supports_autonaming_configuration && configured.supports_autonaming_configuration
    );
    assert!(!hello.accept_outputs && !configured.accept_outputs && configured.supports_preview);
    assert_eq!(
        client.get_plugin_info(()).await.unwrap().get_ref().version,
        "1.2.3"
    );
}

#[tokio::test]
async fn parameterize_in_both_forms() {
    use pb::parameterize_request::{Parameters, ParametersArgs, ParametersValue};

    let client = connect(Expectant).await;
    let send = async |parameters| {
        let reply = client
            .clone()
            .parameterize(pb::ParameterizeRequest { parameters })
            .await;
        let reply = reply.map_err(|status| status.code())?.into_inner();
        Ok(format!("{} {}", reply.name, reply.version))
    };
    let saved = |version: &str| {
        let (name, version, value) = ("pkg".into(), version.into(), b"saved".into());
        Some(Parameters::Value(ParametersValue {
            name,
            version,
            value,
        }))
    };
    let args = Parameters::Args(ParametersArgs {
        args: vec!["a".into(), "b".into()],
    });
    assert_eq!(send(Some(args)).await, Ok("a+b 0.1.0".into()));
    assert_eq!(send(saved("2.0.0-rc.1")).await, Ok("pkg 2.0.0-rc.1".into()));
    assert_eq!(send(saved("two")).await, Err(Code::InvalidArgument));
    assert_eq!(send(None).await, Err(Code::InvalidArgument));
}

#[tokio::test]
async fn schemas_and_mappings() {
    let mut client = connect(Expectant).await;
    let mut request = pb::GetSchemaRequest::default();
    assert_eq!(
        client
            .get_schema(request.clone())
            .await
            .unwrap()
            .get_ref()
            .schema,
        "base"
    );
    (request.subpackage_name, request.subpackage_version) = ("pkg".into(), "2.0.0".into());
    assert_eq!(
        client.get_schema(request).await.unwrap().get_ref().schema,
        "pkg@2.0.0"
    );

    for (provider, data) in [("aws", "tf"), ("", "")] {
        let request = pb::GetMappingRequest {
            key: "tf".into(),
            provider: provider.into(),
        };
        let mapping = client.get_mapping(request).await.unwrap().into_inner();
        assert_eq!(
            (mapping.provider, mapping.data),
            (provider.into(), data.into())
        );
    }
    let mappings = client
        .get_mappings(pb::GetMappingsRequest { key: "tf".into() })
        .await;
    assert_eq!(mappings.unwrap().get_ref().providers, ["tf"]);
}

#[tokio::test]
async fn check() {
    use pb::check_request::{AutonamingOptions, autonaming_options::Mode};

    let request = request!(CheckRequest {
        olds: wire("old", 1),
        news: wire("new", Value::Unknown),
        old_outputs: wire("out", 2),
        random_seed: vec![7],
        autonaming: Some(AutonamingOptions {
            proposed_name: "exact".into(),
            mode: Mode::Enforce.into()
        }),
    });
    let reply = connect(Expectant)
        .await
        .check(request)
        .await
        .unwrap()
        .into_inner();
    assert_eq!(reply.inputs, wire("new", Value::Unknown));
    let failures = reply
        .failures
        .iter()
        .map(|f| (f.property.as_str(), f.reason.as_str()));
    assert_eq!(Vec::from_iter(failures), [("a[0]", "bad"), ("", "worse")]);
}

#[tokio::test]
async fn a_diff_has_only_paths_that_the_engine_can_read_and_keeps_its_verdict() {
    let mut client = connect(Expectant).await;
    let request = request!(DiffRequest {
        id: "id".into(),
        olds: wire("out", 1),
        news: wire("new", 2),
        old_inputs: wire("old", 3),
        ignore_changes: vec!["tags.*".into(), String::new()],
    });
    let reply = client.diff(request).await.unwrap().into_inner();
    assert_eq!(reply.changes().as_str_name(), "DIFF_SOME");
    assert_eq!(reply.diffs, ["list", "tags"]);
    assert_eq!(reply.replaces, ["tags"]);
    assert!(reply.has_detailed_diff && reply.delete_before_replace);
    let entries = reply.detailed_diff.iter();
    let entries = entries.map(|(path, e)| (path.as_str(), e.kind().as_str_name(), e.input_diff));
    assert_eq!(
        Vec::from_iter(entries),
        [
            ("list[0]", "ADD", true),
            ("list[1]", "DELETE", false),
            ("tags", "UPDATE_REPLACE", false)
        ]
    );

    let pathless = client
        .diff_config(request!(DiffRequest {}))
        .await
        .unwrap()
        .into_inner();
    assert!(pathless.detailed_diff.is_empty() && !pathless.replaces.is_empty());
}

#[tokio::test]
async fn create_update_and_delete() {
    let mut client = connect(Expectant).await;
    let pending = wire("a", Value::secret(Value::Unknown));
    let create = request!(CreateRequest {
        properties: pending.clone(),
        preview: true
    });
    let created = client.create(create).await.unwrap().into_inner();
    assert_eq!((created.id.as_str(), created.properties), ("id", pending));

    let update = request!(UpdateRequest {
        id: "id".into(),
        olds: wire("out", 1),
        news: wire("new", 2),
        old_inputs: wire("old", 3),
        ignore_changes: vec!["a".into()],
        timeout: 1.5,
    });
    assert_eq!(
        client.update(update).await.unwrap().into_inner().properties,
        wire("new", 2)
    );

    let delete = request!(DeleteRequest {
        id: "id".into(),
        properties: wire("out", 1),
        old_inputs: wire("old", 2),
        timeout: 60.0,
    });
    client.delete(delete).await.unwrap();
}

#[tokio::test]
async fn read_tells_an_absent_bag_from_an_empty_one() {
    let client = connect(Expectant).await;
    let read = async |id: &str, properties, inputs| {
        let request = request!(ReadRequest {
            id: id.into(),
            properties: properties,
            inputs: inputs
        });
        client
            .clone()
            .read(request)
            .await
            .map(tonic::Response::into_inner)
    };
    let empty = Some(prost_types::Struct::default());
    assert_eq!(
        read("id", None, None).await.unwrap(),
        pb::ReadResponse::default()
    );
    for inputs in [None, empty.clone(), wire("a", 1)] {
        let found = read("id", empty.clone(), inputs.clone()).await.unwrap();
        assert_eq!((&found.properties, found.inputs), (&empty, inputs));
    }
    let nameless = read("", empty, None).await.unwrap_err();
    assert!(nameless.message().contains("no ID"), "{nameless}");
}

#[tokio::test]
async fn invoke_and_call() {
    let mut client = connect(Expectant).await;
    let invoke = pb::InvokeRequest {
        tok: "a:b:f".into(),
        args: wire("a", 1),
        preview: true,
    };
    assert_eq!(
        client.invoke(invoke).await.unwrap().into_inner().r#return,
        wire("a", 1)
    );
    let call = pb::CallRequest {
        tok: "a:b:C/m".into(),
        args: wire(
            "__self__",
            ResourceReference::new(urn(), ResourceId::Component),
        ),
        ..Default::default()
    };
    assert_eq!(
        client.call(call).await.unwrap().into_inner().r#return,
        wire("a:b:C/m", "thing")
    );
}

#[test]
fn configuration_that_arrives_unwrapped_is_not_in_debug_output() {
    let config = bag("token", "hunter2");
    let check = CheckRequest::new(urn(), config.clone());
    let diff = DiffRequest::new(urn(), "id", Map::new(), config.clone());
    let shown = format!("{check:?} {diff:?} {:?}", CheckResponse::new(config));
    assert!(
        shown.contains("token") && !shown.contains("hunter2"),
        "{shown}"
    );
}
