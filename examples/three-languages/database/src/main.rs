//! A PostgreSQL database as a component. Its `binding` connects any service to it.

use ferrospan_property::{Map, Value};
use ferrospan_provider::{
    Component, ComponentContext, ComponentSchema, Components, ConstructRequest, Declaration,
    Result, Version, async_trait,
};
use ferrospan_transforms::{Registration, Transform};
use serde_json::json;

const ENVIRONMENT_FILE: &str = "local:index/sensitiveFile:SensitiveFile";

struct Database;

#[async_trait]
impl Component for Database {
    fn token(&self) -> &str {
        "database:index:Database"
    }

    fn schema(&self) -> ComponentSchema {
        ComponentSchema::new(json!({
            "description": "A database with an owner of its own.",
            "inputProperties": {
                "address": { "type": "string", "description": "The server, as clients dial it." },
            },
            "requiredInputs": ["address"],
            "properties": {
                "binding": ComponentSchema::handle("Adds DATABASE_URL to an environment file."),
            },
        }))
    }

    async fn construct(
        &self,
        context: &ComponentContext,
        request: ConstructRequest,
    ) -> Result<Map> {
        let name = request.urn.name();
        let password = Declaration::custom("random:index/password:Password", name)
            .with_property("length", 32)
            .with_property("special", false);
        let password = context.register(password).await?.output("result");

        let owner = Declaration::custom("postgresql:index/role:Role", name)
            .with_property("name", name)
            .with_property("login", true)
            .with_property("password", password.clone());
        let owner = context.register(owner).await?.output("name");

        let database = Declaration::custom("postgresql:index/database:Database", name)
            .with_property("name", name)
            .with_property("owner", owner.clone());
        let database = context.register(database).await?.output("name");

        let address = request.inputs.get("address").cloned().unwrap_or_default();
        let url = Value::concat([
            "postgresql://".into(),
            owner,
            ":".into(),
            password,
            "@".into(),
            address,
            "/".into(),
            database,
        ])?;
        let binding = context.handle(Binding { url })?;
        Ok(Map::from([("binding".into(), binding.into())]))
    }
}

/// Runs in this process, on resources that a service declares in its own.
struct Binding {
    url: Value,
}

#[async_trait]
impl Transform for Binding {
    async fn transform(
        &self,
        mut file: Registration,
    ) -> ferrospan_transforms::Result<Registration> {
        if file.type_token() != ENVIRONMENT_FILE {
            return Ok(file);
        }
        let content = file.properties.entry("content".into()).or_insert("".into());
        let is_set = |text: &str| text.lines().any(|line| line.starts_with("DATABASE_URL="));
        if !content.exposed().as_str().is_some_and(is_set) {
            let url = self.url.clone();
            *content = Value::concat([content.clone(), "DATABASE_URL=".into(), url, "\n".into()])?;
        }
        Ok(file)
    }
}

#[tokio::main]
async fn main() -> std::io::Result<()> {
    let package = Components::new("database", Version::new(0, 1, 0));
    ferrospan_provider::serve(package.with(Database)).await
}
