use ferrospan_provider::testing::Op;
use serde_json::json;

use super::*;

#[tokio::test]
async fn a_declared_secret_is_one_however_it_is_given() {
    let mut server = Cloud::default().server().await;
    let step = server
        .up(json!({ "zone": "a", "password": "hunter2" }))
        .await;
    let outputs = step.unwrap().outputs;
    assert_eq!(outputs["password"], Value::secret("hunter2"));
    assert_eq!(
        server.inputs().unwrap()["password"],
        Value::secret("hunter2")
    );
    assert!(!outputs["address"].is_secret());
}

#[tokio::test]
async fn any_other_secret_makes_all_outputs_secret() {
    let mut server = Cloud::default().server().await;
    server
        .up(map([("zone", Value::secret("hidden"))]))
        .await
        .unwrap();
    server.refresh().await.unwrap();
    let outputs = server.outputs().unwrap();
    assert_eq!(outputs["address"], Value::secret("s1.hidden"));
    assert!(outputs["zone"].is_secret());
}

#[tokio::test]
async fn an_input_that_becomes_secret_is_encrypted_with_no_remote_change() {
    let cloud = Cloud::default();
    let mut server = cloud.server().await;
    server.up(json!({ "zone": "hidden" })).await.unwrap();
    let step = server.up(map([("zone", Value::secret("hidden"))])).await;
    let step = step.unwrap();
    assert_eq!(step.op, Op::Update);
    assert!(step.outputs["zone"].is_secret() && step.outputs["address"].is_secret());
    assert_eq!(
        cloud.with(|remote| (remote.created, remote.updates)),
        (1, 0)
    );
}

#[tokio::test]
async fn no_message_quotes_a_secret() {
    let mut server = Cloud::default().server().await;
    let failed = server
        .up(json!({ "zone": "full", "password": "hunter2" }))
        .await;
    assert_eq!(failed.unwrap_err().message(), "refused [secret]");

    let refused = server.up(map([("zone", Value::secret("nowhere"))])).await;
    let message = refused.unwrap_err().to_string();
    assert!(message.ends_with("there is no zone [secret]"), "{message}");

    for (key, secret) in [
        ("coreCount", Value::from(4242)),
        (
            "rules",
            Value::Array(vec![map([("4242", true.into())]).into()]),
        ),
    ] {
        let inputs = map([("zone", "a".into()), (key, Value::secret(secret))]);
        let message = server.up(inputs).await.unwrap_err().to_string();
        assert!(
            message.contains(key) && !message.contains("4242"),
            "{message}"
        );
    }
}

#[tokio::test]
async fn no_log_message_quotes_a_secret() {
    #[derive(Default)]
    struct Log(Mutex<Vec<String>>);

    #[async_trait]
    impl ferrospan_provider::Engine for Log {
        async fn log(&self, entry: ferrospan_provider::LogEntry) {
            self.0.lock().unwrap().push(entry.message);
        }
    }

    let log = Arc::new(Log::default());
    let context = Context::default().with_engine(log.clone());
    let urn = ferrospan_property::Urn::new("dev", "shop", SERVER, "web");
    let inputs = map([
        ("zone", "full".into()),
        ("password", Value::secret("hunter2")),
    ]);
    let request = ferrospan_provider::CreateRequest::new(urn, inputs);
    let provider = Cloud::default().provider();
    let created = ferrospan_provider::Provider::create(&provider, &context, request).await;
    assert!(created.is_err());
    assert_eq!(*log.0.lock().unwrap(), ["trying [secret]"]);
}
