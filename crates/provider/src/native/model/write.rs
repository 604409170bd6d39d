//! From a model to its part of a package schema.

use std::collections::BTreeMap;

use ferrospan_property::Value;
use serde_json::{Value as Json, json};

use super::{Field, Model, Named, Object, Type};

/// How a program meets the properties.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::native) enum Side {
    Input,
    /// An input that is a plain value unless it is declared an output.
    ComponentInput,
    Output,
}

/// Writes properties, and gathers the named types that they use.
pub(in crate::native) struct Writer<'a> {
    /// Such as `acme:index`.
    module: &'a str,
    /// Two models may each have a type of one name, so these can clash.
    pub(in crate::native) types: Vec<(String, Json)>,
}

impl<'a> Writer<'a> {
    pub(in crate::native) fn new(module: &'a str) -> Self {
        let types = Vec::new();
        Self { module, types }
    }

    /// An object type with the properties of `model`.
    pub(in crate::native) fn properties(&mut self, model: &Model, side: Side) -> Json {
        let mut types = Types {
            model,
            module: self.module,
            written: BTreeMap::new(),
        };
        let object = types.object(&model.root, side);
        self.types.extend(types.written);
        object
    }

    /// A resource with these inputs, and these outputs of which a later overrides an earlier.
    pub(in crate::native) fn resource(
        &mut self,
        (inputs, side): (&Model, Side),
        outputs: &[&Model],
    ) -> Json {
        let (mut properties, mut required) = (serde_json::Map::new(), Vec::new());
        for model in outputs {
            let object = self.properties(model, Side::Output);
            properties.extend(
                object["properties"]
                    .as_object()
                    .cloned()
                    .unwrap_or_default(),
            );
            required.extend(object["required"].as_array().cloned().unwrap_or_default());
        }
        required.sort_by_key(Json::to_string);
        required.dedup();
        let inputs = self.properties(inputs, side);
        without_nulls(json!({
            "description": inputs["description"],
            "inputProperties": inputs["properties"],
            "requiredInputs": inputs["required"],
            "properties": properties,
            "required": required,
        }))
    }
}

struct Types<'a> {
    model: &'a Model,
    module: &'a str,
    written: BTreeMap<String, Json>,
}

impl Types<'_> {
    fn object(&mut self, object: &Object, side: Side) -> Json {
        let (mut properties, mut required) = (serde_json::Map::new(), Vec::new());
        for (key, field) in &object.fields {
            properties.insert(key.clone(), self.property(field, side));
            if field.required || side == Side::Output && field.default.is_some() {
                required.push(key);
            }
        }
        without_nulls(json!({
            "type": "object",
            "description": object.description,
            "properties": properties,
            "required": required,
        }))
    }

    fn property(&mut self, field: &Field, side: Side) -> Json {
        let mut property = self.reference(&field.ty, side == Side::ComponentInput);
        let is_secret = field.ty.is_secret();
        property["description"] = json!(field.description);
        property["secret"] = json!(is_secret.then_some(true));
        property["deprecationMessage"] = json!(field.deprecated.then_some("It is deprecated."));
        // Pulumi takes defaults of these types alone.
        property["default"] = match (&field.ty, &field.default) {
            _ if side == Side::Output => Json::Null,
            (Type::Bool | Type::Integer | Type::Number | Type::String, Some(default)) => {
                Value::to_json(default).unwrap_or_default()
            }
            _ => Json::Null,
        };
        without_nulls(property)
    }

    fn reference(&mut self, ty: &Type, plain: bool) -> Json {
        let mut reference = match ty {
            // A program's secret is an output, which a plain property would refuse.
            Type::Secret(inner) | Type::Output(inner) => return self.reference(inner, false),
            Type::Any => json!({ "$ref": "pulumi.json#/Any" }),
            Type::Bool => json!({ "type": "boolean" }),
            Type::Integer => json!({ "type": "integer" }),
            Type::Number => json!({ "type": "number" }),
            Type::String => json!({ "type": "string" }),
            Type::List(element) | Type::Set(element) => {
                json!({ "type": "array", "items": self.reference(element, plain) })
            }
            Type::Map(element) => {
                json!({ "type": "object", "additionalProperties": self.reference(element, plain) })
            }
            Type::Named(name) => json!({ "$ref": format!("#/types/{}", self.named(name)) }),
        };
        if plain {
            reference["plain"] = true.into();
        }
        reference
    }

    /// Writes the type `name` if need be, and returns its token.
    fn named(&mut self, name: &str) -> String {
        let token = format!("{}:{name}", self.module);
        if self.written.contains_key(&token) {
            return token;
        }
        // The type may contain itself.
        self.written.insert(token.clone(), Json::Null);
        let definition = match self.model.named.get(name) {
            Some(Named::Object(object)) => self.object(object, Side::Input),
            Some(Named::Enum { description, cases }) => {
                let case = |(value, description): &(String, Option<String>)| {
                    without_nulls(json!({ "value": value, "description": description }))
                };
                let cases: Vec<_> = cases.iter().map(case).collect();
                without_nulls(
                    json!({ "type": "string", "description": description, "enum": cases }),
                )
            }
            None => json!({ "type": "object" }),
        };
        self.written.insert(token.clone(), definition);
        token
    }
}

fn without_nulls(mut json: Json) -> Json {
    if let Json::Object(members) = &mut json {
        members.retain(|_, member| !member.is_null());
    }
    json
}
