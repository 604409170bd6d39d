//! Marking the findings that force replacement.
//!
//! A provider lists the paths that *would* force replacement, changed or not, so a path counts only
//! if its value differs or is unknown. Each that counts marks the entries at, above and below it.

use ferrospan_property::{Path, Segment};
use foldhash::HashSet;

use crate::Kind;
use crate::node::{Form, Node, present};
use crate::walk::{Finding, Slot, Status, unchanged};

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
            (before, after) = (child(before, segment), child(after, segment));
        }
        (!unchanged(present(before), present(after))).then(|| path.segments())
    };
    paths.iter().filter_map(effective).collect()
}

fn child<'n>(parent: Slot<'n>, segment: &Segment) -> Slot<'n> {
    match segment {
        Segment::Key(key) => parent?.field(key),
        Segment::Index(index) => parent?.elements().get(*index),
        Segment::Wildcard => None,
    }
}

/// Marks the findings that `causes` account for, and says whether there are any.
///
/// What was held back is brought out only if nothing else explains the replacement. That keeps
/// the ID, which the legacy SDK adds to every replacement, from being named as its cause.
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
    mark_shifts(findings, causes);
    findings.iter().any(|finding| finding.kind.is_replace()) || release(findings, &related)
}

/// An element that moves changes the value at its index, though no entry names that index. The
/// cause is then whatever was added to the list or deleted from it.
fn mark_shifts(findings: &mut [Finding], causes: &[&[Segment]]) {
    let marked = findings.iter().filter(|finding| finding.kind.is_replace());
    let marked = Paths::new(marked.map(|finding| finding.path.segments()));
    let shifted: HashSet<_> = findings.iter().filter_map(shifted_list).collect();
    let innermost = |&cause: &&'_ [Segment]| {
        prefixes(cause)
            .rev()
            .find(|list| shifted.contains(list))
            .map(<[_]>::to_vec)
    };
    let unexplained = causes.iter().filter(|cause| !marked.meet(cause));
    let lists: HashSet<_> = unexplained
        .filter_map(innermost)
        .filter(|list| !marked.meet(list))
        .collect();
    for finding in findings {
        if shifted_list(finding).is_some_and(|list| lists.contains(list)) {
            finding.kind = finding.kind.replacing();
        }
    }
}

fn shifted_list<'f>(finding: &'f Finding) -> Option<&'f [Segment]> {
    let shifts = finding.status == Status::Shown && finding.kind.in_place() != Kind::Update;
    match finding.path.segments().split_last() {
        Some((Segment::Index(_), list)) if shifts => Some(list),
        _ => None,
    }
}

/// Shows and marks the most telling of the related findings that were not shown, each that an
/// entry is not in the way of.
fn release(findings: &mut [Finding], related: &Paths) -> bool {
    let shown = findings
        .iter()
        .filter(|finding| finding.status == Status::Shown);
    let shown = Paths::new(shown.map(|finding| finding.path.segments()));
    let mut held: Vec<_> = (0..findings.len())
        .filter(|&index| related.meet(findings[index].path.segments()))
        .collect();
    held.retain(|&index| !shown.meet(findings[index].path.segments()));
    let rank = |index: usize| {
        (
            findings[index].path.segments() == [Segment::from("id")],
            findings[index].status,
        )
    };
    let best = held.iter().map(|&index| rank(index)).min();
    held.retain(|&index| Some(rank(index)) == best);
    for &index in &held {
        let finding = &mut findings[index];
        (finding.status, finding.kind) = (Status::Shown, finding.kind.replacing());
    }
    !held.is_empty()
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
        self.ancestors.contains(path) || prefixes(path).any(|prefix| self.members.contains(prefix))
    }
}
