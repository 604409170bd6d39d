//! Input that is deep, or large enough to exhaust a budget.

use ferrospan_diff::{Change, Kind, Shape, carry_secrets, diff, ignore_changes, refresh_inputs};
use ferrospan_property::{Map, Path, Segment, Value};

use crate::support::{number, with};

fn property(value: Value) -> Map {
    Map::from([("xs".to_owned(), value)])
}

#[test]
fn deep_values_fit_a_threads_stack() {
    const DEPTH: usize = 300;
    let nest = |leaf: &str| {
        let wrap = |value, depth| {
            if depth % 2 == 0 {
                Value::Object(property(value))
            } else {
                Value::Array(vec![value])
            }
        };
        property((0..DEPTH).fold(Value::secret(leaf), wrap))
    };
    let (old, mut new) = (nest("a"), nest("b"));
    let lengths: Vec<_> = diff(&old, &new)
        .entries()
        .keys()
        .map(|path| path.segments().len())
        .collect();
    assert_eq!(lengths, [DEPTH + 1]);
    assert_eq!(refresh_inputs(&Shape::Dynamic, &old, &old, &new), new);
    let leaf: Path = vec![Segment::Wildcard; DEPTH + 1].into();
    assert_eq!(
        ignore_changes(&Shape::Dynamic, &[leaf], &old, &old, &new).inputs,
        old
    );
    carry_secrets(&Shape::Dynamic, &old, &mut new);
    assert_eq!(new, nest("b"));
}

#[test]
fn a_list_with_more_edits_than_the_budget_still_keeps_its_survivors() {
    let old = property((0..4000).collect());
    let new = property((0..4000).filter(|n| n % 2 == 1).chain(5000..5010).collect());
    let diff = diff(&old, &new);
    let count = |wanted| {
        diff.entries()
            .values()
            .filter(|entry| entry.kind == wanted)
            .count()
    };
    let updates = count(Kind::Update);
    assert_eq!(
        (count(Kind::Delete) + updates, count(Kind::Add) + updates),
        (2000, 10)
    );
}

#[test]
fn a_set_whose_inputs_each_set_other_members_is_still_exact() {
    let names: Vec<_> = (0..10).map(|bit| format!("m{bit}")).collect();
    let members = names
        .iter()
        .map(|name| (name.as_str(), number()))
        .chain([("key", number()), ("default", number())]);
    let shape = with("xs", Shape::set(Shape::object(members)));
    let elements = |count: u32, filled: bool| {
        let element = |key: u32| {
            let set = names
                .iter()
                .enumerate()
                .filter(|(bit, _)| key >> bit & 1 == 1)
                .map(|(_, name)| (name.as_str(), 1));
            let members = set
                .chain([("key", key + 1)])
                .chain(filled.then_some(("default", 7)));
            members
                .map(|(name, value)| (name.to_owned(), value.into()))
                .collect::<Map>()
        };
        property((0..count).map(element).collect())
    };
    let [prior, planned, old, new] = [(500, true), (501, true), (500, false), (501, false)]
        .map(|(count, filled)| elements(count, filled));
    assert_eq!(
        Change::new(&shape, &prior, &planned)
            .inputs(&old, &new)
            .diff()
            .to_string(),
        "xs[500] ADD (in)\n"
    );
}
