//! The server, as the engine sees it.

use ferrospan_property::{Map, Value, proto};
use ferrospan_proto::pulumirpc as pb;
use ferrospan_transforms::{Callbacks, Handle, Invocation, Registration, Transform};
use pb::alias::spec::Parent;
use pb::callbacks_client::CallbacksClient;
use pb::register_resource_request::{CustomTimeouts, ResourceHooksBinding};
use prost::Message;

const URN: &str = "urn:pulumi:dev::shop::pulumi:providers:aws::east";

async fn invoke(handle: &Handle, request: Vec<u8>) -> Result<Vec<u8>, tonic::Status> {
    let address = format!("http://{}", handle.target());
    let mut client = CallbacksClient::connect(address).await.unwrap();
    let token = handle.expose_token().to_owned();
    let reply = client
        .invoke(pb::CallbackInvokeRequest { token, request })
        .await?;
    Ok(reply.into_inner().response)
}

async fn ask(transform: impl Transform, request: Vec<u8>) -> Vec<u8> {
    let server = Callbacks::bind().await.unwrap();
    invoke(&server.register(transform).unwrap(), request)
        .await
        .unwrap()
}

fn request(options: &[u8]) -> Vec<u8> {
    let request = pb::TransformRequest {
        r#type: "aws:s3:Bucket".into(),
        name: "logs".into(),
        ..Default::default()
    };
    let mut request = request.encode_to_vec();
    append_field(6, options, &mut request);
    request
}

/// Names each field, so that a new option must be added here.
fn every_option() -> pb::TransformResourceOptions {
    let list = |text: &str| vec![text.to_owned()];
    let spec = |parent| {
        pb::alias::Alias::Spec(pb::alias::Spec {
            name: "name".into(),
            r#type: "type".into(),
            stack: "stack".into(),
            project: "project".into(),
            parent,
        })
    };
    let aliases = [
        pb::alias::Alias::Urn(URN.into()),
        spec(None),
        spec(Some(Parent::NoParent(true))),
        spec(Some(Parent::ParentUrn(URN.into()))),
    ];
    pb::TransformResourceOptions {
        depends_on: list(&format!("{URN}-1")),
        protect: Some(false),
        ignore_changes: list("tags[\"a\"]"),
        replace_on_changes: list("#initerror"),
        version: "1.2.3".into(),
        aliases: aliases.map(|alias| pb::Alias { alias: Some(alias) }).into(),
        provider: format!("{URN}::id"),
        custom_timeouts: Some(CustomTimeouts {
            create: "1m".into(),
            update: "2m".into(),
            delete: "3m".into(),
            read: "4m".into(),
        }),
        plugin_download_url: "https://example.com".into(),
        retain_on_delete: Some(true),
        deleted_with: format!("{URN}-2"),
        delete_before_replace: Some(false),
        additional_secret_outputs: list("arn"),
        providers: [("aws".into(), format!("{URN}::other"))].into(),
        plugin_checksums: [("linux-amd64".into(), vec![1, 2])].into(),
        hooks: Some(ResourceHooksBinding {
            before_create: list("a"),
            after_create: list("b"),
            before_update: list("c"),
            after_update: list("d"),
            before_delete: list("e"),
            after_delete: list("f"),
            on_error: list("g"),
        }),
        import: "bucket-1".into(),
        hide_diff: list("policy"),
        replace_with: list(&format!("{URN}-3")),
        replacement_trigger: Value::secret("hunter2").to_proto().ok(),
    }
}

#[tokio::test]
async fn a_transform_that_changes_nothing_answers_nothing() {
    let identity = |resource: Registration| async {
        assert!(!format!("{resource:?}").contains("hunter2"));
        Ok(resource)
    };
    assert!(
        ask(identity, request(&every_option().encode_to_vec()))
            .await
            .is_empty()
    );
}

#[tokio::test]
async fn every_option_can_be_read_written_and_cleared() {
    let (sender, read) = std::sync::mpsc::channel();
    let clear = move |mut resource: Registration| {
        sender.send(std::mem::take(&mut resource.options)).unwrap();
        async { Ok(resource) }
    };
    let cleared = ask(clear, request(&every_option().encode_to_vec())).await;
    let cleared = pb::TransformResponse::decode(&cleared[..]).unwrap();
    assert_eq!(cleared.options, Some(Default::default()));
    assert_eq!(cleared.properties, None);

    let options = read.recv().unwrap();
    let write = move |mut resource: Registration| {
        resource.options = options.clone();
        async { Ok(resource) }
    };
    let written = pb::TransformResponse::decode(&ask(write, request(&[])).await[..]).unwrap();
    assert_eq!(written.options, Some(every_option()));
}

#[tokio::test]
async fn a_newer_engines_options_survive_an_edit_and_a_hop() {
    let mut timeouts = Vec::new();
    append_field(1, "5m".as_bytes(), &mut timeouts);
    append_field(9, "a new timeout".as_bytes(), &mut timeouts);
    let mut options = Vec::new();
    append_field(8, &timeouts, &mut options);
    append_field(99, "a new option".as_bytes(), &mut options);

    let protect = |mut resource: Registration| async {
        resource.options.protect = Some(true);
        Ok(resource)
    };
    let far = Callbacks::bind().await.unwrap();
    let response = ask(far.register(protect).unwrap(), request(&options)).await;

    let protected = pb::TransformResourceOptions {
        protect: Some(true),
        ..Default::default()
    };
    let mut expected = Vec::new();
    append_field(
        2,
        &[protected.encode_to_vec(), options].concat(),
        &mut expected,
    );
    assert_eq!(response, expected);
}

#[tokio::test]
async fn an_invoke_transform_changes_arguments_and_options() {
    let pin = |mut function: Invocation| async {
        assert_eq!(function.token(), "aws:index:getAmi");
        function.args.insert("owner".into(), "self".into());
        function.options.version = Some("6.0.0".into());
        Ok(function)
    };
    let mut options = pb::TransformInvokeOptions {
        provider: format!("{URN}::id"),
        ..Default::default()
    };
    let request = pb::TransformInvokeRequest {
        token: "aws:index:getAmi".into(),
        args: None,
        options: Some(options.clone()),
    };
    let server = Callbacks::bind().await.unwrap();
    let handle = server.register::<Invocation>(server.register(pin).unwrap());
    let response = invoke(&handle.unwrap(), request.encode_to_vec())
        .await
        .unwrap();
    let response = pb::TransformInvokeResponse::decode(&response[..]).unwrap();
    options.version = "6.0.0".into();
    assert_eq!(response.options, Some(options));
    let args = proto::from_struct(response.args.unwrap()).unwrap();
    assert_eq!(args, Map::from([("owner".into(), "self".into())]));
}

#[tokio::test]
async fn a_malformed_request_is_an_error() {
    let server = Callbacks::bind().await.unwrap();
    let handle = server
        .register(|resource: Registration| async { Ok(resource) })
        .unwrap();
    let status = invoke(&handle, vec![0xff; 3]).await.unwrap_err();
    assert!(
        status
            .message()
            .starts_with("cannot read a transform's message"),
        "{status}"
    );
}

/// Adds a length-delimited field to an encoded message. Its key is a varint, as a length is.
fn append_field(number: usize, content: &[u8], message: &mut Vec<u8>) {
    for varint in [number << 3 | 2, content.len()] {
        prost::encode_length_delimiter(varint, message).unwrap();
    }
    message.extend(content);
}
