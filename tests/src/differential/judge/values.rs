//! When two values count as the same thing.

use serde_json::{Value, json};
use unicode_normalization::UnicodeNormalization;

use crate::UNKNOWN;
use crate::differential::schema::{Field, Kind, elements, keys};

#[derive(Clone, Copy)]
pub(super) struct Rules {
    /// Whether the provider is on the SDK, which does not tell null from zero.
    pub(super) legacy: bool,
}

impl Rules {
    /// Whether a plan leaves a value alone, but for noise: computed members that merely become
    /// unknown, and under the SDK flips between null and zero.
    pub(super) fn is_untouched(self, field: &Field, prior: &Value, planned: &Value) -> bool {
        match (prior, planned) {
            _ if planned == UNKNOWN => field.is_computed(),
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

    /// The elements of a set's `values` that the provider may have made of one of its `inputs`.
    ///
    /// If none fits, because the provider rewrote the input or there is none, the candidates are
    /// those that no input must account for. An input that fits several made only one of them.
    pub(super) fn made_of<'a>(
        self,
        set: &Field,
        input: &Value,
        inputs: &Value,
        values: &'a Value,
    ) -> Vec<&'a Value> {
        let element = set.element();
        let fits = |input: &Value, value: &Value| match set.hash_by {
            _ if input.is_null() => false,
            Some(key) => self.derives_from(&element.fields[key], &input[key], &value[key]),
            None => self.derives_from(element, input, value),
        };
        let values = elements(values);
        let fitting = |input| -> Vec<_> { values.iter().filter(|it| fits(input, it)).collect() };
        let own = fitting(input);
        if !own.is_empty() {
            return own;
        }
        let claims: Vec<_> = elements(inputs).iter().map(fitting).collect();
        let is_taken = |value| claims.iter().any(|claim| *claim == [value]);
        values.iter().filter(|&value| !is_taken(value)).collect()
    }

    /// Whether `value` could be what a provider made of `input`: it has all that the input sets.
    fn derives_from(self, field: &Field, input: &Value, value: &Value) -> bool {
        match (input, value) {
            _ if input == UNKNOWN || value == UNKNOWN => true,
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
                    Kind::Set => correspond(inputs, elements(value), fits),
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

fn is_zero(value: &Value) -> bool {
    [
        Value::Null,
        json!(""),
        json!(0.0),
        json!(false),
        json!([]),
        json!({}),
    ]
    .contains(value)
}
