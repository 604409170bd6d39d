//! The note: what the engine cannot show from paths and kinds.
//!
//! It prints a replacing entry like any other, and can only print values that the program wrote or
//! the state holds. It scrubs few secrets from a provider's log, and a provider can copy a secret
//! anywhere, so one secret in the resource keeps every value out of the note.

use std::fmt::{self, Display, Write};

use ferrospan_property::Path;

use crate::node::escape;
use crate::walk::Finding;
use crate::{Diff, Kind};

const MAX_LINES: usize = 20;
const MAX_CAUSES: usize = 5;
const MAX_VALUE_CHARS: usize = 80;
const MAX_PATH_CHARS: usize = 200;

/// `causes` is the diff whose replacing entries are to be named, if they are true causes.
pub(crate) fn write(
    causes: Option<&Diff>,
    findings: &[Finding],
    with_values: impl FnOnce() -> bool,
) -> Option<String> {
    let mut lines: Vec<_> = causes.and_then(replacement).into_iter().collect();
    let mut unseen: Vec<_> = findings
        .iter()
        .filter(|finding| finding.needs_note())
        .collect();
    if !unseen.is_empty() {
        unseen.sort_by_key(|finding| (!finding.kind.is_replace(), &finding.path));
        lines.push("planned by the provider:".to_owned());
        let room = MAX_LINES - lines.len();
        let listed = if unseen.len() > room {
            room - 1
        } else {
            unseen.len()
        };
        let with_values = with_values();
        lines.extend(
            unseen[..listed]
                .iter()
                .map(|finding| line(finding, with_values)),
        );
        if listed < unseen.len() {
            lines.push(format!("  and {} more", unseen.len() - listed));
        }
    }
    (!lines.is_empty()).then(|| lines.join("\n"))
}

fn replacement(diff: &Diff) -> Option<String> {
    let mut causes = diff
        .entries()
        .iter()
        .filter(|(_, entry)| entry.kind.is_replace());
    let named: Vec<_> = causes
        .by_ref()
        .take(MAX_CAUSES)
        .map(|(path, _)| name(path))
        .collect();
    let others = match causes.count() {
        0 => String::new(),
        count => format!(" and {count} more"),
    };
    (!named.is_empty()).then(|| format!("replacement is forced by {}{others}", named.join(", ")))
}

fn line(finding: &Finding, with_values: bool) -> String {
    let value = |node: Option<_>| node.map_or_else(String::new, |node| clip(node, MAX_VALUE_CHARS));
    let (prior, planned) = (finding.site.prior, finding.site.planned);
    let change = match (finding.kind.in_place(), with_values) {
        (Kind::Add, true) => format!("added {}", value(planned)),
        (Kind::Add, false) => "added".to_owned(),
        (Kind::Delete, true) => format!("removed {}", value(prior)),
        (Kind::Delete, false) => "removed".to_owned(),
        (_, true) => format!("{} => {}", value(prior), value(planned)),
        (_, false) => "changed".to_owned(),
    };
    format!("  {}: {change}", name(&finding.path))
}

pub(crate) fn name(path: &Path) -> String {
    clip(path, MAX_PATH_CHARS)
}

/// At most `limit` characters of `value`, escaped. The rest is never formatted.
fn clip(value: impl Display, limit: usize) -> String {
    struct Clipped(String, usize);
    impl Write for Clipped {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            text.chars().try_for_each(|character| {
                self.1 = self.1.checked_sub(1).ok_or(fmt::Error)?;
                self.0.write_char(character)
            })
        }
    }
    let mut clipped = Clipped(String::new(), limit);
    if write!(clipped, "{value}").is_err() {
        clipped.0.push_str("...");
    }
    escape(&clipped.0)
}
