//! Finding each difference between the prior and the planned value, and an address for it.
//!
//! The plan says what changes, but the engine never sees it. It looks each path up in the old
//! outputs or old inputs, and in the new inputs, and prints what it finds. So the walk goes down
//! all five versions together, as a [`Site`]: two to compare, and three to know what the user will
//! read. It descends while both sides are containers of one kind, and records a [`Finding`] where
//! it stops.

mod follow;
mod set;
mod site;

use std::cell::LazyCell;

use ferrospan_property::{Path, Secrets, Segment};

pub(crate) use site::{Role, Site, Slot, View};

use self::follow::Sources;
use crate::matching::{Rule, align};
use crate::node::{Form, Node, join, present, same};
use crate::{Entry, Kind};

/// How a finding reaches the user, from the most direct way to the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Status {
    /// As an entry.
    Shown,
    /// In the note alone, since an entry would mislead.
    Noted,
    /// Not at all: it is a copy of another change.
    Follows,
    /// Not at all: null has turned into a zero value, or back.
    Flip,
    /// Not at all: the provider will choose again a value that the program has not touched.
    Pending,
}

pub(crate) struct Finding<'n> {
    pub path: Path,
    pub site: Site<'n>,
    pub kind: Kind,
    pub status: Status,
}

impl Finding<'_> {
    pub(crate) fn entry(&self) -> Entry {
        let (kind, input_diff) = (self.kind, self.site.input_diff());
        Entry { kind, input_diff }
    }

    /// Lets the user learn of it, even if it is noise.
    pub(crate) fn reveal(&mut self) {
        self.status = match self.site.would_mislead() {
            true => Status::Noted,
            false => Status::Shown,
        };
    }

    /// Orders findings from the most telling to the least. Among noise, a path that the engine can
    /// find counts for more than the kind.
    pub(crate) fn obscurity(&self) -> impl Ord {
        let (noise, misplaced) = (self.status > Status::Noted, self.site.view == View::Neither);
        let depth = self.path.segments().len();
        (noise, noise && misplaced, self.status, depth, &self.path)
    }
}

pub(crate) type LazySecrets<'s> = LazyCell<Secrets, &'s dyn Fn() -> Secrets>;

#[derive(Clone, Copy)]
enum Step<'n> {
    Key(&'n str),
    Index(usize),
}

pub(crate) struct Walk<'w, 's, 'n> {
    legacy_type_system: bool,
    is_drift: bool,
    /// The walk is inside a list element whose index has changed.
    shifted: bool,
    /// The walk is inside a value whose inputs are the same as before.
    untouched: bool,
    /// The walk is inside a value that the plan leaves unknown, for which the inputs stand in.
    assumed: bool,
    /// What the member that the walk is in may follow.
    sources: Option<Sources<'n>>,
    secrets: &'w LazySecrets<'s>,
    steps: Vec<Step<'n>>,
    findings: Vec<Finding<'n>>,
}

impl<'w, 's, 'n> Walk<'w, 's, 'n> {
    pub(crate) fn new(
        legacy_type_system: bool,
        is_drift: bool,
        secrets: &'w LazySecrets<'s>,
    ) -> Self {
        Self {
            legacy_type_system,
            is_drift,
            shifted: false,
            untouched: is_drift,
            assumed: false,
            sources: None,
            secrets,
            steps: Vec::new(),
            findings: Vec::new(),
        }
    }

