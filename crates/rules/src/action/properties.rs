//! `remove`, `default`, `set`, `merge` and `name`.

use ferrospan_property::{Map, Segment, Urn, Value};
use ferrospan_transforms::Result;

use super::Changes;
use crate::edit::{self, Place};
use crate::format::{Fields, NAME, Node, Read};
use crate::index::Index;
use crate::marks::Marks;
use crate::template::Template;

pub(super) type Write = fn(&mut Value, &mut Index, &Value) -> bool;

/// Each action's key, its verb in an explanation, and what it does; in the order in which they run.
const WRITES: [(&str, &str, Write); 3] = [
    ("default", "defaulted", edit::set_if_absent),
    ("set", "set", edit::set),
    ("merge", "merged", edit::merge),
];

/// How to write a value that yields to the resource's own, unless the rule says `override`.
pub(super) fn yielding_write(rule: &Fields) -> Read<Write> {
    Ok(if rule.flag("override")? {
        edit::set
    } else {
        edit::set_if_absent
    })
}

#[derive(Debug)]
pub(crate) struct Properties {
    removals: Vec<Place>,
    assignments: Vec<Assignment>,
}

#[derive(Debug)]
struct Assignment {
    verb: &'static str,
    write: Write,
    place: Place,
    value: Value,
}

impl Properties {
    pub(crate) fn read(rule: &Fields) -> Read<Self> {
        let mut assignments = Vec::new();
        for (key, verb, write) in WRITES {
            for (path, node) in rule.optional(key, Node::entries)?.unwrap_or_default() {
                let place = path.parse().map_err(|problem| node.mistake(problem))?;
                let value = node.value();
                if value.exposed().is_null() {
                    return Err(
                        node.mistake("there is no value. To take a property away, use `remove`")
                    );
                }
                assignments.push(Assignment {
                    verb,
                    write,
                    place,
                    value,
                });
            }
        }
        Ok(Self {
            removals: rule.list("remove", removal)?,
            assignments,
        })
    }

    pub(crate) fn apply(
        &self,
        bag: &mut Map,
        index: &mut Index,
        changes: &mut Changes,
    ) -> Result<()> {
        for place in &self.removals {
            changes.note(
                place.remove(bag, index)?,
                format_args!("removed {}", place.0),
            );
        }
        for Assignment {
            verb,
            write,
            place,
            value,
        } in &self.assignments
        {
            let changed = place.edit(bag, index, &|slot, index| Ok(write(slot, index, value)))?;
            changes.note(changed, format_args!("{verb} {}", place.0));
        }
        Ok(())
    }
}

fn removal(node: &Node) -> Read<Place> {
    let place: Place = node.parse()?;
    if let Some(Segment::Index(_)) = place.0.segments().last() {
        return Err(node.mistake(
            "an item cannot be removed by position, since a resource can pass through the rules \
             twice and would lose two. Use `set` on the whole list",
        ));
    }
    Ok(place)
}

#[derive(Debug)]
pub(crate) struct Name {
    place: Place,
    template: Template,
    marks: Marks,
    write: Write,
}

impl Name {
    pub(crate) fn read(node: &Node, rule: &Fields) -> Read<Self> {
        let fields = node.fields(&NAME)?;
        let by_default = || Place(["name"].into_iter().collect());
        Ok(Self {
            place: fields
                .optional("property", Node::parse)?
                .unwrap_or_else(by_default),
            template: fields.required("template", Node::parse)?,
            marks: fields.required("template", |node| Ok(node.marks().clone()))?,
            write: yielding_write(rule)?,
        })
    }

    pub(crate) fn apply(
        &self,
        urn: &Urn,
        bag: &mut Map,
        index: &mut Index,
        changes: &mut Changes,
    ) -> Result<()> {
        let name = self.marks.wrap(self.template.fill(urn).into());
        let changed = self.place.edit(bag, index, &|slot, index| {
            Ok((self.write)(slot, index, &name))
        })?;
        changes.note(changed, format_args!("named {}", self.place.0));
        Ok(())
    }
}
