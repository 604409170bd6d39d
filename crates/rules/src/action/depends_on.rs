//! `dependsOn`, apart from the waiting.

use std::collections::{BTreeMap, BTreeSet};

use ferrospan_property::{Path, Segment, Urn};
use ferrospan_transforms::{Error, Registration, Result};

use super::Changes;
use crate::duration::Timeout;
use crate::edit::Place;
use crate::format::{DEPENDENCY, Node, Read};
use crate::glob::Globs;
use crate::index::Items;
use crate::subject::Identity;

#[derive(Debug)]
pub(crate) struct Dependency {
    pub(crate) name: String,
    pub(crate) timeout: Timeout,
    pub(crate) types: Option<Globs>,
    pub(crate) via: Option<Path>,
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
            via: fields.optional("via", via)?,
        })
    }

    pub(crate) fn fits(&self, urn: &Urn) -> bool {
        urn.name() == self.name
            && self
                .types
                .as_ref()
                .is_none_or(|types| Identity::of(urn).with_flat_token().has_type(types))
    }

    /// Fails unless `resource` has the property that is to carry the edge.
    pub(crate) fn check(&self, resource: &Registration) -> Result<()> {
        let Some(via) = &self.via else {
            return Err(Error::new(format_args!(
                "its dependency on {:?} needs `via`, since a packaged component declares it or a \
                 transform made it match. Set `via` to a property that it has",
                self.name
            )));
        };
        match via.get(&resource.properties) {
            Some(value) if !value.is_null() => Ok(()),
            _ => Err(Error::new(format_args!(
                "it has no `{via}` to carry the dependency on {:?}. Set `via` to a property that it has",
                self.name
            ))),
        }
    }
}

/// The dependencies that rules give to one resource.
///
/// The engine ignores a stack transform's edit of the option, but records a dependency that a
/// property carries, under that property's top-level name.
#[derive(Default)]
pub(crate) struct Edges {
    targets: Vec<Urn>,
    by_carrier: BTreeMap<String, Carried>,
}

struct Carried {
    own: BTreeSet<Urn>,
    added: BTreeSet<Urn>,
}

impl Edges {
    pub(crate) fn add(
        &mut self,
        dependency: &Dependency,
        target: Urn,
        resource: &Registration,
        changes: &mut Changes,
    ) {
        self.targets.push(target.clone());
        let Dependency {
            name,
            via: Some(via),
            ..
        } = dependency
        else {
            return;
        };
        let Some((key, carrier)) = via
            .first_key()
            .and_then(|key| resource.properties.get_key_value(key))
        else {
            return;
        };
        let Carried { own, added } =
            self.by_carrier
                .entry(key.clone())
                .or_insert_with(|| Carried {
                    own: carrier.dependencies(),
                    added: BTreeSet::new(),
                });
        let changed = !own.contains(&target) & added.insert(target);
        changes.note(changed, format_args!("made {via} depend on {name:?}"));
    }

    pub(crate) fn attach_to(self, resource: &mut Registration) {
        Items::default().add_missing(&mut resource.options.depends_on, &self.targets, Urn::clone);
        for (key, carried) in self.by_carrier {
            if let Some(carrier) = resource.properties.get_mut(&key) {
                *carrier = std::mem::take(carrier).depending_on(carried.added);
            }
        }
    }
}
