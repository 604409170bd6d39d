//! Components against a monitor that records what it is told.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use ferrospan_property::{Map, ResourceId, Urn, Value, proto};
use ferrospan_proto::pulumirpc as pb;
use ferrospan_provider::*;
use ferrospan_transforms::{Handle, Registration};
use serde_json::json;
use tokio_util::sync::CancellationToken;

use crate::harness::{URN, bag, connect, urn, wire};

const TOKEN: &str = "test:index:Thing";

#[derive(Default)]
struct Recorder {
    declared: Mutex<Vec<Declaration>>,
    stored: Mutex<Map>,
}

#[async_trait]
impl Monitor for Recorder {
    async fn register(&self, resource: Declaration) -> Result<RegisteredResource> {
        let urn = urn().child(&resource.type_token, &resource.name);
        self.declared.lock().unwrap().push(resource);
        Ok(RegisteredResource::new(
            urn,
            ResourceId::Unknown,
            Map::new(),
        ))
    }

    async fn register_outputs(&self, _: &Urn, outputs: Map) -> Result<()> {
        *self.stored.lock().unwrap() = outputs;
        Ok(())
    }

    async fn find(&self, _: &Urn) -> Result<Option<RegisteredResource>> {
        Ok(None)
    }

    async fn invoke(&self, function: FunctionCall) -> Result<Option<Map>> {
        Ok(Some(function.args))
    }

    async fn add_stack_transform(&self, _: &Handle) -> Result<()> {
        Ok(())
    }

    async fn add_invoke_transform(&self, _: &Handle) -> Result<()> {
        Ok(())
    }
}

