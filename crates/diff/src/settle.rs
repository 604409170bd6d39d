//! Telling a plan's unknowns apart by what the program wrote.
//!
//! A plan has one kind of unknown, where a diff needs three:
//!
//! - The input is unknown. That is always a change, even if the plan gives a value.
//! - The member is unset and the provider will choose. It becomes [`Form::Pending`], and is noise.
//! - The input is known and the plan is vaguer, as when the legacy SDK gives up on a whole set for
//!   the sake of one unknown element. The input stands in, so the other elements are seen to stay.

use crate::Shape;
use crate::matching::Pairs;
use crate::node::{Form, Node, join, present};

pub(crate) struct Settler {
    pub legacy_type_system: bool,
}

impl Settler {
    pub(crate) fn settle<'a>(
        &self,
        shape: &'a Shape,
        planned: &'a Node<'a>,
        input: Option<&'a Node<'a>>,
    ) -> Node<'a> {
        let input = present(input);
        let unknown_input = input.is_some_and(|input| input.unknown);
        if !planned.unknown && !unknown_input {
            return planned.clone();
        }
        if let Some(input) = input.filter(|input| !planned.nests_like(input))
            && (unknown_input || !planned.is_container())
        {
            let mut assumed = planned.with_form(self.assume(shape, input).form);
            (assumed.assumed, assumed.unsettled) = (true, true);
            return assumed;
        }
        planned.with_form(match &planned.form {
            Form::Object(_) => Form::Object(self.fields(shape, planned, input)),
            Form::Map(_) => Form::Map(self.fields(shape, planned, input)),
            Form::List(elements) => Form::List(self.list(shape.element(), elements, input)),
            Form::Set(elements, len) => Form::Set(self.set(shape.element(), elements, input), *len),
            other => other.clone(),
        })
    }

    fn fields<'a>(
        &self,
        shape: &'a Shape,
        planned: &'a Node<'a>,
        input: Option<&'a Node<'a>>,
    ) -> Vec<(&'a str, Node<'a>)> {
        let settle =
            |(key, child, given): (&'a str, Option<&'a Node<'a>>, Option<&'a Node<'a>>)| {
                let given = input.and(given);
                let child_shape = shape.child(key).0;
                let node = match (child, given) {
                    (Some(child), None)
                        if shape.is_object() && matches!(child.form, Form::Unknown) =>
                    {
                        child.with_form(Form::Pending)
                    }
                    (Some(child), given) => self.settle(child_shape, child, given),
                    (None, given) => self.assume(child_shape, given.filter(|given| given.unknown)?),
                };
                Some((key, node))
            };
        join(planned, input.unwrap_or(planned))
            .filter_map(settle)
            .collect()
    }

    fn list<'a>(
        &self,
        shape: &'a Shape,
        planned: &'a [Node<'a>],
        input: Option<&'a Node<'a>>,
    ) -> Vec<Node<'a>> {
        let inputs = input.map_or(&[][..], Node::elements);
        let mut elements: Vec<_> = planned
            .iter()
            .enumerate()
            .map(|(index, element)| self.settle(shape, element, inputs.get(index)))
            .collect();
        let dropped = inputs.get(planned.len()..).unwrap_or_default();
        if dropped.iter().any(|input| input.unknown) {
            elements.extend(dropped.iter().map(|input| self.assume(shape, input)));
        }
        elements
    }

    fn set<'a>(
        &self,
        shape: &'a Shape,
        planned: &'a [Node<'a>],
        input: Option<&'a Node<'a>>,
    ) -> Vec<Node<'a>> {
        let inputs = input.map_or(&[][..], Node::elements);
        let mut pairs = Pairs::of_inputs(inputs, planned);
        pairs.link_in_order(
            |_| true,
            |index| matches!(planned[index].form, Form::Unknown),
        );
        pairs.link_in_order(
            |index| inputs[index].unknown,
            |index| planned[index].unknown,
        );
        let settled = planned
            .iter()
            .enumerate()
            .map(|(index, element)| self.settle(shape, element, pairs.pattern_for(index)));
        let dropped = pairs
            .free_patterns()
            .map(|index| &inputs[index])
            .filter(|input| input.unknown);
        settled
            .chain(dropped.map(|input| self.assume(shape, input)))
            .collect()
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
