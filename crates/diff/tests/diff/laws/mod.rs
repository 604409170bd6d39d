//! The laws of a diff, on random schemas, programs, edits and providers.
//!
//! Each law runs on the same seeds every time. `FERROSPAN_DIFF_SEEDS` sets how many.

mod collections;
mod engine;
mod misfits;
mod patch;
mod schema;
mod world;

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use ferrospan_diff::{Action, Diff, Kind, carry_secrets, ignore_changes};
use ferrospan_property::{Path, Segment, Value};

use engine::{Line, found, is_empty};
use schema::{Author, MARKER, Type};
use world::{Provider, World, map_children, shuffled};

fn for_seeds(law: impl Fn(&mut Rng)) {
    let seeds = std::env::var("FERROSPAN_DIFF_SEEDS")
        .map_or(500, |seeds| seeds.parse().expect("a number of seeds"));
    for seed in 0..seeds {
        assert!(
            catch_unwind(AssertUnwindSafe(|| law(&mut Rng::with_seed(seed)))).is_ok(),
            "broken at seed {seed}"
        );
    }
}

fn for_worlds(law: impl Fn(&World, &Diff, &mut Rng)) {
    for_seeds(|rng| {
        let world = World::random(rng);
        let diff = world.diff();
        let kept = catch_unwind(AssertUnwindSafe(|| law(&world, &diff, rng))).is_ok();
        assert!(kept, "{world}{diff}{}", diff.note().unwrap_or_default());
    });
}

fn is_noted(diff: &Diff, path: &Path) -> bool {
    let note = diff.note().unwrap_or_default();
    let causes = note
        .lines()
        .find_map(|line| line.strip_prefix("replacement is forced by "));
    causes.is_some_and(|causes| causes.split(", ").any(|cause| cause == path.to_string()))
        || note.contains(&format!("  {path}: "))
        || note.lines().count() == 20
}

/// The paths of the updates that no entry is at or above.
fn updates_in_the_note(diff: &Diff) -> Vec<Path> {
    let lines = diff.note().unwrap_or_default().lines();
    let changes = lines.filter_map(|line| line.strip_prefix("  ")?.split_once(": "));
    let updates =
        changes.filter(|(_, change)| change.contains(" => ") || change.starts_with("changed"));
    let paths = updates.map(|(path, _)| path.parse().expect("a path"));
    paths
        .filter(|path| !diff.entries().keys().any(|entry| entry.contains(path)))
        .collect()
}

/// The entries that are not noise, which is shown only because a change or a replacement must
/// show something.
fn real_entries<'d>(world: &World, diff: &'d Diff) -> Vec<(&'d Path, Kind)> {
    if world.essence(&world.before.clone().into()) == world.essence(&world.after.clone().into()) {
        return Vec::new();
    }
    let in_place = World {
        requires_replace: Vec::new(),
        ..world.clone()
    }
    .diff();
    let real = diff
        .entries()
        .iter()
        .filter(|(path, _)| in_place.entries().contains_key(path));
    real.map(|(path, entry)| (path, entry.kind.in_place()))
        .collect()
}

#[test]
fn action_follows_the_plan() {
    for_worlds(|world, diff, _| {
        assert_eq!(
            diff.action() != Action::Same,
            world.differs_at(&Path::root())
        );
        let is_silent = diff.entries().is_empty() && diff.note().is_none();
        assert_eq!(diff.action() == Action::Same, is_silent);
    });
}

#[test]
fn every_entry_is_a_real_difference_of_its_kind() {
    for_worlds(|world, diff, _| {
        for (path, kind) in real_entries(world, diff) {
            let sides = (
                found(path, &world.before).is_some(),
                found(path, &world.after).is_some(),
            );
            let element = matches!(path.segments().last(), Some(Segment::Index(_)));
            match kind {
                Kind::Add => assert!(sides.1 && (element || !sides.0), "{path}"),
                Kind::Delete => assert!(sides.0 && (element || !sides.1), "{path}"),
                _ => assert!(sides == (true, true) && world.differs_at(path), "{path}"),
            }
        }
    });
}

