//! Typed providers, against a cloud that is a map in memory.

mod life_cycle;
mod package;
mod secrets;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

use ferrospan_property::{Map, Value};
use ferrospan_provider::native::*;
use ferrospan_provider::testing::{Harness, TestResource};
use ferrospan_provider::{CheckFailure, Context, Error, Result, Version, async_trait};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const SERVER: &str = "cloud:index:Server";

/// A machine.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Inputs {
    /// Where it runs.
    zone: String,
    #[serde(default = "one")]
    #[schemars(transform = in_place)]
    core_count: u8,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(transform = in_place)]
    rules: Vec<Rule>,
    #[schemars(transform = in_place)]
    groups: Option<BTreeSet<String>>,
    #[schemars(transform = in_place)]
    password: Option<Secret<String>>,
}

fn one() -> u8 {
    1
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
struct Rule {
    port: u16,
    protocol: Option<Protocol>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Protocol {
    /// With connections.
    Tcp,
    Udp,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Outputs {
    #[schemars(transform = stable)]
    address: String,
    memory: u32,
}

#[derive(Clone, Default)]
struct Cloud(Arc<Mutex<Remote>>);

#[derive(Default)]
struct Remote {
    servers: BTreeMap<String, Inputs>,
    created: usize,
    updates: usize,
    /// The next change stops halfway.
    is_failing: bool,
}

impl Cloud {
    fn with<T>(&self, look: impl FnOnce(&mut Remote) -> T) -> T {
        look(&mut self.0.lock().unwrap())
    }

    fn ids(&self) -> Vec<String> {
        self.with(|remote| remote.servers.keys().cloned().collect())
    }

    fn provider(&self) -> Native {
        package().with_resource("Server", self.clone())
    }

    async fn server(&self) -> TestResource {
        let harness = Harness::start(self.provider(), ()).await.unwrap();
        harness.resource(SERVER, "web")
    }

    fn settle<T>(&self, done: T) -> Outcome<T> {
        match self.with(|remote| std::mem::take(&mut remote.is_failing)) {
            true => Err(Failure::Partial(done, Error::failed("it did not boot"))),
            false => Ok(done),
        }
    }
}

fn outputs(id: &str, inputs: &Inputs) -> Outputs {
    Outputs {
        address: format!("{id}.{}", inputs.zone),
        memory: u32::from(inputs.core_count) * 4,
    }
}

#[async_trait]
impl Resource for Cloud {
    type Inputs = Inputs;
    type Outputs = Outputs;

    fn check(&self, inputs: &Inputs) -> Vec<CheckFailure> {
        let failure = CheckFailure::new(format!("there is no zone {}", inputs.zone));
        Vec::from_iter(inputs.zone.starts_with("no").then_some(failure))
    }

    async fn create(&self, context: &Context, inputs: Inputs) -> Outcome<Created<Outputs>> {
        if let ("full", Some(password)) = (inputs.zone.as_str(), &inputs.password) {
            context.warn(format!("trying {}", password.expose())).await;
            Err(Error::failed(format!("refused {}", password.expose())))?;
        }
        let id = self.with(|remote| {
            remote.created += 1;
            let id = format!("s{}", remote.created);
            remote.servers.insert(id.clone(), inputs.clone());
            id
        });
        self.settle(Created::new(&id, outputs(&id, &inputs)))
    }

    async fn update(&self, _: &Context, old: State<Self>, inputs: Inputs) -> Outcome<Outputs> {
        self.with(|remote| remote.updates += 1);
        let outputs = self.settle(outputs(&old.id, &inputs))?;
        self.with(|remote| remote.servers.insert(old.id, inputs));
        Ok(outputs)
    }

    async fn delete(&self, _: &Context, state: State<Self>) -> Result<()> {
        self.with(|remote| remote.servers.remove(&state.id));
        Ok(())
    }

    async fn read(&self, context: &Context, state: State<Self>) -> Result<Option<State<Self>>> {
        self.import(context, state.id).await
    }

    async fn import(&self, _: &Context, id: String) -> Result<Option<State<Self>>> {
        let found = self.with(|remote| remote.servers.get(&id).cloned());
        Ok(found.map(|inputs| State::new(&id, inputs.clone(), outputs(&id, &inputs))))
    }

    fn upgrade(&self, stored: &mut Map) -> Result<()> {
        if let Some(zone) = stored.remove("region") {
            stored.insert("zone".into(), zone);
        }
        Ok(())
    }
}

fn package() -> Native {
    Native::new("cloud", Version::new(1, 0, 0))
}

fn map<const N: usize>(members: [(&str, Value); N]) -> Map {
    members.map(|(key, value)| (key.to_owned(), value)).into()
}
