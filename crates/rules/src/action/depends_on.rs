//! `dependsOn`, apart from the waiting.

use ferrospan_property::{Path, Segment, Urn};
use ferrospan_transforms::{Error, Registration, Result};

use super::Changes;
use crate::duration::Timeout;
use crate::edit::Place;
use crate::format::{DEPENDENCY, Node, Read};
use crate::glob::Globs;
use crate::marks::Marks;
use crate::subject::Identity;

#[derive(Debug)]
pub(crate) struct Dependency {
    pub(crate) name: String,
    pub(crate) timeout: Timeout,
    types: Option<Globs>,
    via: Path,
}

impl Dependency {
    pub(crate) fn read(node: &Node) -> Read<Self> {
        let fields = node.fields(&DEPENDENCY)?;
        let name = |node: &Node| {
            match node.text()? {
            glob if glob.contains('*') => Err(node.mistake(
                "nothing tells when the last match of a glob has come. Give one resource's exact name",
            )),
            name => Ok(name.to_owned()),
        }
        };
        let via = |node: &Node| match node.parse()? {
            Place(path) if path.segments().contains(&Segment::Wildcard) => {
                Err(node.mistake("give the path of one property, without `*`"))
            }
            Place(path) => Ok(path),
        };
        Ok(Self {
            name: fields.required("name", name)?,
            timeout: fields
                .optional("timeout", Node::parse)?
                .unwrap_or(Timeout::minutes(10)),
            types: fields.optional("type", Globs::read)?,
            via: fields.required("via", via)?,
        })
    }

    pub(crate) fn fits(&self, urn: &Urn) -> bool {
        urn.name() == self.name
            && self
                .types
                .as_ref()
                .is_none_or(|types| Identity::of(urn).has_type(types))
    }

    /// Fails unless `resource` has the property that is to carry the edge.
    pub(crate) fn check(&self, resource: &Registration) -> Result<()> {
        match self.via.get(&resource.properties) {
            Some(value) if !value.is_null() => Ok(()),
            _ => Err(Error::new(format_args!(
                "it has no `{}` to carry the dependency on {:?}. Set `via` to a property that it has",
                self.via, self.name
            ))),
        }
    }

    /// The engine ignores a stack transform's edit of the option, but records a dependency that a
    /// property carries, under that property's top-level name.
    pub(crate) fn apply(&self, target: Urn, resource: &mut Registration, changes: &mut Changes) {
        if !resource.options.depends_on.contains(&target) {
            resource.options.depends_on.push(target.clone());
        }
        let carrier = self
            .via
            .first_key()
            .and_then(|key| resource.properties.get_mut(key));
        let changed = carrier.is_some_and(|carrier| Marks::depending_on(target).add_to(carrier));
        changes.note(
            changed,
            format_args!("made {} depend on {:?}", self.via, self.name),
        );
    }
}
