//! What twenty rules cost one resource.
#![allow(
    clippy::unwrap_used,
    reason = "a failed step leaves nothing to measure"
)]

#[path = "../tests/it/engine.rs"]
mod engine;

use std::sync::{Arc, OnceLock};

use divan::Bencher;
use ferrospan_property::{Map, Urn, Value};
use ferrospan_provider::{
    Component, ComponentContext, ComponentSchema, Components, ConstructRequest, Provider, Result,
    Version, async_trait,
};
use ferrospan_rules::{Policy, Rules};
use ferrospan_transforms::{Handle, Registration, Transform};
use serde_json::json;
use tokio::runtime::Builder;

use self::engine::FakeEngine;

fn main() {
    divan::main();
}

/// The rules alone.
#[divan::bench(sample_count = 2000)]
fn twenty_rules(bencher: Bencher) {
    measure(bencher, |(policy, _)| policy.clone());
}

/// The whole callback over loopback gRPC, with the caller's half, which in real use is the engine's.
#[divan::bench(sample_count = 2000)]
fn twenty_rules_and_the_call(bencher: Bencher) {
    measure(bencher, |(_, handle)| Arc::new(handle.clone()));
}

type Served = (Arc<Policy>, Handle);

fn measure(bencher: Bencher, choose: fn(&Served) -> Arc<dyn Transform>) {
    let runtime = Builder::new_current_thread().enable_all().build().unwrap();
    let served = Arc::new(OnceLock::new());
    let provider = Components::new("acme", Version::new(1, 0, 0)).with(Host(served.clone()));
    let request = ConstructRequest::new(site(), Map::new());
    runtime
        .block_on(provider.construct(&Arc::<FakeEngine>::default().context(), request))
        .unwrap();

    let transform = choose(served.get().unwrap());
    let run = |resource| runtime.block_on(transform.transform(resource)).unwrap();
    assert_eq!(run(resource(0)).properties["name"], "shop-dev-api-0".into());
    let numbers = std::cell::Cell::new(0);
    bencher
        .with_inputs(|| resource(numbers.replace(numbers.get() + 1)))
        .bench_local_values(run);
}

fn site() -> Urn {
    Urn::new("dev", "shop", "acme:index:Site", "site")
}

fn resource(number: usize) -> Registration {
    let rule = |port| json!({ "port": port, "protocol": "tcp", "cidrs": ["10.0.0.0/8"] });
    let properties = json!({ "tags": { "app": "shop", "temporary": "x" }, "size": 3, "rules": [rule(80), rule(443)] });
    let properties = Value::from_json(properties).unwrap().into_object().unwrap();
    Registration::custom(
        "acme:index/thing:Thing",
        format!("api-{number}"),
        properties,
    )
    .with_parent(site())
}

/// A component that only hands out its policy.
struct Host(Arc<OnceLock<Served>>);

#[async_trait]
impl Component for Host {
    fn token(&self) -> &str {
        "acme:index:Site"
    }

    fn schema(&self) -> ComponentSchema {
        ComponentSchema::new(json!({}))
    }

    async fn construct(
        &self,
        context: &ComponentContext,
        request: ConstructRequest,
    ) -> Result<Map> {
        let rules = Rules::from_reader("twenty.yaml", &include_bytes!("twenty.yaml")[..]).unwrap();
        let policy = Arc::new(Policy::new(rules, context, &request));
        self.0
            .set((policy.clone(), context.handle(policy)?))
            .unwrap();
        Ok(Map::new())
    }
}
