//! From a JSON Schema to a model.

use std::collections::BTreeMap;

use ferrospan_property::Value;
use schemars::Schema;
use serde_json::Value as Json;

use super::{Field, Model, Named, Object, Type};
use crate::native::marks;

impl Model {
    /// `name` starts the names of types that the schema leaves unnamed.
    pub(in crate::native) fn read(schema: &Schema, name: &str) -> Self {
        let document = schema.as_value();
        let mut reader = Reader {
            document,
            name,
            model: Self::default(),
            references: BTreeMap::new(),
            secrets_seen: 0,
        };
        if document["type"] == "null" {
            reader.model.is_unit = true;
        } else if document["type"] == "object" {
            reader.model.root = reader.object(document, name);
        } else {
            reader.complain("is not an object. Use a struct with named fields, or `()`");
        }
        let mut model = reader.model;
        for (owner, named) in &model.named {
            let Named::Object(object) = named else {
                continue;
            };
            let marked = object
                .fields
                .iter()
                .filter(|(_, it)| it.in_place || it.stable);
            // A struct that contains itself is also the root, where marks count.
            for (key, _) in marked.filter(|(key, _)| !model.root.fields.contains_key(*key)) {
                model.problems.push(format!(
                    "marks `{owner}.{key}`, but only a top-level property can be in place or stable"
                ));
            }
        }
        model
    }
}

struct Reader<'a> {
    document: &'a Json,
    name: &'a str,
    model: Model,
    /// What each `$ref` stands for, and whether it has a secret somewhere.
    references: BTreeMap<&'a str, (Type, bool)>,
    secrets_seen: usize,
}

impl<'a> Reader<'a> {
    fn complain(&mut self, problem: impl Into<String>) {
        self.model.problems.push(problem.into());
    }

    fn object(&mut self, schema: &'a Json, name: &str) -> Object {
        let mut fields = BTreeMap::new();
        for (key, property) in schema["properties"].as_object().into_iter().flatten() {
            let default = Value::from_json(property["default"].clone()).ok();
            let field = Field {
                ty: self.ty(property, &format!("{name}{}", pascal_case(key))),
                description: description(property),
                default: default.filter(|value| !value.is_null()),
                deprecated: property["deprecated"] == true,
                required: list(&schema["required"]).any(|required| required == key),
                in_place: property[marks::IN_PLACE] == true,
                stable: property[marks::STABLE] == true,
            };
            fields.insert(key.clone(), field);
        }
        // These come of `#[serde(flatten)]` on a map or an enum.
        let others = &schema["additionalProperties"];
        let before = self.secrets_seen;
        let is_open = *others == true || others.is_object() || branches(schema).next().is_some();
        for part in branches(schema).chain([others]) {
            self.ty(part, &format!("{name}Part"));
        }
        if self.secrets_seen > before {
            self.complain(format!(
                "has a secret in a flattened part of `{name}`. Give that part a property of its own"
            ));
        }
        Object {
            description: description(schema),
            fields,
            is_open,
        }
    }

    fn ty(&mut self, schema: &'a Json, name: &str) -> Type {
        let mut ty = self.unmarked(schema, name);
        if schema[marks::SECRET] == true {
            self.secrets_seen += 1;
            ty = Type::Secret(ty.into());
        }
        if schema[marks::OUTPUT] == true {
            ty = Type::Output(ty.into());
        }
        ty
    }

    fn unmarked(&mut self, schema: &'a Json, name: &str) -> Type {
        if let Some(reference) = schema["$ref"].as_str() {
            return self.referenced(reference);
        }
        match schema[marks::TYPE].as_str() {
            Some("asset") => return Type::Asset,
            Some("archive") => return Type::Archive,
            Some("resource") => {
                return Type::Resource(schema[marks::RESOURCE].as_str().map(Into::into));
            }
            _ => {}
        }
        if let Some(cases) = cases(schema) {
            let description = description(schema);
            return self.define(name, |_, _| Named::Enum { description, cases });
        }
        let branches: Vec<_> = branches(schema).filter(|it| it["type"] != "null").collect();
        let kinds: Vec<_> = list(&schema["type"]).filter(|it| *it != "null").collect();
        let kind = match (kinds.as_slice(), branches.as_slice()) {
            ([only], _) => only.as_str().unwrap_or_default(),
            ([], [only]) => return self.ty(only, name),
            _ => return self.any_of(branches, name),
        };
        match kind {
            "boolean" => Type::Bool,
            "integer" => Type::Integer,
            "number" => Type::Number,
            "string" => Type::String,
            "array" => {
                let element = match schema["prefixItems"].as_array() {
                    Some(tuple) => self.any_of(tuple.iter().collect(), name),
                    None => self.ty(&schema["items"], name),
                };
                match schema["uniqueItems"].as_bool() {
                    Some(true) => Type::Set(element.into()),
                    _ => Type::List(element.into()),
                }
            }
            "object" if schema["properties"].is_object() => {
                self.define(name, |this, name| Named::Object(this.object(schema, name)))
            }
            "object" if branches.is_empty() => {
                let patterns = schema["patternProperties"].as_object();
                let pattern = patterns.and_then(|patterns| patterns.values().next());
                let element = pattern.unwrap_or(&schema["additionalProperties"]);
                Type::Map(self.ty(element, name).into())
            }
            "object" => self.any_of(branches, name),
            other => {
                self.complain(format!(
                    "gives `{name}` the type '{other}', which JSON lacks"
                ));
                Type::Any
            }
        }
    }

