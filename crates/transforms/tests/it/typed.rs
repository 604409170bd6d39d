//! What a typed transform writes back.

use std::collections::BTreeMap;

use ferrospan_property::{Map, Urn, Value};
use ferrospan_transforms::{Chain, Registration, Result, Transform, typed};
use serde::{Deserialize, Serialize};
use serde_json::json;

const SERVER: &str = "acme:index:Server";

#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
struct Server {
    name: Option<String>,
    note: Option<String>,
    size: u8,
    tier: Tier,
    tags: Option<BTreeMap<String, String>>,
    args: Vec<String>,
    disks: Vec<Disk>,
    boot: Option<Disk>,
    password: Value,
}

#[derive(Default, Deserialize, Serialize)]
enum Tier {
    #[default]
    Free,
    Paid,
}

#[derive(Deserialize, Serialize)]
struct Disk {
    size: u32,
    label: Option<String>,
}

fn plain(json: serde_json::Value) -> Value {
    Value::from_json(json).unwrap()
}

fn bag<const N: usize>(members: [(&str, Value); N]) -> Map {
    members.map(|(key, value)| (key.to_owned(), value)).into()
}

fn from_database(value: impl Into<Value>) -> Value {
    value
        .into()
        .depending_on([Urn::new("dev", "shop", "acme:index:Database", "main")])
}

async fn try_edit(properties: Map, edit: fn(&mut Server)) -> Result<Map> {
    let transform = typed(SERVER, move |mut server: Registration<Server>| async move {
        edit(&mut server.properties);
        Ok(server)
    });
    let server = Registration::custom(SERVER, "web", properties);
    Ok(Chain::new()
        .then(transform)
        .transform(server)
        .await?
        .properties)
}

async fn edit(properties: Map, edit: fn(&mut Server)) -> Map {
    try_edit(properties, edit).await.unwrap()
}

#[tokio::test]
async fn only_edits_are_written() {
    let before =
        json!({ "other": [1], "name": "a", "note": null, "boot": { "size": 1, "iops": 9 } });
    let after = edit(plain(before).into_object().unwrap(), |server| {
        server.name = None;
        server.boot.as_mut().unwrap().size = 2;
        server.disks.push(Disk {
            size: 3,
            label: None,
        });
    });
    let expected = json!({ "other": [1], "note": null, "boot": { "size": 2, "iops": 9 }, "disks": [{ "size": 3 }] });
    assert_eq!(Value::Object(after.await), plain(expected));
}

#[tokio::test]
async fn an_edit_keeps_secrecy_and_dependencies() {
    let wrapped = |size: i32, tags| {
        bag([
            ("size", from_database(size)),
            ("tags", from_database(Value::secret(plain(tags)))),
        ])
    };
    let after = edit(wrapped(1, json!({ "a": "1" })), |server| {
        server.size += 1;
        server
            .tags
            .as_mut()
            .unwrap()
            .insert("b".into(), "21".into());
    });
    assert_eq!(after.await, wrapped(2, json!({ "a": "1", "b": "21" })));
}

#[tokio::test]
async fn an_unknown_of_any_type_stays_unknown() {
    let keys = ["name", "note", "size", "tier", "tags", "args", "boot"];
    let before = bag(keys.map(|key| (key, from_database(Value::Unknown))));
    let after = edit(before.clone(), |server| {
        assert!(server.name.is_some() && server.boot.is_some());
        (server.name, server.note) = (Some("a".into()), None);
        (server.size, server.tier) = (1, Tier::Paid);
        server.tags.as_mut().unwrap().insert("a".into(), "1".into());
        server.args.push("a".into());
        server.boot.as_mut().unwrap().size = 1;
    });
    assert_eq!(after.await, before);
}

#[tokio::test]
async fn an_element_keeps_its_marks_wherever_it_moves() {
    let (key, host) = (Value::secret("key"), from_database("host"));
    let before = bag([(
        "args",
        vec![key.clone(), Value::Unknown, host.clone()].into(),
    )]);
    let after = edit(before, |server| {
        server.args.reverse();
        server.args.insert(0, "-v".into());
    });
    assert_eq!(
        after.await["args"],
        vec!["-v".into(), host, Value::Unknown, key].into()
    );
}

#[tokio::test]
async fn an_element_that_is_edited_while_others_come_stays_secret() {
    let after = edit(
        bag([("args", vec![Value::secret("key")].into())]),
        |server| {
            server.args = vec!["-v".into(), server.args[0].to_uppercase()];
        },
    );
    assert_eq!(
        after.await["args"].as_array().unwrap()[1],
        Value::secret("KEY")
    );
}

#[tokio::test]
async fn an_edited_element_keeps_what_the_struct_does_not_name() {
    let disks = json!([{ "size": 1, "iops": 10 }, { "size": 2, "iops": 20 }]);
    let grown = edit(bag([("disks", plain(disks.clone()))]), |server| {
        server.disks[0].size = 2
    });
    assert_eq!(
        grown.await["disks"],
        plain(json!([{ "size": 2, "iops": 10 }, { "size": 2, "iops": 20 }]))
    );

    let shorter = edit(bag([("disks", plain(disks.clone()))]), |server| {
        drop(server.disks.remove(0))
    });
    assert_eq!(
        shorter.await["disks"],
        plain(json!([{ "size": 2, "iops": 20 }]))
    );

    let mixed = try_edit(bag([("disks", plain(disks))]), |server| {
        server.disks.remove(0);
        server.disks[0].label = Some("data".into());
    });
    let error = mixed.await.unwrap_err();
    assert!(error.message().contains("a list in `disks`"), "{error}");
}

#[tokio::test]
async fn text_that_quotes_a_secret_is_secret() {
    let after = edit(bag([("name", Value::secret("hunter2"))]), |server| {
        server.note = server.name.as_ref().map(|name| format!("for {name}"));
    });
    assert_eq!(after.await["note"], Value::secret("for hunter2"));
}

#[tokio::test]
async fn a_value_field_sees_wrappers_and_can_replace_an_unknown() {
    let after = edit(
        bag([("password", from_database(Value::Unknown))]),
        |server| {
            assert_eq!(server.password, from_database(Value::Unknown));
            server.password = Value::secret("new");
        },
    );
    assert_eq!(after.await["password"], Value::secret("new"));
}

#[tokio::test]
async fn a_bag_that_does_not_fit_fails_with_the_path_up_to_any_secret() {
    let disks = plain(json!([{ "size": "large" }]));
    let error = try_edit(bag([("disks", disks)]), |_| {}).await.unwrap_err();
    assert!(
        error
            .message()
            .ends_with("Server`: disks[0].size: expected u32, found a string"),
        "{error}"
    );

    let tags = Value::secret(plain(json!({ "hunter2": 1 })));
    let error = try_edit(bag([("tags", tags)]), |_| {}).await.unwrap_err();
    assert!(
        error
            .message()
            .ends_with("tags: expected a string, found a number"),
        "{error}"
    );
}

#[tokio::test]
async fn another_type_passes_by() {
    let transform = typed(SERVER, |_: Registration<Server>| async {
        panic!("not for buckets")
    });
    let bucket = Registration::custom("aws:s3:Bucket", "logs", bag([("size", "large".into())]));
    assert_eq!(transform.transform(bucket.clone()).await, Ok(bucket));
}
