//! Which element of the state an input element is, when parts of both are ignored.

use ferrospan_property::{Segment, Value};

use super::Distinct;
use crate::Shape;
use crate::matching::{Likeness, Pairs, Rule};
use crate::node::Node;

/// What is left of the ignored paths at some depth.
pub(super) type Tails<'p> = [&'p [Segment]];

/// The tails that go on through `segment`.
pub(super) fn below<'p>(tails: &Tails<'p>, segment: &Segment) -> Vec<&'p [Segment]> {
    let through = tails
        .iter()
        .filter_map(|tail| tail.split_first())
        .filter(|(first, _)| first.matches(segment));
    through.map(|(_, rest)| rest).collect()
}

/// Whether the tails ignore all of a value.
pub(super) fn ends_here(tails: &Tails) -> bool {
    tails.iter().any(|tail| tail.is_empty())
}

/// The past of one input element, as indexes into the state and the old inputs.
#[derive(Clone, Copy)]
pub(super) struct Partner {
    pub state: usize,
    pub old_input: Option<usize>,
    /// Whether another choice was as good.
    pub guessed: bool,
}

/// The partner of each of `inputs`, or none for a new element.
pub(super) fn partners(
    shape: &Shape,
    tails: &Tails,
    state: &[Value],
    old_inputs: &[Value],
    inputs: &[Value],
) -> Vec<Option<Partner>> {
    let element = shape.element();
    let (new, old) = (
        Distinct::new(shape, inputs),
        Distinct::new(shape, old_inputs),
    );
    let stored = Node::read_each(element, state);
    let mut origins = Pairs::of_inputs(&old.nodes, &stored);
    origins.link_last();

    // An element that matches with nothing ignored needs no guess.
    let mut whole = Pairs::new(&new.nodes, &stored);
    if shape.is_set() {
        whole.link_covering(Rule::INPUT);
    }
    let mut found: Vec<_> = (0..new.nodes.len())
        .map(|node| whole.subject_of(node).map(|state| (state, false)))
        .collect();

    let inside = inside_elements(tails);
    let blank = |value| blanked(&inside, value);
    let (waiting, unclaimed): (Vec<_>, Vec<_>) = (
        whole.free_patterns().collect(),
        whole.free_subjects().collect(),
    );
    let wanted: Vec<_> = waiting
        .iter()
        .map(|&node| blank(&inputs[new.nodes[node].position]))
        .collect();
    let offered: Vec<_> = unclaimed
        .iter()
        .map(|&index| blank(&state[index]))
        .collect();
    let origin = |index| origins.pattern_for(index).map(|node| node.position);
    let written: Vec<_> = unclaimed
        .iter()
        .map(|&index| origin(index).map_or(Value::Null, |old| blank(&old_inputs[old])))
        .collect();
    let [wanted, offered, written] =
        [&wanted, &offered, &written].map(|items| Node::read_each(element, items));
    for (&node, choice) in waiting
        .iter()
        .zip(choose(shape, &wanted, &offered, &written))
    {
        found[node] = choice.map(|(index, guessed)| (unclaimed[index], guessed));
    }

    let partner = |(index, &node): (usize, &usize)| {
        // Nothing is left to match an element by if all of it is ignored, but the program's index.
        let by_index = || {
            origins
                .subject_of(*old.node_of.get(index)?)
                .map(|state| (state, false))
        };
        let ignored_whole = ends_here(&below(tails, &Segment::Index(index)));
        let (state, guessed) = if ignored_whole {
            by_index().or(found[node])?
        } else {
            found[node]?
        };
        Some(Partner {
            state,
            old_input: origin(state),
            guessed,
        })
    };
    new.node_of.iter().enumerate().map(partner).collect()
}

/// For each of `wanted`, an index into `offered` and whether it is a guess. `written` is the old
/// input of each offered element, which still matches when the provider has normalised it.
fn choose(
    shape: &Shape,
    wanted: &[Node],
    offered: &[Node],
    written: &[Node],
) -> Vec<Option<(usize, bool)>> {
    let mut pairs = Pairs::new(wanted, offered);
    if !shape.is_set() {
        pairs.link_in_place(Rule::INPUT);
    }
    pairs.link_covering(Rule::INPUT);
    let contested = pairs.contested(Rule::INPUT);
    let mut untouched = Pairs::new(wanted, written);
    untouched.link_covering(Rule::INPUT);
    for index in 0..wanted.len() {
        if let Some(state) = untouched.subject_of(index) {
            pairs.link(index, state);
        }
    }
    let covered: Vec<_> = (0..wanted.len())
        .map(|index| pairs.subject_of(index).is_some())
        .collect();
    pairs.link_similar(Likeness::Half);
    if !shape.is_set() && wanted.len() == offered.len() {
        for index in 0..wanted.len() {
            pairs.link(index, index);
        }
    }
    let choice = |index: usize| {
        let state = pairs.subject_of(index)?;
        // A list's order is an identity of its own.
        let in_place = !shape.is_set() && index == state && wanted.len() == offered.len();
        let certain = covered[index] && !contested[index];
        Some((state, !in_place && !certain))
    };
    (0..wanted.len()).map(choice).collect()
}

/// The tails that go on into any element, and stop short of all of it.
fn inside_elements<'p>(tails: &Tails<'p>) -> Vec<&'p [Segment]> {
    let into_element = tails
        .iter()
        .filter(|tail| matches!(tail, [Segment::Index(_) | Segment::Wildcard, _, ..]));
    into_element.map(|tail| &tail[1..]).collect()
}

/// `value` without its ignored parts. An ignored index blanks that part of every element, since the
/// two sides need not be in one order.
fn blanked(tails: &Tails, value: &Value) -> Value {
    let whole_element = || {
        tails
            .iter()
            .any(|tail| matches!(tail, [Segment::Index(_) | Segment::Wildcard]))
    };
    match value.exposed() {
        _ if tails.is_empty() => value.clone(),
        _ if ends_here(tails) => Value::Null,
        Value::Array(_) if whole_element() => Value::Null,
        Value::Array(items) => {
            let inside = inside_elements(tails);
            items.iter().map(|item| blanked(&inside, item)).collect()
        }
        Value::Object(map) => {
            let blank = |(key, value): (&String, _)| {
                (
                    key.clone(),
                    blanked(&below(tails, &key.as_str().into()), value),
                )
            };
            Value::Object(map.iter().map(blank).collect())
        }
        other => other.clone(),
    }
}