    /// Pulumi cannot tell these apart, so the whole is secret if any has a secret.
    fn any_of(&mut self, choices: Vec<&'a Json>, name: &str) -> Type {
        let before = self.secrets_seen;
        for choice in choices {
            self.ty(choice, &format!("{name}Part"));
        }
        if self.secrets_seen > before {
            return Type::Secret(Type::Any.into());
        }
        Type::Any
    }

    fn referenced(&mut self, reference: &'a str) -> Type {
        if let Some((ty, has_secret)) = self.references.get(reference) {
            self.secrets_seen += usize::from(*has_secret);
            return ty.clone();
        }
        let pointer = reference.strip_prefix('#');
        let Some(target) = pointer.and_then(|pointer| self.document.pointer(pointer)) else {
            self.complain(format!(
                "refers to {reference}, which is not in the same document"
            ));
            return Type::Any;
        };
        let name = match reference.rsplit_once('/') {
            Some((_, name)) => pascal_case(name),
            None => format!("{}Node", self.name),
        };
        // What it stands for within itself. Only a named object can contain itself in Pulumi.
        let within = match target["properties"] {
            Json::Object(_) => Type::Named(self.unused(&name)),
            _ => Type::Any,
        };
        self.references.insert(reference, (within, false));
        let before = self.secrets_seen;
        let ty = self.ty(target, &name);
        let has_secret = self.secrets_seen > before;
        self.references.insert(reference, (ty.clone(), has_secret));
        ty
    }

    fn define(&mut self, name: &str, build: impl FnOnce(&mut Self, &str) -> Named) -> Type {
        let name = self.unused(name);
        let placeholder = Named::Object(Object::default());
        self.model.named.insert(name.clone(), placeholder);
        let named = build(self, &name);
        self.model.named.insert(name.clone(), named);
        Type::Named(name)
    }

    fn unused(&self, name: &str) -> String {
        let numbered = (2..).map(|number| format!("{name}{number}"));
        let mut candidates = [name.to_owned()].into_iter().chain(numbered);
        let free = candidates.find(|name| !self.model.named.contains_key(name));
        free.unwrap_or_default()
    }
}

/// The values of a type that is a choice of strings, each with its description.
fn cases(schema: &Json) -> Option<Vec<(String, String)>> {
    let is_choice = |schema: &Json| schema["enum"].is_array() || schema["const"].is_string();
    let mut cases = Vec::new();
    if schema["enum"].is_array() {
        for value in list(&schema["enum"]) {
            cases.push((value.as_str()?.to_owned(), String::new()));
        }
        return Some(cases).filter(|cases| !cases.is_empty());
    }
    for branch in list(&schema["oneOf"]) {
        let values = list(&branch["enum"]).chain(list(&branch["const"]));
        for value in is_choice(branch).then_some(values)? {
            cases.push((value.as_str()?.to_owned(), description(branch)));
        }
    }
    Some(cases).filter(|cases| !cases.is_empty())
}

fn branches(schema: &Json) -> impl Iterator<Item = &Json> {
    let keywords = ["allOf", "anyOf", "oneOf"].into_iter();
    keywords.flat_map(|keyword| list(&schema[keyword]))
}

/// The elements of an array, or a lone value. Nulls are left out.
fn list(json: &Json) -> impl Iterator<Item = &Json> {
    let items = json
        .as_array()
        .map_or(std::slice::from_ref(json), Vec::as_slice);
    items.iter().filter(|item| !item.is_null())
}

fn description(schema: &Json) -> String {
    schema["description"]
        .as_str()
        .unwrap_or_default()
        .to_owned()
}

fn pascal_case(text: &str) -> String {
    let words = text.split(|letter: char| !letter.is_ascii_alphanumeric());
    let capitalized = |word: &str| {
        let (first, rest) = word.split_at(word.len().min(1));
        first.to_ascii_uppercase() + rest
    };
    words.map(capitalized).collect()
}
