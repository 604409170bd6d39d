//! Assets, archives, resource references and methods, in typed resources and components.

use std::sync::Arc;

use ferrospan_provider::native::*;
use ferrospan_provider::{
    ComponentContext, Context, Declaration, Error, GetSchemaRequest, Provider, RegisteredResource,
    Result, Server, Version, async_trait,
};
use ferrospan_tests::{Project, is_secret};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::runtime::Runtime;

const BUNDLE: &str = "web:index:Bundle";

#[derive(Serialize, Deserialize, JsonSchema)]
struct Files {
    #[schemars(transform = in_place)]
    page: Asset,
    extras: Option<Archive>,
    #[schemars(transform = refers_to(BUNDLE))]
    base: Option<ResourceReference>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Summary {
    summary: String,
}

fn summary(files: Files) -> Result<Summary> {
    let Some(AssetSource::Text(page)) = files.page.source else {
        return Err(Error::invalid_argument("give the page as text"));
    };
    let extras = match files.extras.and_then(|it| it.source) {
        Some(ArchiveSource::Assets(entries)) => Vec::from_iter(entries.into_keys()),
        _ => Vec::new(),
    };
    let base = files.base.map(|it| it.urn.name().to_owned());
    Ok(Summary {
        summary: format!("{page} {extras:?} {base:?}"),
    })
}

struct Bundle;

#[async_trait]
impl Resource for Bundle {
    type Inputs = Files;
    type Outputs = Summary;

    async fn create(&self, _: &Context, files: Files) -> Outcome<Created<Summary>> {
        Ok(Created::new("bundle", summary(files)?))
    }

    async fn update(&self, _: &Context, _: State<Self>, files: Files) -> Outcome<Summary> {
        Ok(summary(files)?)
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct SiteInputs {
    page: Output<Asset>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct SiteOutputs {
    #[schemars(transform = refers_to(BUNDLE))]
    bundle: ResourceReference,
    summary: Output<String>,
}

struct Site;

#[async_trait]
impl Component for Site {
    type Inputs = SiteInputs;
    type Outputs = SiteOutputs;

    async fn construct(
        &self,
        context: &ComponentContext,
        inputs: SiteInputs,
    ) -> Result<SiteOutputs> {
        let child = Declaration::custom(BUNDLE, "inner").with_property("page", inputs.page);
        let child = context.register(child).await?;
        Ok(SiteOutputs {
            bundle: child.reference(),
            summary: child.output("summary").into(),
        })
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Text {
    text: Output<String>,
}

struct Describe;

#[async_trait]
impl Method for Describe {
    type Inputs = Text;
    type Outputs = Text;

    async fn call(
        &self,
        _: &ComponentContext,
        receiver: RegisteredResource,
        prefix: Text,
    ) -> Result<Text> {
        let parts = [prefix.text.into(), receiver.output("summary")];
        Ok(Text {
            text: ferrospan_property::Value::concat(parts)?.into(),
        })
    }
}

#[test]
fn a_generated_sdk_passes_each_kind_and_calls_methods() {
    let (runtime, mut project) = (Runtime::new().unwrap(), Project::without_plugin());
    let provider = Native::new("web", Version::new(1, 0, 0))
        .with_resource("Bundle", Bundle)
        .with_component("Site", Site)
        .with_method("Bundle", "describe", Describe)
        .with_method("Site", "describe", Describe);
    let schema =
        runtime.block_on(provider.get_schema(&Context::default(), GetSchemaRequest::new()));
    project.add_python_sdk(&schema.unwrap().schema);
    let server = runtime.block_on(Server::bind(Arc::new(provider))).unwrap();
    project.set_env("PULUMI_DEBUG_PROVIDERS", format!("web:{}", server.port()));
    runtime.spawn(server.run(std::future::pending()));

    let run = project.python("web_site.py", &[]).succeeded();
    assert_eq!(
        run.stdout.lines().collect::<Vec<_>>(),
        [
            "preview: create=4",
            "first: create=4",
            "again: same=4",
            "refresh: same=4",
            "new page: same=2 update=2",
            "wrong type: expected a resource of the type web:index:Bundle",
        ]
    );
    let state = project.state();
    let outer = r#"two ["a.css"] Some("inner")"#;
    assert_eq!(state["outer"].text("summary"), outer);
    assert_eq!(state.outputs()["ofResource"], format!("it is {outer}"));
    assert!(is_secret(&state.outputs()["ofComponent"]));
}
