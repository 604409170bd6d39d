//! The least of an engine that a component can be constructed against.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use ferrospan_property::{Map, ResourceId, Urn};
use ferrospan_provider::{
    Context, Declaration, Engine, Error, FunctionCall, LogEntry, Monitor, Package,
    RegisteredResource, Result, async_trait,
};
use ferrospan_transforms::Handle;
use serde_json::json;

#[derive(Default)]
pub(crate) struct FakeEngine {
    pub(crate) log: Mutex<Vec<LogEntry>>,
    pub(crate) loads: Mutex<Vec<String>>,
    pub(crate) existing: Mutex<BTreeSet<Urn>>,
    pub(crate) stack_transform: Mutex<Option<Handle>>,
}

impl FakeEngine {
    pub(crate) fn context(self: &Arc<Self>) -> Context {
        Context::default()
            .with_engine(self.clone())
            .with_monitor(self.clone())
    }
}

#[async_trait]
impl Engine for FakeEngine {
    async fn log(&self, entry: LogEntry) {
        self.log.lock().unwrap().push(entry);
    }

    /// Only the packages `acme` and `google` have a schema.
    async fn load_schema(&self, package: Package) -> Result<String> {
        self.loads.lock().unwrap().push(package.plugin.clone());
        if !["acme", "google"].contains(&&*package.plugin) {
            return Err(Error::failed("no such plugin"));
        }
        let strings = json!({ "type": "object", "additionalProperties": { "type": "string" } });
        let records = json!({ "type": "object", "$ref": "#/types/acme:index:Tag" });
        let anything =
            json!({ "type": "object", "additionalProperties": { "$ref": "pulumi.json#/Any" } });
        let resources = json!({
            "acme:index/thing:Thing": { "inputProperties": { "tags": strings } },
            "acme:index:Both": { "inputProperties": { "tags": strings, "labels": { "type": "object" } } },
            "acme:index:Listed": { "inputProperties": { "tags": { "type": "array" }, "labels": records } },
            "acme:index:Loose": { "inputProperties": { "tags": anything } },
            "acme:index:Output": { "properties": { "tags": strings } },
            "acme:index:Site": { "isComponent": true, "inputProperties": { "tags": strings } },
        });
        let schema = json!({ "resources": resources }).to_string();
        Ok(schema.replace("acme", &package.plugin))
    }
}

#[async_trait]
impl Monitor for FakeEngine {
    async fn register(&self, resource: Declaration) -> Result<RegisteredResource> {
        let urn = Urn::new("dev", "shop", &resource.type_token, &resource.name);
        self.existing.lock().unwrap().insert(urn.clone());
        Ok(RegisteredResource::new(
            urn,
            ResourceId::Component,
            Map::new(),
        ))
    }

    async fn register_outputs(&self, _: &Urn, _: Map) -> Result<()> {
        Ok(())
    }

    async fn find(&self, urn: &Urn) -> Result<Option<RegisteredResource>> {
        let found = self.existing.lock().unwrap().get(urn).cloned();
        Ok(found.map(|urn| RegisteredResource::new(urn, ResourceId::Unknown, Map::new())))
    }

    async fn invoke(&self, _: FunctionCall) -> Result<Option<Map>> {
        Err(Error::unimplemented("rules call no function"))
    }

    async fn add_stack_transform(&self, transform: &Handle) -> Result<()> {
        *self.stack_transform.lock().unwrap() = Some(transform.clone());
        Ok(())
    }

    async fn add_invoke_transform(&self, _: &Handle) -> Result<()> {
        Err(Error::unimplemented("rules transform no function"))
    }
}
