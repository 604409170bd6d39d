//! Property types, and the named object types that they refer to.

use std::collections::HashMap;

use ferrospan_provider::schema::{Definitions, ObjectType, Properties, Property, Type};
use ferrospan_terraform as tf;
use serde_json::json;

use super::Severity;
use super::audit::Audit;
use super::sharing::SharedTypes;
use crate::mapping::{first_free, singular, upper_first};
use crate::shape::{Field, Fields, Mode, Shape};

/// Where an object type occurs, which decides its token and which of its fields are required.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Usage {
    Resource,
    Provider,
    Config,
    DataSourceArgument,
    DataSourceResult,
    FunctionArgument,
    FunctionResult,
}

pub(super) struct Types<'a> {
    pub(super) package: &'a str,
    /// Where the type that is being described lives, and so the types inside it.
    pub(super) module: &'a str,
    pub(super) definitions: Definitions<ObjectType>,
    /// Names that the present owner must leave to types that the package lacks.
    pub(super) reserved: Definitions<ObjectType>,
    pub(super) audit: Audit,
    /// Whether it need not be the schema that the Go plugin gives.
    pub(super) is_own_schema: bool,
    /// Of the present owner.
    shared: SharedTypes,
    defined: HashMap<(usize, Usage), Type>,
}

impl<'a> Types<'a> {
    pub(super) fn new(package: &'a str, is_own_schema: bool) -> Self {
        Self {
            package,
            module: "index",
            definitions: Definitions::default(),
            reserved: Definitions::default(),
            audit: Audit::default(),
            is_own_schema,
            shared: SharedTypes::default(),
            defined: HashMap::new(),
        }
    }

    /// Runs `describe` on the `fields` of the resource or data source `owner`, which share their
    /// equal types if they have too many.
    pub(super) fn within<T>(
        &mut self,
        owner: &str,
        fields: &Fields,
        describe: impl FnOnce(&mut Self) -> T,
    ) -> T {
        if self.is_own_schema && SharedTypes::are_needed(fields) {
            self.shared = SharedTypes::of(owner, fields);
        }
        let described = describe(self);
        (self.shared, self.defined, self.reserved) = Default::default();
        described
    }

    /// The properties of the object called `owner`. The types nested in it are named after it.
    pub(super) fn properties<'f>(
        &mut self,
        owner: &str,
        fields: impl DoubleEndedIterator<Item = &'f Field>,
        usage: impl Fn(&Field) -> Usage,
    ) -> Properties {
        let property = |field: &Field| {
            self.audit.enter(field);
            self.audit.mapping(field);
            let usage = usage(field);
            let is_function = matches!(usage, Usage::FunctionArgument | Usage::FunctionResult);
            let name = nested_name(owner, field, is_function);
            let property = Property {
                description: description(field),
                deprecation_message: deprecation(&field.docs),
                secret: field.secret,
                ..self.type_of(&name, &field.shape, usage).into()
            };
            self.audit.leave();
            (field.name.clone(), property)
        };
        // Backwards, since of two that want one type name the Go plugin gives it to the later.
        fields.rev().map(property).collect()
    }

    pub(super) fn type_of(&mut self, name: &str, shape: &Shape, usage: Usage) -> Type {
        match shape {
            Shape::Bool => Type::primitive("boolean"),
            Shape::Number => Type::primitive("number"),
            Shape::String => Type::primitive("string"),
            Shape::Array(_, element) => Type::array_of(self.type_of(name, element, usage)),
            Shape::Map(element) => Type::map_of(self.type_of(name, element, usage)),
            Shape::Tuple(_) => Type::array_of(Type::built_in("Any")),
            Shape::Dynamic => Type::built_in("Any"),
            Shape::Flattened(_, block) => self.type_of(name, block, usage),
            Shape::Object(fields) => self.object(name, fields, usage),
        }
    }

    fn object(&mut self, name: &str, fields: &Fields, usage: Usage) -> Type {
        let Some((class, name)) = self.shared.get(fields) else {
            return self.define(name, fields, usage);
        };
        if let Some(defined) = self.defined.get(&(class, usage)) {
            return defined.clone();
        }
        let name = name.to_owned();
        let ty = self.define(&name, fields, usage);
        self.defined.insert((class, usage), ty.clone());
        ty
    }

    fn define(&mut self, name: &str, fields: &Fields, usage: Usage) -> Type {
        // Pulumi would refuse the whole schema for one token with a hyphen in its last part.
        let name = &name.replace('-', "_");
        let properties = self.properties(name, fields.iter(), |_| usage);
        let definition = with_requirements(properties, fields, usage);

        // Two owners can want one name, such as `a` with a block `b_c` and `a_b` with a block `c`.
        let module = if usage == Usage::Config {
            "config"
        } else {
            self.module
        };
        let token = |name: &str| format!("{}:{module}/{name}:{name}", self.package);
        let free = first_free(name, |name| {
            let (token, reserved) = (token(name), &mut self.reserved);
            (reserved.is_empty() || reserved.insert(&token, &definition).is_ok())
                && self.definitions.insert(&token, &definition).is_ok()
        });
        if free != *name {
            self.audit.report(
                Severity::Note,
                format!("another type is called {name}, so its type is {free}"),
            );
        }
        Type::named(&token(&free))
    }
}

