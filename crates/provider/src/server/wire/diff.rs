use std::collections::BTreeMap;

use ferrospan_diff::{Entry, Kind};
use ferrospan_property::Path;
use ferrospan_proto::pulumirpc as pb;
use pb::diff_response::DiffChanges;
use pb::property_diff::Kind as WireKind;
use prost::Message;

use crate::{Changes, DiffResponse};

pub(crate) fn diff(response: &DiffResponse) -> Vec<u8> {
    let changes = match response.changes {
        Changes::Undecided => DiffChanges::DiffUnknown,
        Changes::None => DiffChanges::DiffNone,
        Changes::Some => DiffChanges::DiffSome,
    };
    let mut entries = printable(response.detailed_diff.iter().flatten());
    let mut replaces = response.replaces();
    // An empty key would crash the engine's display, but what it says about replacing must stand.
    let whole = entries.remove(&Path::root());
    if whole.is_some_and(|entry| entry.kind.is_replace()) && replaces.is_empty() {
        replaces.push("id");
    }
    let encode = |(path, entry): (Path, Entry)| (path.to_string(), property_diff(entry));
    let message = pb::DiffResponse {
        changes: changes.into(),
        diffs: response.diffs().into_iter().map(Into::into).collect(),
        replaces: replaces.into_iter().map(Into::into).collect(),
        delete_before_replace: response.delete_before_replace,
        detailed_diff: entries.into_iter().map(encode).collect(),
        has_detailed_diff: response.detailed_diff.is_some(),
        ..Default::default()
    };
    message.encode_to_vec()
}

/// Moves each entry up to a path that the engine can parse, since one that it cannot fails the
/// whole deployment.
fn printable<'a>(entries: impl Iterator<Item = (&'a Path, &'a Entry)>) -> BTreeMap<Path, Entry> {
    let mut printable = BTreeMap::<Path, Entry>::new();
    for (path, entry) in entries {
        let mut moved = *entry;
        if !path.is_printable() {
            moved.kind = Kind::Update;
        }
        let merged = printable.entry(path.printable_prefix()).or_insert(moved);
        if entry.kind.is_replace() {
            merged.kind = merged.kind.replacing();
        }
    }
    printable
}

fn property_diff(entry: Entry) -> pb::PropertyDiff {
    let kind = match entry.kind {
        Kind::Add => WireKind::Add,
        Kind::AddReplace => WireKind::AddReplace,
        Kind::Delete => WireKind::Delete,
        Kind::DeleteReplace => WireKind::DeleteReplace,
        Kind::Update => WireKind::Update,
        Kind::UpdateReplace => WireKind::UpdateReplace,
    };
    pb::PropertyDiff {
        kind: kind.into(),
        input_diff: entry.input_diff,
    }
}
