//! Write-only values that change without reaching the object.
//!
//! No state holds a write-only value, so a provider cannot see it change. Nor do the stored inputs
//! tell what the object has: the engine stores the new ones even when it makes no step. So the outputs,
//! which only a step writes, keep a digest of each value as it was last sent.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use ferrospan_property::{Map, Path, Segment, Value};
use ferrospan_provider::{DiffRequest, UpdateRequest};
use ferrospan_terraform as tf;
use sha2::{Digest, Sha256};

use super::{Operation, ignored};
use crate::go_json;
use crate::shape::{Field, Fields, Shape};
use crate::state::Provenance;

/// By convention, a provider takes `password_wo` only when `password_wo_version` changes.
const TRIGGER_SUFFIXES: [&str; 2] = ["_version", "_revision"];

/// By path. An input that was never given has none.
type Digests = BTreeMap<String, String>;

impl Operation<'_> {
    /// What the object has been sent once a create or an update has ended, if its type has
    /// write-only inputs.
    pub(super) fn write_only_digests(
        &self,
        inputs: &Map,
        update: Option<(&UpdateRequest, tf::Action)>,
        succeeded: bool,
    ) -> Option<Digests> {
        let all = self.write_only_inputs()?;
        let Some((update, action)) = update else {
            return Some(digests(&all, inputs));
        };
        let mut sent = last_sent(&all, &update.old_inputs, &update.old_outputs);
        let is_taken =
            |it: &&WriteOnly| succeeded && it.is_taken(&update.old_inputs, inputs, action);
        sent.extend(digests(all.iter().filter(is_taken), inputs));
        Some(sent)
    }

    /// Warns of each input that differs from what was sent, and that the object is not about to get.
    pub(super) async fn warn_of_unsent_values(&self, request: &DiffRequest, action: tf::Action) {
        let Some(all) = self.write_only_inputs() else {
            return;
        };
        let (old, new) = (&request.old_inputs, &request.inputs);
        let sent = last_sent(&all, old, &request.old_outputs);
        let respell = |path| ignored::respell(&self.ty.fields, path).0;
        let ignored: Vec<_> = request.ignore_changes.iter().map(respell).collect();
        let is_imported = Provenance::of(&request.old_outputs).imported;
        for input in &all {
            let (digest, sent) = (input.digest(new), sent.get(&input.path.to_string()));
            // Nothing tells what an imported object was sent before it came.
            let differs =
                digest.is_some() && digest.as_ref() != sent && (sent.is_some() || !is_imported);
            if differs && !input.is_taken(old, new, action) && !input.is_ignored(&ignored) {
                self.warn(input.warning()).await;
            }
        }
    }

    fn write_only_inputs(&self) -> Option<Vec<WriteOnly<'_>>> {
        let mut found = Vec::new();
        find_write_only(&self.ty.fields, &Path::root(), &mut found);
        (!found.is_empty()).then_some(found)
    }
}

/// As `outputs` record it. If they do not, as after an import, the stored `inputs` must do.
fn last_sent(all: &[WriteOnly], inputs: &Map, outputs: &Map) -> Digests {
    let recorded = Provenance::of(outputs).write_only;
    recorded.unwrap_or_else(|| digests(all, inputs))
}

fn digests<'w>(wanted: impl IntoIterator<Item = &'w WriteOnly<'w>>, inputs: &Map) -> Digests {
    let digest = |input: &WriteOnly| Some((input.path.to_string(), input.digest(inputs)?));
    wanted.into_iter().filter_map(digest).collect()
}

/// One write-only field, in every block that has it.
struct WriteOnly<'f> {
    /// With a wildcard for each element or key on the way.
    path: Path,
    /// The sibling whose change makes the provider take it.
    trigger: Option<(&'f Field, Path)>,
}

impl WriteOnly<'_> {
    /// Nothing if it is unset or not yet known.
    fn digest(&self, inputs: &Map) -> Option<String> {
        let values = Value::from(values_at(&self.path, inputs));
        let is_given = values != Value::Array(Vec::new()) && !values.contains_unknown();
        is_given.then(|| BASE64_STANDARD_NO_PAD.encode(Sha256::digest(go_json::to_string(&values))))
    }

    fn is_taken(&self, old: &Map, new: &Map, action: tf::Action) -> bool {
        match (action, &self.trigger) {
            (tf::Action::NoOp, _) => false,
            (tf::Action::Update, Some((_, path))) => values_at(path, old) != values_at(path, new),
            _ => true,
        }
    }

    fn is_ignored(&self, ignored: &[Path]) -> bool {
        fn keys(path: &Path) -> Vec<&Segment> {
            let segments = path.segments().iter();
            segments
                .filter(|it| matches!(it, Segment::Key(_)))
                .collect()
        }
        let own = keys(&self.path);
        ignored.iter().any(|path| own.starts_with(&keys(path)))
    }

    fn warning(&self) -> String {
        let cure = match &self.trigger {
            Some((field, _)) => format!("'{}'", field.name),
            None => "the input that holds its version".to_owned(),
        };
        format!(
            "the write-only '{}' has changed, but the provider plans nothing for it, so the object \
             keeps the old value. To send the new one, change {cure} too. To keep the old one \
             without this warning, list it in `ignoreChanges`",
            self.path
        )
    }
}

fn find_write_only<'f>(fields: &'f Fields, place: &Path, found: &mut Vec<WriteOnly<'f>>) {
    for field in fields.iter() {
        let path_of = |field: &Field| place.join(field.name.as_str());
        if field.write_only {
            let trigger = trigger_of(fields, field);
            found.push(WriteOnly {
                path: path_of(field),
                trigger: trigger.map(|trigger| (trigger, path_of(trigger))),
            });
        } else if let Some(members) = field.shape.fields().filter(|it| has_write_only(it)) {
            let mut path = path_of(field);
            if matches!(field.shape, Shape::Array(..) | Shape::Map(_)) {
                path.push(Segment::Wildcard);
            }
            find_write_only(members, &path, found);
        }
    }
}

/// The sibling whose change makes the provider take the write-only `field`.
pub(super) fn trigger_of<'f>(siblings: &'f Fields, field: &Field) -> Option<&'f Field> {
    let sibling = |suffix| siblings.by_terraform_name(&(field.terraform_name.clone() + suffix));
    TRIGGER_SUFFIXES.into_iter().find_map(sibling)
}

fn has_write_only(fields: &Fields) -> bool {
    let mut fields = fields.iter();
    fields.any(|field| field.write_only || field.shape.fields().is_some_and(has_write_only))
}

/// The values that are set at `path`, in order and unwrapped. An unknown stands for all inside it.
fn values_at(path: &Path, inputs: &Map) -> Vec<Value> {
    let top = path.first_key().and_then(|key| inputs.get(key));
    let mut values = Vec::from_iter(top);
    for segment in path.segments().iter().skip(1) {
        let mut inner = Vec::new();
        for value in values {
            match (value.exposed(), segment) {
                (Value::Unknown, _) => inner.push(value),
                (Value::Object(members), Segment::Key(key)) => inner.extend(members.get(key)),
                (Value::Object(entries), _) => inner.extend(entries.values()),
                (Value::Array(elements), _) => inner.extend(elements),
                _ => {}
            }
        }
        values = inner;
    }
    let values = values.into_iter().map(|it| it.clone().strip_secrets());
    values.filter(|value| !value.is_null()).collect()
}
