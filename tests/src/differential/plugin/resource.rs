//! The engine's calls for one resource.

use anyhow::{Result, ensure};
use ferrospan_property::{Path, Segment};
use ferrospan_proto::pulumirpc as rpc;
use prost_types::Struct;
use serde_json::{Value, json};

use crate::differential::case::Case;
use crate::differential::schema::{camel_case, capitalized, child};
use crate::json::secret;
use crate::{Client, Plugin, UNKNOWN, from_struct, reveal, to_struct};

/// A resource as the engine stores it.
#[derive(Clone, Default)]
pub(super) struct State {
    pub(super) id: String,
    pub(super) inputs: Value,
    pub(super) outputs: Value,
}

pub(super) struct Resource<'a> {
    client: &'a Client,
    plugin: Plugin,
    case: &'a Case,
    token: String,
    urn: String,
}

/// A request about the resource, with the members that all such requests have.
macro_rules! request {
    ($resource:ident, $message:ident { $($member:ident: $value:expr),* $(,)? }) => {
        rpc::$message {
            urn: $resource.urn.clone(),
            name: "it".into(),
            r#type: $resource.token.clone(),
            $($member: $value,)*
            ..Default::default()
        }
    };
}

impl<'a> Resource<'a> {
    pub(super) fn new(client: &'a Client, plugin: Plugin, case: &'a Case) -> Self {
        let module = camel_case(&case.short_type);
        let token = format!("{}:index/{module}:{}", case.provider, capitalized(&module));
        let urn = Client::urn(&token, "it");
        Self {
            client,
            plugin,
            case,
            token,
            urn,
        }
    }

    /// The Terraform object in a resource's outputs, without the plugin's bookkeeping.
    pub(super) fn object(&self, state: &State) -> Value {
        let mut object = self.open(&state.outputs);
        // Until it is next stored, a state keeps the names of the provider's first version.
        for (_, name, field) in self.case.schema.members() {
            let old_name = field.was.map(|name| field.pulumi_name(name));
            if let Some(value) = old_name.and_then(|it| object.as_object_mut()?.remove(&it)) {
                object[name] = value;
            }
        }
        self.case.schema.tidy(&object)
    }

    /// Inputs or outputs with their secrets opened, and the ID under Terraform's name.
    pub(super) fn open(&self, properties: &Value) -> Value {
        let mut object = reveal(properties);
        if let Value::Object(members) = &mut object {
            members.retain(|key, _| !key.starts_with("__"));
            if let Some(id) = members.remove(&(camel_case(&self.case.short_type) + "Id")) {
                members.insert("id".into(), id);
            }
        }
        object
    }

    pub(super) fn check(&self, old_inputs: &Value, config: &Value) -> Result<Value> {
        let mut config = config.clone();
        if let Some(path) = &self.case.secret {
            make_secret(&mut config, path.segments());
        }
        let [olds, news] = [old_inputs, &config].map(|value| self.encode(value));
        let request = request!(
            self,
            CheckRequest {
                olds: olds,
                news: news
            }
        );
        let reply = self
            .client
            .call(async |plugin| plugin.check(request).await)?;
        ensure!(reply.failures.is_empty(), "Check: {:?}", reply.failures);
        Ok(decode(reply.inputs))
    }

    pub(super) fn diff(&self, old: &State, inputs: &Value) -> Result<rpc::DiffResponse> {
        let [olds, old_inputs, news] =
            [&old.outputs, &old.inputs, inputs].map(|value| self.encode(value));
        let request = rpc::DiffRequest {
            urn: self.urn.clone(),
            name: "it".into(),
            r#type: self.token.clone(),
            id: old.id.clone(),
            olds,
            old_inputs,
            news,
            ignore_changes: self.ignored(),
        };
        Ok(self
            .client
            .call(async |plugin| plugin.diff(request).await)?)
    }

    /// Checks a configuration afresh, as for any new object, and creates it.
    pub(super) fn create(&self, config: &Value, preview: bool) -> Result<State> {
        let inputs = self.check(&json!({}), config)?;
        let request = request!(
            self,
            CreateRequest {
                properties: self.encode(&inputs),
                preview: preview
            }
        );
        let reply = self
            .client
            .call(async |plugin| plugin.create(request).await)?;
        Ok(State {
            id: reply.id,
            inputs,
            outputs: decode(reply.properties),
        })
    }

