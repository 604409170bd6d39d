//! The laws that count edits, on resources with one collection.

use fastrand::Rng;
use ferrospan_diff::{Action, Change, Diff, Kind, Shape, ignore_changes, refresh_inputs};
use ferrospan_property::{Map, Segment, Value};

use super::engine::{Engine, Line, Sides};
use super::for_seeds;
use super::schema::{Attribute, Author, Mode, Type};
use super::world::{Provider, canonical, stored};
use crate::support::{paths, with};

fn property(items: impl IntoIterator<Item = impl Into<Value>>) -> Map {
    Map::from([("xs".to_owned(), items.into_iter().collect())])
}

fn numbers(rng: &mut Rng) -> Vec<i32> {
    let alphabet = rng.i32(2..12);
    (0..rng.usize(..12))
        .map(|_| rng.i32(..).rem_euclid(alphabet))
        .collect()
}

/// The old indexes that go, and the new ones that come.
fn edited(diff: &Diff) -> [Vec<usize>; 2] {
    [Kind::Add, Kind::Delete].map(|other| {
        let entries = diff
            .entries()
            .iter()
            .filter(|(_, entry)| entry.kind != other);
        let index = |(path, _): (&ferrospan_property::Path, _)| match path.segments() {
            [_, Segment::Index(index)] => *index,
            _ => panic!("{path} is no element"),
        };
        entries.map(index).collect()
    })
}

fn longest_common(old: &[i32], new: &[i32]) -> usize {
    let mut row = vec![0; new.len() + 1];
    for a in old {
        let above = row.clone();
        for (j, b) in new.iter().enumerate() {
            row[j + 1] = if a == b {
                above[j] + 1
            } else {
                row[j].max(above[j + 1])
            };
        }
    }
    row[new.len()]
}

#[test]
fn list_edits_are_fewest_unless_an_element_is_pinned() {
    for_seeds(|rng| {
        let (old, new) = (numbers(rng), numbers(rng));
        let [gone, come] = edited(&ferrospan_diff::diff(
            &property(old.clone()),
            &property(new.clone()),
        ));
        let kept = |list: &[i32], edits: &[usize]| -> Vec<_> {
            (0..list.len())
                .filter(|at| !edits.contains(at))
                .map(|at| list[at])
                .collect()
        };
        assert_eq!(kept(&old, &gone), kept(&new, &come));

        let in_place: Vec<_> = (0..old.len().min(new.len()))
            .filter(|&at| old[at] == new[at])
            .collect();
        assert!(
            in_place
                .iter()
                .all(|at| !gone.contains(at) || !come.contains(at))
        );
        let count = old.len() - gone.len();
        assert!(count >= in_place.len(), "{old:?} {new:?}");
        // A pin needs an equal pair in place after the common prefix.
        let pinnable = in_place.iter().enumerate().any(|(rank, &at)| rank != at);
        assert!(
            pinnable || count == longest_common(&old, &new),
            "{old:?} {new:?}"
        );
    });
}

#[test]
fn set_edits_are_the_symmetric_difference() {
    for_seeds(|rng| {
        let (old, new) = (numbers(rng), numbers(rng));
        let shape = with("xs", Shape::set(Shape::Number));
        let diff = Change::new(&shape, &property(old.clone()), &property(new.clone())).diff();
        let only = |a: &[i32], b: &[i32]| -> Vec<_> {
            (0..a.len())
                .filter(|&at| !b.contains(&a[at]) && !a[..at].contains(&a[at]))
                .collect()
        };
        assert_eq!(
            edited(&diff),
            [only(&old, &new), only(&new, &old)],
            "{old:?} {new:?}"
        );
    });
}

/// A set or a list of random blocks, which a `key` tells apart.
struct Blocks {
    ty: Type,
    block: Type,
    items: Vec<Value>,
}

