//! The test harness must catch each fault that it promises to.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use ferrospan_property::{Map, Value};
use ferrospan_provider::testing::Harness;
use ferrospan_provider::*;
use serde_json::{Value as Json, json};

struct Faulty {
    fault: &'static str,
    schema: Json,
    exists: AtomicBool,
}

fn faulty(fault: &'static str, schema: Json) -> Faulty {
    let exists = false.into();
    Faulty {
        fault,
        schema,
        exists,
    }
}

#[async_trait]
impl Provider for Faulty {
    async fn get_schema(&self, _: &Context, _: GetSchemaRequest) -> Result<GetSchemaResponse> {
        Ok(GetSchemaResponse::new(self.schema.to_string()))
    }

    async fn diff(&self, _: &Context, request: DiffRequest) -> Result<DiffResponse> {
        let mut diff = ferrospan_diff::diff(&request.old_inputs, &request.inputs);
        if self.fault == "restless" || request.old_inputs != request.inputs {
            diff = ferrospan_diff::Change::new(
                &ferrospan_diff::Shape::Dynamic,
                &Map::new(),
                &request.inputs,
            )
            .action(ferrospan_diff::Action::Replace)
            .diff();
        }
        let mut response = DiffResponse::from(diff);
        response.delete_before_replace = self.fault != "upsert";
        Ok(response)
    }

    async fn create(&self, _: &Context, request: CreateRequest) -> Result<CreateResponse> {
        self.exists.fetch_or(!request.preview, Relaxed);
        let output = match self.fault {
            "unknown" => Value::Unknown,
            "leak" => request.inputs["key"].exposed().clone(),
            "surprise" => request.preview.into(),
            _ => true.into(),
        };
        let id = match self.fault {
            "nameless" => "",
            "telling" => "id-of-hunter2",
            _ => "id",
        };
        Ok(CreateResponse::new(id, Map::from([("out".into(), output)])))
    }

    async fn read(&self, _: &Context, request: ReadRequest) -> Result<Option<ReadResponse>> {
        let found = ReadResponse::new(request.id, request.outputs.unwrap_or_default());
        Ok(self.exists.load(Relaxed).then_some(found))
    }

    async fn delete(&self, _: &Context, _: DeleteRequest) -> Result<()> {
        self.exists.store(false, Relaxed);
        Ok(())
    }
}

#[tokio::test]
async fn each_broken_rule_is_named() {
    let run = async |fault| {
        let harness = Harness::start(faulty(fault, json!({ "name": "bad" })), ()).await?;
        let steps =
            ["hunter2", "hunter3"].map(|key| Map::from([("key".into(), Value::secret(key))]));
        harness.life_cycle("bad:index:Thing", steps).await
    };
    assert_eq!(run("none").await.unwrap().len(), 2);
    for (fault, expected) in [
        ("nameless", "the ID is empty"),
        (
            "telling",
            "the ID, which is never encrypted, holds a secret",
        ),
        ("unknown", "`out` is unknown outside a preview"),
        ("leak", "`out` has a secret input in plaintext"),
        ("surprise", "`out` is not what the preview showed"),
        (
            "restless",
            "right after a change, the same inputs give Replace of [id, key]",
        ),
        (
            "upsert",
            "deleting the replaced object erased its successor. Have it delete first",
        ),
    ] {
        let error = run(fault).await.unwrap_err();
        assert_eq!(
            error.message(),
            format!("the provider broke a rule: {expected}")
        );
    }
}

#[tokio::test]
async fn each_fault_of_a_schema_is_named() {
    let schema = json!({ "name": "bad", "resources": { "other:Thing": {
        "inputProperties": {
            "list": { "type": "array", "items": { "$ref": "#/types/bad:index:Gone" } },
            "size": { "type": "int" },
        },
        "requiredInputs": ["name"],
        "properties": { "id": { "type": "string" } },
    } } });
    let error = Harness::start(faulty("none", schema), ())
        .await
        .unwrap_err();
    assert_eq!(
        error.message(),
        "the package schema has errors:\n  \
         other:Thing is not of the form bad:<module>:<name>\n  \
         other:Thing requires `name`, which it does not have\n  \
         other:Thing.list refers to #/types/bad:index:Gone, which is not there\n  \
         other:Thing.size has no type that Pulumi knows\n  \
         other:Thing has the output `id`, which Pulumi reserves"
    );
}
