//! `import`.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use ferrospan_property::Urn;
use ferrospan_transforms::{Error, ResourceOptions, Result};

use super::Changes;
use crate::format::{Fields, Node, Read};
use crate::glob::Globs;
use crate::subject::Subject;

/// The stack that is being deployed.
#[derive(Debug)]
pub(crate) struct Stack {
    pub(crate) organization: String,
    pub(crate) project: String,
    pub(crate) name: String,
}

impl Stack {
    pub(crate) fn fits(&self, globs: &Globs) -> bool {
        let Self {
            organization,
            project,
            name,
        } = self;
        // Only a glob that has a slash is for the full name, or `*prod*` would fit a project's.
        globs.matches(name) || globs.with_slash_matches(&format!("{organization}/{project}/{name}"))
    }

    /// The engine replaces a resource whose import ID changes, so only the exact name will do.
    fn is_called(&self, text: &str) -> bool {
        let in_full = [&self.organization, &self.project, &self.name];
        text == self.name || text.split('/').eq(in_full)
    }
}

#[derive(Debug)]
pub(crate) struct Imports {
    by_name: BTreeMap<String, Vec<Entry>>,
    overrides: bool,
}

#[derive(Debug)]
struct Entry {
    stack: String,
    types: Globs,
    id: String,
    adopter: OnceLock<Urn>,
}

impl Imports {
    pub(crate) fn read(node: &Node, rule: &Fields) -> Read<Self> {
        let mut by_name = BTreeMap::<_, Vec<_>>::new();
        for (stack, types) in node.entries()? {
            if stack.contains(['*', ':']) || ![1, 3].contains(&stack.split('/').count()) {
                return Err(types.mistake(
                    "this key must be the exact name of one stack, alone or as \
                     `organization/project/stack`. Types and then names go below it",
                ));
            }
            for (types, names) in types.entries()? {
                for (name, id) in names.entries()? {
                    if name.contains('*') {
                        return Err(id.mistake("an ID is for one resource. Give its exact name"));
                    }
                    by_name.entry(name.to_owned()).or_default().push(Entry {
                        stack: stack.to_owned(),
                        types: Globs::one(types),
                        id: read_id(&id)?,
                        adopter: OnceLock::new(),
                    });
                }
            }
        }
        Ok(Self {
            by_name,
            overrides: rule.flag("override")?,
        })
    }

    pub(crate) fn apply(
        &self,
        stack: &Stack,
        subject: &Subject,
        options: &mut ResourceOptions,
        changes: &mut Changes,
    ) -> Result<()> {
        if !subject.is_ordinary || (options.import.is_some() && !self.overrides) {
            return Ok(());
        }
        let entries = self.by_name.get(subject.urn.name()).into_iter().flatten();
        let mut entries =
            entries.filter(|it| stack.is_called(&it.stack) && subject.identity.has_type(&it.types));
        let Some(entry) = entries.next() else {
            return Ok(());
        };
        if entries.any(|other| other.id != entry.id) {
            return Err(Error::new(
                "`import` has two different IDs for it. Remove one",
            ));
        }
        let adopter = entry.adopter.get_or_init(|| subject.urn.clone());
        if *adopter != subject.urn {
            return Err(Error::new(format_args!(
                "its entry in `import` also fits {adopter}, and one object cannot be adopted \
                 twice. Tell the two apart by type, or with `match`"
            )));
        }
        let old = options.import.replace(entry.id.clone());
        changes.note(old != options.import, format_args!("set the option import"));
        Ok(())
    }
}

fn read_id(node: &Node) -> Read<String> {
    match node.text()? {
        "" => Err(node.mistake("the ID is empty")),
        _ if node.marks().is_secret() => {
            Err(node.mistake("Pulumi shows and stores an ID unencrypted, so it cannot be a secret"))
        }
        id => Ok(id.to_owned()),
    }
}
