use std::fmt;
use std::sync::Arc;

use crate::action::{Dependency, Imports, Name, Options, Properties, Tags};
use crate::format::{Node, RULE, Read};
use crate::glob::Globs;
use crate::select::Selector;

const ACTIONS: [&str; 9] = [
    "remove",
    "default",
    "set",
    "merge",
    "name",
    "tags",
    "import",
    "options",
    "dependsOn",
];

/// Keys that only qualify an action, each with the actions that it can qualify.
const QUALIFIERS: [(&str, &[&str]); 2] = [
    ("taggable", &["tags"]),
    ("override", &["name", "tags", "import"]),
];

/// Where a rule was written.
#[derive(Clone, Debug)]
pub(crate) struct Position {
    /// From 1.
    pub(crate) number: usize,
    /// `file:line`, for a rule from a file.
    pub(crate) line: Option<String>,
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "rule {}", self.number)?;
        self.line.iter().try_for_each(|line| write!(f, " ({line})"))
    }
}

/// One rule, with its actions in the order in which they run.
#[derive(Debug)]
pub(crate) struct Rule {
    pub(crate) position: Position,
    pub(crate) selector: Selector,
    pub(crate) properties: Properties,
    pub(crate) name: Option<Name>,
    pub(crate) tags: Option<Tags>,
    pub(crate) imports: Option<Imports>,
    pub(crate) options: Options,
    pub(crate) dependencies: Vec<Arc<Dependency>>,
}

impl Rule {
    /// Each pattern by which it names the types of resources.
    pub(crate) fn type_patterns(&self) -> impl Iterator<Item = &str> {
        let targets = self.dependencies.iter().flat_map(|it| &it.types);
        self.selector
            .type_globs()
            .chain(targets)
            .flat_map(Globs::patterns)
    }

    pub(crate) fn read(node: &Node, position: Position) -> Read<Self> {
        let rule = node.fields(&RULE)?;
        let has_any = |keys: &[&str]| keys.iter().any(|key| rule.has(key));
        for (qualifier, actions) in QUALIFIERS {
            if rule.has(qualifier) && !has_any(actions) {
                let actions = actions.join("` or `");
                return Err(node.mistake(format_args!(
                    "`{qualifier}` does nothing without `{actions}` in the same rule"
                )));
            }
        }
        // Often a `-` too many has parted a `match` from its actions, which then apply to everything.
        if !has_any(&ACTIONS) {
            let actions = ACTIONS.join("`, `");
            return Err(node.mistake(format_args!("it does nothing. Give it one of `{actions}`")));
        }
        Ok(Self {
            position,
            selector: rule.optional("match", Selector::read)?.unwrap_or_default(),
            properties: Properties::read(&rule)?,
            name: rule.optional("name", |node| Name::read(node, &rule))?,
            tags: rule.optional("tags", |node| Tags::read(node, &rule))?,
            imports: rule.optional("import", |node| Imports::read(node, &rule))?,
            options: rule.optional("options", Options::read)?.unwrap_or_default(),
            dependencies: rule.list("dependsOn", |node| Dependency::read(node).map(Arc::new))?,
        })
    }
}
