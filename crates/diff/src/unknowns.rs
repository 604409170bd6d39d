//! Telling a plan's unknowns apart by what the program wrote.
//!
//! A plan has one kind of unknown, where a diff needs three:
//!
//! - The input is unknown. That is always a change, even if the plan gives a value.
//! - The member is unset and the provider will choose. It becomes [`Form::Pending`], and is noise.
//! - The input is known and the plan is vaguer, as when the legacy SDK gives up on a whole set for
//!   the sake of one unknown element. The input stands in, so the other elements are seen to stay.

use foldhash::HashSet;

use crate::Shape;
use crate::matching::Pairs;
use crate::node::{Fields, Form, Node, present};

pub(crate) struct UnknownClassifier {
    pub legacy_type_system: bool,
}

impl UnknownClassifier {
    pub(crate) fn classify<'a>(
        &self,
        shape: &'a Shape,
        planned: &mut Node<'a>,
        input: Option<&Node<'a>>,
    ) {
        let input = present(input);
        let unknown_input = input.is_some_and(|input| input.unknown);
        if !planned.unknown && !unknown_input {
            return;
        }
        if let Some(input) = input.filter(|input| !planned.nests_like(input))
            && (unknown_input || !planned.is_container())
        {
            *planned = planned.with_form(self.assume(shape, input).form);
            (planned.assumed, planned.unsettled) = (true, true);
            return;
        }
        let mut form = std::mem::replace(&mut planned.form, Form::Null);
        let inputs = input.map_or(&[][..], Node::elements);
        match &mut form {
            Form::Object(fields) | Form::Map(fields) => self.fields(shape, fields, input),
            Form::List(elements) => self.list(shape.element(), elements, inputs),
            Form::Set(elements, _) => self.set(shape.element(), elements, inputs),
            _ => {}
        }
        *planned = planned.with_form(form);
    }

    fn fields<'a>(&self, shape: &'a Shape, planned: &mut Fields<'a>, input: Option<&Node<'a>>) {
        let is_open = shape.is_object() || matches!(shape, Shape::Dynamic);
        for (key, child) in planned.iter_mut() {
            let given = input.and_then(|input| input.field(key));
            match given.filter(|given| !given.defers) {
                None if !child.unknown => {}
                None if is_open && child.is_unknown() => *child = child.with_form(Form::Pending),
                given => self.classify(shape.child(key).0, child, given),
            }
        }
        let len = planned.len();
        for (key, given) in input.map_or(&[][..], Node::fields) {
            if given.unknown
                && planned[..len]
                    .binary_search_by_key(key, |field| field.0)
                    .is_err()
            {
                planned.push((key, self.unplanned(shape.child(key).0, given)));
            }
        }
        planned.sort_by_key(|field| field.0);
    }

    fn list<'a>(&self, shape: &'a Shape, planned: &mut Vec<Node<'a>>, inputs: &[Node<'a>]) {
        for (index, element) in planned.iter_mut().enumerate() {
            self.classify(shape, element, inputs.get(index));
        }
        let dropped = inputs.get(planned.len()..).unwrap_or_default();
        if dropped.iter().any(|input| input.unknown) {
            planned.extend(dropped.iter().map(|input| self.assume(shape, input)));
        }
    }

    fn set<'a>(&self, shape: &'a Shape, planned: &mut Vec<Node<'a>>, inputs: &[Node<'a>]) {
        let inputs = if bear_on(inputs, planned) {
            inputs
        } else {
            &[]
        };
        let mut pairs = Pairs::of_inputs(inputs, planned);
        pairs.link_in_order(|_| true, |index| planned[index].is_unknown());
        pairs.link_in_order(
            |index| inputs[index].unknown,
            |index| planned[index].unknown,
        );
        let sources: Vec<_> = (0..planned.len())
            .map(|index| pairs.pattern_of(index))
            .collect();
        let dropped: Vec<_> = pairs
            .free_patterns()
            .filter(|&index| inputs[index].unknown)
            .collect();
        for (element, source) in planned.iter_mut().zip(sources) {
            self.classify(shape, element, source.map(|index| &inputs[index]));
        }
        planned.extend(
            dropped
                .into_iter()
                .map(|index| self.assume(shape, &inputs[index])),
        );
    }

    /// What stands in for an input that holds an unknown and is missing from the plan. The known
    /// elements of a set or a map are not to be, so they stay out.
    fn unplanned<'a>(&self, shape: &'a Shape, input: &Node<'a>) -> Node<'a> {
        let mut planned = match input.form {
            Form::Set(..) => input.with_form(Form::Set(Vec::new(), 0)),
            Form::Map(_) => input.with_form(Form::Map(Vec::new())),
            _ => self.assume(shape, input),
        };
        self.classify(shape, &mut planned, Some(input));
        planned.assumed = true;
        planned
    }

    /// What the plan would say of `input`: that the provider may fill in what is unset.
    fn assume<'a>(&self, shape: &'a Shape, input: &Node<'a>) -> Node<'a> {
        let each = |elements: &[Node<'a>]| {
            elements
                .iter()
                .map(|element| self.assume(shape.element(), element))
                .collect()
        };
        let fields = input
            .fields()
            .iter()
            .map(|(key, child)| (*key, self.assume(shape.child(key).0, child)));
        input.with_form(match (&input.form, shape) {
            (Form::Object(_), Shape::Object(members)) => {
                let open = members.iter().filter(|(key, member)| {
                    let fillable = member.traits.computed || self.legacy_type_system;
                    fillable && !member.traits.unstored && input.field(key).is_none()
                });
                let pending = open.map(|(key, _)| (key.as_str(), Node::new(Form::Pending)));
                let mut fields: Vec<_> = fields.chain(pending).collect();
                fields.sort_unstable_by_key(|field| field.0);
                Form::Object(fields)
            }
            (Form::Map(_), _) => Form::Map(fields.collect()),
            (Form::List(elements), _) => Form::List(each(elements)),
            (Form::Set(elements, len), _) => Form::Set(each(elements), *len),
            (other, _) => other.clone(),
        })
    }
}

/// Whether it can matter which input an element has. Mostly it cannot, which saves a matching:
/// the inputs are known, and the plan's unknowns are in members that no input sets.
fn bear_on(inputs: &[Node], planned: &[Node]) -> bool {
    let mut open = HashSet::default();
    for element in planned.iter().filter(|element| element.unknown) {
        if !matches!(element.form, Form::Object(_)) {
            return true;
        }
        open.extend(
            element
                .fields()
                .iter()
                .filter(|field| field.1.unknown)
                .map(|field| field.0),
        );
    }
    inputs
        .iter()
        .any(|input| input.unknown || input.fields().iter().any(|field| open.contains(field.0)))
}
