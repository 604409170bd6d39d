//! One place in a resource, seen in all five versions of it.

use crate::Kind;
use crate::matching::Rule;
use crate::node::{Form, Node, present, same};

pub(crate) type Slot<'n> = Option<&'n Node<'n>>;

/// Where the engine would find the right old value for the path so far.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum View {
    /// In both the old outputs and the old inputs. The outputs are used, since they show drift.
    Either,
    Inputs,
    Outputs,
    /// In the outputs after a refresh, against those before it. Both stand in place of the inputs.
    States,
    /// Nowhere that would show the truth, as inside an element whose index has changed.
    Neither,
}

/// What a value is to its parent, which decides what null means there.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Member,
    MapValue,
    Element,
}

#[derive(Clone, Copy)]
pub(crate) struct Site<'n> {
    pub prior: Slot<'n>,
    pub planned: Slot<'n>,
    pub old_input: Slot<'n>,
    pub old_output: Slot<'n>,
    pub new_input: Slot<'n>,
    pub view: View,
    pub role: Role,
}

impl<'n> Site<'n> {
    /// An element that is in no version yet.
    pub(super) fn element(view: View) -> Self {
        Self {
            prior: None,
            planned: None,
            old_input: None,
            old_output: None,
            new_input: None,
            view,
            role: Role::Element,
        }
    }

    /// Two values that the engine holds as they are.
    pub(crate) fn plain(old: &'n Node<'n>, new: &'n Node<'n>) -> Self {
        Self {
            prior: Some(old),
            planned: Some(new),
            old_input: Some(old),
            old_output: Some(old),
            new_input: Some(new),
            view: View::Either,
            role: Role::Member,
        }
    }

    /// This place as the engine sees it at the end of a refresh, if an entry is not in the inputs.
    pub(super) fn in_states(self) -> Self {
        Self {
            old_input: self.old_output,
            new_input: self.planned,
            view: View::States,
            ..self
        }
    }

    pub(super) fn is_secret(&self) -> bool {
        self.versions().any(|node| node.secret)
    }

    pub(crate) fn versions(&self) -> impl Iterator<Item = &'n Node<'n>> {
        let versions = [
            self.prior,
            self.planned,
            self.old_input,
            self.old_output,
            self.new_input,
        ];
        versions.into_iter().flatten()
    }

    pub(super) fn is_computed_only(&self) -> bool {
        self.prior
            .or(self.planned)
            .is_some_and(|node| node.computed_only)
    }

    pub(super) fn input_diff(&self) -> bool {
        matches!(self.view, View::Inputs | View::Neither)
    }

    /// The old value that the engine prints for an entry here.
    fn shown_old(&self) -> Slot<'n> {
        present(if self.input_diff() || self.view == View::States {
            self.old_input
        } else {
            self.old_output
        })
    }

    pub(super) fn kind(&self) -> Kind {
        let (prior, planned) = (present(self.prior), present(self.planned));
        // A null element still holds its index, and a null that comes or goes is all that changed.
        let null_counts = self.role == Role::Element || (prior.is_none() && planned.is_none());
        match if null_counts {
            (self.prior, self.planned)
        } else {
            (prior, planned)
        } {
            (None, _) => Kind::Add,
            (_, None) => Kind::Delete,
            _ => Kind::Update,
        }
    }

    pub(crate) fn plans_a_value(&self) -> bool {
        self.planned.is_some_and(|planned| !planned.is_zero())
    }

    /// Whether the plan keeps a value here that the program does not give.
    fn provider_fills(&self) -> bool {
        present(self.new_input).is_none() && self.plans_a_value()
    }

    /// The legacy SDK can plan a blank element for a set that the program has emptied.
    fn is_emptied_set(&self) -> bool {
        let Some(Form::Set(elements, _)) = self.planned.map(|planned| &planned.form) else {
            return false;
        };
        present(self.new_input).is_some() && elements.iter().all(Node::is_blank)
    }

    /// Whether the program has stopped giving a value here, and the provider's own takes over.
    pub(super) fn falls_to_default(&self) -> bool {
        let gives = |input| present(input).is_some_and(|input| !input.defers);
        self.role != Role::Element
            && gives(self.old_input)
            && !gives(self.new_input)
            && !self.is_emptied_set()
            && present(self.prior).is_some()
            && self.plans_a_value()
    }

    /// Narrows the view, so that the engine misreads no path through here.
    ///
    /// It prints a whole subtree as added or removed when it finds the root on one side only. So
    /// the old outputs are no use under a value that only the provider gives, nor the old inputs
    /// under one that the program gives for the first time.
    pub(super) fn narrow_view(&mut self) {
        let (input, output) = (
            present(self.old_input).is_some(),
            present(self.old_output).is_some(),
        );
        let false_removal = self.provider_fills() && output && !input;
        let output_lost = input && !output && self.prior.is_some_and(|prior| !prior.is_zero());
        self.view = match self.view {
            View::Either if false_removal || output_lost => View::Inputs,
            View::Outputs if false_removal => View::Neither,
            View::Either if output && !input && present(self.new_input).is_some() => View::Outputs,
            view => view,
        };
    }

    /// Whether what the engine holds is nested otherwise than the plan, as after a state upgrade.
    pub(super) fn is_reshaped(&self) -> bool {
        let differs =
            |shown: Slot, value: Slot| shown.zip(value).is_some_and(|(a, b)| !a.nests_like(b));
        differs(self.shown_old(), self.prior) || differs(present(self.new_input), self.planned)
    }

    /// Whether an entry here would print against another element, or as `"x" => "x"`.
    pub(super) fn would_mislead(&self) -> bool {
        self.view == View::Neither || self.prints_no_change()
    }

    /// Whether an update here would print as `"x" => "x"`.
    pub(super) fn prints_no_change(&self) -> bool {
        let plain = |node: &Node| !node.unknown && !self.is_secret();
        self.kind() == Kind::Update
            && self.shown_old().is_some_and(plain)
            && same(self.shown_old(), self.new_input)
    }

    /// Whether an update here would print as a removal, since the engine takes an empty input for none.
    pub(super) fn prints_a_false_removal(&self) -> bool {
        let is_empty = |input: &Node| {
            input.is_blank() || matches!(&input.form, Form::Object(it) if it.is_empty())
        };
        self.kind() == Kind::Update
            && present(self.new_input).is_some_and(is_empty)
            && self.plans_a_value()
    }

    /// Whether what the engine prints for the old value here differs from the plan's, and for the new.
    pub(crate) fn misprinted(&self) -> [bool; 2] {
        let shows = |shown: Slot, value: Slot| match (shown, value) {
            (Some(shown), Some(value)) => Rule::SHOWN.covers(shown, value),
            (_, value) => value.is_none_or(Node::is_zero),
        };
        let (old, new) = (self.shown_old(), present(self.new_input));
        let (old_shown, new_shown) = (shows(old, self.prior), shows(new, self.planned));
        match self.kind() {
            Kind::Add => [false, self.new_input.is_none() || !new_shown],
            Kind::Delete => [old.is_none() || !old_shown, false],
            // An unset value that prints as removed reads right only if the program removed it.
            _ => [
                !old_shown,
                !new_shown || new.or(present(self.old_input)).is_none(),
            ],
        }
    }
}
