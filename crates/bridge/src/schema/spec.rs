//! The parts of Pulumi's package schema that we write.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::value::RawValue;

pub(super) type Properties = BTreeMap<String, Property>;

/// Definitions by token. Each is kept as text, which is far smaller than its tree.
pub(super) type Definitions = BTreeMap<String, Box<RawValue>>;

#[derive(Clone, Serialize)]
#[serde(untagged)]
pub(super) enum Type {
    Reference {
        #[serde(rename = "$ref")]
        target: String,
    },
    Plain(Plain),
}

#[derive(Clone, Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub(super) enum Plain {
    Boolean,
    Number,
    String,
    Array {
        items: Box<Type>,
    },
    Object {
        #[serde(rename = "additionalProperties")]
        values: Box<Type>,
    },
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Property {
    #[serde(flatten)]
    pub(super) ty: Type,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(super) description: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) deprecation_message: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(super) secret: bool,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "object")]
pub(super) struct Object {
    pub(super) properties: Properties,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) required: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) language: Option<serde_json::Value>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Resource {
    pub(super) description: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) deprecation_message: Option<String>,
    pub(super) properties: Properties,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) required: Vec<String>,
    pub(super) input_properties: Properties,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) required_inputs: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) state_inputs: Option<Object>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) methods: BTreeMap<&'static str, String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Function {
    pub(super) description: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) deprecation_message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) inputs: Option<Object>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) multi_argument_inputs: Vec<String>,
    pub(super) outputs: Outputs,
}

#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Outputs {
    Object(Object),
    Single(Type),
}

#[derive(Serialize)]
pub(super) struct Package<'a> {
    #[serde(flatten)]
    pub(super) header: serde_json::Value,
    pub(super) provider: Resource,
    pub(super) resources: &'a Definitions,
    pub(super) functions: &'a Definitions,
    pub(super) types: &'a Definitions,
}

impl Type {
    pub(super) fn any() -> Self {
        let target = "pulumi.json#/Any".into();
        Self::Reference { target }
    }
}

impl Object {
    pub(super) fn new(properties: Properties, required: Vec<String>) -> Self {
        let language = None;
        Self {
            properties,
            required,
            language,
        }
    }
}
