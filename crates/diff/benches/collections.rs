//! The time to diff one large list, set or map, for each way that it can change.

use divan::Bencher;
use ferrospan_diff::{Change, Member, Shape};
use ferrospan_property::{Map, Value};

const SIZES: [u32; 2] = [10_000, 100_000];

#[derive(Clone, Copy, Debug)]
enum Edit {
    /// A hundred insertions and deletions, evenly spread.
    Hundred,
    Reversed,
    AllDifferent,
    /// Every element is the same, and one is added.
    AllEqual,
}

const EDITS: [Edit; 4] = [
    Edit::Hundred,
    Edit::Reversed,
    Edit::AllDifferent,
    Edit::AllEqual,
];

impl Edit {
    /// The old and the new elements, each as a number that identifies it.
    fn apply(self, size: u32) -> [Vec<u32>; 2] {
        let stride = size / 50;
        let spread = |n: u32| match n % stride {
            0 => vec![],
            at if at == stride / 2 => vec![n, size + n],
            _ => vec![n],
        };
        let new = match self {
            Self::Hundred => (0..size).flat_map(spread).collect(),
            Self::Reversed => (0..size).rev().collect(),
            Self::AllDifferent => (size..2 * size).collect(),
            Self::AllEqual => return [size, size + 1].map(|len| (0..len).map(|_| 7).collect()),
        };
        [(0..size).collect(), new]
    }
}

fn property(value: Value) -> Map {
    Map::from([("xs".to_owned(), value)])
}

fn word(n: u32) -> String {
    format!("element-{n}")
}

fn echoed(bencher: Bencher, collection: Shape, [old, new]: [Value; 2]) {
    let (shape, old, new) = (
        Shape::object([("xs", collection)]),
        property(old),
        property(new),
    );
    bencher.bench(|| Change::new(&shape, &old, &new).diff());
}

fn words(edit: Edit, size: u32) -> [Value; 2] {
    edit.apply(size)
        .map(|elements| elements.into_iter().map(word).collect())
}

/// Blocks with a default that the inputs lack and an ID that the plan leaves unknown, so that no
/// element equals its counterpart on any side.
fn blocks(bencher: Bencher, collection: fn(Shape) -> Shape, [old, new]: [Vec<u32>; 2]) {
    let block = Shape::object([
        ("host", Member::new(Shape::String)),
        ("port", Member::new(Shape::Number)),
        ("id", Member::new(Shape::String).computed_only()),
    ]);
    let shape = Shape::object([("xs", collection(block))]);
    let version = |elements: &[u32], id: Option<Value>| {
        let block = |&n: &u32| {
            let mut block = Map::from([("host".to_owned(), word(n).into())]);
            block.extend(id.iter().flat_map(|id| {
                [
                    ("port".to_owned(), 443.into()),
                    ("id".to_owned(), id.clone()),
                ]
            }));
            block
        };
        property(elements.iter().map(block).collect())
    };
    let (prior, planned) = (
        version(&old, Some("id".into())),
        version(&new, Some(Value::Unknown)),
    );
    let (old_inputs, new_inputs) = (version(&old, None), version(&new, None));
    bencher.bench(|| {
        Change::new(&shape, &prior, &planned)
            .inputs(&old_inputs, &new_inputs)
            .diff()
    });
}

#[divan::bench(consts = SIZES, args = EDITS)]
fn list<const SIZE: u32>(bencher: Bencher, edit: Edit) {
    echoed(bencher, Shape::list(Shape::String), words(edit, SIZE));
}

#[divan::bench(consts = SIZES, args = EDITS)]
fn set<const SIZE: u32>(bencher: Bencher, edit: Edit) {
    echoed(bencher, Shape::set(Shape::String), words(edit, SIZE));
}

#[divan::bench(consts = SIZES, args = [Edit::Hundred, Edit::AllDifferent])]
fn map<const SIZE: u32>(bencher: Bencher, edit: Edit) {
    let entries = |keys: Vec<u32>| {
        Value::Object(
            keys.into_iter()
                .map(|n| (word(n), word(n).into()))
                .collect(),
        )
    };
    echoed(
        bencher,
        Shape::map(Shape::String),
        edit.apply(SIZE).map(entries),
    );
}

#[divan::bench(consts = SIZES, args = EDITS)]
fn list_of_blocks<const SIZE: u32>(bencher: Bencher, edit: Edit) {
    blocks(bencher, Shape::list, edit.apply(SIZE));
}

#[divan::bench(consts = SIZES, args = EDITS)]
fn set_of_blocks<const SIZE: u32>(bencher: Bencher, edit: Edit) {
    blocks(bencher, Shape::set, edit.apply(SIZE));
}

fn main() {
    divan::Divan::default()
        .sample_count(7)
        .config_with_args()
        .main();
}
