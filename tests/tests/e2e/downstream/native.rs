use ferrospan_provider::native::{
    Component, Config, Configured, Created, Function, Method, Native, Outcome, Resource,
};
use ferrospan_provider::testing::{Harness, Op};
use ferrospan_provider::{
    ComponentContext, Context, Parameterize, Parameterized, RegisteredResource, Result, SubPackage,
    Version, async_trait,
};

#[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
struct Text {
    text: String,
}

impl Config for Text {}

#[derive(Clone)]
struct Echo(Configured<Text>);

#[async_trait]
impl Resource for Echo {
    type Inputs = Text;
    type Outputs = ();

    async fn create(&self, _: &Context, inputs: Text) -> Outcome<Created<()>> {
        Ok(Created::new(inputs.text, ()))
    }
}

#[async_trait]
impl Function for Echo {
    type Inputs = ();
    type Outputs = Text;

    async fn invoke(&self, _: &Context, (): ()) -> Result<Text> {
        let text = self.0.get()?.text.clone();
        Ok(Text { text })
    }
}

#[async_trait]
impl Component for Echo {
    type Inputs = Text;
    type Outputs = Text;

    async fn construct(&self, _: &ComponentContext, inputs: Text) -> Result<Text> {
        Ok(inputs)
    }
}

#[async_trait]
impl Method for Echo {
    type Inputs = Text;
    type Outputs = Text;

    async fn call(
        &self,
        _: &ComponentContext,
        _: RegisteredResource,
        inputs: Text,
    ) -> Result<Text> {
        Ok(inputs)
    }
}

#[async_trait]
impl Parameterize for Echo {
    type Package = Native;

    async fn resolve(&self, _: &Context, words: Vec<String>) -> Result<SubPackage> {
        Ok(SubPackage::new(words.concat(), Version::new(1, 0, 0), ""))
    }

    async fn open(&self, _: &Context, package: &SubPackage) -> Result<Native> {
        Ok(Native::new(&package.name, package.version.clone())
            .with_resource("Echo", self.clone())
            .with_function("echo", self.clone())
            .with_component("Echoes", self.clone())
            .with_method("Echoes", "repeat", self.clone()))
    }
}

#[tokio::test]
async fn an_extension_uses_the_settings_of_its_plugin() -> Result<()> {
    let (settings, text) = (Configured::new(), || Text { text: "hi".into() });
    let base = Native::new("acme", Version::new(1, 0, 0)).with_config(&settings);
    let plugin = Parameterized::extension("acme", base, Echo(settings));
    let harness = Harness::start(plugin, text()).await?;
    let schema = harness.parameterize(["cave"]).await?;
    assert_eq!(
        schema["resources"]["cave:index:Echoes"]["isComponent"],
        true
    );
    assert!(schema["functions"]["cave:index:Echoes/repeat"].is_object());
    assert_eq!(
        harness.invoke("cave:index:echo", ()).await?["text"],
        "hi".into()
    );
    assert_eq!(
        harness.life_cycle("cave:index:Echo", [text()]).await?,
        [Op::Create]
    );
    Ok(())
}