impl Blocks {
    fn random(rng: &mut Rng) -> Self {
        let attribute = |name: &str, ty| Attribute {
            name: name.to_owned(),
            ty,
            mode: Mode::Optional,
            sensitive: false,
        };
        let Type::Object(mut attributes) = Type::object(rng, 1) else {
            panic!("not an object")
        };
        attributes.push(attribute("key", Type::Number));
        let block = Type::Object(attributes);
        let collection = if rng.bool() { Type::Set } else { Type::List };
        let ty = Type::Object(vec![attribute("xs", collection(Box::new(block.clone())))]);
        let mut blocks = Self {
            ty,
            block,
            items: Vec::new(),
        };
        blocks.items = (1..rng.i32(3..7))
            .map(|key| blocks.block(key, rng))
            .collect();
        blocks
    }

    fn block(&self, key: i32, rng: &mut Rng) -> Value {
        let mut block = Author {
            rng,
            empties: true,
            secrets: false,
            unknowns: false,
        }
        .properties(&self.block);
        block.insert("key".to_owned(), key.into());
        block.into()
    }

    fn state(&self, items: &[Value], rng: &mut Rng) -> Map {
        stored(
            &self.ty,
            &Provider::new().fill(&self.ty, &property(items.to_vec())),
            rng,
        )
    }
}

#[test]
fn a_refresh_names_exactly_the_drifted_elements() {
    for_seeds(|rng| {
        let blocks = Blocks::random(rng);
        let (shape, inputs, before) = (
            blocks.ty.shape(),
            property(blocks.items.clone()),
            blocks.state(&blocks.items, rng),
        );
        let (mut live, at) = (blocks.items.clone(), rng.usize(..blocks.items.len()));
        let expected = match rng.u8(..3) {
            0 => vec![],
            1 => vec![('-', live.remove(at))],
            _ => {
                live.insert(at, blocks.block(99, rng));
                vec![('+', live[at].clone())]
            }
        };
        let after = blocks.state(&live, rng);
        let refreshed = refresh_inputs(&shape, &inputs, &before, &after);
        let diff = Change::new(&shape, &after, &before)
            .inputs(&refreshed, &inputs)
            .diff();

        let engine = Engine {
            plain: Sides(&before, &after),
            input_diff: Sides(&inputs, &refreshed),
            inverted: true,
        };
        let key = |block: &Value| block.as_object().map(|block| block["key"].clone());
        let printed = engine
            .print(&diff)
            .into_iter()
            .map(|(path, line)| match line {
                Line::Added(Some(block)) => ('+', key(block)),
                Line::Removed(Some(block)) => ('-', key(block)),
                line => panic!("{path}: {line:?}"),
            });
        assert_eq!(
            printed.collect::<Vec<_>>(),
            expected
                .iter()
                .map(|(sign, block)| (*sign, key(block)))
                .collect::<Vec<_>>()
        );
        assert!(!expected.is_empty() || refreshed == inputs);
        let applied = Provider::new().fill(&blocks.ty, &refreshed);
        assert_eq!(
            canonical(&blocks.ty, &applied.into()),
            canonical(&blocks.ty, &after.into())
        );
    });
}

#[test]
fn a_member_ignored_in_every_element_has_no_entry() {
    for_seeds(|rng| {
        let blocks = Blocks::random(rng);
        let (shape, old_inputs, prior) = (
            blocks.ty.shape(),
            property(blocks.items.clone()),
            blocks.state(&blocks.items, rng),
        );
        let mut items = blocks.items.clone();
        for item in &mut items {
            let (Value::Object(item), Value::Object(mut other)) = (item, blocks.block(0, rng))
            else {
                continue;
            };
            item.remove("m0");
            item.extend(other.remove_entry("m0"));
        }
        if matches!(blocks.ty.child(&"xs".into()), Type::Set(_)) {
            rng.shuffle(&mut items);
        }
        let ignored = ignore_changes(
            &shape,
            &paths(&["xs[*].m0"]),
            &prior,
            &old_inputs,
            &property(items),
        );
        let planned = Provider::new().fill(&blocks.ty, &ignored.inputs);
        let diff = Change::new(&shape, &prior, &planned)
            .inputs(&old_inputs, &ignored.inputs)
            .diff();
        assert_eq!(
            (diff.action(), ignored.warnings),
            (Action::Same, vec![]),
            "{diff}"
        );
    });
}
