use std::time::Duration;

use ferrospan_property::Urn;
use ferrospan_provider::testing::Op;
use ferrospan_provider::{Changes, CreateRequest, DeleteRequest, DiffRequest, Provider};
use serde_json::json;

use super::*;

fn urn() -> Urn {
    Urn::new("test", "test", SERVER, "web")
}

#[tokio::test]
async fn only_inputs_marked_in_place_spare_a_replacement() {
    let cloud = Cloud::default();
    let harness = Harness::start(cloud.provider(), ()).await.unwrap();
    let steps = [
        json!({ "zone": "a", "groups": ["y", "x"] }),
        json!({ "zone": "a", "groups": ["x", "y"], "coreCount": 1, "password": null }),
        json!({ "zone": "a", "coreCount": 2 }),
        json!({ "zone": "b", "coreCount": 2 }),
    ];
    let ops = harness.life_cycle(SERVER, steps).await.unwrap();
    assert_eq!(ops, [Op::Create, Op::Same, Op::Update, Op::Replace]);
    assert!(cloud.ids().is_empty());
}

#[tokio::test]
async fn a_diff_names_the_leaf_that_changed() {
    let mut server = Cloud::default().server().await;
    let rules = |port| json!({ "zone": "a", "rules": [{ "port": 22 }, { "port": port }] });
    server.up(rules(80)).await.unwrap();
    let step = server.preview(rules(443)).await.unwrap();
    assert_eq!(step.op, Op::Update);
    assert_eq!(step.changes, ["rules[1].port"]);
}

#[tokio::test]
async fn a_preview_takes_unknowns_and_runs_no_code() {
    let cloud = Cloud::default();
    let mut server = cloud.server().await;
    let step = server.preview(map([("zone", Value::Unknown)])).await;
    let expected = map([
        ("address", Value::Unknown),
        ("coreCount", 1.into()),
        ("memory", Value::Unknown),
        ("zone", Value::Unknown),
    ]);
    assert_eq!(step.unwrap().outputs, expected);
    assert!(cloud.ids().is_empty());

    server.up(json!({ "zone": "a" })).await.unwrap();
    let inputs = map([("zone", "a".into()), ("coreCount", Value::Unknown)]);
    let step = server.preview(inputs).await.unwrap();
    assert_eq!(step.op, Op::Update);
    assert_eq!(step.outputs["address"], "s1.a".into());
    assert!(step.outputs["memory"].is_unknown());
    assert_eq!(cloud.with(|remote| remote.updates), 0);
}

#[tokio::test]
async fn every_mistake_is_told_with_its_path() {
    let server = Cloud::default().server().await;
    let refusal = async |inputs| server.preview(inputs).await.unwrap_err().to_string();
    let rules = json!([{ "port": "22" }, { "port": 1.5, "protocol": "icmp" }]);
    assert_eq!(
        refusal(json!({ "coreCont": 2, "rules": rules })).await,
        "the inputs are not valid:\n  \
         rules[0].port: expected a number, found a string\n  \
         rules[1].port: expected a whole number\n  \
         rules[1].protocol: expected one of: udp, tcp\n  \
         zone: `zone` is required\n  \
         coreCont: there is no property `coreCont`. Did you mean `coreCount`?"
    );
    let too_many = refusal(json!({ "zone": "a", "coreCount": 300 })).await;
    assert!(too_many.contains("\n  coreCount: "), "{too_many}");
    let own = refusal(json!({ "zone": "nowhere" })).await;
    assert!(own.ends_with("there is no zone nowhere"), "{own}");
}

#[tokio::test]
async fn what_a_failed_create_left_is_stored_and_then_replaced() {
    let (cloud, inputs) = (Cloud::default(), json!({ "zone": "a" }));
    let mut server = cloud.server().await;
    cloud.with(|remote| remote.is_failing = true);
    let error = server.up(&inputs).await.unwrap_err();
    assert_eq!(
        (error.message(), server.id()),
        ("it did not boot", Some("s1"))
    );

    server.refresh().await.unwrap();
    assert_eq!(server.up(&inputs).await.unwrap().op, Op::Replace);
    assert_eq!(cloud.ids(), ["s2"]);
}

