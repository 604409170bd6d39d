//! Holding values to a model.

use ferrospan_property::{Map, Path, Segment, Value, nearest};

use super::{Model, Named, Object, Type};
use crate::CheckFailure;

/// Who wrote the values.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::native) enum Source {
    /// A program, for a resource or function.
    Program,
    /// A stack's configuration, where a value of any type may come as JSON text.
    Config,
    /// A component's caller, whose unknowns and secrets need a field that can hold them.
    Caller,
    /// The provider itself, so nothing is filled in.
    Provider,
}

#[derive(Default)]
pub(in crate::native) struct Report {
    pub(in crate::native) failures: Vec<CheckFailure>,
    pub(super) has_undeclared_secret: bool,
}

impl Model {
    /// Drops nulls, fills in defaults, marks declared secrets and finds all that does not fit.
    pub(in crate::native) fn conform(&self, properties: &mut Map, source: Source) -> Report {
        let mut walk = Walk {
            model: self,
            source,
            path: Path::root(),
            report: Report::default(),
        };
        walk.object(&self.root, properties, Ancestors::default());
        walk.report
    }
}

struct Walk<'a> {
    model: &'a Model,
    source: Source,
    path: Path,
    report: Report,
}

/// What the values and types around a value say of it.
#[derive(Clone, Copy, Default)]
struct Ancestors {
    /// A secret value, whose keys no message may show.
    secret: bool,
    declared_secret: bool,
    declared_output: bool,
}

impl Walk<'_> {
    fn fail(&mut self, reason: impl Into<String>) {
        let failure = CheckFailure::at(self.path.clone(), reason);
        self.report.failures.push(failure);
    }

    fn under(
        &mut self,
        step: impl Into<Segment>,
        within: Ancestors,
        visit: impl FnOnce(&mut Self),
    ) {
        if within.secret {
            return visit(self);
        }
        self.path.push(step);
        visit(self);
        self.path.pop();
    }

    fn object(&mut self, object: &Object, map: &mut Map, within: Ancestors) {
        map.retain(|_, value| !value.exposed().is_null());
        for (key, field) in &object.fields {
            if let Some(default) = &field.default
                && self.source != Source::Provider
            {
                map.entry(key.clone()).or_insert_with(|| default.clone());
            }
            self.under(key.as_str(), within, |this| match map.get_mut(key) {
                Some(value) => this.value(&field.ty, value, within),
                None if field.required => this.fail(format!("`{key}` is required")),
                None => {}
            });
        }
        for (key, value) in map {
            if object.fields.contains_key(key) {
                continue;
            }
            self.under(key.as_str(), within, |this| match object.is_open {
                true => this.value(&Type::Any, value, within),
                false => this.fail(no_such_property(object, key, within)),
            });
        }
    }

    fn value(&mut self, ty: &Type, value: &mut Value, mut within: Ancestors) {
        match ty {
            Type::Secret(inner) => {
                if !within.secret && !value.is_secret() {
                    *value = Value::secret(std::mem::take(value));
                }
                within.declared_secret = true;
                return self.value(inner, value, within);
            }
            Type::Output(inner) => {
                within.declared_output = true;
                return self.value(inner, value, within);
            }
            _ => {}
        }
        let is_any = matches!(ty, Type::Any);
        let is_secret = value.is_secret() || is_any && value.contains_secret();
        let is_unknown = value.is_unknown() || is_any && value.contains_unknown();
        let is_undeclared = is_secret && !within.declared_secret;
        self.report.has_undeclared_secret |= is_undeclared;
        if self.source == Source::Caller && !within.declared_output {
            if is_unknown {
                return self.fail("it is not known yet, and the component needs a plain value");
            } else if is_undeclared {
                return self.fail("it is secret, and the component needs a plain value");
            }
        }
        within.secret |= is_secret;
        self.exposed(ty, value.exposed_mut(), within);
    }

    fn exposed(&mut self, ty: &Type, value: &mut Value, within: Ancestors) {
        let named = match ty {
            Type::Named(name) => self.model.named.get(name),
            _ => None,
        };
        match (ty, named, &mut *value) {
            (Type::Any, ..)
            | (.., Value::Unknown)
            | (Type::Bool, _, Value::Bool(_))
            | (Type::Number, _, Value::Number(_))
            | (Type::String, _, Value::String(_))
            | (Type::Asset, _, Value::Asset(_))
            | (Type::Archive, _, Value::Archive(_)) => {}
            (Type::Resource(token), _, Value::Resource(reference))
                if token.iter().all(|it| it == reference.urn.type_token()) => {}
            (Type::Integer, _, Value::Number(number)) if number.fract() == 0.0 => {}
            (_, Some(Named::Enum { cases, .. }), Value::String(text))
                if cases.iter().any(|(case, _)| case == text) => {}
            (_, Some(Named::Object(object)), Value::Object(map)) => {
                self.object(object, map, within)
            }
            (Type::List(element) | Type::Set(element), _, Value::Array(items)) => {
                for (index, item) in items.iter_mut().enumerate() {
                    self.under(index, within, |this| this.element(element, item, within));
                }
            }
            (Type::Map(element), _, Value::Object(map)) => {
                for (key, item) in map {
                    self.under(key.as_str(), within, |this| {
                        this.element(element, item, within)
                    });
                }
            }
            _ => match self.parsed(value) {
                Some(parsed) => {
                    *value = parsed;
                    self.value(ty, value, within);
                }
                None => self.fail(mismatch(ty, named, value)),
            },
        }
    }

    /// Pulumi's schema cannot say whether an element may be null, so serde decides.
    fn element(&mut self, ty: &Type, value: &mut Value, within: Ancestors) {
        if !value.exposed().is_null() {
            self.value(ty, value, within);
        }
    }

    /// The setting that `value` spells in JSON.
    fn parsed(&self, value: &Value) -> Option<Value> {
        let text = value.as_str().filter(|_| self.source == Source::Config)?;
        let parsed = Value::from_json(serde_json::from_str(text).ok()?).ok();
        parsed.filter(|parsed| parsed.as_str().is_none())
    }
}

fn mismatch(ty: &Type, named: Option<&Named>, found: &Value) -> String {
    let expected = match (ty, named) {
        (_, Some(Named::Enum { cases, .. })) => {
            let values: Vec<_> = cases.iter().map(|(value, _)| value.as_str()).collect();
            return format!("expected one of: {}", values.join(", "));
        }
        (Type::Integer, _) if found.as_f64().is_some() => return "expected a whole number".into(),
        (Type::Resource(Some(token)), _) => {
            return format!("expected a resource of the type {token}");
        }
        (Type::Resource(None), _) => "a resource",
        (Type::Asset, _) => "an asset",
        (Type::Archive, _) => "an archive",
        (Type::Bool, _) => "a boolean",
        (Type::Integer | Type::Number, _) => "a number",
        (Type::String, _) => "a string",
        (Type::List(_) | Type::Set(_), _) => "an array",
        _ => "an object",
    };
    format!("expected {expected}, found {}", found.kind())
}

fn no_such_property(object: &Object, key: &str, within: Ancestors) -> String {
    let names = || object.fields.keys().map(String::as_str);
    let advice = match nearest(key, names()) {
        Some(name) => format!("Did you mean `{name}`?"),
        None if object.fields.is_empty() => "There are none".into(),
        None => format!("There are: {}", Vec::from_iter(names()).join(", ")),
    };
    if within.secret {
        return format!("it has a property that does not exist. {advice}");
    }
    format!("there is no property `{key}`. {advice}")
}
