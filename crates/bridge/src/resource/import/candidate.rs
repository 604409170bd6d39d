//! The inputs that an import may try to leave out.

use std::collections::BTreeMap;

use ferrospan_property::{Map, Path};

use super::setting::{Content, Difference, Key, holder, holds_objects, is_required, settings};
use crate::shape::{Field, Fields, Mode};

/// An optional property with one value, in every element that has that value. So a thousand rules
/// with the default protocol cost one trial, and the rule with another keeps it.
#[derive(Clone)]
pub(super) struct Candidate<'f> {
    pub(super) field: &'f Field,
    pub(super) key: Key,
    pub(super) content: Content,
    pub(super) places: Vec<Path>,
}

impl<'f> Candidate<'f> {
    /// The emptiest come first, and then the later names.
    pub(super) fn all(fields: &'f Fields, inputs: &Map) -> Vec<Self> {
        let mut found = BTreeMap::new();
        for setting in settings(fields, inputs) {
            let field = setting.field;
            // A name stays, or the next `Check` or a later replacement would generate another.
            if setting.value.is_null()
                || is_required(field)
                || field.is_auto_named()
                || field.write_only
            {
                continue;
            }
            let (key, content) = (setting.key(), setting.content());
            let candidate = found.entry((key.clone(), content)).or_insert(Self {
                field,
                key,
                content,
                places: Vec::new(),
            });
            candidate.places.push(setting.place);
        }
        let mut all = Vec::from_iter(found.into_values().rev());
        all.sort_by_key(|candidate| candidate.content);
        all
    }

    pub(super) fn is_blank(&self) -> bool {
        self.content != Content::Full
    }

    pub(super) fn is_computed(&self) -> bool {
        self.field.mode == Mode::OptionalComputed
    }

    /// Whether leaving this out could be what made a plan differ at `difference`.
    pub(super) fn explains(&self, difference: &Difference) -> bool {
        match self.is_blank() || holds_objects(self.field) {
            true => self.key.route.contains(&difference.key.route),
            false => difference.is_loss && self.key == difference.key,
        }
    }

    pub(super) fn remove_from(&self, inputs: &mut Map) {
        self.remove_where(inputs, |_| true);
    }

    /// Spares the last value in a nested object, since `{}` would tell a reader nothing.
    pub(super) fn thin_out(&self, inputs: &mut Map) {
        let may_be_last = self.content == Content::Empty || self.key.route.segments().len() == 1;
        self.remove_where(inputs, |object| may_be_last || object.len() > 1);
    }

    fn remove_where(&self, inputs: &mut Map, may_lose_it: impl Fn(&Map) -> bool) {
        for place in &self.places {
            if let Some(object) = holder(inputs, place).filter(|object| may_lose_it(object)) {
                object.remove(&self.field.name);
            }
        }
    }
}