/// Registers two children at once and gives out a handle, unless its input says to wait.
struct Pair(&'static str);

#[async_trait]
impl Component for Pair {
    fn token(&self) -> &str {
        self.0
    }

    fn schema(&self) -> ComponentSchema {
        let schema = ComponentSchema::new(json!({ "description": "Two things." }));
        let schema = schema.with_type("test:index:Size", json!({ "type": "object" }));
        schema.with_method("swap", json!({}))
    }

    async fn construct(
        &self,
        context: &ComponentContext,
        request: ConstructRequest,
    ) -> Result<Map> {
        if request.inputs.contains_key("wait") {
            context.wait_for(&urn(), Duration::MAX).await?;
        }
        let child = |name| context.register(Declaration::custom("test:index:Child", name));
        tokio::try_join!(child("left"), child("right"))?;
        let handle = context.handle(|resource: Registration| async { Ok(resource) })?;
        let mut outputs = bag("bindings", vec![handle]);
        outputs.insert("size".into(), 2.into());
        Ok(outputs)
    }
}

/// A provider with this schema, whose every component has its request as its outputs.
struct Inner(serde_json::Value);

#[async_trait]
impl Provider for Inner {
    async fn get_schema(&self, _: &Context, _: GetSchemaRequest) -> Result<GetSchemaResponse> {
        Ok(GetSchemaResponse::new(self.0.to_string()))
    }

    async fn construct(&self, _: &Context, request: ConstructRequest) -> Result<ConstructResponse> {
        let mut outputs = request.inputs;
        outputs.extend(request.config);
        let options = request.options;
        outputs.insert("timeout".into(), options.custom_timeouts.delete.into());
        outputs.insert("hooks".into(), options.hooks.after_create.into());
        outputs.insert("trigger".into(), options.replacement_trigger.into());
        Ok(ConstructResponse::new(request.urn, outputs))
    }
}

async fn schema(inner: serde_json::Value) -> Result<serde_json::Value> {
    let provider = Components::beside(Inner(inner))
        .with(Pair(TOKEN))
        .with(Pair("other:index:Pair"));
    let response = provider
        .get_schema(&Context::default(), GetSchemaRequest::new())
        .await?;
    Ok(serde_json::from_str(&response.schema).unwrap())
}

#[tokio::test]
async fn a_component_is_registered_once_and_first_and_its_handles_are_not_stored() {
    let monitor = Arc::<Recorder>::default();
    let context = Context::default().with_monitor(monitor.clone());
    let mut request = ConstructRequest::new(urn(), bag("input", 1));
    request.options.protect = Some(true);
    let provider = Components::beside(Inner(json!({}))).with(Pair(TOKEN));
    let response = provider.construct(&context, request).await.unwrap();

    let mut own = Declaration::new(ResourceKind::Component, TOKEN, "thing", Map::new());
    own.options.protect = Some(true);
    let child = |name| Declaration::custom("test:index:Child", name).with_parent(urn());
    assert_eq!(
        *monitor.declared.lock().unwrap(),
        [own, child("left"), child("right")]
    );
    assert_eq!(*monitor.stored.lock().unwrap(), bag("size", 2));
    let handle = &response.outputs["bindings"].as_array().unwrap()[0];
    assert!(Handle::from_value(handle).unwrap().is_some());
}

#[tokio::test]
async fn cancelling_ends_a_wait() {
    let token = CancellationToken::new();
    let context = Context::default().with_monitor(Arc::<Recorder>::default());
    let context = context.with_cancellation(token.clone());
    let provider = Components::beside(Inner(json!({}))).with(Pair(TOKEN));
    let waiting = provider.construct(&context, ConstructRequest::new(urn(), bag("wait", true)));
    let (outcome, ()) = tokio::join!(waiting, async { token.cancel() });
    assert_eq!(outcome, Err(Error::cancelled()));
}

#[tokio::test]
async fn a_component_joins_its_own_packages_schema() {
    let merged = schema(json!({ "name": "test", "resources": { "test:index:Child": {} } })).await;
    let methods = json!({ "swap": "test:index:Thing/swap" });
    let expected = json!({
        "name": "test",
        "resources": {
            "test:index:Child": {},
            TOKEN: { "description": "Two things.", "isComponent": true, "methods": methods },
        },
        "types": { "test:index:Size": { "type": "object" } },
        "functions": { "test:index:Thing/swap": {} },
    });
    assert_eq!(merged, Ok(expected));
    assert_eq!(
        schema(json!({ "name": "aws" })).await,
        Ok(json!({ "name": "aws" }))
    );

    let clash = schema(json!({ "name": "test", "resources": { TOKEN: {} } })).await;
    assert!(
        clash
            .unwrap_err()
            .message()
            .contains("`resources.test:index:Thing`")
    );
}

#[tokio::test]
async fn construct_carries_dependencies_options_and_secret_settings() {
    let request = pb::ConstructRequest {
        stack: "dev".into(),
        project: "shop".into(),
        r#type: TOKEN.into(),
        name: "thing".into(),
        inputs: wire("host", "db"),
        input_dependencies: [(
            "host".into(),
            pb::construct_request::PropertyDependencies {
                urns: vec![URN.into()],
            },
        )]
        .into(),
        config: [("app:key".into(), "hunter2".into())].into(),
        config_secret_keys: vec!["app:key".into()],
        custom_timeouts: Some(pb::construct_request::CustomTimeouts {
            delete: "5m".into(),
            ..Default::default()
        }),
        resource_hooks: Some(pb::construct_request::ResourceHooksBinding {
            after_create: vec!["notify".into()],
            ..Default::default()
        }),
        replacement_trigger: Some(7.0.into()),
        ..Default::default()
    };
    let mut client = connect(Inner(json!({}))).await;
    for (accepts_output_values, sources) in [(false, vec![]), (true, vec![urn()])] {
        let request = pb::ConstructRequest {
            accepts_output_values,
            ..request.clone()
        };
        let response = client.construct(request).await.unwrap().into_inner();
        assert_eq!(response.urn, URN);
        assert_eq!(response.state_dependencies["host"].urns, [URN]);
        let expected = Map::from([
            ("host".into(), Value::from("db").depending_on(sources)),
            ("app:key".into(), Value::secret("hunter2")),
            ("timeout".into(), "5m".into()),
            ("hooks".into(), vec!["notify"].into()),
            ("trigger".into(), 7.into()),
        ]);
        assert_eq!(proto::from_struct(response.state.unwrap()), Ok(expected));
    }
}
