//! One resource's calls over gRPC, for the promises to which the CLI would add only time.

use ferrospan_proto::pulumirpc as rpc;
use ferrospan_tests::{Client, Fixture, Package, Plugin, Sandbox, Tool, from_struct, to_struct};
use prost_types::Struct;
use serde_json::{Value, json};
use tonic::Status;

/// A plugin that serves one fixture.
pub(super) struct Driver {
    pub(super) client: Client,
    pub(super) fixture: Fixture,
    pub(super) sandbox: Sandbox,
    /// What `customTimeouts` gives every call, in seconds. Zero is none.
    pub(super) timeout: f64,
    provider: &'static Tool,
}

/// A resource as the engine would store it.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Stored {
    pub(super) token: String,
    pub(super) id: String,
    pub(super) inputs: Value,
    pub(super) outputs: Value,
}

/// Makes the call `$method` about a resource of the type `$token`.
macro_rules! call {
    ($driver:ident.$method:ident($token:expr, $request:ident { $($member:ident: $value:expr),* })) => {{
        let request = rpc::$request {
            urn: Client::urn($token, "it"),
            $($member: $value,)*
            ..Default::default()
        };
        $driver.client.call(async |plugin| plugin.$method(request).await)
    }};
}

impl Driver {
    pub(super) fn new(provider: &'static Tool) -> Self {
        Self::in_sandbox(Sandbox::new(), provider, &json!({}))
    }

    /// A fixture with one more resource type, as its README describes them.
    pub(super) fn with_type(provider: &'static Tool, name: &str, resource: Value) -> Self {
        let mut sandbox = Sandbox::new();
        let types = json!({ "resources": { name: resource } });
        let file = sandbox.write("types.json", types.to_string());
        sandbox.set_env("FIXTURE_TYPES", file);
        Self::in_sandbox(sandbox, provider, &json!({}))
    }

    pub(super) fn in_sandbox(sandbox: Sandbox, provider: &'static Tool, settings: &Value) -> Self {
        let package = Package::local(&provider.path().unwrap(), &[]);
        Self {
            client: Client::configured(Plugin::under_test(), &sandbox, &package, settings),
            fixture: Fixture::of(&sandbox),
            sandbox,
            timeout: 0.0,
            provider,
        }
    }

    /// Goes on in a new process, with this version of the fixture.
    pub(super) fn restart(&mut self, version: &str) {
        let file = format!("{version}/terraform-provider-{}", self.provider.name());
        let provider = self.sandbox.link(file, &self.provider.path().unwrap());
        let package = Package::local(&provider, &[]);
        self.client = Client::configured(Plugin::under_test(), &self.sandbox, &package, &json!({}));
    }

    /// The token of a type such as `BigNumber`, or of a function such as `getSecret`.
    pub(super) fn token(&self, kind: &str) -> String {
        let module = kind[..1].to_lowercase() + &kind[1..];
        format!("{}:index/{module}:{kind}", self.provider.name())
    }

    /// Terraform's name for a type such as `big_number`.
    pub(super) fn type_name(&self, kind: &str) -> String {
        format!("{}_{kind}", self.provider.name())
    }

    #[track_caller]
    pub(super) fn create(&self, kind: &str, inputs: Value) -> Stored {
        self.try_create(&self.token(kind), inputs).unwrap()
    }

    #[track_caller]
    pub(super) fn try_create(&self, token: &str, inputs: Value) -> Result<Stored, Status> {
        let inputs = self.check(token, &json!({}), &inputs)?;
        let reply = call!(self.create(
            token,
            CreateRequest {
                properties: wire(&inputs),
                timeout: self.timeout
            }
        ))?;
        Ok(Stored {
            token: token.to_owned(),
            id: reply.id,
            inputs,
            outputs: unwire(reply.properties),
        })
    }

