//! Finding each difference between the prior and the planned value, and an address for it.
//!
//! The plan says what changes, but the engine never sees it. It looks each path up in the old
//! outputs or old inputs, and in the new inputs, and prints what it finds. So the walk goes down
//! all five versions together, as a [`Site`]: two to compare, and three to know what the user will
//! read. It descends while both sides are containers of one kind, and records a [`Finding`] where
//! it stops.

mod set;
mod site;

use std::cell::LazyCell;

use ferrospan_property::{Map, Path, Segment};

pub(crate) use site::{Role, Site, Slot, View};

use crate::matching::{Rule, align};
use crate::node::{Form, Node, join, present, same};
use crate::secrets::Secrets;
use crate::{Entry, Kind};

/// How a finding reaches the user, from the most direct way to the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Status {
    /// As an entry.
    Shown,
    /// In the note alone, since an entry would mislead.
    Noted,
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
    /// If it lies in a set element that the program moved, the length of the set's path.
    moved_in: Option<usize>,
}

impl Finding<'_> {
    /// Its entry. Inside a set element that moved, the engine would compare the inputs of two
    /// different elements. Where that prints a change, the entry names the whole set instead.
    pub(crate) fn entry(&self, old_inputs: &Map, new_inputs: &Map) -> (Path, Entry) {
        let misleads = |&set: &usize| {
            // The engine prints all of a value that it finds on one side only.
            let is_one_sided = |depth| {
                let above = self.prefix(depth);
                let holds = |inputs| above.get(inputs).is_some_and(|value| !value.is_null());
                holds(old_inputs) != holds(new_inputs)
            };
            (set + 1..=self.path.segments().len()).any(is_one_sided)
                || self.path.get(old_inputs) != self.path.get(new_inputs)
        };
        let Some(depth) = self.moved_in.filter(misleads) else {
            let (kind, input_diff) = (self.kind, self.site.input_diff());
            return (self.path.clone(), Entry { kind, input_diff });
        };
        let kind = match self.kind.is_replace() {
            true => Kind::Update.replacing(),
            false => Kind::Update,
        };
        (self.prefix(depth), Entry::in_inputs(kind))
    }

    fn prefix(&self, depth: usize) -> Path {
        self.path.segments()[..depth].iter().cloned().collect()
    }

    /// Orders findings from the most telling to the least. Among noise, a path that the engine can
    /// find counts for more than the kind.
    pub(crate) fn obscurity(&self) -> impl Ord {
        let (noise, misplaced) = (self.status > Status::Noted, self.site.view == View::Neither);
        let depth = self.path.segments().len();
        (noise, noise && misplaced, self.status, depth, &self.path)
    }

    /// Whether the user needs the note to learn the values.
    pub(crate) fn needs_note(&self) -> bool {
        match self.status {
            Status::Shown => !self.site.prints_the_truth(),
            Status::Noted => true,
            Status::Flip | Status::Pending => false,
        }
    }
}

pub(crate) type LazySecrets<'s, 'n> = LazyCell<Secrets<'n>, &'s dyn Fn() -> Secrets<'n>>;

#[derive(Clone, Copy)]
enum Step<'n> {
    Key(&'n str),
    Index(usize),
}

pub(crate) struct Walk<'w, 's, 'n> {
    legacy_type_system: bool,
    refreshing: bool,
    /// The walk is inside a list element whose index has changed.
    shifted: bool,
    /// As in [`Finding`], for the outermost such element.
    moved_in: Option<usize>,
    secrets: &'w LazySecrets<'s, 'n>,
    steps: Vec<Step<'n>>,
    findings: Vec<Finding<'n>>,
}

impl<'w, 's, 'n> Walk<'w, 's, 'n> {
    pub(crate) fn new(
        legacy_type_system: bool,
        refreshing: bool,
        secrets: &'w LazySecrets<'s, 'n>,
    ) -> Self {
        Self {
            legacy_type_system,
            refreshing,
            shifted: false,
            moved_in: None,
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
        site.narrow_view(self.refreshing);
        self.steps.push(step);
        match (site.prior, site.planned) {
            // Providers plan a list by position, so what they computed stays behind when an element moves.
            _ if self.shifted && site.is_computed_only() => self.record(site, Status::Pending),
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
        match planned.form {
            Form::List(_) => self.list(&site, prior.elements(), planned.elements()),
            Form::Set(..) => self.set(&site, prior.elements(), planned.elements()),
            _ => nameable = self.keyed(&site, prior, planned),
        }
        let inside = self.findings[start..]
            .iter()
            .map(|finding| finding.status)
            .min();
        let as_one = !nameable || site.is_secret() || site.falls_to_default() || site.is_reshaped();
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
            nameable &= Segment::from(key).is_printable()
                && (role == Role::Member || !self.secrets.include(key));
            let field = |parent: Slot<'n>| parent?.field(key);
            let (old_input, old_output, new_input) = (
                field(site.old_input),
                field(site.old_output),
                field(site.new_input),
            );
            self.visit(
                Step::Key(key),
                Site {
                    prior,
                    planned,
                    old_input,
                    old_output,
                    new_input,
                    view: site.view,
                    role,
                },
            );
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

    fn status(&self, site: &Site) -> Status {
        let (prior, planned) = (present(site.prior), present(site.planned));
        let untouched = same(present(site.old_input), present(site.new_input));
        let zero = |node: Slot| node.is_none_or(Node::is_zero);
        let legacy_flip = self.legacy_type_system && untouched && zero(prior) && zero(planned);
        match (site.role, planned) {
            (Role::MapValue, None) if prior.is_none() => Status::Flip,
            (Role::Member, _) if legacy_flip => Status::Flip,
            (Role::Element, _) if legacy_flip && site.kind() == Kind::Update => Status::Flip,
            (_, Some(planned)) if planned.is_pending() && !site.falls_to_default() => {
                Status::Pending
            }
            (_, Some(planned)) if !planned.unknown && same(prior, Some(planned)) => Status::Pending,
            _ => Status::Shown,
        }
    }

    fn record(&mut self, mut site: Site<'n>, mut status: Status) {
        let edited = !same(site.old_input, site.new_input);
        let outputs_mislead = match edited {
            true => site.prints_no_change(),
            false => site.prints_a_false_removal() && !self.refreshing,
        };
        if site.view == View::Either && outputs_mislead {
            site.view = View::Inputs;
        }
        if site.view == View::Neither || site.prints_no_change() {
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
            moved_in: self.moved_in,
        });
    }
}

pub(crate) fn unchanged(prior: Slot, planned: Slot) -> bool {
    !planned.is_some_and(|planned| planned.unsettled) && same(prior, planned)
}
