//! The parts of a package schema. Pulumi's own reference describes each field.
#![allow(missing_docs)]

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

/// By name.
pub type Properties = BTreeMap<String, Property>;

/// Declares structs whose fields may all be absent, and are left out when they are empty.
macro_rules! records {
    ($($(#[$doc:meta])* $name:ident {
        $($(#[$attribute:meta])* $field:ident: $ty:ty,)*
    })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        pub struct $name {$(
            $(#[$attribute])*
            #[serde(skip_serializing_if = "is_default")]
            pub $field: $ty,
        )*}
    )*};
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

records! {
    /// A resource, a component, or the provider.
    Resource {
        is_component: bool,
        description: String,
        deprecation_message: String,
        properties: Properties,
        required: Vec<String>,
        input_properties: Properties,
        required_inputs: Vec<String>,
        state_inputs: Option<ObjectType>,
        list_inputs: Option<ObjectType>,
        /// The token of each method's function, by the method's name.
        methods: BTreeMap<String, String>,
        #[serde(flatten)]
        other: BTreeMap<String, Json>,
    }

    /// A function or a method.
    Function {
        description: String,
        deprecation_message: String,
        inputs: Option<ObjectType>,
        multi_argument_inputs: Vec<String>,
        outputs: Option<Outputs>,
        #[serde(flatten)]
        other: BTreeMap<String, Json>,
    }

    /// The provider's settings, as a stack's configuration gives them.
    Config {
        variables: Properties,
        /// The names of those that are required.
        defaults: Vec<String>,
    }

    /// An object's properties. An entry under `types` may instead be an enum, which has `cases`.
    ObjectType {
        #[serde(rename = "type")]
        kind: String,
        description: String,
        properties: Option<Properties>,
        required: Vec<String>,
        #[serde(rename = "enum")]
        cases: Vec<EnumCase>,
        #[serde(flatten)]
        other: BTreeMap<String, Json>,
    }

    /// One value of an enum.
    EnumCase {
        value: Json,
        description: String,
        #[serde(flatten)]
        other: BTreeMap<String, Json>,
    }

    /// An input or an output.
    Property {
        #[serde(flatten)]
        ty: Type,
        description: String,
        deprecation_message: String,
        default: Json,
        secret: bool,
        #[serde(flatten)]
        other: BTreeMap<String, Json>,
    }

    /// A reference to a type. A `reference` outranks the `kind` beside it.
    Type {
        #[serde(rename = "type")]
        kind: String,
        #[serde(rename = "$ref")]
        reference: String,
        items: Option<Box<Type>>,
        additional_properties: Option<Box<Type>>,
        one_of: Vec<Type>,
        discriminator: Json,
        plain: bool,
    }
}

/// A function's result. One that is read is always an `Object`, with a type's keys in `other`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Outputs {
    Object(ObjectType),
    Single(Type),
}

impl Resource {
    /// The names of the inputs that are maps of strings, as tags are. A component has none.
    pub fn string_map_inputs(&self) -> BTreeSet<String> {
        let is = |ty: &Type, kind| ty.kind == kind && ty.reference.is_empty();
        // A map that does not say what it holds holds strings.
        let holds_strings = |ty: &Type| ty.additional_properties.iter().all(|it| is(it, "string"));
        let inputs = self.input_properties.iter().filter(|_| !self.is_component);
        let maps = inputs.filter(|(_, input)| is(&input.ty, "object") && holds_strings(&input.ty));
        maps.map(|(name, _)| name.clone()).collect()
    }
}

impl ObjectType {
    /// An object type. Its `properties` are written even if empty, which tells it from a map.
    pub fn new(properties: Properties, required: Vec<String>) -> Self {
        Self {
            kind: "object".into(),
            properties: Some(properties),
            required,
            ..Self::default()
        }
    }
}

impl From<Type> for Property {
    fn from(ty: Type) -> Self {
        Self {
            ty,
            ..Self::default()
        }
    }
}

impl Type {
    /// `boolean`, `integer`, `number` or `string`.
    pub fn primitive(kind: &str) -> Self {
        Self {
            kind: kind.into(),
            ..Self::default()
        }
    }

    /// One of Pulumi's own: `Any`, `Asset` or `Archive`.
    pub fn built_in(name: &str) -> Self {
        Self {
            reference: format!("pulumi.json#/{name}"),
            ..Self::default()
        }
    }

    /// The entry `token` under `types`.
    pub fn named(token: &str) -> Self {
        Self {
            reference: format!("#/types/{token}"),
            ..Self::default()
        }
    }

    /// The entry `token` under `resources`.
    pub fn resource(token: &str) -> Self {
        Self {
            reference: format!("#/resources/{token}"),
            ..Self::default()
        }
    }

    pub fn array_of(items: Self) -> Self {
        Self {
            items: Some(items.into()),
            ..Self::primitive("array")
        }
    }

    pub fn map_of(values: Self) -> Self {
        Self {
            additional_properties: Some(values.into()),
            ..Self::primitive("object")
        }
    }

    pub fn one_of(choices: impl Into<Vec<Self>>) -> Self {
        Self {
            one_of: choices.into(),
            ..Self::default()
        }
    }
}