    /// The properties that `inputs` would change.
    #[track_caller]
    pub(super) fn diff(&self, old: &Stored, inputs: &Value) -> Result<Vec<String>, Status> {
        let inputs = self.check(&old.token, &old.inputs, inputs)?;
        let mut reply = call!(self.diff(
            &old.token,
            DiffRequest {
                id: old.id.clone(),
                olds: wire(&old.outputs),
                old_inputs: wire(&old.inputs),
                news: wire(&inputs)
            }
        ))?;
        let is_none = reply.changes() == rpc::diff_response::DiffChanges::DiffNone;
        assert_eq!(is_none, reply.diffs.is_empty(), "{reply:?}");
        reply.diffs.sort();
        Ok(reply.diffs)
    }

    /// Asserts that the stored inputs are valid, and plan no change.
    #[track_caller]
    pub(super) fn assert_settled(&self, stored: &Stored) {
        let changes = self.diff(stored, &stored.inputs).unwrap();
        assert!(changes.is_empty(), "{changes:?} of {stored:#?}");
    }

    #[track_caller]
    pub(super) fn update(&self, old: &Stored, inputs: Value) -> Result<Stored, Status> {
        let inputs = self.check(&old.token, &old.inputs, &inputs)?;
        let reply = call!(self.update(
            &old.token,
            UpdateRequest {
                id: old.id.clone(),
                olds: wire(&old.outputs),
                old_inputs: wire(&old.inputs),
                news: wire(&inputs),
                timeout: self.timeout
            }
        ))?;
        Ok(Stored {
            inputs,
            outputs: unwire(reply.properties),
            ..old.clone()
        })
    }

    /// A refresh of an object that must still exist.
    #[track_caller]
    pub(super) fn refresh(&self, old: &Stored) -> Result<Stored, Status> {
        let reply = call!(self.read(
            &old.token,
            ReadRequest {
                id: old.id.clone(),
                properties: wire(&old.outputs),
                inputs: wire(&old.inputs)
            }
        ))?;
        Ok(Stored::read(&old.token, reply))
    }

    #[track_caller]
    pub(super) fn import(&self, kind: &str, id: &str) -> Stored {
        let token = &self.token(kind);
        let reply = call!(self.read(token, ReadRequest { id: id.into() }));
        Stored::read(token, reply.unwrap())
    }

    pub(super) fn delete(&self, old: &Stored) -> Result<(), Status> {
        call!(self.delete(
            &old.token,
            DeleteRequest {
                id: old.id.clone(),
                properties: wire(&old.outputs),
                old_inputs: wire(&old.inputs),
                timeout: self.timeout
            }
        ))
    }

    #[track_caller]
    pub(super) fn invoke(&self, function: &str, arguments: Value) -> Value {
        let request = rpc::InvokeRequest {
            tok: self.token(function),
            args: wire(&arguments),
            ..Default::default()
        };
        let reply = self.client.call(async |rpc| rpc.invoke(request).await);
        let reply = reply.unwrap();
        assert_eq!(reply.failures, []);
        unwire(reply.r#return)
    }

    #[track_caller]
    fn check(&self, token: &str, old: &Value, new: &Value) -> Result<Value, Status> {
        let reply = call!(self.check(
            token,
            CheckRequest {
                olds: wire(old),
                news: wire(new)
            }
        ))?;
        assert_eq!(reply.failures, []);
        Ok(unwire(reply.inputs))
    }
}

impl Stored {
    #[track_caller]
    fn read(token: &str, reply: rpc::ReadResponse) -> Self {
        assert_ne!(reply.id, "", "the {token} is gone");
        Self {
            token: token.to_owned(),
            id: reply.id,
            inputs: unwire(reply.inputs),
            outputs: unwire(reply.properties),
        }
    }
}

/// `value` as a secret in a request.
pub(super) fn secret(value: impl Into<Value>) -> Value {
    json!({ "4dabf18193072939515e22adb298388d": "1b47061264138c4ac30d75fd1eb44270", "value": value.into() })
}

fn wire(properties: &Value) -> Option<Struct> {
    Some(to_struct(properties))
}

fn unwire(properties: Option<Struct>) -> Value {
    from_struct(&properties.unwrap_or_default())
}