#[test]
fn every_difference_is_an_entry_a_note_or_noise() {
    for_worlds(|world, diff, _| {
        let Type::Object(attributes) = &world.ty else {
            return;
        };
        for attribute in attributes {
            let path = Path::root().join(attribute.name.as_str());
            let shown = diff.entries().keys().any(|entry| path.contains(entry));
            let held = diff.held_back().iter().any(|held| path.contains(held));
            let noted = diff
                .note()
                .is_some_and(|note| note.contains(&format!("  {path}")));
            assert_eq!(shown || noted || held, world.differs_at(&path), "{path}");
        }
        for path in diff.held_back() {
            let noise = |value: &Value| value.contains_unknown() || world.legacy;
            assert!(found(path, &world.after).is_none_or(noise), "{path}");
        }
    });
}

#[test]
fn the_entries_and_the_note_turn_prior_into_planned() {
    for_worlds(|world, diff, _| {
        let noted = updates_in_the_note(diff);
        let edits: Vec<_> = real_entries(world, diff)
            .into_iter()
            .chain(noted.iter().map(|path| (path, Kind::Update)))
            .map(|(path, kind)| (path.segments(), kind))
            .collect();
        let [before, after] = [&world.before, &world.after].map(|map| Value::Object(map.clone()));
        let patched =
            patch::patch(&world.ty, Some(&before), Some(&after), &edits).expect("an object");
        assert_eq!(world.essence(&patched), world.essence(&after));
    });
}

#[test]
fn no_entry_is_under_another() {
    for_worlds(|_, diff, _| {
        let paths: Vec<_> = diff.entries().keys().collect();
        assert!(paths.windows(2).all(|pair| !pair[0].contains(pair[1])));
    });
}

#[test]
fn the_order_of_sets_changes_only_indexes() {
    for_worlds(|world, diff, rng| {
        let [prior, planned] =
            [&world.prior, &world.planned].map(|map| shuffled(&world.ty, map, rng));
        assert_eq!(
            World {
                prior,
                planned,
                ..world.clone()
            }
            .diff()
            .entries(),
            diff.entries()
        );

        let reordered = world.replanned(shuffled(&world.ty, &world.new_inputs, rng), rng);
        assert_eq!(reordered.diff().action(), diff.action());
    });
}

#[test]
fn replacement_has_an_effective_cause() {
    for_worlds(|world, diff, _| {
        let effective = world
            .requires_replace
            .iter()
            .any(|path| world.differs_at(path));
        assert_eq!(diff.action() == Action::Replace, effective);
        assert_eq!(
            diff.note()
                .is_some_and(|note| note.starts_with("replacement is forced by")),
            effective
        );
        assert_eq!(diff.replace_keys().is_empty(), !effective);
        for key in diff.replace_keys() {
            assert!(diff.changed_keys().contains(&key));
            assert!(
                world
                    .requires_replace
                    .iter()
                    .any(|path| path.first_key() == Some(key) && world.differs_at(path))
            );
        }
        let noted = updates_in_the_note(diff);
        let told = diff.entries().keys().chain(&noted);
        assert!(
            told.filter_map(Path::first_key)
                .all(|key| diff.changed_keys().contains(&key))
        );
        assert!(
            diff.changed_keys()
                .into_iter()
                .all(|key| world.differs_at(&Path::root().join(key)))
        );
    });
}

#[test]
fn every_path_parses_and_resolves_or_is_noted() {
    for_worlds(|world, diff, _| {
        for (path, entry) in diff.entries() {
            assert_eq!(path.to_string().parse::<Path>().as_ref(), Ok(path));
            let old = found(
                path,
                if entry.input_diff {
                    &world.old_inputs
                } else {
                    &world.prior
                },
            );
            let new = found(path, &world.new_inputs);
            // An empty value that resolves to nothing prints as it would have anyway.
            let shows = |shown: Option<&Value>, map| {
                shown.is_some() || found(path, map).is_some_and(is_empty)
            };
            let resolves = match entry.kind.in_place() {
                Kind::Add => new.is_some(),
                Kind::Delete => old.is_some(),
                _ => shows(old, &world.before) && shows(new, &world.after),
            };
            assert!(resolves || is_noted(diff, path), "{path}");
        }
    });
}

