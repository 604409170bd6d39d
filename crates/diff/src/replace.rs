//! Marking the findings that force replacement.
//!
//! A provider lists the paths that *would* force replacement, changed or not, so a path counts only
//! if its value differs or is unknown. Each that counts marks the entries at, above and below it.

use ferrospan_property::{Path, Segment};
use foldhash::{HashMap, HashSet};

use crate::Kind;
use crate::node::{Form, Node, present};
use crate::walk::{Finding, Status, unchanged};

/// The listed paths whose value differs or is unknown, cut off at the first set on the way.
pub(crate) fn effective<'p>(paths: &'p [Path], prior: &Node, planned: &Node) -> Vec<&'p [Segment]> {
    let effective = |path: &'p Path| {
        let (mut before, mut after) = (Some(prior), Some(planned));
        for (depth, segment) in path.segments().iter().enumerate() {
            if after.is_some_and(|node| node.assumed || node.is_pending() || node.is_unknown()) {
                return Some(path.segments());
            }
            if after
                .or(before)
                .is_some_and(|node| matches!(node.form, Form::Set(..)))
            {
                return (!unchanged(before, after)).then(|| &path.segments()[..depth]);
            }
            (before, after) = [before, after].map(|node| node?.child(segment)).into();
        }
        (!unchanged(present(before), present(after))).then(|| path.segments())
    };
    paths.iter().filter_map(effective).collect()
}

/// Marks the findings that `causes` account for, and says whether there are any.
///
/// The ID is a cause only if there is no other, since the legacy SDK adds it to every replacement.
pub(crate) fn mark(findings: &mut [Finding], causes: &[&[Segment]]) -> bool {
    let related = Paths::new(causes.iter().copied());
    for finding in findings
        .iter_mut()
        .filter(|finding| finding.status == Status::Shown)
    {
        if related.meet(finding.path.segments()) {
            finding.kind = finding.kind.replacing();
        }
    }
    let id = [Segment::from("id")];
    let (ids, others): (Vec<_>, Vec<_>) = mark_shifts(findings, causes)
        .into_iter()
        .partition(|cause| *cause == id);
    release(findings, &Paths::new(others));
    if !any_marked(findings) {
        release(findings, &Paths::new(ids));
    }
    any_marked(findings)
}

fn any_marked(findings: &[Finding]) -> bool {
    findings.iter().any(|finding| finding.kind.is_replace())
}

/// An element that moves changes the value at its index, though no entry names that index. The
/// cause is then whatever was added to the list or deleted from it. Returns the causes that
/// neither an entry nor a move explains.
fn mark_shifts<'p>(findings: &mut [Finding], causes: &[&'p [Segment]]) -> Vec<&'p [Segment]> {
    let marked = findings.iter().filter(|finding| finding.kind.is_replace());
    let marked = Paths::new(marked.map(|finding| finding.path.segments()));
    let mut first_shift = HashMap::default();
    for (list, index) in findings.iter().filter_map(shift) {
        let first = first_shift.entry(list).or_insert(index);
        *first = index.min(*first);
    }
    let has_moved = |(list, index): &(&[Segment], usize)| {
        first_shift.get(list).is_some_and(|first| first <= index)
    };

    let mut lists = HashSet::default();
    let mut unexplained = Vec::new();
    for &cause in causes.iter().filter(|cause| !marked.meet(cause)) {
        match prefixes(cause).filter_map(element).rfind(has_moved) {
            Some((list, _)) => lists.extend(Some(list).filter(|list| !marked.meet(list))),
            None => unexplained.push(cause),
        }
    }
    for finding in findings {
        if shift(finding).is_some_and(|(list, _)| lists.contains(list)) {
            finding.kind = finding.kind.replacing();
        }
    }
    unexplained
}

/// The list and the index at which `finding` adds or deletes an element.
fn shift<'f>(finding: &'f Finding) -> Option<(&'f [Segment], usize)> {
    let shifts = finding.status == Status::Shown && finding.kind.in_place() != Kind::Update;
    element(finding.path.segments()).filter(|_| shifts)
}

fn element(path: &[Segment]) -> Option<(&[Segment], usize)> {
    match path.split_last()? {
        (Segment::Index(index), list) => Some((list, *index)),
        _ => None,
    }
}

/// For each cause, reveals and marks the most telling of its findings that were not shown, unless
/// an entry is in the way. One is enough, since the rest are noise of the same kind.
fn release(findings: &mut [Finding], causes: &Paths) {
    let shown = findings
        .iter()
        .filter(|finding| finding.status == Status::Shown);
    let shown = Paths::new(shown.map(|finding| finding.path.segments()));
    let mut best = HashMap::default();
    for (index, finding) in findings.iter().enumerate() {
        let path = finding.path.segments();
        if causes.meet(path) && !shown.meet(path) {
            let cause = causes.member_above(path).unwrap_or(path);
            let best = best.entry(cause).or_insert(index);
            if finding.obscurity() < findings[*best].obscurity() {
                *best = index;
            }
        }
    }
    let released: Vec<_> = best.into_values().collect();
    for index in released {
        let finding = &mut findings[index];
        finding.reveal();
        finding.kind = finding.kind.replacing();
    }
}

fn prefixes(path: &[Segment]) -> impl DoubleEndedIterator<Item = &[Segment]> {
    (0..=path.len()).map(|len| &path[..len])
}

/// A set of paths that can be asked about relatives.
pub(crate) struct Paths<'p> {
    members: HashSet<&'p [Segment]>,
    ancestors: HashSet<&'p [Segment]>,
}

impl<'p> Paths<'p> {
    pub(crate) fn new(paths: impl IntoIterator<Item = &'p [Segment]>) -> Self {
        let members: HashSet<_> = paths.into_iter().collect();
        Self {
            ancestors: members.iter().copied().flat_map(prefixes).collect(),
            members,
        }
    }

    /// Whether `path` is at, above or below a member.
    pub(crate) fn meet(&self, path: &[Segment]) -> bool {
        self.ancestors.contains(path) || self.member_above(path).is_some()
    }

    /// The shortest member that `path` is at or below.
    fn member_above<'q>(&self, path: &'q [Segment]) -> Option<&'q [Segment]> {
        prefixes(path).find(|prefix| self.members.contains(prefix))
    }
}
