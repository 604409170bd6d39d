//! `shop`, an ordinary package with a schema and a packaged component, served from this process.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use ferrospan_property::{Map, Value};
use ferrospan_provider::*;
use ferrospan_tests::Project;
use ferrospan_transforms::Handle;
use serde_json::json;
use tokio::runtime::Runtime;

const THING: &str = "shop:index:Thing";

pub(super) struct Shop {
    pub(super) project: Project,
    things: Things,
    _runtime: Runtime,
}

impl Shop {
    pub(super) fn new() -> Self {
        let (things, runtime, mut project) =
            (Things::default(), Runtime::new().unwrap(), Project::new());
        let package = Arc::new(Components::beside(things.clone()).with(Service));
        let server = runtime.block_on(Server::bind(package)).unwrap();
        project.set_env("PULUMI_DEBUG_PROVIDERS", format!("shop:{}", server.port()));
        runtime.spawn(server.run(std::future::pending()));
        Self {
            project,
            things,
            _runtime: runtime,
        }
    }

    /// What was made and deleted since this was last called, as `+name` and `-name`.
    pub(super) fn take_log(&self) -> String {
        std::mem::take(&mut *self.things.0.lock().unwrap()).join(" ")
    }
}

/// Without an edge, a config would be the last to be made and the first to be deleted.
#[derive(Clone, Default)]
struct Things(Arc<Mutex<Vec<String>>>);

impl Things {
    async fn record(&self, event: String) {
        if event.starts_with('+') == event.ends_with("config") {
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
        self.0.lock().unwrap().push(event);
    }
}

#[async_trait]
impl Provider for Things {
    async fn get_schema(&self, _: &Context, _: GetSchemaRequest) -> Result<GetSchemaResponse> {
        let text = json!({ "type": "string" });
        let inputs =
            json!({ "note": text, "tags": { "type": "object", "additionalProperties": text } });
        let resources = json!({ THING: { "inputProperties": inputs, "properties": inputs } });
        let schema = json!({ "name": "shop", "version": "1.0.0", "resources": resources });
        Ok(GetSchemaResponse::new(schema.to_string()))
    }

    async fn create(&self, _: &Context, request: CreateRequest) -> Result<CreateResponse> {
        if request.inputs.contains_key("broken") {
            return Err(Error::failed("it is broken"));
        }
        if !request.preview {
            self.record(format!("+{}", request.urn.name())).await;
        }
        Ok(CreateResponse::new("id", request.inputs))
    }

    async fn delete(&self, _: &Context, request: DeleteRequest) -> Result<()> {
        self.record(format!("-{}", request.urn.name())).await;
        Ok(())
    }
}

/// A config, a deployment that names it only in a string, and a route that depends on that.
struct Service;

#[async_trait]
impl Component for Service {
    fn token(&self) -> &str {
        "shop:index:Service"
    }

    fn schema(&self) -> ComponentSchema {
        let binding = ComponentSchema::handle("A transform for each child.");
        ComponentSchema::new(json!({ "inputProperties": { "binding": binding } }))
    }

    async fn construct(
        &self,
        context: &ComponentContext,
        request: ConstructRequest,
    ) -> Result<Map> {
        let binding = request
            .inputs
            .get("binding")
            .map(Handle::from_value)
            .transpose()?
            .flatten();
        let name = request.urn.name();
        let child = |part: &str| {
            let mut child = Declaration::custom(THING, format!("{name}-{part}"));
            child.transforms.extend(binding.clone());
            child.with_property("tags", Map::from([("a".into(), "1".into())]))
        };
        let spec = Map::from([("configName".into(), Value::from(format!("{name}-config")))]);
        let deployment_and_route = async {
            let deployment = context
                .register(child("deployment").with_property("spec", spec))
                .await?;
            context
                .register(child("route").with_property("note", deployment.id_output()))
                .await
        };
        tokio::try_join!(deployment_and_route, context.register(child("config")))?;
        Ok(Map::new())
    }
}
