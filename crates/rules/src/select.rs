//! Which resources a rule is for.

use std::ops::Not;

use ferrospan_property::Map;

use crate::action::Stack;
use crate::condition::Condition;
use crate::format::{ANCESTOR, EXCLUSION, Fields, MATCH, Node, Read, Record};
use crate::glob::Globs;
use crate::subject::{Identity, Subject};

/// Ordered so that "and" is the lesser of two and "or" the greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Verdict {
    No,
    /// It depends on the name of an ancestor that the rules did not reach.
    UnknownAncestor,
    /// It depends on a property that is not known yet.
    UnknownValue,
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
            Self::Yes => Self::No,
            unsure => unsure,
        }
    }
}

/// A `match`, an exclusion or an ancestor: the last two only lack some of the keys.
#[derive(Debug, Default)]
pub(crate) struct Selector {
    types: Option<Globs>,
    names: Option<Globs>,
    stacks: Option<Globs>,
    conditions: Vec<Condition>,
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
            stacks: fields.optional("stack", Globs::read)?,
            conditions: fields
                .optional("properties", Condition::read_all)?
                .unwrap_or_default(),
            under: fields.optional("under", |node| {
                Self::read_part(node, &ANCESTOR).map(Box::new)
            })?,
            exclusions: fields.list("exclude", |node| Self::read_part(node, &EXCLUSION))?,
        })
    }

    /// A broad rule would break a provider's configuration or a component's inputs, so those match
    /// only a glob that spells out the start of their type.
    pub(crate) fn selects(&self, stack: &Stack, subject: &Subject, properties: &Map) -> Verdict {
        let is_named = |types: &Globs| {
            subject
                .identity
                .spellings()
                .any(|it| types.matches_outright(it))
        };
        if subject.is_ordinary || self.types.as_ref().is_some_and(is_named) {
            self.fits(stack, subject, properties)
        } else {
            Verdict::No
        }
    }

    fn fits(&self, stack: &Stack, subject: &Subject, properties: &Map) -> Verdict {
        let own = self.fits_identity(&subject.identity);
        if own == Verdict::No || !self.stacks.iter().all(|it| stack.fits(it)) {
            return Verdict::No;
        }
        let under = self.under.iter().map(|under| {
            let verdicts = subject.ancestors.iter().map(|it| under.fits_identity(it));
            verdicts.fold(Verdict::No, Verdict::max)
        });
        let spared = self
            .exclusions
            .iter()
            .map(|exclusion| !exclusion.fits(stack, subject, properties));
        let conditions = self.conditions.iter().map(|it| it.holds_in(properties));
        under
            .chain(conditions)
            .chain(spared)
            .fold(own, Verdict::min)
    }

    /// Whether any resource of `stack` could be selected.
    pub(crate) fn is_for(&self, stack: &Stack) -> bool {
        let spares_stack = |it: &Self| {
            let has_only_stacks = it.types.is_none()
                && it.names.is_none()
                && it.under.is_none()
                && it.conditions.is_empty();
            has_only_stacks && it.is_for(stack)
        };
        self.stacks.iter().all(|it| stack.fits(it)) && !self.exclusions.iter().any(spares_stack)
    }

    /// The globs for the types of the resources that it selects or spares. An ancestor's is left
    /// out, since that is often a component which no schema has.
    pub(crate) fn type_globs(&self) -> impl Iterator<Item = &Globs> {
        let spared = self.exclusions.iter().flat_map(|it| &it.types);
        self.types.iter().chain(spared)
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
            (Some(_), None) => Verdict::UnknownAncestor,
            (Some(names), Some(name)) => names.matches(name).into(),
        }
    }
}
