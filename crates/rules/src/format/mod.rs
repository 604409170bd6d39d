//! The rule format, described once. The reader takes its keys from here, and so does the schema.

mod json_schema;
mod node;
mod schema;

pub use json_schema::json_schema;
pub(crate) use node::{Fields, Node, Read, Unreadable};
pub(crate) use schema::component_schema;

/// A map with a fixed set of keys.
pub(crate) struct Record {
    name: &'static str,
    description: &'static str,
    fields: &'static [Field],
}

struct Field {
    key: &'static str,
    kind: Kind,
    required: bool,
    description: &'static str,
}

#[derive(Clone, Copy)]
enum Kind {
    Any,
    Flag,
    Text,
    Scope,
    Record(&'static Record),
    TextOr(&'static Record),
    List(&'static Kind),
    /// A list, or a single item.
    OneOrMore(&'static Kind),
    Map(&'static Kind),
}

const fn optional(key: &'static str, kind: Kind, description: &'static str) -> Field {
    Field {
        key,
        kind,
        required: false,
        description,
    }
}

const fn required(key: &'static str, kind: Kind, description: &'static str) -> Field {
    Field {
        key,
        kind,
        required: true,
        description,
    }
}

const GLOBS: Kind = Kind::OneOrMore(&Kind::Text);
const TEXTS: Kind = Kind::List(&Kind::Text);
const BY_PATH: Kind = Kind::Map(&Kind::Any);

const TYPE_GLOBS: Field = optional(
    "type",
    GLOBS,
    "A glob for the type, or a list of them. `*` matches any text.",
);
const NAME_GLOBS: Field = optional(
    "name",
    GLOBS,
    "A glob for the logical name, or a list of them.",
);
const STACK_GLOBS: Field = optional(
    "stack",
    GLOBS,
    "A glob for the stack's name, or a list of them.",
);
const PROPERTIES: Field = optional(
    "properties",
    BY_PATH,
    "Values by property path, as the resource has them before any rule. Text is a glob, and a list gives choices.",
);
const UNDER: Field = optional(
    "under",
    Kind::Record(&ANCESTOR),
    "An ancestor that the resource must have, at any distance.",
);

/// Each scope's name and meaning.
pub(crate) const SCOPES: [(&str, &str); 2] = [
    (
        "stack",
        "Every resource that follows the component through `dependsOn`, an input, `provider` or `parent`.",
    ),
    ("children", "The component's descendants."),
];

#[rustfmt::skip]
pub(crate) static INPUTS: Record = Record {
    name: "Transforms",
    description: "Applies rules to other resources, whichever language or package declares them.",
    fields: &[
        required("scope", Kind::Scope, "Which resources the rules reach."),
        optional("rules", Kind::List(&Kind::Record(&RULE)), "The rules, in the order in which they run. Give this or `file`."),
        optional("file", Kind::Text, "A YAML or JSON file that holds the list of rules, relative to the program's folder or the project's root."),
        optional("awaited", Kind::Flag, "Says that the program waits for this component before it declares anything else, so that the scope `stack` needs no edges."),
        optional("explain", Kind::Flag, "Logs which rule changed what on each resource."),
    ],
};

#[rustfmt::skip]
pub(crate) static RULE: Record = Record {
    name: "Rule",
    description: "Which resources to change, and how.",
    fields: &[
        optional("match", Kind::Record(&MATCH), "The resources to change. The default is all but providers and components."),
        optional("remove", TEXTS, "Property paths to remove."),
        optional("default", BY_PATH, "Values by property path, for where the resource has none."),
        optional("set", BY_PATH, "Values by property path, which replace the resource's own."),
        optional("merge", BY_PATH, "Values by property path. Maps are merged key by key, and lists gain the items that they lack."),
        optional("name", Kind::Record(&NAME), "Gives a physical name. This replaces a resource that already has another."),
        optional("tags", Kind::Map(&Kind::Text), "Tags for every resource whose schema has a map of strings called `tags` or `labels`. `{project}`, `{stack}`, `{type}` and `{name}` in a value are filled in."),
        optional("taggable", Kind::List(&Kind::Record(&TAGGABLE)), "Where `tags` go in some types, whatever their schemas say. The first entry that fits decides."),
        optional("import", Kind::Map(&Kind::Map(&Kind::Map(&Kind::Text))), "The IDs of existing objects to adopt, by stack, then type, then logical name."),
        optional("override", Kind::Flag, "Lets `name`, `tags` and `import` replace a value that the resource already has."),
        optional("options", Kind::Record(&OPTIONS), "Resource options to set. Lists are added to."),
        optional("dependsOn", Kind::OneOrMore(&Kind::Record(&DEPENDENCY)), "A resource to be created before this one and deleted after it, or a list of them."),
    ],
};

#[rustfmt::skip]
pub(crate) static INCLUDE: Record = Record {
    name: "Include",
    description: "In a file, stands for the rules of other files.",
    fields: &[required("include", Kind::OneOrMore(&Kind::Text), "A file's path from this file's folder, or a list of them.")],
};

#[rustfmt::skip]
pub(crate) static MATCH: Record = Record {
    name: "Match",
    description: "Selects the resources that meet every condition given.",
    fields: &[
        TYPE_GLOBS,
        NAME_GLOBS,
        STACK_GLOBS,
        PROPERTIES,
        UNDER,
        optional("exclude", Kind::OneOrMore(&Kind::Record(&EXCLUSION)), "Resources to leave out, or a list of such selections."),
    ],
};

pub(crate) static EXCLUSION: Record = Record {
    name: "Exclusion",
    description: "Leaves out the resources that meet every condition given.",
    fields: &[TYPE_GLOBS, NAME_GLOBS, STACK_GLOBS, PROPERTIES, UNDER],
};

pub(crate) static ANCESTOR: Record = Record {
    name: "Ancestor",
    description: "A parent, or a parent's ancestor, that meets every condition given.",
    fields: &[TYPE_GLOBS, NAME_GLOBS],
};

#[rustfmt::skip]
pub(crate) static NAME: Record = Record {
    name: "Name",
    description: "A physical name.",
    fields: &[
        required("template", Kind::Text, "The name, with `{project}`, `{stack}`, `{type}` and `{name}` to be filled in."),
        optional("property", Kind::Text, "The path of the property that takes it. The default is `name`."),
    ],
};

#[rustfmt::skip]
pub(crate) static TAGGABLE: Record = Record {
    name: "Taggable",
    description: "Types that take tags, and where.",
    fields: &[
        Field { required: true, ..TYPE_GLOBS },
        required("property", Kind::Text, "The path of their map of tags."),
    ],
};

#[rustfmt::skip]
pub(crate) static OPTIONS: Record = Record {
    name: "Options",
    description: "Resource options.",
    fields: &[
        optional("protect", Kind::Flag, "Whether Pulumi refuses to delete the resource."),
        optional("retainOnDelete", Kind::Flag, "Whether deleting the resource only drops it from the state."),
        optional("deleteBeforeReplace", Kind::Flag, "Whether a replacement deletes the old object first."),
        optional("ignoreChanges", TEXTS, "Property paths whose changes are ignored."),
        optional("replaceOnChanges", TEXTS, "Property paths whose changes replace the resource."),
        optional("hideDiffs", TEXTS, "Property paths whose changes a preview shows without their values."),
        optional("additionalSecretOutputs", TEXTS, "Top-level outputs to store as secrets."),
        optional("aliases", Kind::List(&Kind::TextOr(&ALIAS)), "Earlier identities, each a URN or the parts that differed. All text is a template."),
        optional("customTimeouts", Kind::Record(&TIMEOUTS), "How long the resource's operations may take."),
    ],
};

#[rustfmt::skip]
pub(crate) static ALIAS: Record = Record {
    name: "Alias",
    description: "The parts of an earlier identity that differ from the present one.",
    fields: &[
        optional("name", Kind::Text, "The earlier logical name."),
        optional("type", Kind::Text, "The earlier type, in full."),
        optional("stack", Kind::Text, "The earlier stack."),
        optional("project", Kind::Text, "The earlier project."),
        optional("parent", Kind::Text, "The URN of the earlier parent."),
        optional("noParent", Kind::Flag, "Says that the resource had no parent."),
    ],
};

pub(crate) static TIMEOUTS: Record = Record {
    name: "CustomTimeouts",
    description: "Time limits, as durations such as `90s` or `1h30m`.",
    fields: &[
        optional("create", Kind::Text, "The limit for a create."),
        optional("update", Kind::Text, "The limit for an update."),
        optional("delete", Kind::Text, "The limit for a delete."),
        optional("read", Kind::Text, "The limit for a read."),
    ],
};

#[rustfmt::skip]
pub(crate) static DEPENDENCY: Record = Record {
    name: "Dependency",
    description: "One resource to wait for. The rules must reach it too.",
    fields: &[
        required("name", Kind::Text, "Its exact logical name."),
        TYPE_GLOBS,
        optional("via", Kind::Text, "The path of the dependent's property that refers to it, where the state records the edge. Project rules need it only for a packaged component's child."),
        optional("timeout", Kind::Text, "How long to wait until it exists, such as `90s`. The default is `10m`."),
    ],
};

impl Kind {
    /// The record that this kind is or holds.
    fn record(self) -> Option<&'static Record> {
        match self {
            Self::Record(record) | Self::TextOr(record) => Some(record),
            Self::List(inner) | Self::OneOrMore(inner) | Self::Map(inner) => inner.record(),
            Self::Any | Self::Flag | Self::Text | Self::Scope => None,
        }
    }
}

impl Record {
    fn keys(&self) -> impl Iterator<Item = &'static str> {
        self.fields.iter().map(|field| field.key)
    }

    /// What to tell someone who wrote `typed`, which is none of the keys.
    fn advice_on(&self, typed: &str) -> String {
        let has_it = |record: &Self| record.keys().any(|key| key == typed);
        let home = self
            .fields
            .iter()
            .find(|field| field.kind.record().is_some_and(has_it));
        match home {
            Some(home) => format!("Did you mean to put it under `{}`?", home.key),
            None => advice_among(typed, self.keys()),
        }
    }
}

/// Names the choice that was most likely meant, or else all of them.
pub(crate) fn advice_among<'a>(typed: &str, choices: impl IntoIterator<Item = &'a str>) -> String {
    let choices: Vec<_> = choices.into_iter().collect();
    match ferrospan_property::nearest(typed, choices.iter().copied()) {
        Some(nearest) => format!("Did you mean `{nearest}`?"),
        None => format!("Use one of `{}`", choices.join("`, `")),
    }
}
