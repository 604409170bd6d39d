//! `tags` and `taggable`.

use ferrospan_property::{Map, Urn, Value};
use ferrospan_transforms::Result;

use super::Changes;
use super::properties::{Write, yielding_write};
use crate::edit::Place;
use crate::format::{Fields, Node, Read, TAGGABLE};
use crate::glob::Globs;
use crate::index::Index;
use crate::subject::Identity;
use crate::template::fill_known;

#[derive(Debug)]
pub(crate) struct Tags {
    tags: Vec<(String, Value)>,
    taggable: Vec<(Globs, Place)>,
    write: Write,
}

impl Tags {
    pub(crate) fn read(node: &Node, rule: &Fields) -> Read<Self> {
        let tag = |(key, node): (&str, Node)| Ok((key.to_owned(), node.text_value()?));
        let taggable = |node: &Node| {
            let fields = node.fields(&TAGGABLE)?;
            Ok((
                fields.required("type", Globs::read)?,
                fields.required("property", Node::parse)?,
            ))
        };
        Ok(Self {
            tags: node.entries()?.into_iter().map(tag).collect::<Read<_>>()?,
            taggable: rule.list("taggable", taggable)?,
            write: yielding_write(rule)?,
        })
    }

    /// Where the rule itself says that this type keeps its tags.
    pub(crate) fn listed_place(&self, identity: &Identity) -> Option<&Place> {
        let entry = self
            .taggable
            .iter()
            .find(|(types, _)| identity.has_type(types));
        entry.map(|(_, place)| place)
    }

    /// Whether the rule lists types of `package`.
    pub(crate) fn lists_package(&self, package: &str) -> bool {
        self.taggable
            .iter()
            .any(|(types, _)| types.names_package(package))
    }

    pub(crate) fn apply(
        &self,
        (urn, map): (&Urn, &Place),
        bag: &mut Map,
        index: &mut Index,
        changes: &mut Changes,
    ) -> Result<()> {
        for (key, value) in &self.tags {
            let value = &mut value.clone();
            if let Value::String(text) = value.exposed_mut() {
                *text = fill_known(text, urn);
            }
            let place = Place(map.0.join(key.as_str()));
            let changed = place.edit(bag, index, &|slot, index| {
                Ok((self.write)(slot, index, value))
            })?;
            // The keys of a secret map are secret too.
            let shown = if value.is_secret() { map } else { &place };
            changes.note(changed, format_args!("tagged {}", shown.0));
        }
        Ok(())
    }
}
