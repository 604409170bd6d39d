//! Which resources a rule is for.

use std::ops::Not;

use crate::format::{ANCESTOR, EXCLUSION, Fields, MATCH, Node, Read, Record};
use crate::glob::Globs;
use crate::subject::{Identity, Subject};

/// Ordered so that "and" is the lesser of two and "or" the greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Verdict {
    No,
    /// It depends on the name of an ancestor that the rules did not reach.
    Unsure,
    Yes,
}

impl From<bool> for Verdict {
    fn from(yes: bool) -> Self {
        if yes { Self::Yes } else { Self::No }
    }
}

impl Not for Verdict {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::No => Self::Yes,
            Self::Unsure => Self::Unsure,
            Self::Yes => Self::No,
        }
    }
}

/// A `match`, an exclusion or an ancestor: the last two only lack some of the keys.
#[derive(Debug, Default)]
pub(crate) struct Selector {
    types: Option<Globs>,
    names: Option<Globs>,
    under: Option<Box<Selector>>,
    exclusions: Vec<Selector>,
}

impl Selector {
    pub(crate) fn read(node: &Node) -> Read<Self> {
        Self::of(&node.fields(&MATCH)?)
    }

    fn read_part(node: &Node, record: &Record) -> Read<Self> {
        let fields = node.fields(record)?;
        if fields.is_empty() {
            return Err(node.mistake("this would fit every resource. Give a `type` or a `name`"));
        }
        Self::of(&fields)
    }

    fn of(fields: &Fields) -> Read<Self> {
        Ok(Self {
            types: fields.optional("type", Globs::read)?,
            names: fields.optional("name", Globs::read)?,
            under: fields.optional("under", |node| {
                Self::read_part(node, &ANCESTOR).map(Box::new)
            })?,
            exclusions: fields.list("exclude", |node| Self::read_part(node, &EXCLUSION))?,
        })
    }

    /// A broad rule would break a provider's configuration or a component's inputs, so those match
    /// only a glob that spells out the start of their type.
    pub(crate) fn selects(&self, subject: &Subject) -> Verdict {
        let is_named = |types: &Globs| {
            subject
                .identity
                .spellings()
                .any(|it| types.matches_outright(it))
        };
        if subject.is_ordinary || self.types.as_ref().is_some_and(is_named) {
            self.fits(subject)
        } else {
            Verdict::No
        }
    }

    fn fits(&self, subject: &Subject) -> Verdict {
        let own = self.fits_identity(&subject.identity);
        if own == Verdict::No {
            return own;
        }
        let under = self.under.iter().map(|under| {
            let verdicts = subject.ancestors.iter().map(|it| under.fits_identity(it));
            verdicts.fold(Verdict::No, Verdict::max)
        });
        let spared = self
            .exclusions
            .iter()
            .map(|exclusion| !exclusion.fits(subject));
        under.chain(spared).fold(own, Verdict::min)
    }

    fn fits_identity(&self, identity: &Identity) -> Verdict {
        if self
            .types
            .as_ref()
            .is_some_and(|types| !identity.has_type(types))
        {
            return Verdict::No;
        }
        match (&self.names, &identity.name) {
            (None, _) => Verdict::Yes,
            (Some(_), None) => Verdict::Unsure,
            (Some(names), Some(name)) => names.matches(name).into(),
        }
    }
}
