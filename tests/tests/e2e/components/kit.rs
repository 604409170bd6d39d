//! The package `kit`, served from the test's own process so that a test can write its component.

use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex};

use ferrospan_property::{Map, Value};
use ferrospan_provider::{
    CallRequest, CallResponse, Component, ComponentContext, ComponentSchema, Components,
    ConstructRequest, Context, CreateRequest, CreateResponse, Declaration, DeleteRequest,
    GetSchemaRequest, GetSchemaResponse, Provider, Result, Server, async_trait,
};
use ferrospan_tests::Project;
use serde_json::json;
use tokio::runtime::Runtime;

pub(crate) const THING: &str = "kit:index:Thing";

/// A resource whose outputs are its inputs and a secret `token`.
pub(crate) fn thing(name: &str) -> Declaration {
    Declaration::custom(THING, name)
}

/// A project that finds `kit` in this process.
pub(crate) struct Kit {
    project: Project,
    log: Log,
    _runtime: Runtime,
}

type Log = Arc<Mutex<Vec<String>>>;

impl Kit {
    /// Serves things, and the component `kit:index:Site` that `construct` builds.
    pub(crate) fn serve<F, R>(construct: F) -> Self
    where
        F: Fn(ComponentContext, ConstructRequest) -> R + Send + Sync + 'static,
        R: Future<Output = Result<Map>> + Send,
    {
        let (log, runtime) = (Log::default(), Runtime::new().unwrap());
        let provider = Components::beside(Things(log.clone())).with(Site(construct));
        let server = runtime.block_on(Server::bind(Arc::new(provider))).unwrap();
        let mut project = Project::new();
        project.set_env("PULUMI_DEBUG_PROVIDERS", format!("kit:{}", server.port()));
        runtime.spawn(server.run(std::future::pending()));
        Self {
            project,
            log,
            _runtime: runtime,
        }
    }

    /// The things made and deleted since this was last called, as `+name` and `-name`.
    pub(crate) fn take_log(&self) -> Vec<String> {
        std::mem::take(&mut self.log.lock().unwrap())
    }
}

impl Deref for Kit {
    type Target = Project;

    fn deref(&self) -> &Project {
        &self.project
    }
}

impl DerefMut for Kit {
    fn deref_mut(&mut self) -> &mut Project {
        &mut self.project
    }
}

struct Things(Log);

#[async_trait]
impl Provider for Things {
    async fn get_schema(&self, _: &Context, _: GetSchemaRequest) -> Result<GetSchemaResponse> {
        let text = json!({ "type": "string" });
        let thing = json!({ "inputProperties": { "note": text }, "properties": { "token": text } });
        let schema = json!({ "name": "kit", "version": "1.0.0", "resources": { THING: thing } });
        Ok(GetSchemaResponse::new(schema.to_string()))
    }

    async fn create(&self, _: &Context, request: CreateRequest) -> Result<CreateResponse> {
        let (name, mut outputs) = (request.urn.name(), request.inputs);
        if request.preview {
            outputs.insert("token".into(), Value::secret(Value::Unknown));
            return Ok(CreateResponse::new("", outputs));
        }
        self.0.lock().unwrap().push(format!("+{name}"));
        outputs.insert("token".into(), Value::secret(format!("token-for-{name}")));
        Ok(CreateResponse::new(name, outputs))
    }

    async fn delete(&self, _: &Context, request: DeleteRequest) -> Result<()> {
        self.0.lock().unwrap().push(format!("-{}", request.id));
        Ok(())
    }
}

struct Site<F>(F);

#[async_trait]
impl<F, R> Component for Site<F>
where
    F: Fn(ComponentContext, ConstructRequest) -> R + Send + Sync + 'static,
    R: Future<Output = Result<Map>> + Send,
{
    fn token(&self) -> &str {
        "kit:index:Site"
    }

    fn schema(&self) -> ComponentSchema {
        let text = json!({ "type": "string" });
        let receiver = json!({ "$ref": "#/resources/kit:index:Site" });
        let add = json!({
            "inputs": { "properties": { "__self__": receiver, "name": text }, "required": ["__self__"] },
            "outputs": { "properties": { "token": text } },
        });
        let site = json!({ "inputProperties": { "note": text }, "properties": { "token": text } });
        ComponentSchema::new(site).with_method("add", add)
    }

    async fn construct(
        &self,
        context: &ComponentContext,
        request: ConstructRequest,
    ) -> Result<Map> {
        self.0(context.clone(), request).await
    }

    async fn call(&self, context: &ComponentContext, request: CallRequest) -> Result<CallResponse> {
        let name = request.args["name"].exposed().as_str().unwrap();
        let child = thing(name).with_property("trail", Value::Array(vec![]));
        let token = context.register(child).await?.output("token");
        Ok(CallResponse::new(Map::from([("token".into(), token)])))
    }
}
