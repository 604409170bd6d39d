//! Finding Terraform's attribute names in a provider's prose.

use std::collections::HashSet;

use ferrospan_property::Value;
use ferrospan_terraform::{self as tf, Step};

use crate::convert::to_pulumi_path;
use crate::shape::Fields;

pub(super) struct Renamed {
    /// The text with Pulumi's names.
    pub(super) text: String,
    /// Every property that it mentions.
    pub(super) names: Vec<String>,
    /// The text without them.
    pub(super) rest: String,
}

impl Renamed {
    /// `place` is what the text is about, since providers name its siblings without their parents.
    pub(super) fn new(
        text: &str,
        fields: &Fields,
        place: &tf::Path,
        user_text: &HashSet<String>,
    ) -> Self {
        let mut renamed = Self {
            text: String::new(),
            names: Vec::new(),
            rest: String::new(),
        };
        let is_in_word = |letter: char| letter.is_alphanumeric() || "_.-/".contains(letter);
        for piece in text.split_inclusive(|letter| !is_in_word(letter)) {
            let word = piece
                .trim_end_matches(|letter| !is_in_word(letter))
                .trim_end_matches('.');
            let tail = &piece[word.len()..];
            let name = property_name(word, fields, place).filter(|_| !user_text.contains(word));
            // A bare word such as "rule" or "id" is more likely English than a name.
            let is_set_apart =
                word.contains(['_', '.']) || renamed.text.ends_with(['"', '`', '\'', '[', ',']);
            renamed.text += name.as_deref().filter(|_| is_set_apart).unwrap_or(word);
            renamed.text += tail;
            renamed.rest += if name.is_some() { tail } else { piece };
            renamed.names.extend(name);
        }
        renamed
    }
}

fn property_name(word: &str, fields: &Fields, place: &tf::Path) -> Option<String> {
    let mut scopes = vec![fields];
    for step in place.steps() {
        if let Step::Attribute(name) = step {
            scopes.extend(
                scopes
                    .last()?
                    .by_terraform_name(name)
                    .and_then(|field| field.shape.fields()),
            );
        }
    }
    let step = |part: &str| {
        part.parse()
            .map_or_else(|_| Step::Attribute(part.into()), Step::Index)
    };
    let path: tf::Path = word.split('.').map(step).collect();
    let scope = scopes
        .into_iter()
        .rev()
        .find(|scope| resolves(scope, &path))?;
    Some(to_pulumi_path(scope, &path).to_string())
}

fn resolves(fields: &Fields, path: &tf::Path) -> bool {
    let mut scope = Some(fields);
    let starts_with_name = matches!(path.steps().first(), Some(Step::Attribute(_)));
    starts_with_name
        && path.steps().iter().all(|step| {
            let Step::Attribute(name) = step else {
                return true;
            };
            let field = scope.and_then(|scope| scope.by_terraform_name(name));
            scope = field.and_then(|field| field.shape.fields());
            field.is_some()
        })
}

/// Adds each string that is short enough to be mistaken for a name.
pub(super) fn collect_text(value: &Value, found: &mut HashSet<String>) {
    const LONGEST_NAME: usize = 100;

    match value.exposed() {
        Value::String(text) if text.len() <= LONGEST_NAME => drop(found.insert(text.clone())),
        Value::Array(elements) => elements
            .iter()
            .for_each(|element| collect_text(element, found)),
        Value::Object(entries) => entries
            .values()
            .for_each(|entry| collect_text(entry, found)),
        _ => {}
    }
}
