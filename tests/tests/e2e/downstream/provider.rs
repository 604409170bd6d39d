use std::sync::{Arc, Mutex};

use ferrospan_property::{Map, ResourceId, Urn};
use ferrospan_provider::*;
use ferrospan_transforms::Handle;

struct Nothing;

impl Provider for Nothing {}

struct Site;

#[async_trait]
impl Component for Site {
    fn token(&self) -> &str {
        "acme:index:Site"
    }

    fn schema(&self) -> ComponentSchema {
        ComponentSchema::new(Default::default())
    }

    async fn construct(&self, context: &ComponentContext, _: ConstructRequest) -> Result<Map> {
        context
            .register(Declaration::custom("acme:index:Page", "home"))
            .await?;
        Ok(Map::new())
    }
}

#[derive(Default)]
struct Diary(Mutex<Vec<String>>);

#[async_trait]
impl Engine for Diary {
    async fn log(&self, entry: LogEntry) {
        self.0.lock().unwrap().push(entry.message);
    }
}

#[async_trait]
impl Monitor for Diary {
    async fn register(&self, resource: Declaration) -> Result<RegisteredResource> {
        let urn = Urn::new("test", "test", &resource.type_token, &resource.name);
        self.0.lock().unwrap().push(resource.name);
        Ok(RegisteredResource::new(
            urn,
            ResourceId::Unknown,
            Map::new(),
        ))
    }

    async fn register_outputs(&self, _: &Urn, _: Map) -> Result<()> {
        Ok(())
    }

    async fn find(&self, _: &Urn) -> Result<Option<RegisteredResource>> {
        Ok(None)
    }

    async fn invoke(&self, _: FunctionCall) -> Result<Option<Map>> {
        Ok(None)
    }

    async fn add_stack_transform(&self, _: &Handle) -> Result<()> {
        Ok(())
    }

    async fn add_invoke_transform(&self, _: &Handle) -> Result<()> {
        Ok(())
    }
}

#[tokio::test]
async fn a_component_reports_to_an_engine_of_ones_own() -> Result<()> {
    let diary = Arc::new(Diary::default());
    let context = Context::default()
        .with_engine(diary.clone())
        .with_monitor(diary.clone());
    let request = ConstructRequest::new(
        Urn::new("test", "test", "acme:index:Site", "site"),
        Map::new(),
    );
    Components::beside(Nothing)
        .with(Site)
        .construct(&context, request)
        .await?;
    context.info("done").await;
    assert_eq!(*diary.0.lock().unwrap(), ["site", "home", "done"]);
    Ok(())
}