/// The usual name of the object type in a `field` of the type called `owner`.
pub(super) fn nested_name(owner: &str, field: &Field, is_function: bool) -> String {
    match (owner, &field.shape) {
        ("", _) => field.name.clone(),
        (_, Shape::Array(..)) if !is_function => {
            format!("{owner}{}", upper_first(&singular(&field.name)))
        }
        _ => format!("{owner}{}", upper_first(&field.name)),
    }
}

/// A type has one list of required fields, but TypeScript can be told of a second.
fn with_requirements(properties: Properties, fields: &Fields, usage: Usage) -> ObjectType {
    let (inputs, outputs) = (
        required_inputs(fields.iter()),
        required_outputs(fields.iter()),
    );
    let (required, other_view, mut other) = match usage {
        Usage::Resource => (inputs, "requiredOutputs", outputs),
        Usage::Provider | Usage::FunctionArgument => (inputs, "requiredOutputs", Vec::new()),
        Usage::DataSourceArgument => (outputs, "requiredInputs", inputs),
        Usage::Config | Usage::DataSourceResult => (outputs, "requiredInputs", Vec::new()),
        Usage::FunctionResult => (required_results(fields), "requiredInputs", Vec::new()),
    };
    let differs = other != required;
    other.sort();
    let mut object = ObjectType::new(properties, required);
    object.other.extend(differs.then(|| {
        (
            "language".into(),
            json!({ "nodejs": { other_view: other } }),
        )
    }));
    object
}

pub(super) fn required_inputs<'f>(fields: impl Iterator<Item = &'f Field>) -> Vec<String> {
    fields
        .filter(|field| field.mode == Mode::Required)
        .map(|field| field.name.clone())
        .collect()
}

pub(super) fn required_outputs<'f>(fields: impl Iterator<Item = &'f Field>) -> Vec<String> {
    fields
        .filter(|field| field.mode != Mode::Optional)
        .map(|field| field.name.clone())
        .collect()
}

/// A function returns every field, unless its type marks some as optional.
pub(super) fn required_results(fields: &Fields) -> Vec<String> {
    match required_inputs(fields.iter()) {
        marked if !marked.is_empty() => marked,
        _ => fields.iter().map(|field| field.name.clone()).collect(),
    }
}

fn description(field: &Field) -> String {
    let note = if field.write_only {
        "Write-only: the provider receives it, but never returns it."
    } else {
        ""
    };
    paragraphs([&field.docs.description, note])
}

pub(super) fn paragraphs<const N: usize>(texts: [&str; N]) -> String {
    let texts: Vec<_> = texts
        .into_iter()
        .map(str::trim)
        .filter(|text| !text.is_empty())
        .collect();
    texts.join("\n\n")
}

pub(super) fn deprecation(docs: &tf::Docs) -> String {
    match docs.deprecation.as_deref() {
        Some("") => "Deprecated".into(),
        message => message.unwrap_or_default().into(),
    }
}