#[test]
fn the_display_is_honest() {
    for_worlds(|world, diff, _| {
        for ((path, line), (entry_path, entry)) in
            world.engine().print(diff).into_iter().zip(diff.entries())
        {
            match line {
                Line::Changed(old, new) => assert!(
                    old != new || old.is_secret() || world.is_sensitive(&path),
                    "{path}"
                ),
                Line::Removed(_)
                    if path == *entry_path && entry.kind.in_place() == Kind::Delete => {}
                Line::Removed(_) => {
                    let by_program = found(&path, &world.old_inputs).is_some()
                        && found(&path, &world.new_inputs).is_none();
                    assert!(
                        by_program || found(&path, &world.after).is_none_or(is_empty),
                        "{path}"
                    );
                }
                Line::Added(_) | Line::Nothing => {}
            }
        }
    });
}

/// Whether a marker can be read without opening a secret.
fn leaks(ty: &Type, value: &Value) -> bool {
    match value {
        Value::String(text) => text.contains(MARKER),
        Value::Array(items) => items
            .iter()
            .any(|item| leaks(ty.child(&Segment::Wildcard), item)),
        Value::Object(map) => map.iter().any(|(key, value)| {
            let sensitive = ty
                .attribute(key)
                .is_some_and(|attribute| attribute.sensitive);
            key.contains(MARKER) || !sensitive && leaks(ty.child(&key.as_str().into()), value)
        }),
        _ => false,
    }
}

#[test]
fn no_secret_escapes() {
    for_worlds(|world, diff, _| {
        let change = ferrospan_diff::Change::new(&world.shape, &world.prior, &world.planned)
            .inputs(&world.old_inputs, &world.new_inputs);
        assert!(!format!("{diff:?}{change:?}").contains(MARKER));

        let mut outputs = world.prior.clone();
        carry_secrets(&world.shape, &world.old_inputs, &mut outputs);
        assert!(!change.old_outputs(&outputs).render(diff).contains(MARKER));
        assert!(!leaks(&world.ty, &outputs.clone().into()));
        assert_eq!(
            Value::Object(outputs).strip_secrets(),
            world.prior.clone().into()
        );
    });
}

/// `value` with each unknown replaced by something of its type.
fn resolved(ty: &Type, value: &Value, author: &mut Author) -> Value {
    if value.is_unknown() {
        return author.value(ty, false);
    }
    map_children(ty, value, &mut |ty, child| resolved(ty, child, author))
}

#[test]
fn results_are_stable() {
    for_worlds(|world, diff, rng| {
        assert_eq!(&world.diff(), diff);

        let mut author = Author {
            rng,
            empties: !world.legacy,
            secrets: false,
            unknowns: false,
        };
        let known = resolved(&world.ty, &world.new_inputs.clone().into(), &mut author);
        let applied = world.replanned(known.into_object().expect("an object"), rng);
        assert!(applied.diff().action() <= diff.action());
    });
}

#[test]
fn an_ignored_path_has_no_entry() {
    for_worlds(|world, _, rng| {
        let path = Path::root().join(format!("m{}", rng.u8(..3)));
        let ignored = ignore_changes(
            &world.shape,
            std::slice::from_ref(&path),
            &world.prior,
            &world.old_inputs,
            &world.new_inputs,
        );
        let steady = World {
            provider: Provider::new(),
            ..world.clone()
        };
        let diff = steady.replanned(ignored.inputs, rng).diff();
        assert!(
            !diff.entries().keys().any(|entry| path.contains(entry)),
            "{diff}"
        );
    });
}
