//! From a model to its part of a package schema.

use std::collections::BTreeSet;

use super::{Field, Model, Named, Object, Type};
use crate::schema::{self, EnumCase, ObjectType, Property};

/// How a program meets the properties.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::native) enum Side {
    Input,
    /// An input that is a plain value unless it is declared an output.
    ComponentInput,
    Output,
}

/// Writes properties, and gathers the named types that they use.
pub(in crate::native) struct Writer {
    /// Such as `acme:index`.
    module: String,
    /// Two models may each have a type of one name, so these can clash.
    pub(in crate::native) types: Vec<(String, ObjectType)>,
    /// The named types of the model in hand that are written, or being written.
    seen: BTreeSet<String>,
}

impl Writer {
    pub(in crate::native) fn new(module: String) -> Self {
        Self {
            module,
            types: Vec::new(),
            seen: BTreeSet::new(),
        }
    }

    /// A resource with these inputs, and these outputs of which a later overrides an earlier.
    pub(in crate::native) fn resource(
        &mut self,
        (inputs, side): (&Model, Side),
        outputs: &[&Model],
    ) -> schema::Resource {
        let inputs = self.root(inputs, side);
        let mut resource = schema::Resource {
            description: inputs.description,
            input_properties: inputs.properties.unwrap_or_default(),
            required_inputs: inputs.required,
            ..Default::default()
        };
        for model in outputs {
            let object = self.root(model, Side::Output);
            resource
                .properties
                .extend(object.properties.unwrap_or_default());
            resource.required.extend(object.required);
        }
        resource.required.sort();
        resource.required.dedup();
        resource
    }

    pub(in crate::native) fn function(
        &mut self,
        (inputs, side): (&Model, Side),
        outputs: &Model,
    ) -> schema::Function {
        let mut inputs = self.root(inputs, side);
        schema::Function {
            description: std::mem::take(&mut inputs.description),
            inputs: Some(inputs),
            outputs: Some(schema::Outputs::Object(self.root(outputs, Side::Output))),
            ..Default::default()
        }
    }

    fn root(&mut self, model: &Model, side: Side) -> ObjectType {
        self.seen.clear();
        self.object(model, &model.root, side)
    }

    fn object(&mut self, model: &Model, object: &Object, side: Side) -> ObjectType {
        let (mut properties, mut required) = (schema::Properties::new(), Vec::new());
        for (key, field) in &object.fields {
            properties.insert(key.clone(), self.property(model, field, side));
            if field.required || side == Side::Output && field.default.is_some() {
                required.push(key.clone());
            }
        }
        ObjectType {
            description: object.description.clone(),
            ..ObjectType::new(properties, required)
        }
    }

    fn property(&mut self, model: &Model, field: &Field, side: Side) -> Property {
        // Pulumi takes defaults of these types alone.
        let is_primitive = matches!(
            field.ty,
            Type::Bool | Type::Integer | Type::Number | Type::String
        );
        let default = field
            .default
            .as_ref()
            .filter(|_| is_primitive && side != Side::Output);
        Property {
            description: field.description.clone(),
            deprecation_message: String::from_iter(field.deprecated.then_some("It is deprecated.")),
            default: default.and_then(|it| it.to_json().ok()).unwrap_or_default(),
            secret: field.ty.is_secret(),
            ..self
                .reference(model, &field.ty, side == Side::ComponentInput)
                .into()
        }
    }

    fn reference(&mut self, model: &Model, ty: &Type, plain: bool) -> schema::Type {
        let reference = match ty {
            // A program's secret is an output, which a plain property would refuse.
            Type::Secret(inner) | Type::Output(inner) => {
                return self.reference(model, inner, false);
            }
            Type::Any | Type::Resource(None) => schema::Type::built_in("Any"),
            Type::Asset => schema::Type::built_in("Asset"),
            Type::Archive => schema::Type::built_in("Archive"),
            Type::Resource(Some(token)) => schema::Type::resource(token),
            Type::Bool => schema::Type::primitive("boolean"),
            Type::Integer => schema::Type::primitive("integer"),
            Type::Number => schema::Type::primitive("number"),
            Type::String => schema::Type::primitive("string"),
            Type::List(item) | Type::Set(item) => {
                schema::Type::array_of(self.reference(model, item, plain))
            }
            Type::Map(value) => schema::Type::map_of(self.reference(model, value, plain)),
            Type::Named(name) => schema::Type::named(&self.named(model, name)),
        };
        schema::Type { plain, ..reference }
    }

    /// Writes the type `name` if need be, and returns its token.
    fn named(&mut self, model: &Model, name: &str) -> String {
        let token = format!("{}:{name}", self.module);
        let definition = match model
            .named
            .get(name)
            .filter(|_| self.seen.insert(name.to_owned()))
        {
            None => return token,
            Some(Named::Object(object)) => self.object(model, object, Side::Input),
            Some(Named::Enum { description, cases }) => {
                let case = |(value, description): &(String, String)| EnumCase {
                    value: value.as_str().into(),
                    description: description.clone(),
                    ..Default::default()
                };
                ObjectType {
                    kind: "string".into(),
                    description: description.clone(),
                    cases: cases.iter().map(case).collect(),
                    ..Default::default()
                }
            }
        };
        self.types.push((token.clone(), definition));
        token
    }
}
