//! Versions of a resource that have nothing to do with each other, or with the shape.

use ferrospan_diff::{Action, Change, carry_secrets, ignore_changes, refresh_inputs};
use ferrospan_property::{Map, Path, Segment, Value};

use super::for_seeds;
use super::schema::{Author, MARKER, Type};

#[test]
fn unrelated_values_still_give_a_well_formed_result() {
    for_seeds(|rng| {
        let ty = Type::object(rng, 3);
        let shape = ty.shape();
        let [prior, planned, old_inputs, old_outputs, new_inputs]: [Map; 5] =
            std::array::from_fn(|_| {
                let ty = if rng.u8(..4) == 0 {
                    insensitive(Type::object(rng, 3))
                } else {
                    ty.clone()
                };
                let (secrets, unknowns) = (rng.u8(..4) == 0, rng.u8(..4) == 0);
                Author {
                    rng,
                    empties: true,
                    secrets,
                    unknowns,
                }
                .properties(&ty)
            });
        let segments: [Segment; 5] = [
            "m0".into(),
            "m1".into(),
            "a".into(),
            0.into(),
            Segment::Wildcard,
        ];
        let mut path = || -> Path {
            let first = segments[rng.usize(..2)].clone();
            [first]
                .into_iter()
                .chain((0..rng.u8(..4)).map(|_| segments[rng.usize(..5)].clone()))
                .collect()
        };
        let paths = [path(), path()];

        let change = Change::new(&shape, &prior, &planned)
            .inputs(&old_inputs, &new_inputs)
            .old_outputs(&old_outputs)
            .requires_replace(paths.clone())
            .legacy_type_system(rng.bool());
        for action in [Action::Same, Action::Update, Action::Replace] {
            let diff = change.clone().action(action).diff();
            assert_eq!(diff.action(), action);
            let paths: Vec<_> = diff.entries().keys().collect();
            assert!(
                paths.windows(2).all(|pair| !pair[0].contains(pair[1])),
                "{diff}"
            );
            assert!(
                paths
                    .iter()
                    .all(|path| path.to_string().parse().as_ref() == Ok(*path)),
                "{diff}"
            );
            assert!(!format!("{diff:?}").contains(MARKER), "{diff:?}");
        }

        let ignored = ignore_changes(&shape, &paths, &prior, &old_inputs, &new_inputs);
        assert_eq!(ignored.inputs.get("m2"), new_inputs.get("m2"));
        assert!(
            refresh_inputs(&shape, &old_inputs, &old_outputs, &prior)
                .keys()
                .all(|key| old_inputs.contains_key(key))
        );
        assert_eq!(
            refresh_inputs(&shape, &old_inputs, &prior, &prior),
            old_inputs
        );
        let mut outputs = prior.clone();
        carry_secrets(&shape, &new_inputs, &mut outputs);
        assert_eq!(
            Value::from(outputs).strip_secrets(),
            Value::from(prior).strip_secrets()
        );
    });
}

/// A value that only another schema calls sensitive is no secret here.
fn insensitive(ty: Type) -> Type {
    let inner = |element: Box<Type>| Box::new(insensitive(*element));
    match ty {
        Type::List(element) => Type::List(inner(element)),
        Type::Set(element) => Type::Set(inner(element)),
        Type::Map(element) => Type::Map(inner(element)),
        Type::Object(mut attributes) => {
            for attribute in &mut attributes {
                (attribute.ty, attribute.sensitive) = (insensitive(attribute.ty.clone()), false);
            }
            Type::Object(attributes)
        }
        scalar => scalar,
    }
}
