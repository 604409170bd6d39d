//! Handles and chains as transforms.

use ferrospan_property::{Map, Value};
use ferrospan_transforms::{Callbacks, Chain, Error, Handle, Registration, Transform, named};

fn bucket(properties: Map) -> Registration {
    Registration::custom("aws:s3:Bucket", "logs", properties)
}

fn append(suffix: &'static str) -> impl Transform {
    move |mut resource: Registration| async move {
        let name = resource
            .properties
            .entry("name".into())
            .or_insert("".into());
        *name = Value::concat([name.clone(), suffix.into()])?;
        Ok(resource)
    }
}

async fn failure(transform: impl Transform) -> String {
    transform
        .transform(bucket(Map::new()))
        .await
        .unwrap_err()
        .to_string()
}

#[tokio::test]
async fn a_chain_runs_local_and_foreign_links_in_order() {
    let server = Callbacks::bind().await.unwrap();
    let passed = Value::from(server.register(append("b")).unwrap());
    let foreign = Handle::from_value(&passed).unwrap().unwrap();
    let chain = Chain::new()
        .then(append("a"))
        .then(foreign)
        .then(append("c"));
    let before = bucket(Map::from([("name".into(), Value::secret("-"))]));
    let after = chain.transform(before).await.unwrap();
    assert_eq!(after.properties["name"], Value::secret("-abc"));
}

#[tokio::test]
async fn deep_and_large_values_cross_whole() {
    let deep = (0..200).fold(Value::Null, |inner, _| vec![inner].into());
    let large = "x".repeat(8 << 20);
    let mut expected = bucket(Map::from([
        ("deep".into(), deep.clone()),
        ("large".into(), large.into()),
    ]));
    expected.options.replacement_trigger = Some(deep);
    let server = Callbacks::bind().await.unwrap();
    let after = server
        .register(append("a"))
        .unwrap()
        .transform(expected.clone())
        .await;
    expected.properties.insert("name".into(), "a".into());
    assert!(after.unwrap() == expected);
}

#[tokio::test]
async fn an_error_or_a_panic_names_the_link_and_the_resource() {
    let refuse = named("strict", |_: Registration| async { Err(Error::new("no")) });
    let inner = Chain::new().then(append("a")).then(refuse);
    assert_eq!(
        failure(Chain::new().then(inner)).await,
        r#"the transform `strict` failed on the resource "logs" (aws:s3:Bucket): no"#
    );

    let server = Callbacks::bind().await.unwrap();
    let careless = named("careless", |_: Registration| async { panic!("oops") });
    let handle = server.register(careless).unwrap();
    for _ in 0..2 {
        assert_eq!(
            failure(handle.clone()).await,
            r#"the transform `careless` failed on the resource "logs" (aws:s3:Bucket): it panicked: oops"#
        );
    }
}

#[tokio::test]
async fn a_long_error_is_cut_to_fit_the_trailers() {
    let server = Callbacks::bind().await.unwrap();
    let verbose = |_: Registration| async { Err(Error::new("é".repeat(1 << 20))) };
    let message = failure(server.register(verbose).unwrap()).await;
    assert!(
        message.contains("aws:s3:Bucket") && message.ends_with("bytes left out]"),
        "{message}"
    );
}

#[tokio::test]
async fn an_unsendable_result_is_the_transforms_fault() {
    let server = Callbacks::bind().await.unwrap();
    let divide = named("divide", |mut resource: Registration| async {
        resource.properties.insert("size".into(), f64::NAN.into());
        Ok(resource)
    });
    let message = failure(server.register(divide).unwrap()).await;
    assert!(
        message.starts_with("the transform `divide`") && message.contains("size: "),
        "{message}"
    );
}

#[tokio::test]
async fn only_the_token_opens_a_transform_and_nothing_shows_it() {
    let server = Callbacks::bind().await.unwrap();
    let [first, second] = ["a", "b"].map(|suffix| server.register(append(suffix)).unwrap());
    assert_ne!(first.expose_token(), second.expose_token());
    let shown = format!(
        "{first:?} {:?} {}",
        Value::from(first.clone()),
        Transform::<Registration>::name(&first)
    );
    assert!(!shown.contains(first.expose_token()));

    let stale = Handle::new(&first.target().to_string(), "from an earlier run").unwrap();
    assert!(server.serves(&first) && !server.serves(&stale));
    assert!(
        failure(stale)
            .await
            .contains("valid only in the run that made it")
    );
}

/// Making a handle dials nothing.
#[test]
fn a_handle_is_read_only_if_it_is_whole_and_on_loopback() {
    for target in ["192.0.2.1:4000", "example.invalid:4000", "127.0.0.1", ""] {
        assert!(
            Handle::new(target, "token")
                .unwrap_err()
                .message()
                .contains("loopback")
        );
    }
    assert!(Handle::new("[::1]:4000", "token").is_ok());
    assert_eq!(Handle::from_value(&Value::secret(Value::Unknown)), Ok(None));
    let error = Handle::from_value(&"127.0.0.1:4000".into()).unwrap_err();
    assert!(error.message().contains("`target` and `token`"));
}