    /// No finding's path is a prefix of another's, unless one of the two is not shown.
    pub(crate) fn run(mut self, root: Site<'n>) -> Vec<Finding<'n>> {
        if let (Some(prior), Some(planned)) = (root.prior, root.planned) {
            self.keyed(&root, prior, planned);
        }
        self.findings
    }

    fn visit(&mut self, step: Step<'n>, mut site: Site<'n>) {
        if unchanged(site.prior, site.planned) {
            return;
        }
        if !self.is_drift {
            site.narrow_view();
        }
        self.steps.push(step);
        match (site.prior, site.planned) {
            // Providers plan a list by position, so what they computed stays behind when an element moves.
            _ if self.shifted && site.is_computed_only() => self.record(site, Status::Pending),
            (Some(prior), _) if matches!(prior.form, Form::List(_)) && self.follows(&site) => {
                self.record(site, Status::Follows)
            }
            (Some(prior), Some(planned)) if prior.nests_like(planned) => {
                self.descend(site, prior, planned)
            }
            _ => self.record(site, self.status(&site)),
        }
        self.steps.pop();
    }

    fn descend(&mut self, site: Site<'n>, prior: &'n Node<'n>, planned: &'n Node<'n>) {
        let start = self.findings.len();
        let mut nameable = true;
        let outer = (self.untouched, self.assumed);
        self.assumed |= planned.assumed;
        self.untouched |= site.new_input.is_some() && same(site.old_input, site.new_input);
        match planned.form {
            Form::List(_) => self.list(&site, prior.elements(), planned.elements()),
            Form::Set(..) => self.set(&site, prior.elements(), planned.elements()),
            _ => nameable = self.keyed(&site, prior, planned),
        }
        (self.untouched, self.assumed) = outer;
        let inside = self.findings[start..]
            .iter()
            .map(|finding| finding.status)
            .min();
        let prints_whole = site.falls_to_default() || site.is_reshaped();
        let as_one = !nameable || site.is_secret() || prints_whole && !self.is_drift;
        if as_one || inside.is_none() {
            self.findings.truncate(start);
            self.record(site, inside.unwrap_or(Status::Pending));
        }
    }

    /// Returns whether every key that differs can be part of a path.
    fn keyed(&mut self, site: &Site<'n>, before: &'n Node<'n>, after: &'n Node<'n>) -> bool {
        let role = if matches!(after.form, Form::Object(_)) {
            Role::Member
        } else {
            Role::MapValue
        };
        let mut nameable = true;
        for (key, prior, planned) in join(before, after) {
            if unchanged(prior, planned) {
                continue;
            }
            let field = |parent: Slot<'n>| parent?.field(key);
            let (old_input, old_output, new_input) = (
                field(site.old_input),
                field(site.old_output),
                field(site.new_input),
            );
            let member = Site {
                prior,
                planned,
                old_input,
                old_output,
                new_input,
                view: site.view,
                role,
            };
            let is_given = [old_input, new_input].iter().any(Option::is_some);
            let is_nameable = Segment::from(key).is_printable()
                && (role == Role::Member || is_given || !self.secrets.is_in(key));
            let start = self.findings.len();
            let is_outermost = self.sources.is_none();
            if is_outermost {
                self.sources = Sources::of(&member, site, self.steps.len() + 1);
            }
            self.visit(Step::Key(key), member);
            self.sources.take_if(|_| is_outermost);
            if !is_nameable {
                match self.findings[start..]
                    .iter()
                    .all(|it| it.status == Status::Follows)
                {
                    true => self.findings.truncate(start),
                    false => nameable = false,
                }
            }
        }
        nameable
    }

    /// An index that is both deleted and added is one site. Descending into it loses nothing, and
    /// spares the user an update that prints the old element's computed members as removed.
    fn list(&mut self, site: &Site<'n>, prior: &'n [Node<'n>], planned: &'n [Node<'n>]) {
        let element = |old: Option<usize>, new: Option<usize>, view| {
            let at = |list: Slot<'n>, index: Option<usize>| list?.elements().get(index?);
            Site {
                prior: at(site.prior, old),
                old_input: at(site.old_input, old),
                old_output: at(site.old_output, old),
                planned: at(site.planned, new),
                new_input: at(site.new_input, new),
                ..Site::element(view)
            }
        };
        let mut deleted: Vec<_> = (0..prior.len()).map(Some).collect();
        let mut added: Vec<_> = (0..planned.len()).map(Some).collect();
        for (old, new) in align(Rule::kept(self.legacy_type_system), prior, planned) {
            (deleted[old], added[new]) = (None, None);
            let view = if old == new { site.view } else { View::Neither };
            let outer = self.shifted;
            self.shifted |= old != new;
            self.visit(Step::Index(new), element(Some(old), Some(new), view));
            self.shifted = outer;
        }
        for index in 0..prior.len().max(planned.len()) {
            let edited = |indexes: &[Option<usize>]| indexes.get(index).copied().flatten();
            self.visit(
                Step::Index(index),
                element(edited(&deleted), edited(&added), site.view),
            );
        }
    }

    fn follows(&self, site: &Site<'n>) -> bool {
        let sources = self.sources.as_ref();
        sources.is_some_and(|sources| sources.account_for(site, &self.steps))
    }

    fn status(&self, site: &Site<'n>) -> Status {
        let (prior, planned) = (present(site.prior), present(site.planned));
        let untouched = self.untouched || same(present(site.old_input), present(site.new_input));
        let zero = |node: Slot| node.is_none_or(Node::is_zero);
        let unasked =
            untouched || site.view == View::Neither || prior.is_none() && site.new_input.is_none();
        let legacy_flip = self.legacy_type_system && unasked && zero(prior) && zero(planned);
        match (site.role, planned) {
            (Role::MapValue, None) if prior.is_none() => Status::Flip,
            (Role::Member, _) if legacy_flip => Status::Flip,
            (Role::MapValue, Some(planned)) if planned.assumed && prior.is_none() => Status::Shown,
            (Role::MapValue, _)
                if legacy_flip && untouched && prior.or(planned).is_some_and(Node::is_blank) =>
            {
                Status::Flip
            }
            (Role::Element, _) if legacy_flip && site.kind() == Kind::Update => Status::Flip,
            (_, Some(planned)) if planned.is_pending() && !site.falls_to_default() => {
                Status::Pending
            }
            (_, Some(planned)) if !planned.unknown && same(prior, Some(planned)) => Status::Pending,
            (_, Some(planned))
                if self.assumed && untouched && !planned.unknown && prior.is_some() =>
            {
                Status::Pending
            }
            _ if self.follows(site) => Status::Follows,
            _ => Status::Shown,
        }
    }

    fn record(&mut self, mut site: Site<'n>, mut status: Status) {
        if self.is_drift && site.view == View::Either {
            site = site.in_states();
        }
        let edited = !same(site.old_input, site.new_input);
        let outputs_mislead = match edited {
            true => site.prints_no_change(),
            false => site.prints_a_false_removal(),
        };
        if site.view == View::Either && outputs_mislead {
            site.view = View::Inputs;
        }
        if site.would_mislead() {
            status = status.max(Status::Noted);
        }
        let segment = |step: &Step| match *step {
            Step::Key(key) => Segment::from(key),
            Step::Index(index) => Segment::Index(index),
        };
        let path = self.steps.iter().map(segment).collect();
        self.findings.push(Finding {
            path,
            site,
            kind: site.kind(),
            status,
        });
    }
}

pub(crate) fn unchanged(prior: Slot, planned: Slot) -> bool {
    !planned.is_some_and(|planned| planned.unsettled) && same(prior, planned)
}
