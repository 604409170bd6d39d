//! When two values count as the same thing.

use serde_json::{Value, json};
use unicode_normalization::UnicodeNormalization;

use crate::UNKNOWN;
use crate::differential::schema::{
    Field, Kind, Mode, contains_unknown, elements, keys, map_elements,
};

/// Stands for a member that a program leaves to the provider, in a plan that says nothing of it.
const OPEN: &str = "(open)";

#[derive(Clone, Copy)]
pub(super) struct Rules {
    /// Whether the provider is on the SDK, which does not tell null from zero.
    pub(super) legacy: bool,
    /// Whether to overlook the members that only the provider sets. It plans those by position.
    skips_computed: bool,
}

impl Rules {
    pub(super) fn new(legacy: bool) -> Self {
        Self {
            legacy,
            skips_computed: false,
        }
    }

    pub(super) fn for_moved_elements(self) -> Self {
        Self {
            skips_computed: true,
            ..self
        }
    }

    /// The plan that `input` calls for, whatever the provider does with the rest.
    pub(super) fn assume(self, field: &Field, input: &Value) -> Value {
        let member = |(_, name, member): (_, String, &Field)| {
            let is_open = self.legacy || member.is_computed() || member.default.is_some();
            match &input[&name] {
                given if is_open && (given.is_null() || self.legacy && is_blank(given)) => {
                    (name, json!(OPEN))
                }
                given => (name.clone(), self.assume(member, given)),
            }
        };
        match input {
            Value::Object(_) if field.shown().kind == Kind::Object => field
                .shown()
                .members()
                .map(member)
                .filter(|it| !it.1.is_null())
                .collect(),
            Value::Array(all) if field.kind == Kind::Set => {
                let is_first = |&(index, element): &(usize, &Value)| {
                    let same = |other| {
                        field.element().canonical(other) == field.element().canonical(element)
                    };
                    contains_unknown(element) || !all[..index].iter().any(same)
                };
                let distinct = all.iter().enumerate().filter(is_first);
                distinct
                    .map(|(_, it)| self.assume(field.element(), it))
                    .collect()
            }
            Value::String(text) if field.lower_case => {
                json!(String::from_iter(text.to_lowercase().nfc()))
            }
            Value::String(text) => json!(String::from_iter(text.nfc())),
            _ => map_elements(input, |element| self.assume(field.element(), element)),
        }
    }

    /// Whether a plan leaves a value alone, but for noise: computed members that merely become
    /// unknown, and under the SDK flips between null and zero.
    pub(super) fn is_untouched(self, field: &Field, prior: &Value, planned: &Value) -> bool {
        match (prior, planned) {
            _ if planned == OPEN => true,
            _ if self.skips_computed && field.mode == Some(Mode::Computed) && !field.undeclared => {
                true
            }
            // The SDK's schemas do not say which blocks it computes.
            _ if planned == UNKNOWN => field.is_computed() || self.legacy && field.is_block(),
            _ if self.legacy && is_zero(prior) && is_zero(planned) => true,
            (Value::Array(priors), Value::Array(plans)) => {
                let same = |prior: &Value, planned: &Value| {
                    self.is_untouched(field.element(), prior, planned)
                };
                if field.kind == Kind::Set {
                    priors.len() == plans.len() && correspond(priors, plans, same)
                } else {
                    priors.len() == plans.len() && priors.iter().zip(plans).all(|(a, b)| same(a, b))
                }
            }
            (Value::Object(_), Value::Object(_)) if has_other_keys(field, prior, planned) => false,
            (Value::Object(_), Value::Object(_)) => keys(prior, planned).into_iter().all(|key| {
                field
                    .child(key)
                    .is_some_and(|child| self.is_untouched(child, &prior[key], &planned[key]))
            }),
            _ => prior == planned,
        }
    }

    /// The positions of the elements of a set's `values` that the provider may have made of one of its `inputs`.
    ///
    /// If none fits but those of other inputs, because the provider rewrote the input or there is none,
    /// those that no other must account for are candidates too. An input that fits several made only one of them.
    pub(super) fn made_of(
        self,
        set: &Field,
        input: &Value,
        inputs: &Value,
        values: &Value,
    ) -> Vec<usize> {
        let element = set.element();
        let fits = |input: &Value, value: &Value| match set.hash_by {
            _ if input.is_null() => false,
            Some(key) => self.derives_from(&element.fields[key], &input[key], &value[key]),
            None => self.derives_from(element, input, value),
        };
        let values = elements(values);
        let fitting =
            |input| Vec::from_iter((0..values.len()).filter(|&it| fits(input, &values[it])));
        let mut own = fitting(input);
        let others = elements(inputs).iter().filter(|other| *other != input);
        let claims: Vec<_> = others.map(fitting).collect();
        let is_taken = |value: &usize| claims.iter().any(|claim| *claim == [*value]);
        if own.iter().all(is_taken) {
            own.extend((0..values.len()).filter(|it| !is_taken(it)));
        }
        own
    }

