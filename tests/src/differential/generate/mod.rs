//! Turns a seed and a number into a case: a resource type, a configuration and an edit of it.

mod edit;
mod shape;
#[cfg(test)]
mod tests;
mod twist;
mod value;

use fastrand::Rng;

use self::edit::Edit;
pub(super) use self::edit::drifted;
use self::shape::{Shaper, Trait};
use self::twist::Twist;
use super::case::{Case, Interlude, Provider};
use super::schema::Kind;

/// A case's place in the grid. The sizes of its axes share no factor with the number of chains, so
/// consecutive cases walk through every combination before they repeat one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Cell {
    fixture: Provider,
    chain: Vec<Kind>,
    quality: Trait,
    edit: Edit,
}

impl Cell {
    fn of(number: usize) -> Self {
        let (fixture, index) = (Provider::FIXTURES[number % 2], number / 2);
        let mut chains = shape::chains(fixture);
        Self {
            fixture,
            chain: chains.swap_remove(index % chains.len()),
            quality: Trait::ALL[index % Trait::ALL.len()],
            edit: Edit::ALL[index % Edit::ALL.len()],
        }
    }
}

pub(super) fn case(seed: u32, number: usize) -> Case {
    let mut rng = Rng::with_seed((u64::from(seed) << 32) ^ number as u64);
    let Cell {
        fixture,
        chain,
        quality,
        edit,
    } = Cell::of(number);
    let twist = Twist::of(fixture, number / 2);
    let mut schema = Shaper::new(fixture, &mut rng).resource(&chain, quality);
    let subject = twist.shape(&mut schema, &mut rng);
    let [before, after, resolved] = edit::configurations(&schema, subject, edit, &mut rng);
    let mut case = Case {
        number,
        title: format!("{chain:?}, {quality:?}, {edit:?}, {twist:?}"),
        provider: fixture,
        short_type: format!("case{number}"),
        schema,
        before,
        after,
        resolved,
        interlude: Interlude::Nothing,
        drift: None,
        secret: None,
        ignored: None,
        notes_values: rng.bool(),
    };
    twist.complete(&mut case, &mut rng);
    case
}

fn pick<T: Clone>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())].clone()
}

fn one_in(rng: &mut Rng, odds: u8) -> bool {
    rng.u8(..odds) == 0
}
