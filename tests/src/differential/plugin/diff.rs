//! Reads a `DiffResponse` as the engine does.

use anyhow::{Result, bail};
use ferrospan_property::Path;
use ferrospan_proto::pulumirpc::DiffResponse;
use ferrospan_proto::pulumirpc::diff_response::DiffChanges;
use ferrospan_proto::pulumirpc::property_diff::Kind;
use serde_json::Value;

use super::resource::Resource;
use crate::differential::outcome::{Action, Change, Diff, Entry, Note};
use crate::differential::schema::keys;
use crate::{is_secret, reveal};

/// The diff that the engine shows, given where it looks entries up.
pub(super) fn interpret(
    resource: &Resource<'_>,
    reply: &DiffResponse,
    inputs: [&Value; 2],
    outputs: [&Value; 2],
) -> Result<Diff> {
    let [old, new] = inputs;
    let mut diff = Diff {
        action: Action::Same,
        entries: Vec::new(),
        replace_paths: Vec::new(),
        note: Note::default(),
        inputs: inputs.map(|it| resource.open(it)),
        outputs: outputs.map(|it| resource.open(it)),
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

/// Without a detailed diff the engine compares the inputs itself: arrays by position, secrets whole.
pub(in crate::differential) fn by_position(
    path: Path,
    old: &Value,
    new: &Value,
    entries: &mut Vec<Entry>,
) {
    let change = match (old, new) {
        _ if reveal(old) == reveal(new) => return,
        (Value::Null, _) => Change::Add,
        (_, Value::Null) => Change::Delete,
        _ if is_secret(old) || is_secret(new) => Change::Update,
        (Value::Array(olds), Value::Array(news)) => {
            let indexes = 0..olds.len().max(news.len());
            return indexes.for_each(|i| by_position(path.join(i), &old[i], &new[i], entries));
        }
        (Value::Object(_), Value::Object(_)) => {
            return keys(old, new)
                .into_iter()
                .for_each(|key| by_position(path.join(key), &old[key], &new[key], entries));
        }
        _ => Change::Update,
    };
    entries.push(Entry {
        path,
        change,
        in_inputs: true,
    });
}
