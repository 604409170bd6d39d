//! Which values a note may quote, and how it shortens them.

use std::borrow::Cow;
use std::fmt::{self, Display, Write};

use ferrospan_property::Path;

use super::{Line, Note};
use crate::node::{Form, Node, escape, present};
use crate::walk::{Finding, Site};

const MAX_VALUE_CHARS: usize = 80;
const MAX_PATH_CHARS: usize = 200;
/// How much a quotation keeps of the beginning that two long texts share.
const CONTEXT_CHARS: usize = 20;

/// Which values a note gives. No secret is ever among them.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Values {
    None,
    /// New values that are booleans, or that the program gave in the clear.
    Given,
    All,
}

impl Note<'_, '_> {
    /// `input` is the program's text of the document that the finding is in, if it is in one.
    pub(super) fn line(&self, finding: &Finding, input: Option<&str>) -> Line {
        // A note quotes the plan, and not the inputs that stand in for it.
        let planned = (finding.site.planned).filter(|it| !(it.assumed && it.is_container()));
        let mut nodes = [finding.site.prior, planned];
        if !self.is_open(&finding.site) {
            nodes = [None, None];
        } else if self.values == Values::Given {
            let (old, new) = if self.change.is_drift { (1, 0) } else { (0, 1) };
            nodes[old] = None;
            nodes[new] = nodes[new].filter(|node| self.is_given(node, input));
        }
        Line {
            path: finding.path.clone(),
            kind: finding.kind,
            quoted: quote(nodes),
        }
    }

    /// Whether anything may be said of what is inside the value.
    pub(super) fn is_open(&self, site: &Site) -> bool {
        let mut values = [site.prior, site.planned].into_iter().flatten();
        self.values != Values::None
            && site.versions().all(is_wholly_plain)
            && values.all(|node| self.has_no_copy(node))
    }

    fn has_no_copy(&self, node: &Node) -> bool {
        texts(node).all(|text| !self.secrets.is_quoted_in(&text))
            && node.form.children().all(|child| self.has_no_copy(child))
    }

    fn is_given(&self, node: &Node, input: Option<&str>) -> bool {
        let is_clear =
            |text: &str| self.secrets.allows(text) || input.is_some_and(|it| it.contains(text));
        // An unknown, a null or an empty collection has no known scalar, and so no weight.
        node.weight > 0
            && texts(node).all(|text| is_clear(&text))
            && node
                .form
                .children()
                .all(|child| self.is_given(child, input))
    }
}

fn is_wholly_plain(node: &Node) -> bool {
    !node.secret && node.form.children().all(is_wholly_plain)
}

/// The text of a string or a number, or the keys of a map.
fn texts<'n>(node: &'n Node) -> impl Iterator<Item = Cow<'n, str>> {
    let (own, entries) = match &node.form {
        Form::Text(text) => (Some(Cow::from(&**text)), &[][..]),
        Form::Decimal(digits) => (Some(Cow::from(*digits)), &[][..]),
        Form::Number(number) => (Some(number.to_string().into()), &[][..]),
        Form::Map(entries) => (None, &entries[..]),
        _ => (None, &[][..]),
    };
    own.into_iter()
        .chain(entries.iter().map(|(key, _)| Cow::from(*key)))
}

/// Two texts that begin alike are quoted from just before they differ.
fn quote(nodes: [Option<&Node>; 2]) -> [Option<String>; 2] {
    if let [Some(old), Some(new)] = nodes.map(|node| present(node)?.text()) {
        let shared = old
            .char_indices()
            .zip(new.chars())
            .take_while(|((_, a), b)| a == b);
        let shared = shared.count();
        if shared > MAX_VALUE_CHARS - CONTEXT_CHARS {
            let start = old
                .char_indices()
                .nth(shared - CONTEXT_CHARS)
                .map_or(0, |it| it.0);
            let rest = |text: &str| clip(format_args!("...{:?}", &text[start..]), MAX_VALUE_CHARS);
            return [Some(rest(old)), Some(rest(new))];
        }
    }
    nodes.map(|node| Some(clip(node?, MAX_VALUE_CHARS)))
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
