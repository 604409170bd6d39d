//! Plugins that are worse than ours in one way each. A judge that passes them measures nothing.

use std::collections::BTreeSet;

use ferrospan_property::{Path, Segment};

use super::judge::Check;
use super::outcome::{Change, Diff, Entry, Line};
use super::plugin::by_position;

/// What a degraded plugin does to each diff before it answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Degradation {
    /// Reports top-level names only.
    TopLevelNames,
    /// Gives each entry the wrong kind.
    WrongKinds,
    /// Adds one to each index.
    IndexesOffByOne,
    /// Leaves out one entry.
    DroppedEntry,
    /// Reports a property that does not change.
    ExtraEntry,
    /// Compares a list or a set by position, so that an insertion cascades.
    ByPosition,
    /// Quotes a value that the plan does not have.
    FalseNote,
}

impl Degradation {
    /// Every one.
    pub const ALL: [Self; 7] = [
        Self::TopLevelNames,
        Self::WrongKinds,
        Self::IndexesOffByOne,
        Self::DroppedEntry,
        Self::ExtraEntry,
        Self::ByPosition,
        Self::FalseNote,
    ];

    /// The check that is there to catch it.
    pub(super) fn check(self) -> Check {
        match self {
            Self::TopLevelNames => Check::Depth,
            Self::WrongKinds => Check::Kind,
            Self::IndexesOffByOne | Self::ExtraEntry => Check::Sound,
            Self::DroppedEntry => Check::Complete,
            Self::ByPosition => Check::Fewest,
            Self::FalseNote => Check::TrueNotes,
        }
    }

    /// The degraded diff, if it differs.
    pub(super) fn spoil(self, original: &Diff) -> Option<Diff> {
        let mut diff = original.clone();
        match self {
            Self::TopLevelNames => {
                for entry in diff
                    .entries
                    .iter_mut()
                    .filter(|it| it.path.segments().len() > 1)
                {
                    entry.path = entry.path.segments()[..1].iter().cloned().collect();
                    entry.change = Change::Update;
                }
                diff.entries.dedup_by(|a, b| a.path == b.path);
                diff.note
                    .lines
                    .retain(|line| line.path.segments().len() == 1);
            }
            Self::WrongKinds => diff.entries.iter_mut().for_each(|entry| {
                entry.change = match entry.change {
                    Change::Add => Change::Delete,
                    Change::Update => Change::Add,
                    Change::Delete => Change::Update,
                }
            }),
            Self::IndexesOffByOne => diff.entries.iter_mut().for_each(|entry| {
                let next = |step: &Segment| match step {
                    Segment::Index(index) => Segment::Index(index + 1),
                    key => key.clone(),
                };
                entry.path = entry.path.segments().iter().map(next).collect();
            }),
            Self::DroppedEntry => {
                let dropped = diff.entries.pop()?;
                diff.note
                    .lines
                    .retain(|line| !dropped.path.contains(&line.path));
            }
            Self::ExtraEntry => {
                let [old, new] = &original.outputs;
                let is_named = |name: &str| {
                    let noted = original.note.lines.iter().map(|line| &line.path);
                    let mut paths = original.entries.iter().map(|it| &it.path).chain(noted);
                    paths.any(|path| path.first_key() == Some(name))
                };
                let mut names = new.as_object()?.keys();
                let name = names.find(|name| old[name] == new[name] && !is_named(name))?;
                diff.entries.push(update(Path::root().join(name.as_str())));
            }
            Self::ByPosition => {
                let [old, new] = &original.inputs;
                diff.entries.clear();
                by_position(Path::root(), old, new, &mut diff.entries);
                // Where that shows no more elements, it is no worse.
                (elements_in(&diff).len() > elements_in(original).len()).then_some(())?;
            }
            Self::FalseNote => {
                let entry = original
                    .entries
                    .iter()
                    .find(|it| it.change != Change::Delete)?;
                diff.note.lines.push(Line {
                    path: entry.path.clone(),
                    change: entry.change,
                    values: [None, Some(r#""not planned""#.into())],
                });
            }
        }
        (diff.entries != original.entries || diff.note.lines != original.note.lines).then_some(diff)
    }
}

/// The paths of the elements that a diff's entries are at or below.
fn elements_in(diff: &Diff) -> BTreeSet<&[Segment]> {
    let paths = diff.entries.iter().map(|entry| entry.path.segments());
    let prefixes = paths.flat_map(|path| (1..=path.len()).map(|length| &path[..length]));
    prefixes
        .filter(|path| matches!(path.last(), Some(Segment::Index(_))))
        .collect()
}

fn update(path: Path) -> Entry {
    Entry {
        path,
        change: Change::Update,
        in_inputs: true,
    }
}
