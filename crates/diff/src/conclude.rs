//! From findings to entries that amount to the right action, and that print well.

use std::collections::BTreeSet;

use ferrospan_property::{Path, Segment};

use crate::replace::{self, Paths};
use crate::walk::{Finding, Status};
use crate::{Action, Change, Diff, Entry, Kind};

impl Change<'_> {
    /// The diff of a plan, and the paths that truly force its replacement. `findings` keeps those
    /// that the user is to learn of.
    pub(crate) fn conclude(
        &self,
        findings: &mut Vec<Finding>,
        causes: &[&[Segment]],
    ) -> (Diff, Vec<Path>) {
        let changed = !findings.is_empty() || self.action.is_some();
        // A top-level key that the engine cannot parse has no parent to stand in for it.
        findings.retain(|finding| finding.path.is_printable());
        let replace = self.action == Some(Action::Replace) || !causes.is_empty();
        let explained = !causes.is_empty() && replace::mark(findings, causes);
        if !replace || explained {
            reveal_most_telling(findings);
        }

        let mut diff = sort_out(findings);
        diff.changed = changed;
        let mut cause_known = true;
        if replace && !explained {
            cause_known = self.mark_likely_replace_cause(&mut diff, causes);
        } else if changed && findings.is_empty() {
            diff.entries.extend(self.unseen_changes());
        }
        let marked = diff.entries.iter().map(|(path, entry)| (path, entry.kind));
        let marked = marked.chain(findings.iter().map(|finding| (&finding.path, finding.kind)));
        let marked = marked.filter(|(_, kind)| cause_known && kind.is_replace());
        let causes = BTreeSet::from_iter(marked.map(|(path, _)| path.clone()));
        let mut causes = Vec::from_iter(causes);

        for (path, entry) in &mut diff.entries {
            *entry = self.discreet(path, *entry);
        }
        self.drop_empty_brackets(&mut diff);
        // A note names only a few, and the user's own edits say the most.
        causes.sort_by_key(|cause| !diff.entries.contains_key(cause));
        (diff, causes)
    }

    /// The diff that ends a refresh. Noise is no drift.
    pub(crate) fn conclude_drift(&self, findings: &mut Vec<Finding>) -> Diff {
        findings.retain(|finding| finding.path.is_printable());
        let mut diff = sort_out(findings);
        if self.action == Some(Action::Same) || findings.is_empty() {
            return Diff::new();
        }
        diff.changed = true;
        self.drop_empty_brackets(&mut diff);
        diff
    }

    /// An entry that prints nothing still has the engine print the brackets around it, so it stays
    /// only beside one that fills them.
    fn drop_empty_brackets(&self, diff: &mut Diff) {
        let entries = std::mem::take(&mut diff.entries);
        let (printing, silent): (Vec<_>, Vec<_>) =
            (entries.into_iter()).partition(|(path, entry)| self.printed(path, *entry).is_some());
        let filled = Paths::new(printing.iter().map(|(path, _)| path.segments()));
        for (path, entry) in silent {
            match path.segments() {
                [parent @ .., _] if !parent.is_empty() && !filled.meet(parent) => {
                    diff.name_property(&path, entry.kind);
                }
                _ => drop(diff.entries.insert(path, entry)),
            }
        }
        diff.entries.extend(printing);
    }

    /// Lists in the progress table each property that only the note tells of, where that prints nothing.
    pub(crate) fn list_noted_properties(&self, diff: &mut Diff, findings: &[Finding]) {
        let listed = diff.entries.keys().filter_map(Path::first_key);
        let listed = BTreeSet::from_iter(listed.map(str::to_owned));
        let nested = findings
            .iter()
            .filter(|finding| finding.path.segments().len() > 1);
        let noted = BTreeSet::from_iter(nested.filter_map(|finding| finding.path.first_key()));
        for name in noted.into_iter().filter(|name| !listed.contains(*name)) {
            let Some(&kind) = diff.properties.get(name) else {
                continue;
            };
            let (path, entry) = (Path::root().join(name), Entry::in_inputs(kind));
            if self.printed(&path, entry).is_none() {
                diff.entries.insert(path, entry);
            }
        }
    }
}

/// Makes entries of the findings that are shown, and takes out those that the user is spared.
fn sort_out(findings: &mut Vec<Finding>) -> Diff {
    let mut diff = Diff::new();
    for finding in &*findings {
        match finding.status {
            Status::Shown => diff.insert(finding.path.clone(), finding.entry()),
            Status::Noted | Status::Follows => diff.name_property(&finding.path, finding.kind),
            Status::Flip | Status::Pending => {}
        }
    }
    let spared = findings.extract_if(.., |finding| finding.status > Status::Noted);
    diff.held_back = spared.map(|finding| finding.path).collect();
    diff
}

/// A change must show something, so if all of it was held back, the most telling part comes out.
fn reveal_most_telling(findings: &mut [Finding]) {
    let most_telling = findings
        .iter_mut()
        .min_by(|a, b| a.obscurity().cmp(&b.obscurity()));
    most_telling.into_iter().for_each(Finding::reveal);
}

impl Diff {
    /// Records that the top-level property of `path` changes, with no entry.
    fn name_property(&mut self, path: &Path, kind: Kind) {
        if let Some(name) = path.first_key() {
            let named = self
                .properties
                .entry(name.to_owned())
                .or_insert(Kind::Update);
            if kind.is_replace() {
                *named = Kind::UpdateReplace;
            }
        }
    }
}