    pub(super) fn update(&self, old: &State, inputs: Value, preview: bool) -> Result<State> {
        let [olds, old_inputs, news] =
            [&old.outputs, &old.inputs, &inputs].map(|value| self.encode(value));
        let request = request!(
            self,
            UpdateRequest {
                id: old.id.clone(),
                olds: olds,
                old_inputs: old_inputs,
                news: news,
                ignore_changes: self.ignored(),
                preview: preview
            }
        );
        let reply = self
            .client
            .call(async |plugin| plugin.update(request).await)?;
        Ok(State {
            id: old.id.clone(),
            inputs,
            outputs: decode(reply.properties),
        })
    }

    /// A refresh, or an import if `old` has only an ID.
    pub(super) fn read(&self, old: &State) -> Result<State> {
        let encode = |value: &Value| value.is_object().then(|| self.encode(value))?;
        let [outputs, inputs] = [&old.outputs, &old.inputs].map(encode);
        let request = request!(
            self,
            ReadRequest {
                id: old.id.clone(),
                properties: outputs,
                inputs: inputs
            }
        );
        let reply = self
            .client
            .call(async |plugin| plugin.read(request).await)?;
        ensure!(!reply.id.is_empty(), "Read: the object is gone");
        let inputs = reply
            .inputs
            .map_or_else(|| old.inputs.clone(), |inputs| from_struct(&inputs));
        Ok(State {
            id: reply.id,
            inputs,
            outputs: decode(reply.properties),
        })
    }

    pub(super) fn delete(&self, old: &State) -> Result<()> {
        let [outputs, inputs] = [&old.outputs, &old.inputs].map(|value| self.encode(value));
        let request = request!(
            self,
            DeleteRequest {
                id: old.id.clone(),
                properties: outputs,
                old_inputs: inputs
            }
        );
        self.client
            .call(async |plugin| plugin.delete(request).await)?;
        Ok(())
    }

    /// The engine gives an ignored path its old input before any plugin sees it.
    pub(super) fn with_ignored_reset(&self, old_inputs: &Value, config: &Value) -> Value {
        let mut config = config.clone();
        let path = self.case.ignored.as_ref().map(Path::segments);
        if let Some((Segment::Key(key), above)) = path.and_then(<[_]>::split_last) {
            let old = above
                .iter()
                .fold(&reveal(old_inputs), child)
                .get(key)
                .cloned();
            visit(&mut config, above, &mut |parent| {
                if let Value::Object(members) = parent {
                    members.remove(key);
                    members.extend(old.clone().map(|old| (key.clone(), old)));
                }
            });
        }
        config
    }

    fn ignored(&self) -> Vec<String> {
        self.case.ignored.iter().map(Path::to_string).collect()
    }

    /// The engine opens secrets for a plugin that does not accept them, as the Go plugin does not.
    fn encode(&self, properties: &Value) -> Option<Struct> {
        Some(match self.plugin {
            Plugin::Go => to_struct(&reveal(properties)),
            _ => to_struct(properties),
        })
    }
}

fn make_secret(config: &mut Value, path: &[Segment]) {
    visit(config, path, &mut |value| {
        if !value.is_null() && *value != UNKNOWN {
            *value = secret(value.take());
        }
    });
}

/// Visits each value that `path` matches.
fn visit(value: &mut Value, path: &[Segment], visitor: &mut dyn FnMut(&mut Value)) {
    let Some((step, rest)) = path.split_first() else {
        return visitor(value);
    };
    let children = match step {
        Segment::Key(key) => Vec::from_iter(value.get_mut(key)),
        Segment::Index(index) => Vec::from_iter(value.get_mut(index)),
        Segment::Wildcard => value.as_array_mut().into_iter().flatten().collect(),
    };
    for child in children {
        visit(child, rest, visitor);
    }
}

fn decode(properties: Option<Struct>) -> Value {
    from_struct(&properties.unwrap_or_default())
}
