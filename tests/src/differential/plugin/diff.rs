//! Reads a `DiffResponse` as the engine does.

use anyhow::{Result, bail};
use ferrospan_property::Path;
use ferrospan_proto::pulumirpc::DiffResponse;
use ferrospan_proto::pulumirpc::diff_response::DiffChanges;
use ferrospan_proto::pulumirpc::property_diff::Kind;
use serde_json::Value;

use crate::differential::outcome::{Action, Change, Diff, Entry};
use crate::differential::schema::keys;

/// The diff that a preview shows, given the program's old and new inputs.
pub(super) fn interpret(reply: &DiffResponse, old: &Value, new: &Value) -> Result<Diff> {
    let mut diff = Diff {
        action: Action::Same,
        entries: Vec::new(),
        replace_paths: Vec::new(),
    };
    match reply.changes() {
        DiffChanges::DiffNone => return Ok(diff),
        DiffChanges::DiffUnknown => bail!("Diff: the plugin left the decision to the engine"),
        DiffChanges::DiffSome => {}
    }
    if reply.has_detailed_diff {
        for (key, entry) in &reply.detailed_diff {
            let path: Path = key.parse()?;
            let (change, replaces) = match entry.kind() {
                Kind::Add => (Change::Add, false),
                Kind::AddReplace => (Change::Add, true),
                Kind::Update => (Change::Update, false),
                Kind::UpdateReplace => (Change::Update, true),
                Kind::Delete => (Change::Delete, false),
                Kind::DeleteReplace => (Change::Delete, true),
            };
            diff.replace_paths.extend(replaces.then(|| path.clone()));
            diff.entries.push(Entry {
                path,
                change,
                in_inputs: entry.input_diff,
            });
        }
    } else {
        for name in &reply.diffs {
            by_position(
                Path::root().join(name.as_str()),
                &old[name],
                &new[name],
                &mut diff.entries,
            );
        }
    }
    for name in &reply.replaces {
        if diff
            .replace_paths
            .iter()
            .all(|path| path.first_key() != Some(name))
        {
            diff.replace_paths.push(Path::root().join(name.as_str()));
        }
    }
    diff.entries.sort_by(|a, b| a.path.cmp(&b.path));
    diff.replace_paths.sort();
    diff.action = if diff.replace_paths.is_empty() {
        Action::Update
    } else {
        Action::Replace
    };
    Ok(diff)
}

/// Without a detailed diff the engine compares the inputs itself, arrays by position.
fn by_position(path: Path, old: &Value, new: &Value, entries: &mut Vec<Entry>) {
    let change = match (old, new) {
        _ if old == new => return,
        (Value::Array(olds), Value::Array(news)) => {
            let indexes = 0..olds.len().max(news.len());
            return indexes.for_each(|i| by_position(path.join(i), &old[i], &new[i], entries));
        }
        (Value::Object(_), Value::Object(_)) => {
            return keys(old, new)
                .into_iter()
                .for_each(|key| by_position(path.join(key), &old[key], &new[key], entries));
        }
        (Value::Null, _) => Change::Add,
        (_, Value::Null) => Change::Delete,
        _ => Change::Update,
    };
    entries.push(Entry {
        path,
        change,
        in_inputs: true,
    });
}
