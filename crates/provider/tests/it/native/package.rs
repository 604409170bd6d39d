use ferrospan_provider::{GetSchemaRequest, Provider};
use serde_json::json;

use super::*;

#[tokio::test]
async fn the_schema_follows_from_the_structs() {
    let harness = Harness::start(Cloud::default().provider(), ()).await;
    let schema = harness.unwrap().schema().clone();
    let server = &schema["resources"][SERVER];
    assert_eq!(server["description"], "A machine.");
    assert_eq!(
        server["inputProperties"],
        json!({
            "zone": { "type": "string", "description": "Where it runs." },
            "coreCount": { "type": "integer", "default": 1 },
            "rules": { "type": "array", "items": { "$ref": "#/types/cloud:index:Rule" } },
            "groups": { "type": "array", "items": { "type": "string" } },
            "password": { "type": "string", "secret": true },
        })
    );
    assert_eq!(server["requiredInputs"], json!(["zone"]));
    assert_eq!(
        server["required"],
        json!(["address", "coreCount", "memory", "zone"])
    );
    assert_eq!(
        schema["types"]["cloud:index:Protocol"]["enum"],
        json!([{ "value": "udp" }, { "value": "tcp", "description": "With connections." }])
    );
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Settings {
    token: Secret<String>,
    #[serde(default)]
    retries: Vec<u8>,
}

impl Config for Settings {}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Tree {
    name: String,
    #[serde(default)]
    children: Vec<Tree>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Count {
    nodes: usize,
    retries: Vec<u8>,
}

struct CountNodes(Configured<Settings>);

#[async_trait]
impl Function for CountNodes {
    type Inputs = Tree;
    type Outputs = Count;

    async fn invoke(&self, _: &Context, tree: Tree) -> Result<Count> {
        fn count(tree: &Tree) -> usize {
            1 + tree.children.iter().map(count).sum::<usize>()
        }
        let (nodes, retries) = (count(&tree), self.0.get()?.retries.clone());
        Ok(Count { nodes, retries })
    }
}

fn counter(package: Native) -> Native {
    let settings = Configured::new();
    let package = package.with_config(&settings);
    package.with_function("count", CountNodes(settings))
}

#[tokio::test]
async fn a_function_takes_a_recursive_type_and_settings_given_as_text() {
    let settings = json!({ "token": "t", "retries": "[1, 2]", "version": "1.0.0" });
    let harness = Harness::start(counter(package()), settings).await.unwrap();
    assert_eq!(harness.schema()["config"]["defaults"], json!(["token"]));
    let tree = json!({ "name": "a", "children": [{ "name": "b", "children": [{ "name": "c" }] }] });
    let result = harness.invoke("cloud:index:count", tree).await.unwrap();
    let result = Value::from(result).to_json().unwrap();
    assert_eq!(result, json!({ "nodes": 3, "retries": [1, 2] }));

    let nameless = json!({ "name": "a", "children": [{}] });
    let error = harness.invoke("cloud:index:count", nameless).await;
    assert!(error.unwrap_err().message().contains("children[0].name"));
}

#[tokio::test]
async fn settings_are_checked() {
    let error = Harness::start(counter(package()), json!({ "tokn": "t" })).await;
    assert_eq!(
        error.unwrap_err().message(),
        "the configuration is not valid:\n  \
         token: `token` is required\n  \
         tokn: there is no property `tokn`. Did you mean `token`?"
    );
}

#[tokio::test]
async fn a_guest_joins_the_package_of_its_host() {
    let both = counter(Native::beside("cloud", Cloud::default().provider()));
    let harness = Harness::start(both, json!({ "token": "t", "hosts": 1 })).await;
    let harness = harness.unwrap();
    assert!(harness.schema()["resources"][SERVER].is_object());
    let counted = harness
        .invoke("cloud:index:count", json!({ "name": "a" }))
        .await;
    assert_eq!(counted.unwrap()["nodes"], 1.into());
    let ops = harness.life_cycle(SERVER, [json!({ "zone": "a" })]).await;
    assert_eq!(ops.unwrap().len(), 1);
}

#[tokio::test]
async fn an_authors_mistakes_are_reported_together() {
    #[derive(Serialize, Deserialize, JsonSchema)]
    struct WithId {
        id: String,
    }

    struct Careless;

    #[async_trait]
    impl Resource for Careless {
        type Inputs = String;
        type Outputs = WithId;

        async fn create(&self, _: &Context, id: String) -> Outcome<Created<WithId>> {
            Ok(Created::new("it", WithId { id }))
        }
    }

    let provider = (Cloud::default().provider())
        .with_resource("Server", Cloud::default())
        .with_resource("My Server", Cloud::default())
        .with_resource("Careless", Careless);
    let schema = provider
        .get_schema(&Context::default(), GetSchemaRequest::new())
        .await;
    assert_eq!(
        schema.unwrap_err().message(),
        "the package cloud has errors:\n  \
         cloud:index:Server is added twice\n  \
         'My Server' is not a name. Use letters, digits, - and _, as in `Bucket` or `storage:Bucket`\n  \
         a struct of cloud:index:Careless is not an object. Use a struct with named fields, or `()`\n  \
         a struct of cloud:index:Careless has `id`, which Pulumi reserves. Rename it"
    );
}
