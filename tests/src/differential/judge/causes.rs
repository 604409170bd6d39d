//! Compares the paths that force a replacement.

use ferrospan_property::{Path, Segment};
use serde_json::Value;

use super::place::{Pair, Place};
use crate::differential::schema::{child, elements};

impl Place<'_> {
    /// Whether each of `blamed` is at, above or below one of OpenTofu's causes.
    pub(super) fn are_causes(&self, blamed: &[Path]) -> bool {
        blamed
            .iter()
            .all(|path| self.is_among(path, self.plan.causes))
    }

    /// Whether each of OpenTofu's causes is at, above or below one of `blamed`.
    ///
    /// OpenTofu takes its causes from a first plan and displays a second. A cause that the second
    /// leaves unchanged has nothing to show, so it may go unmarked as long as another is marked.
    pub(super) fn are_all_causes(&self, blamed: &[Path]) -> bool {
        let is_hidden = |cause: &Path| {
            let [prior, planned] = cause.segments().iter().fold(self.values, step);
            !blamed.is_empty() && prior == planned
        };
        let mut causes = self.plan.causes.iter();
        causes.all(|cause| self.is_among(cause, blamed) || is_hidden(cause))
    }

    fn is_among(&self, path: &Path, others: &[Path]) -> bool {
        let steady = |path| {
            let versions = [self.plan.programs, self.inputs, self.values].into_iter();
            versions.fold(Path::clone(path), |path, it| {
                without_shifted_indexes(it, &path)
            })
        };
        let path = steady(path);
        let mut others = others.iter().map(steady);
        others.any(|other| other.contains(&path) || path.contains(&other))
    }
}

fn step<'a>(values: Pair<'a>, segment: &Segment) -> Pair<'a> {
    values.map(|value| child(value, segment))
}

/// Ends a path at a list whose elements moved. OpenTofu then blames every position whose occupant
/// differs, and an exact diff only the element that came or went.
fn without_shifted_indexes(mut values: Pair<'_>, path: &Path) -> Path {
    let mut kept = Path::root();
    for segment in path.segments() {
        if matches!(segment, Segment::Index(_)) && has_shifted(values.map(elements)) {
            break;
        }
        values = step(values, segment);
        kept.push(segment.clone());
    }
    kept
}

fn has_shifted([old, new]: [&[Value]; 2]) -> bool {
    old.iter()
        .zip(new)
        .any(|(before, after)| before != after && (new.contains(before) || old.contains(after)))
}
