use std::sync::Arc;

use ferrospan_property::{Map, Urn, Value};
use ferrospan_provider::{Components, ConstructRequest, Provider, Severity, Version};
use ferrospan_rules::Transforms;
use ferrospan_transforms::{Handle, Registration, Transform};

use crate::engine::FakeEngine;

pub(crate) const THING: &str = "acme:index/thing:Thing";

pub(crate) fn yaml(text: &str) -> Value {
    Value::from_json(serde_saphyr::from_str(text).unwrap()).unwrap()
}

pub(crate) fn bag(text: &str) -> Map {
    yaml(text).into_object().unwrap()
}

pub(crate) fn urn(type_token: &str, name: &str) -> Urn {
    Urn::new("dev", "shop", type_token, name)
}

pub(crate) fn policy() -> Urn {
    urn("ferrospan:index:Transforms", "policy")
}

pub(crate) fn thing(name: &str, properties: &str) -> Registration {
    Registration::custom(THING, name, bag(properties))
}

/// The component `policy`, constructed in the stack `org/shop/dev`.
pub(crate) struct Deployment {
    pub(crate) engine: Arc<FakeEngine>,
    pub(crate) handle: Handle,
    _provider: Components,
}

impl Deployment {
    /// Rules that reach everything.
    pub(crate) async fn of(rules: &str) -> Self {
        Self::with("{ scope: stack, awaited: true }", yaml(rules)).await
    }

    pub(crate) async fn with(inputs: &str, rules: Value) -> Self {
        let mut inputs = bag(inputs);
        inputs.insert("rules".into(), rules);
        Self::construct(inputs).await.unwrap()
    }

    pub(crate) async fn construct(inputs: Map) -> Result<Self, String> {
        Self::construct_in(true, inputs).await
    }

    pub(crate) async fn construct_in(preview: bool, inputs: Map) -> Result<Self, String> {
        let engine = Arc::<FakeEngine>::default();
        let provider =
            Components::new("ferrospan", Version::new(1, 0, 0)).with(Transforms::default());
        let mut request = ConstructRequest::new(policy(), inputs);
        (request.organization, request.preview) = ("org".into(), preview);
        match provider.construct(&engine.context(), request).await {
            Ok(response) => {
                let handle = Handle::from_value(&response.outputs["handle"])
                    .unwrap()
                    .unwrap();
                Ok(Self {
                    engine,
                    handle,
                    _provider: provider,
                })
            }
            Err(error) => {
                assert!(
                    engine.existing.lock().unwrap().is_empty(),
                    "something was registered"
                );
                Err(error.to_string())
            }
        }
    }

    /// Passes `resource` through the stack transform, and then counts it as created.
    pub(crate) async fn try_register(
        &self,
        resource: Registration,
    ) -> Result<Registration, String> {
        let transform = self.engine.stack_transform.lock().unwrap().clone().unwrap();
        let changed = transform
            .transform(resource)
            .await
            .map_err(|error| error.to_string())?;
        let own = changed
            .urn()
            .unwrap_or_else(|| urn(changed.type_token(), changed.name()));
        self.engine.existing.lock().unwrap().insert(own);
        Ok(changed)
    }

    /// Also holds the rules to their promise that a second pass changes nothing.
    pub(crate) async fn register(&self, resource: Registration) -> Registration {
        let once = self.try_register(resource).await.unwrap();
        assert_eq!(self.try_register(once.clone()).await.unwrap(), once);
        once
    }

    pub(crate) fn messages(&self, severity: Severity) -> Vec<String> {
        let log = self.engine.log.lock().unwrap();
        let entries = log
            .iter()
            .filter(|it| it.severity == severity && !it.message.is_empty());
        entries.map(|entry| entry.message.clone()).collect()
    }
}

#[track_caller]
pub(crate) fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "expected {part:?} in:\n{text}");
}