#[tokio::test]
async fn a_failed_update_is_repeated() {
    let (cloud, bigger) = (Cloud::default(), json!({ "zone": "a", "coreCount": 8 }));
    let mut server = cloud.server().await;
    server.up(json!({ "zone": "a" })).await.unwrap();
    cloud.with(|remote| remote.is_failing = true);
    server.up(&bigger).await.unwrap_err();
    assert_eq!(server.up(&bigger).await.unwrap().changes, ["coreCount"]);
    assert_eq!(cloud.with(|remote| remote.servers["s1"].core_count), 8);
}

#[tokio::test]
async fn drift_is_undone_and_an_import_changes_nothing() {
    let (cloud, inputs) = (Cloud::default(), json!({ "zone": "a" }));
    let mut server = cloud.server().await;
    server.up(&inputs).await.unwrap();
    cloud.with(|remote| remote.servers.get_mut("s1").unwrap().core_count = 3);

    let mut imported = cloud.server().await;
    imported.import("s1").await.unwrap();
    let expected = map([("coreCount", 3.into()), ("zone", "a".into())]);
    assert_eq!(imported.inputs(), Some(&expected));

    server.refresh().await.unwrap();
    assert_eq!(server.outputs().unwrap()["memory"], 12.into());
    assert_eq!(server.up(&inputs).await.unwrap().changes, ["coreCount"]);

    imported.destroy().await.unwrap();
    server.refresh().await.unwrap();
    assert_eq!(server.id(), None);
}

#[tokio::test]
async fn ignored_drift_is_no_change() {
    let stored = |cores: i32| map([("zone", "a".into()), ("coreCount", cores.into())]);
    let mut request = DiffRequest::new(urn(), "s1", stored(3), stored(1));
    request.old_inputs = stored(1);
    request.ignore_changes = vec!["coreCount".parse().unwrap()];
    let provider = Cloud::default().provider();
    let diff = provider.diff(&Context::default(), request).await.unwrap();
    assert_eq!(diff.changes, Changes::None);
}

#[tokio::test]
async fn state_of_an_earlier_release_is_upgraded_or_refused_by_name() {
    let (provider, context) = (Cloud::default().provider(), &Context::default());
    let old = map([("region", "a".into())]);
    let inputs = map([("zone", "a".into()), ("coreCount", 1.into())]);
    let request = DiffRequest::new(urn(), "s1", old.clone(), inputs);
    let diff = provider.diff(context, request).await.unwrap();
    assert_eq!(diff.changes, Changes::None);

    let deleted = provider.delete(context, DeleteRequest::new(urn(), "s1", old));
    let error = deleted.await.unwrap_err().to_string();
    assert!(
        error.contains("'s1'") && error.contains("address"),
        "{error}"
    );
}

#[tokio::test]
async fn a_timeout_asks_the_change_to_stop_and_keeps_what_it_made() {
    struct Slow;

    #[async_trait]
    impl Resource for Slow {
        type Inputs = ();
        type Outputs = ();

        async fn create(&self, context: &Context, (): ()) -> Outcome<Created<()>> {
            context.cancelled().await;
            Err(Failure::Partial(
                Created::new("half", ()),
                Error::cancelled(),
            ))
        }
    }

    let mut request = CreateRequest::new(urn(), Map::new());
    request.timeout = Some(Duration::from_millis(1));
    let provider = package().with_resource("Server", Slow);
    let error = provider.create(&Context::default(), request).await;
    let kind = error.unwrap_err().into_kind();
    assert!(matches!(kind, ferrospan_provider::ErrorKind::Partial(left) if left.id == "half"));
}
