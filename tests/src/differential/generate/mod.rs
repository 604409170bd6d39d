//! Turns a seed and a number into a case: a resource type, a configuration and an edit of it.

mod edit;
mod shape;
#[cfg(test)]
mod tests;
mod value;

use std::fmt;

use fastrand::Rng;
use serde_json::{Value, json};

use self::edit::Edit;
use self::shape::{Shaper, Trait};
use super::schema::{Field, Kind};

/// The provider that a case runs on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fixture {
    Sdk,
    Framework,
}

impl Fixture {
    pub(super) const ALL: [Self; 2] = [Self::Sdk, Self::Framework];
}

impl fmt::Display for Fixture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Sdk => "sdk",
            Self::Framework => "framework",
        })
    }
}

/// The provider's default tags before and after the edit. They reach the cases that have `tags_all`.
pub(super) fn default_tags() -> [Value; 2] {
    [
        json!({"env": "a", "old": "x"}),
        json!({"env": "b", "new": "y"}),
    ]
}

/// A case's place in the grid. The sizes of its axes share no factor with the number of chains, so
/// consecutive cases walk through every combination before they repeat one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Cell {
    pub(super) fixture: Fixture,
    chain: Vec<Kind>,
    quality: Trait,
    edit: Edit,
}

impl Cell {
    fn of(number: usize) -> Self {
        let (fixture, index) = (Fixture::ALL[number % 2], number / 2);
        let mut chains = shape::chains(fixture);
        Self {
            fixture,
            chain: chains.swap_remove(index % chains.len()),
            quality: Trait::ALL[index % Trait::ALL.len()],
            edit: Edit::ALL[index % Edit::ALL.len()],
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Case {
    pub(super) number: usize,
    pub(super) cell: Cell,
    pub(super) schema: Field,
    pub(super) before: Value,
    /// The edited configuration as a preview sees it, perhaps with an unknown.
    pub(super) after: Value,
    /// The same once every value is known.
    pub(super) resolved: Value,
}

impl Case {
    pub(super) fn generate(seed: u32, number: usize) -> Self {
        let mut rng = Rng::with_seed((u64::from(seed) << 32) ^ number as u64);
        let cell = Cell::of(number);
        let schema = Shaper::new(cell.fixture, &mut rng).resource(&cell.chain, cell.quality);
        let [before, after, resolved] = edit::configurations(&schema, cell.edit, &mut rng);
        Self {
            number,
            cell,
            schema,
            before,
            after,
            resolved,
        }
    }

    /// The type's name without the provider's prefix.
    pub(super) fn name(&self) -> String {
        format!("case{}", self.number)
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "case {}: {:?}", self.number, self.cell)?;
        writeln!(f, "  schema:   {}", self.schema.description()["fields"])?;
        writeln!(f, "  before:   {}", self.before)?;
        writeln!(f, "  after:    {}", self.after)?;
        if self.resolved != self.after {
            writeln!(f, "  resolved: {}", self.resolved)?;
        }
        Ok(())
    }
}

fn pick<T: Clone>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())].clone()
}

fn one_in(rng: &mut Rng, odds: u8) -> bool {
    rng.u8(..odds) == 0
}
