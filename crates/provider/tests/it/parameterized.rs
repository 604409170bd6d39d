//! Both modes of parameterization.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use ferrospan_property::{Map, Urn};
use ferrospan_provider::native::{Created, Native, Outcome, Resource};
use ferrospan_provider::*;
use futures_util::future::join_all;
use serde_json::{Value as Json, json};

/// Its arguments are a name, a version and the one resource's name. It counts its openings.
#[derive(Clone, Default)]
struct Source(Arc<AtomicUsize>);

#[async_trait]
impl Parameterize for Source {
    type Package = Native;

    async fn resolve(&self, _: &Context, words: Vec<String>) -> Result<SubPackage> {
        let version = words[1].parse().unwrap();
        Ok(SubPackage::new(&words[0], version, words[2].as_str()))
    }

    async fn open(&self, _: &Context, package: &SubPackage) -> Result<Native> {
        self.0.fetch_add(1, Relaxed);
        tokio::task::yield_now().await;
        let name = std::str::from_utf8(&package.value).map_err(Error::failed)?;
        let native = Native::new(&package.name, package.version.clone());
        Ok(native.with_resource(name, Stamp(package.version.to_string())))
    }
}

/// Its objects have its package's version as their ID.
struct Stamp(String);

#[async_trait]
impl Resource for Stamp {
    type Inputs = ();
    type Outputs = ();

    async fn create(&self, _: &Context, (): ()) -> Outcome<Created<()>> {
        Ok(Created::new(&self.0, ()))
    }
}

type Plugin = Parameterized<Source>;

fn base() -> Native {
    Native::new("acme", Version::new(9, 0, 0)).with_resource("Own", Stamp("base".into()))
}

async fn add(plugin: &Plugin, words: &str) -> Result<ParameterizeResponse> {
    let request = ParameterizeRequest::args(words.split(' '));
    plugin.parameterize(&Context::default(), request).await
}

async fn create(plugin: &Plugin, token: &str) -> Result<String> {
    let request = CreateRequest::new(Urn::new("test", "test", token, "it"), Map::new());
    Ok(plugin.create(&Context::default(), request).await?.id)
}

async fn schema(plugin: &Plugin, name: &str, version: Option<&str>) -> Result<Json> {
    let mut request = GetSchemaRequest::new();
    request.subpackage_name = Some(name.into());
    request.subpackage_version = version.map(|version| version.parse().unwrap());
    let response = plugin.get_schema(&Context::default(), request).await?;
    Ok(serde_json::from_str(&response.schema).unwrap())
}

#[tokio::test]
async fn arguments_and_their_value_give_the_same_package() {
    for (mode, key) in [
        (
            Plugin::replacement as fn(&'static str, Native, Source) -> Plugin,
            "parameterization",
        ),
        (Plugin::extension, "extensionParameterization"),
    ] {
        let (first, later) = (
            mode("acme", base(), Source::default()),
            mode("acme", base(), Source::default()),
        );
        let added = add(&first, "shop 1.0.0 Order").await.unwrap();
        let recorded = schema(&first, "shop", Some("1.0.0")).await.unwrap();
        let base = json!({ "name": "acme", "version": "9.0.0" });
        assert_eq!(
            recorded[key],
            json!({ "baseProvider": base, "parameter": "T3JkZXI=" })
        );

        let request = ParameterizeRequest::value("shop", Version::new(1, 0, 0), "Order");
        let replayed = later.parameterize(&Context::default(), request).await;
        assert_eq!(replayed.unwrap(), added);
        assert_eq!(schema(&later, "shop", None).await.unwrap(), recorded);
        assert_eq!(later.version(), Some(Version::new(9, 0, 0)));
    }
}

#[tokio::test]
async fn a_replacement_serves_one_package() {
    let plugin = Plugin::replacement("acme", base(), Source::default());
    assert_eq!(create(&plugin, "acme:index:Own").await.unwrap(), "base");
    assert!(schema(&plugin, "shop", None).await.is_err());

    add(&plugin, "shop 1.0.0 Order").await.unwrap();
    add(&plugin, "shop 1.0.0 Order").await.unwrap();
    let refusal = add(&plugin, "shop 2.0.0 Order").await.unwrap_err();
    assert!(
        refusal
            .message()
            .contains("already serves the package shop 1.0.0")
    );
    assert_eq!(create(&plugin, "shop:index:Order").await.unwrap(), "1.0.0");
    assert!(create(&plugin, "acme:index:Own").await.is_err());
}

#[tokio::test]
async fn concurrent_and_repeated_calls_open_each_extension_once() {
    let source = Source::default();
    let plugin = Plugin::extension("acme", base(), source.clone());
    let words = [
        "shop 1.0.0 v1:Order",
        "shop 2.0.0 v2:Order",
        "bank 3.0.0 Loan",
    ];
    let calls = words
        .iter()
        .cycle()
        .take(30)
        .map(|words| add(&plugin, words));
    // This call overtakes the opening of its package.
    let (added, early) = tokio::join!(join_all(calls), create(&plugin, "bank:index:Loan"));
    assert!(added.iter().all(Result::is_ok));
    assert_eq!(
        (early.unwrap().as_str(), source.0.load(Relaxed)),
        ("3.0.0", 3)
    );

    for (token, id) in [
        ("shop:v1:Order", "1.0.0"),
        ("shop:v2:Order", "2.0.0"),
        ("acme:index:Own", "base"),
    ] {
        assert_eq!(create(&plugin, token).await.unwrap(), id);
    }
    let old = schema(&plugin, "shop", Some("1.0.0")).await.unwrap();
    assert!(old["resources"]["shop:v1:Order"].is_object());
    assert!(schema(&plugin, "shop", None).await.is_err());
}

#[tokio::test]
async fn the_last_call_never_wins() {
    let plugin = Plugin::extension("acme", base(), Source::default());
    add(&plugin, "shop 1.1.0 Order").await.unwrap();
    for (words, expected) in [
        (
            "shop 1.0.0 Order",
            "shop 1.0.0 and shop 1.1.0 both have shop:index:Order",
        ),
        (
            "shop 1.1.0 Other",
            "two different extensions called shop 1.1.0",
        ),
        ("acme 1.0.0 Own", "'acme' cannot name a package"),
        ("my.shop 1.0.0 Order", "'my.shop' cannot name a package"),
    ] {
        let refusal = add(&plugin, words).await.unwrap_err();
        assert!(refusal.message().contains(expected), "{refusal}");
    }
    assert_eq!(create(&plugin, "shop:index:Order").await.unwrap(), "1.1.0");

    for (token, expected) in [
        (
            "shop:index:Other",
            "there is no shop:index:Other in shop 1.1.0",
        ),
        ("bank:index:Loan", "pulumi package add acme --extension"),
    ] {
        let refusal = create(&plugin, token).await.unwrap_err();
        assert!(refusal.message().contains(expected), "{refusal}");
    }
}
