//! Edits a configuration at one place, as a user would.

use fastrand::Rng;
use ferrospan_property::{Path, Segment};
use serde_json::{Value, json};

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
/// The edit is made in the member `subject`. Where the type rules it out, as with reordering a string, a
/// change takes its place. One case in three has a second edit, anywhere.
pub(super) fn configurations(
    schema: &Field,
    subject: &str,
    edit: Edit,
    rng: &mut Rng,
) -> [Value; 3] {
    let subject = format!("/{}", schema.fields[subject].pulumi_name(subject));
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

/// A stored object after one or two edits by someone else, who may also change what is computed.
pub(in crate::differential) fn drifted(schema: &Field, object: &Value, seed: u64) -> Value {
    fn open_up(field: &mut Field) {
        field.mode = field.mode.filter(|mode| *mode == Mode::Required);
        let inner = field.of.as_deref_mut().into_iter();
        inner.chain(field.fields.values_mut()).for_each(open_up);
    }
    let (rng, mut editable) = (&mut Rng::with_seed(seed), schema.clone());
    editable.fields.remove("id");
    open_up(&mut editable);
    let mut object = schema.to_pulumi(object);
    for _ in 0..rng.u8(1..=2) {
        let edits = [
            Edit::Add,
            Edit::Remove,
            Edit::Change,
            Edit::Change,
            Edit::Null,
            Edit::Reorder,
        ];
        if pick(rng, &edits)
            .make(&editable, &mut object, "", rng)
            .is_none()
        {
            Edit::Change.make(&editable, &mut object, "", rng);
        }
    }
    schema.to_stored(&value::distinct(schema, object))
}

/// The paths of the members and keys that a configuration has or could have.
pub(super) fn members(schema: &Field, config: &Value) -> Vec<Path> {
    let mut sites = Vec::new();
    collect_sites(schema, config, "", &mut sites);
    let paths = sites.iter().map(|site| site.steps().collect::<Path>());
    paths
        .filter(|path| matches!(path.segments().last(), Some(Segment::Key(_))))
        .collect()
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
        let is_keyed = matches!(shown.kind, Kind::Map | Kind::Dynamic);
        let mut new = old.clone();
        match (self, &mut new) {
            (Self::Add, Value::Null) => new = value::present(field, rng),
            (Self::Add | Self::Remove | Self::Reorder, _) if field.kind == Kind::Tuple => {}
            (Self::Add, Value::Array(items)) => {
                items.insert(
                    rng.usize(..=items.len()),
                    value::present(field.element(), rng),
                );
            }
            (Self::Add, Value::Object(entries)) if is_keyed => {
                entries
                    .entry(pick(rng, &value::KEYS))
                    .or_insert(value::present(field.element(), rng));
            }
            (Self::Remove, Value::Array(items)) if items.len() > field.min_items.into() => {
                items.remove(rng.usize(..items.len()));
            }
            (Self::Remove, Value::Object(entries))
                if is_keyed || field.mode != Some(Mode::Required) && field.is_flattened() =>
            {
                match is_keyed {
                    true => drop(entries.remove(rng.choice(keys(old, old))?)),
                    false => new = Value::Null,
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
            (Self::Change, _) if field.kind == Kind::Dynamic => new = value::present(field, rng),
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
        self.steps().fold(config, |value, step| match step {
            Segment::Index(index) => &mut value[index],
            Segment::Key(key) => &mut value[key],
            Segment::Wildcard => value,
        })
    }

    fn steps(&self) -> impl Iterator<Item = Segment> {
        let steps = self.pointer.split('/').skip(1);
        steps.map(|step| step.parse().map_or(step.into(), Segment::Index))
    }
}

fn empty(field: &Field) -> Option<Value> {
    match field.kind {
        Kind::String => Some(json!("")),
        Kind::Int | Kind::Number => Some(json!(0)),
        Kind::Bool => Some(json!(false)),
        Kind::List | Kind::Set | Kind::Dynamic => Some(json!([])),
        Kind::Tuple => None,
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
            let field = |index| parent.items.get(index).unwrap_or(parent.element());
            items
                .map(|(index, item)| (index.to_string(), field(index), item))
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
