//! When a pattern covers a subject.

use super::Pairs;
use crate::node::{Form, Node, join, present};

/// The differences that are overlooked. [Open](Node::is_open) members always are.
#[derive(Clone, Copy)]
pub(crate) struct Rule {
    /// The pattern is an input. A member that it leaves unset matches anything, since the legacy
    /// SDK keeps its defaults out of the schema, and an unknown matches the unknown made from it.
    pub(super) input: bool,
    /// A missing member matches `false`, `0`, `""` and an empty collection.
    zero_is_null: bool,
}

impl Rule {
    /// The provider may have made the subject from this input.
    pub(crate) const INPUT: Self = Self {
        input: true,
        zero_is_null: false,
    };

    /// A reader who is shown this input is not misled about the subject.
    pub(crate) const SHOWN: Self = Self {
        input: true,
        zero_is_null: true,
    };

    /// This planned element is the prior one, kept.
    pub(crate) fn kept(legacy_type_system: bool) -> Self {
        Self {
            input: false,
            zero_is_null: legacy_type_system,
        }
    }

    /// Whether it covers the subject with nothing overlooked.
    pub(super) fn equates(self, pattern: &Node, subject: &Node) -> bool {
        (self.input || !pattern.unknown) && pattern.same(subject)
    }

    pub(crate) fn covers(self, pattern: &Node, subject: &Node) -> bool {
        if pattern.unknown && !self.input {
            return false;
        }
        if pattern.same(subject) {
            return true;
        }
        if !pattern.has_members && pattern.hash != subject.hash {
            return false;
        }
        match (&pattern.form, &subject.form) {
            (Form::Object(_), Form::Object(_)) => join(pattern, subject)
                .all(|(_, pattern, subject)| self.covers_member(pattern, subject)),
            (Form::Map(_), Form::Map(_)) => join(pattern, subject).all(|(_, pattern, subject)| {
                match (present(pattern), present(subject)) {
                    (Some(pattern), Some(subject)) => self.covers(pattern, subject),
                    // A blank that stands in for an unknown is an entry that the plan does add.
                    (only, other) => {
                        (only.or(other)).is_none_or(|only| !only.assumed && self.overlooks(only))
                    }
                }
            }),
            (Form::List(patterns), Form::List(subjects)) => {
                patterns.len() == subjects.len()
                    && patterns
                        .iter()
                        .zip(subjects)
                        .all(|(a, b)| self.covers_list_element(a, b))
            }
            (Form::Set(patterns, _), Form::Set(subjects, _)) => self.covers_set(patterns, subjects),
            _ => false,
        }
    }

    /// A blank holds its index in a list, so it matches only another blank.
    pub(super) fn covers_list_element(self, pattern: &Node, subject: &Node) -> bool {
        self.covers(pattern, subject) || self.overlooks(pattern) && self.overlooks(subject)
    }

    fn covers_member(self, pattern: Option<&Node>, subject: Option<&Node>) -> bool {
        match (pattern, subject) {
            (Some(pattern), _) if pattern.is_open() => true,
            (Some(pattern), Some(subject)) => self.covers(pattern, subject),
            (None, Some(subject)) if self.input || subject.computed_only => true,
            (only, other) => only
                .or(other)
                .is_none_or(|only| self.zero_is_null && only.is_zero()),
        }
    }

    fn covers_set(self, patterns: &[Node], subjects: &[Node]) -> bool {
        let counted = |elements: &[Node]| elements.iter().filter(|it| !self.overlooks(it)).count();
        match (patterns, subjects) {
            _ if counted(patterns) != counted(subjects) => false,
            ([pattern], [subject]) => self.overlooks(pattern) || self.covers(pattern, subject),
            _ => {
                let mut pairs = Pairs::new(patterns, subjects);
                pairs.link_covering(self);
                let mut left = pairs.free_patterns();
                left.all(|pattern| self.overlooks(&patterns[pattern]))
            }
        }
    }

    /// The legacy SDK may turn an empty string into null in a list, and drop it from a set or a map.
    fn overlooks(self, element: &Node) -> bool {
        (self.input || self.zero_is_null) && element.is_blank()
    }
}
