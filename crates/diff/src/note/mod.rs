//! The note: what the engine cannot show from paths and kinds.
//!
//! It prints a replacing entry like any other, and can only print values that the program wrote or
//! the state holds. But it scrubs few secrets from a provider's log, and does not tell a provider
//! which values it was asked to hide. So by default the note repeats only what is in the clear anyway.

mod document;
mod quote;

use ferrospan_property::Path;

pub(crate) use self::quote::{Values, name};
use crate::node::Node;
use crate::walk::{Finding, LazySecrets};
use crate::{Change, Diff, Kind};

const MAX_LINES: usize = 20;
const MAX_CAUSES: usize = 5;

pub(crate) struct Note<'a, 's> {
    pub change: &'a Change<'a>,
    pub secrets: &'a LazySecrets<'s>,
    pub values: Values,
}

/// One change, with as much of its old and new value as may be said.
struct Line {
    path: Path,
    kind: Kind,
    quoted: [Option<String>; 2],
}

impl Note<'_, '_> {
    /// The causes of a replacement come first, and then the changes that `diff` does not print as they are.
    pub(crate) fn write(
        &self,
        diff: &Diff,
        causes: &[Path],
        findings: &[Finding],
    ) -> Option<String> {
        let mut changes = Vec::from_iter(
            findings
                .iter()
                .flat_map(|finding| self.lines(diff, causes, finding)),
        );
        changes
            .sort_by(|a, b| (!a.kind.is_replace(), &a.path).cmp(&(!b.kind.is_replace(), &b.path)));

        let mut lines = Vec::from_iter(replacement(causes));
        if !changes.is_empty() {
            lines.push(match self.change.is_drift {
                true => "changed outside Pulumi:".to_owned(),
                false => "planned by the provider:".to_owned(),
            });
            let room = MAX_LINES - lines.len();
            let listed = if changes.len() > room {
                room - 1
            } else {
                changes.len()
            };
            lines.extend(changes[..listed].iter().map(|line| self.word(line)));
            lines.extend(
                (listed < changes.len()).then(|| format!("  and {} more", changes.len() - listed)),
            );
        }
        (!lines.is_empty()).then(|| lines.join("\n"))
    }

    /// What there is to say of a finding, beyond what its entry prints.
    fn lines(&self, diff: &Diff, causes: &[Path], finding: &Finding) -> Vec<Line> {
        let Finding { path, site, .. } = finding;
        let entry = diff.entries().get(path);
        let printed = entry.and_then(|entry| self.change.printed(path, *entry));
        let misprinted = site.misprinted();
        let prints_as_removed =
            printed == Some(Kind::Delete) && finding.kind.in_place() == Kind::Update;
        let hides_a_value = prints_as_removed && site.plans_a_value();
        let is_exact = printed.is_some() && misprinted == [false; 2] && !hides_a_value;

        let members = self.members_of_a_document(finding, None);
        if !members.lines.is_empty() {
            return if is_exact && !members.shift {
                Vec::new()
            } else {
                members.lines
            };
        }
        if is_exact {
            return Vec::new();
        }
        let line = self.line(finding, None);
        let corrects = (0..2).any(|side| misprinted[side] && line.quoted[side].is_some());
        let is_named_as_cause = causes.iter().take(MAX_CAUSES).any(|cause| cause == path);
        let is_news = match printed {
            // That it is chosen anew goes without saying, once it is named as a cause.
            None if is_named_as_cause && site.planned.is_some_and(Node::is_pending) => {
                line.quoted != [None, None]
            }
            None => true,
            Some(_) if prints_as_removed => hides_a_value || line.quoted[1].is_some(),
            Some(_) => corrects,
        };
        Vec::from_iter(is_news.then_some(line))
    }

    /// Drift is found backwards, and told forwards.
    fn word(&self, line: &Line) -> String {
        let [mut old, mut new] = line.quoted.each_ref();
        let mut kind = line.kind.in_place();
        if self.change.is_drift {
            (old, new) = (new, old);
            kind = match kind {
                Kind::Add => Kind::Delete,
                Kind::Delete => Kind::Add,
                update => update,
            };
        }
        let change = match (kind, old, new) {
            (Kind::Add, _, Some(new)) => format!("added {new}"),
            (Kind::Add, ..) => "added".to_owned(),
            (Kind::Delete, Some(old), _) => format!("removed {old}"),
            (Kind::Delete, ..) => "removed".to_owned(),
            (_, Some(old), Some(new)) => format!("{old} => {new}"),
            (_, _, Some(new)) => format!("changed to {new}"),
            _ => "changed".to_owned(),
        };
        format!("  {}: {change}", name(&line.path))
    }
}

fn replacement(causes: &[Path]) -> Option<String> {
    let named = Vec::from_iter(causes.iter().take(MAX_CAUSES).map(name));
    let others = match causes.len() - named.len() {
        0 => String::new(),
        count => format!(" and {count} more"),
    };
    (!named.is_empty()).then(|| format!("replacement is forced by {}{others}", named.join(", ")))
}