    /// Whether `value` could be what a provider made of `input`: it has all that the input sets.
    fn derives_from(self, field: &Field, input: &Value, value: &Value) -> bool {
        match (input, value) {
            _ if input == UNKNOWN || value == UNKNOWN || value == OPEN => true,
            (Value::Null, _) => {
                field.is_computed()
                    || field.default.is_some()
                    || value.is_null()
                    || self.legacy && is_zero(value)
            }
            _ if self.legacy && is_zero(input) && (is_zero(value) || field.is_computed()) => true,
            (Value::String(input), Value::String(text)) => {
                input.to_lowercase().nfc().eq(text.to_lowercase().nfc())
            }
            (Value::Array(_), Value::Null) if !self.legacy => false,
            (Value::Array(inputs), _) => {
                let fits =
                    |input: &Value, value: &Value| self.derives_from(field.element(), input, value);
                match field.kind {
                    // A custom hash merges elements that differ.
                    Kind::Set if field.hash_by.is_some() => true,
                    Kind::Set => {
                        let [kept, values] = [&inputs[..], elements(value)].map(|all| {
                            Vec::from_iter(
                                all.iter()
                                    .filter(|it| !(self.legacy && is_blank(it)))
                                    .cloned(),
                            )
                        });
                        correspond(inputs, elements(value), fits)
                            || correspond(&kept, &values, fits)
                    }
                    _ => {
                        inputs.len() == elements(value).len()
                            && inputs.iter().zip(elements(value)).all(|(a, b)| fits(a, b))
                    }
                }
            }
            (Value::Object(_), _) if has_other_keys(field, input, value) => false,
            (Value::Object(_), _) => keys(input, value).into_iter().all(|key| {
                field
                    .child(key)
                    .is_some_and(|child| self.derives_from(child, &input[key], &value[key]))
            }),
            _ => input == value,
        }
    }
}

/// Whether every element of either side has a counterpart on the other.
fn correspond(left: &[Value], right: &[Value], matches: impl Fn(&Value, &Value) -> bool) -> bool {
    left.iter().all(|a| right.iter().any(|b| matches(a, b)))
        && right.iter().all(|b| left.iter().any(|a| matches(a, b)))
}

/// A map's key that holds `0` or `false` is there, even under the SDK.
fn has_other_keys(field: &Field, a: &Value, b: &Value) -> bool {
    let is_held = |value: &Value| !value.is_null() && value != "";
    field.kind == Kind::Map
        && (keys(a, b).into_iter()).any(|key| is_held(&a[key]) != is_held(&b[key]))
}

/// Whether `value` is `source` as a provider would copy it. It may complete an array's elements.
pub(super) fn mirrors(source: &Value, value: &Value) -> bool {
    fn compare(source: &Value, value: &Value, in_element: bool) -> bool {
        match (source, value) {
            _ if is_blank(source) && (in_element || is_blank(value) || value == UNKNOWN) => true,
            (Value::Object(_), Value::Object(_)) => (keys(source, value).into_iter())
                .all(|key| compare(&source[key], &value[key], in_element)),
            (Value::Array(sources), Value::Array(values)) => {
                sources.len() == values.len()
                    && sources.iter().zip(values).all(|(a, b)| compare(a, b, true))
            }
            (Value::Number(number), Value::String(text)) => number.as_f64() == text.parse().ok(),
            _ => source == value,
        }
    }
    compare(source, value, false)
}

/// Whether one path can go on into both.
pub(super) fn nests_alike(a: &Value, b: &Value) -> bool {
    a.is_object() && b.is_object() || a.is_array() && b.is_array()
}

/// Whether the engine takes it for no value.
pub(super) fn is_blank(value: &Value) -> bool {
    [Value::Null, json!(""), json!([]), json!({})].contains(value)
}

pub(super) fn is_zero(value: &Value) -> bool {
    is_blank(value) || *value == json!(0.0) || *value == json!(false)
}

pub(super) fn is_all_zero(value: &Value) -> bool {
    is_zero(value) || value.as_object().is_some_and(|it| it.values().all(is_zero))
}
