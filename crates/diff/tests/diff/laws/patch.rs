//! Applying a diff, to see whether it turns the prior value into the planned one.

use ferrospan_diff::Kind;
use ferrospan_property::{Segment, Value};

use super::schema::Type;
use super::world::canonical;

pub(crate) type Edit<'a> = (&'a [Segment], Kind);

/// `old` with `edits` made, taking each new value from the same path in `new`.
pub(crate) fn patch(
    ty: &Type,
    old: Option<&Value>,
    new: Option<&Value>,
    edits: &[Edit],
) -> Option<Value> {
    let under = |segment: Segment| -> Vec<Edit> {
        let matching = edits.iter().filter(|edit| edit.0.first() == Some(&segment));
        matching.map(|&(path, kind)| (&path[1..], kind)).collect()
    };
    match (edits, old, new) {
        ([], ..) => old.cloned(),
        ([([], Kind::Delete)], ..) => None,
        ([([], _)], ..) => new.cloned(),
        (_, Some(Value::Object(old)), Some(Value::Object(new))) => {
            let keys = old
                .keys()
                .chain(new.keys().filter(|key| !old.contains_key(*key)));
            let member = |key: &String| {
                let segment = Segment::from(key.as_str());
                Some((
                    key.clone(),
                    patch(
                        ty.child(&segment),
                        old.get(key),
                        new.get(key),
                        &under(segment),
                    )?,
                ))
            };
            Some(Value::Object(keys.filter_map(member).collect()))
        }
        (_, Some(Value::Array(old)), Some(Value::Array(new))) => {
            let edits: Vec<_> = (0..old.len().max(new.len()))
                .map(|index| under(index.into()))
                .collect();
            Some(Value::Array(patch_elements(ty, old, new, &edits)))
        }
        _ => panic!("{edits:?} go on past a value that is not a container on both sides"),
    }
}

/// Anything but an addition removes the old element at its index, and anything but a deletion
/// inserts a new one there.
fn patch_elements(ty: &Type, old: &[Value], new: &[Value], edits: &[Vec<Edit>]) -> Vec<Value> {
    let element = ty.child(&Segment::Wildcard);
    let is = |index: usize, kind| edits[index] == [(&[][..], kind)];
    let goes = |index: usize| !edits[index].is_empty() && !is(index, Kind::Add);
    // A set loses an element together with its duplicates.
    let same = |a: usize, b: usize| {
        a == b
            || matches!(ty, Type::Set(_))
                && canonical(element, &old[a]) == canonical(element, &old[b])
    };
    let stays = |&index: &usize| !(0..old.len()).any(|other| goes(other) && same(index, other));
    let mut items: Vec<_> = (0..old.len())
        .filter(stays)
        .map(|index| old[index].clone())
        .collect();
    for index in
        (0..edits.len()).filter(|&index| !edits[index].is_empty() && !is(index, Kind::Delete))
    {
        let inserted = patch(element, old.get(index), new.get(index), &edits[index]);
        items.insert(
            index.min(items.len()),
            inserted.expect("an addition names an element"),
        );
    }
    items
}
