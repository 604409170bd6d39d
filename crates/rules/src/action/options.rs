//! `options`.

use std::collections::BTreeMap;

use ferrospan_property::{Path, Urn};
use ferrospan_transforms::{Alias, AliasParent, AliasSpec, ResourceOptions, Result};

use super::Changes;
use crate::duration::Timeout;
use crate::format::{ALIAS, Node, OPTIONS, Read, TIMEOUTS};
use crate::index::Items;
use crate::template::Template;

/// An option's key, and the way to it.
type Access<T> = (&'static str, fn(&mut ResourceOptions) -> &mut T);

const FLAGS: [Access<Option<bool>>; 3] = [
    ("protect", |it| &mut it.protect),
    ("retainOnDelete", |it| &mut it.retain_on_delete),
    ("deleteBeforeReplace", |it| &mut it.delete_before_replace),
];
const PATH_LISTS: [Access<Vec<String>>; 3] = [
    ("ignoreChanges", |it| &mut it.ignore_changes),
    ("replaceOnChanges", |it| &mut it.replace_on_changes),
    ("hideDiffs", |it| &mut it.hide_diffs),
];
const SECRET_OUTPUTS: Access<Vec<String>> = ("additionalSecretOutputs", |it| {
    &mut it.additional_secret_outputs
});
const LIMITS: [Access<Option<String>>; 4] = [
    ("create", |it| &mut it.custom_timeouts.create),
    ("update", |it| &mut it.custom_timeouts.update),
    ("delete", |it| &mut it.custom_timeouts.delete),
    ("read", |it| &mut it.custom_timeouts.read),
];

#[derive(Debug, Default)]
pub(crate) struct Options {
    flags: Vec<(Access<Option<bool>>, bool)>,
    lists: Vec<(Access<Vec<String>>, Vec<String>)>,
    limits: Vec<(Access<Option<String>>, Timeout)>,
    aliases: Vec<AliasTemplate>,
}

/// What the lists among one resource's options hold.
#[derive(Default)]
pub(crate) struct OptionLists {
    texts: BTreeMap<&'static str, Items<String>>,
    aliases: Items<Alias>,
}

impl Options {
    pub(crate) fn read(node: &Node) -> Read<Self> {
        let fields = node.fields(&OPTIONS)?;
        let mut options = Self {
            aliases: fields.list("aliases", AliasTemplate::read)?,
            ..Self::default()
        };
        for access in FLAGS {
            options.flags.extend(
                fields
                    .optional(access.0, Node::flag)?
                    .map(|flag| (access, flag)),
            );
        }
        for access in PATH_LISTS {
            let path = |node: &Node| node.parse::<Path>().and_then(|_| node.parse());
            options.lists.push((access, fields.list(access.0, path)?));
        }
        options
            .lists
            .push((SECRET_OUTPUTS, fields.list(SECRET_OUTPUTS.0, output_name)?));
        if let Some(limits) = fields.optional("customTimeouts", |node| node.fields(&TIMEOUTS))? {
            for access in LIMITS {
                options.limits.extend(
                    limits
                        .optional(access.0, Node::parse)?
                        .map(|limit| (access, limit)),
                );
            }
        }
        Ok(options)
    }

    pub(crate) fn apply(
        &self,
        urn: &Urn,
        options: &mut ResourceOptions,
        lists: &mut OptionLists,
        changes: &mut Changes,
    ) -> Result<()> {
        for ((key, option), flag) in &self.flags {
            let changed = option(options).replace(*flag) != Some(*flag);
            changes.note(changed, format_args!("set the option {key}"));
        }
        for ((key, option), items) in &self.lists {
            changes.note(
                lists.texts.entry(key).or_default().add_missing(
                    option(options),
                    items,
                    String::clone,
                ),
                format_args!("added to the option {key}"),
            );
        }
        for ((key, option), limit) in &self.limits {
            let changed = option(options).replace(limit.to_string()) != *option(options);
            changes.note(changed, format_args!("set the option customTimeouts.{key}"));
        }
        let aliases = self
            .aliases
            .iter()
            .map(|alias| alias.fill(urn))
            .collect::<Result<Vec<_>>>()?;
        changes.note(
            lists
                .aliases
                .add_missing(&mut options.aliases, &aliases, Alias::clone),
            format_args!("added to the option aliases"),
        );
        Ok(())
    }
}

/// The engine would ignore a path here, and leave the value unencrypted.
fn output_name(node: &Node) -> Read<String> {
    match node.text()? {
        path if path.contains(['.', '[', '*']) => {
            Err(node.mistake("Pulumi can only make a whole top-level output secret. Give its name"))
        }
        name => Ok(name.to_owned()),
    }
}

#[derive(Debug)]
enum AliasTemplate {
    Urn(Template),
    Parts {
        name: Option<Template>,
        type_token: Option<Template>,
        stack: Option<Template>,
        project: Option<Template>,
        parent: Option<Template>,
        no_parent: bool,
    },
}

impl AliasTemplate {
    fn read(node: &Node) -> Read<Self> {
        if node.is_text() {
            return urn_template(node).map(Self::Urn);
        }
        let fields = node.fields(&ALIAS)?;
        let no_parent = fields.flag("noParent")?;
        if no_parent && fields.has("parent") {
            return Err(node.mistake("`parent` and `noParent` contradict each other"));
        }
        Ok(Self::Parts {
            name: fields.optional("name", Node::parse)?,
            type_token: fields.optional("type", Node::parse)?,
            stack: fields.optional("stack", Node::parse)?,
            project: fields.optional("project", Node::parse)?,
            parent: fields.optional("parent", urn_template)?,
            no_parent,
        })
    }

    fn fill(&self, urn: &Urn) -> Result<Alias> {
        let fill = |part: &Option<Template>| part.as_ref().map(|part| part.fill(urn));
        Ok(match self {
            Self::Urn(whole) => Alias::Urn(whole.fill(urn).parse()?),
            Self::Parts {
                name,
                type_token,
                stack,
                project,
                parent,
                no_parent,
            } => {
                let mut spec = AliasSpec::default();
                (spec.name, spec.type_token) = (fill(name), fill(type_token));
                (spec.stack, spec.project) = (fill(stack), fill(project));
                spec.parent = match fill(parent) {
                    Some(parent) => AliasParent::Urn(parent.parse()?),
                    None if *no_parent => AliasParent::None,
                    None => AliasParent::Same,
                };
                Alias::Spec(spec)
            }
        })
    }
}

fn urn_template(node: &Node) -> Read<Template> {
    node.parse::<Urn>()?;
    node.parse()
}
