//! Finding Terraform's names in a provider's prose, and putting Pulumi's in their place.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use ferrospan_property::{Token, Value};
use ferrospan_terraform::{self as tf, Kind, Step};

use super::mention::{Mention, is_in_word};
use crate::mapping::Tokens;
use crate::shape::Fields;

/// A bare word such as "rule" or "id" is more likely English than a name, unless one of these
/// precedes it, as in the sentences that the two SDKs write.
const BEFORE_A_NAME: [&str; 10] = [
    "\"",
    "`",
    "'",
    "[",
    ",",
    "Attribute ",
    "attribute ",
    "argument ",
    "conflicts with ",
    "Path: ",
];
/// Or one of these follows it.
const AFTER_A_NAME: [&str; 7] = [
    ".#",
    " to be one of",
    " to be in the range",
    " block",
    " attribute",
    " argument",
    " is deprecated",
];

/// Renames within what a provider says about one type.
pub(super) struct Renamer<'a> {
    fields: &'a Fields,
    types: Option<&'a Tokens>,
    user_text: &'a HashSet<String>,
    /// For each name at any depth, the outermost object that has it.
    owners: OnceCell<HashMap<&'a str, &'a Fields>>,
}

#[derive(Default)]
pub(super) struct Renamed {
    /// The text with Pulumi's names.
    pub(super) text: String,
    /// Every property that it mentions.
    pub(super) names: Vec<String>,
    /// The text without them.
    pub(super) rest: String,
}

impl<'a> Renamer<'a> {
    pub(super) fn new(
        fields: &'a Fields,
        types: Option<&'a Tokens>,
        user_text: &'a HashSet<String>,
    ) -> Self {
        Self {
            fields,
            types,
            user_text,
            owners: OnceCell::new(),
        }
    }

    /// `place` is what the text is about, since providers name its siblings without their parents.
    pub(super) fn rename(&self, mut text: &str, place: &tf::Path) -> Renamed {
        let scopes = self.scopes_around(place);
        let mut renamed = Renamed::default();
        while let Some(start) = text.find(is_in_word) {
            renamed.keep(&text[..start]);
            let mention = Mention::read(&text[start..], |name| self.owner(name).is_some());
            text = &text[start + mention.text.len()..];
            if self.user_text.contains(mention.text) {
                renamed.keep(mention.text);
            } else if let Some(name) = self.property(&mention, &scopes) {
                let is_name = mention.text.contains(['_', '.', '['])
                    || BEFORE_A_NAME.iter().any(|it| renamed.text.ends_with(it))
                    || AFTER_A_NAME.iter().any(|it| text.starts_with(it));
                renamed.text += if is_name { &name } else { mention.text };
                renamed.names.push(name);
            } else {
                renamed.keep(
                    self.type_name(mention.text, text)
                        .as_deref()
                        .unwrap_or(mention.text),
                );
            }
        }
        renamed.keep(text);
        renamed
    }

    /// The objects along `place`, the innermost first.
    fn scopes_around(&self, place: &tf::Path) -> Vec<&'a Fields> {
        let mut scopes = vec![self.fields];
        for step in place.steps() {
            if let Step::Attribute(name) = step {
                let field = scopes[0].by_terraform_name(name);
                scopes.splice(..0, field.and_then(|field| field.shape.fields()));
            }
        }
        scopes
    }

    /// An error from a change has no place, and still names what lies deep inside the object.
    fn property(&self, mention: &Mention, scopes: &[&Fields]) -> Option<String> {
        let near = scopes.iter().find_map(|scope| mention.respell(scope));
        near.or_else(|| {
            let is_distinctive = mention.text.contains(['_', '[']);
            mention.respell(is_distinctive.then(|| self.owner(mention.start()))??)
        })
    }

    fn owner(&self, name: &str) -> Option<&'a Fields> {
        let owners = self.owners.get_or_init(|| {
            let mut owners = HashMap::new();
            for scope in self.fields.with_nested() {
                for field in scope.iter() {
                    owners.entry(&*field.terraform_name).or_insert(scope);
                }
            }
            owners
        });
        owners.get(name).copied()
    }

    /// As a preview shows it. A resource and a data source often share `name`, so the text `after`
    /// it decides.
    fn type_name(&self, name: &str, after: &str) -> Option<String> {
        let types = self.types?;
        name.strip_prefix(types.prefix())?.strip_prefix('_')?;
        let is_data_source = after
            .trim_start_matches(['"', '`', '\''])
            .starts_with(" data source");
        let meant = if is_data_source {
            Kind::DataSource
        } else {
            Kind::Resource
        };
        let namesakes = types.iter().filter(|(_, it)| it.terraform_name == name);
        let token = Token::parse(namesakes.min_by_key(|(_, it)| it.kind != meant)?.0);
        Some(format!(
            "{}:{}:{}",
            token.package,
            token.module(),
            token.name
        ))
    }
}

impl Renamed {
    fn keep(&mut self, text: &str) {
        self.text += text;
        self.rest += text;
    }
}

/// Adds each string, and each key of a map, that could be mistaken for a name.
pub(super) fn collect_text(value: &Value, found: &mut HashSet<String>) {
    const LONGEST_NAME: usize = 100;

    match value.exposed() {
        Value::String(text) if text.len() <= LONGEST_NAME => drop(found.insert(text.clone())),
        // Other keys may be the names of properties, which seldom have an underscore.
        Value::Object(entries) => {
            found.extend(entries.keys().filter(|it| it.contains('_')).cloned())
        }
        _ => {}
    }
    value
        .exposed()
        .children()
        .for_each(|it| collect_text(it, found));
}
