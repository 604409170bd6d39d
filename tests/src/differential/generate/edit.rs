//! Edits a configuration at one place, as a user would.

use fastrand::Rng;
use serde_json::{Value, json};

use super::shape::SUBJECT;
use super::{one_in, pick, value};
use crate::UNKNOWN;
use crate::differential::schema::{Field, Kind, Mode, elements, keys};

/// How many configurations to try for one that an edit applies to.
const ATTEMPTS: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Edit {
    Add,
    Remove,
    Change,
    Reorder,
    Null,
    Empty,
    Unknown,
}

/// A place in a configuration.
#[derive(Clone)]
struct Site<'a> {
    /// The JSON pointer of the value.
    pointer: String,
    parent: &'a Field,
    field: &'a Field,
}

/// A configuration, its edited form, and that form with any unknown resolved.
///
/// The edit is made in the subject. Where the type rules it out, as with reordering a string, a
/// change takes its place. One case in three has a second edit, anywhere.
pub(super) fn configurations(schema: &Field, edit: Edit, rng: &mut Rng) -> [Value; 3] {
    let subject = format!("/{}", schema.fields[SUBJECT].pulumi_name(SUBJECT));
    let mut edits = std::iter::repeat_n(edit, ATTEMPTS);
    loop {
        let edit = edits.next().unwrap_or(Edit::Change);
        let mut before = value::present(schema, rng);
        let mut after = before.clone();
        if one_in(rng, 3) {
            pick(rng, &[Edit::Add, Edit::Change, Edit::Change, Edit::Null])
                .make(schema, &mut after, "", rng);
        }
        let mut resolved = after.clone();
        let Some(site) = edit.make(schema, &mut after, &subject, rng) else {
            continue;
        };
        if edit != Edit::Unknown {
            if matches!(edit, Edit::Null | Edit::Empty) && one_in(rng, 3) {
                std::mem::swap(&mut before, &mut after);
            }
            resolved = after.clone();
        } else if rng.bool() || resolved.pointer(&site.pointer).is_none() {
            *site.slot(&mut resolved) = value::present(site.field, rng);
        }
        return [before, after, resolved];
    }
}

impl Edit {
    pub(super) const ALL: [Self; 7] = [
        Self::Add,
        Self::Remove,
        Self::Change,
        Self::Reorder,
        Self::Null,
        Self::Empty,
        Self::Unknown,
    ];

    /// Makes the edit at some place whose pointer starts with `under`, and returns that place.
    fn make<'a>(
        self,
        schema: &'a Field,
        config: &mut Value,
        under: &str,
        rng: &mut Rng,
    ) -> Option<Site<'a>> {
        let mut sites = Vec::new();
        collect_sites(schema, config, "", &mut sites);
        sites.retain(|site| site.pointer.starts_with(under));
        rng.shuffle(&mut sites);
        sites.into_iter().find(|site| {
            let old = config.pointer(&site.pointer).cloned().unwrap_or_default();
            let new = self.edited(site, &old, rng).filter(|new| *new != old);
            new.map(|new| *site.slot(config) = new).is_some()
        })
    }

    fn edited(self, site: &Site<'_>, old: &Value, rng: &mut Rng) -> Option<Value> {
        let Site { field, parent, .. } = site;
        let shown = field.shown();
        let mut new = old.clone();
        match (self, &mut new) {
            (Self::Add, Value::Null) => new = value::present(field, rng),
            (Self::Add, Value::Array(items)) => {
                items.insert(
                    rng.usize(..=items.len()),
                    value::present(field.element(), rng),
                );
            }
            (Self::Add, Value::Object(entries)) if shown.kind == Kind::Map => {
                entries
                    .entry(pick(rng, &value::KEYS))
                    .or_insert(value::present(field.element(), rng));
            }
            (Self::Remove, Value::Array(items)) if items.len() > field.min_items.into() => {
                items.remove(rng.usize(..items.len()));
            }
            (Self::Remove, Value::Object(entries))
                if shown.kind == Kind::Map
                    || field.mode != Some(Mode::Required) && field.is_flattened() =>
            {
                match shown.kind {
                    Kind::Map => drop(entries.remove(rng.choice(keys(old, old))?)),
                    _ => new = Value::Null,
                }
            }
            (Self::Change, Value::String(text))
                if one_in(rng, 2) && (field.ignore_case || field.lower_case) =>
            {
                *text = if *text == text.to_uppercase() {
                    text.to_lowercase()
                } else {
                    text.to_uppercase()
                };
            }
            (Self::Change, Value::String(_) | Value::Number(_) | Value::Bool(_)) => {
                new = value::present(field, rng)
            }
            (Self::Reorder, Value::Array(items)) if items.len() > 1 => {
                let by = rng.usize(1..items.len());
                items.rotate_left(by);
            }
            (Self::Null, _) if site.is_nullable() => new = Value::Null,
            (Self::Empty, _) if field.min_items == 0 => new = empty(shown)?,
            // Of all blocks, OpenTofu lets only a whole list or set be unknown.
            (Self::Unknown, _) if parent.is_block() && parent.shown().of.is_some() => {}
            (Self::Unknown, _)
                if !field.is_block() || matches!(field.kind, Kind::List | Kind::Set) =>
            {
                new = json!(UNKNOWN)
            }
            _ => {}
        }
        Some(new)
    }
}

impl Site<'_> {
    fn is_nullable(&self) -> bool {
        match self.parent.shown().kind {
            Kind::Object => self.field.mode != Some(Mode::Required),
            Kind::Map => self.field.is_scalar(),
            _ => false,
        }
    }

    /// The site's value, which is made null first if it is absent.
    fn slot<'v>(&self, config: &'v mut Value) -> &'v mut Value {
        self.pointer
            .split('/')
            .skip(1)
            .fold(config, |value, step| match step.parse::<usize>() {
                Ok(index) => &mut value[index],
                Err(_) => &mut value[step],
            })
    }
}

fn empty(field: &Field) -> Option<Value> {
    match field.kind {
        Kind::String => Some(json!("")),
        Kind::Int | Kind::Number => Some(json!(0)),
        Kind::Bool => Some(json!(false)),
        Kind::List | Kind::Set => Some(json!([])),
        Kind::Map | Kind::Object => field
            .fields
            .values()
            .all(|member| member.mode != Some(Mode::Required))
            .then(|| json!({})),
    }
}

fn collect_sites<'a>(parent: &'a Field, value: &Value, pointer: &str, sites: &mut Vec<Site<'a>>) {
    let children: Vec<(String, &Field, &Value)> = match value {
        Value::Object(_) if parent.shown().kind == Kind::Object => {
            let settable = parent
                .shown()
                .members()
                .filter(|(.., field)| field.mode != Some(Mode::Computed));
            settable
                .map(|(_, name, field)| (name.clone(), field, &value[name]))
                .collect()
        }
        Value::Object(entries) => entries
            .iter()
            .map(|(key, entry)| (key.clone(), parent.element(), entry))
            .collect(),
        _ => {
            let items = elements(value).iter().enumerate();
            items
                .map(|(index, item)| (index.to_string(), parent.element(), item))
                .collect()
        }
    };
    for (step, field, value) in children {
        let pointer = format!("{pointer}/{step}");
        collect_sites(field, value, &pointer, sites);
        sites.push(Site {
            pointer,
            parent,
            field,
        });
    }
}
