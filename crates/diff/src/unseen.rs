//! Naming a path when the caller knows of a change that the values do not show.

use ferrospan_property::{Map, Path, Segment, Value};

use crate::node::Node;
use crate::replace::Paths;
use crate::{Change, Diff, Entry, Kind, Shape};

impl Change<'_> {
    /// The caller's paths, or else the inputs that differ.
    pub(crate) fn unseen_changes(&self) -> Vec<(Path, Entry)> {
        let edited = edited_inputs(self.shape, self.old_inputs, self.new_inputs);
        let hinted = self
            .changed_at
            .iter()
            .filter_map(|path| self.member_prefix(path.segments()));
        let entry = |path: Path| {
            let edit = edited.iter().find(|edit| edit.0 == path);
            (
                path,
                edit.map_or(Entry::in_inputs(Kind::Update), |edit| edit.1),
            )
        };
        match hinted.min() {
            Some(path) => vec![entry(path)],
            None => edited,
        }
    }

    /// Marks the most plausible cause, and says whether there was one.
    pub(crate) fn mark_likely_replace_cause(&self, diff: &mut Diff, causes: &[&[Segment]]) -> bool {
        let listed: Vec<_> = self.requires_replace.iter().map(Path::segments).collect();
        let causes = if causes.is_empty() { &listed } else { causes };
        let suspects: Vec<_> = causes
            .iter()
            .filter_map(|cause| self.member_prefix(cause))
            .collect();
        let related = Paths::new(suspects.iter().map(Path::segments));
        let is_related = |(path, _): &(Path, Entry)| related.meet(path.segments());

        let shown = diff
            .entries()
            .iter()
            .map(|(path, entry)| (path.clone(), *entry));
        let mut marked: Vec<_> = shown.filter(is_related).collect();
        if marked.is_empty() {
            let taken = Paths::new(diff.entries().keys().map(Path::segments));
            marked = self.unseen_changes();
            marked.retain(|edit| is_related(edit) && !taken.meet(edit.0.segments()));
        }
        let id = Path::root().join("id");
        if marked.is_empty() {
            let suspect = suspects.iter().find(|path| **path != id);
            marked.extend(suspect.map(|path| (path.clone(), Entry::in_inputs(Kind::Update))));
        }
        let cause_known = !marked.is_empty();
        if !cause_known {
            // The ID does change, and with `input_diff` the engine prints nothing for it.
            marked.push((id, Entry::in_inputs(Kind::Update)));
        }
        for (path, entry) in marked {
            diff.insert(
                path,
                Entry {
                    kind: entry.kind.replacing(),
                    ..entry
                },
            );
        }
        cause_known
    }

    /// As much of a caller's path as names members, since a map's key may be secret.
    fn member_prefix(&self, segments: &[Segment]) -> Option<Path> {
        let mut path = Path::root();
        let mut shape = self.shape;
        for segment in segments {
            let Segment::Key(key) = segment else { break };
            if !path.is_root() && !shape.is_object() {
                break;
            }
            path.push(key.as_str());
            shape = shape.child(key).0;
        }
        (!path.is_root() && path.is_printable()).then_some(path)
    }
}

/// The places where the program's inputs differ in a way that the plan cannot reflect, such as a
/// write-only value, an empty block where there was none, or a value that has become secret.
fn edited_inputs(shape: &Shape, old: &Map, new: &Map) -> Vec<(Path, Entry)> {
    let mut found = Vec::new();
    compare(shape, &Path::root(), old, new, &mut found);
    found
}

/// Only members are descended into: their names are no secret, and their order is no change.
fn compare(shape: &Shape, path: &Path, old: &Map, new: &Map, found: &mut Vec<(Path, Entry)>) {
    for key in old
        .keys()
        .chain(new.keys().filter(|key| !old.contains_key(*key)))
    {
        let (child, traits) = shape.child(key);
        let given = |map: &'_ Map| map.get(key).is_some_and(|value| !value.is_null());
        let path = path.join(key.as_str());
        if key.starts_with("__") || !path.is_printable() {
            continue;
        }
        let kind = match (old.get(key), new.get(key)) {
            (Some(Value::Object(old)), Some(Value::Object(new)))
                if child.is_object() && !traits.secret =>
            {
                compare(child, &path, old, new, found);
                continue;
            }
            (before, after) => match (given(old), given(new)) {
                (false, true) => Kind::Add,
                (true, false) => Kind::Delete,
                (true, true) if before.zip(after).is_some_and(|(a, b)| differ(child, a, b)) => {
                    Kind::Update
                }
                _ => continue,
            },
        };
        found.push((path, Entry::in_inputs(kind)));
    }
}

fn differ(shape: &Shape, old: &Value, new: &Value) -> bool {
    match (old, new) {
        (Value::Array(before), Value::Array(after)) if shape.is_set() => {
            let secrets =
                |items: &[Value]| items.iter().filter(|item| item.contains_secret()).count();
            secrets(before) != secrets(after)
                || !Node::read(shape, old).same(&Node::read(shape, new))
        }
        _ => old != new || new.contains_unknown(),
    }
}
