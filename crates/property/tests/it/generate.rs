//! Seeded generators of values.

use ferrospan_property::*;
use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use proptest::{num, option};

pub(crate) const SIGNATURE_KEY: &str = "4dabf18193072939515e22adb298388d";

pub(crate) fn seeded() -> ProptestConfig {
    ProptestConfig {
        rng_seed: RngSeed::Fixed(0x5eed),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// Short text that is dense in the characters that paths treat specially.
pub(crate) fn text() -> impl Strategy<Value = String> {
    let characters = prop::sample::select(Vec::from_iter("ab0_.[]\"\\* é\n".chars()));
    vec(characters, 0..6).prop_map(String::from_iter)
}

fn word() -> impl Strategy<Value = String> {
    text().prop_map(|text| format!("x{text}"))
}

fn urn() -> impl Strategy<Value = Urn> {
    text().prop_map(|name| Urn::new("dev", "shop", "a:b:C", &name))
}

fn asset() -> impl Strategy<Value = Asset> {
    let source = prop_oneof![
        text().prop_map(AssetSource::Text),
        word().prop_map(AssetSource::Path),
        word().prop_map(AssetSource::Uri),
    ];
    (option::of(word()), option::of(source)).prop_map(|parts| {
        let mut asset = Asset::default();
        (asset.hash, asset.source) = parts;
        asset
    })
}

fn archive() -> impl Strategy<Value = Archive> {
    let leaf = prop_oneof![
        Just(Archive::default()),
        word().prop_map(|path| Archive::new(ArchiveSource::Path(path))),
        word().prop_map(|uri| Archive::new(ArchiveSource::Uri(uri))),
    ];
    leaf.prop_recursive(2, 6, 3, |inner| {
        let entry = prop_oneof![
            asset().prop_map(ArchiveEntry::Asset),
            inner.prop_map(ArchiveEntry::Archive),
        ];
        (btree_map(text(), entry, 0..3), option::of(word())).prop_map(|(entries, hash)| {
            let mut archive = Archive::new(ArchiveSource::Assets(entries));
            archive.hash = hash;
            archive
        })
    })
}

fn reference() -> impl Strategy<Value = ResourceReference> {
    let id = prop_oneof![
        Just(ResourceId::Component),
        Just(ResourceId::Unknown),
        word().prop_map(ResourceId::Known),
    ];
    (urn(), id, option::of(word())).prop_map(|(urn, id, version)| {
        let mut reference = ResourceReference::new(urn, id);
        reference.package_version = version;
        reference
    })
}

pub(crate) fn value() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        prop::sample::select(vec![Value::Null, Value::Unknown, true.into(), false.into()]),
        any::<i32>().prop_map(Value::from),
        (num::f64::NORMAL | num::f64::SUBNORMAL | num::f64::ZERO).prop_map(Value::from),
        text().prop_map(Value::from),
        vec(any::<u8>(), 0..6).prop_map(Value::Bytes),
        asset().prop_map(Value::from),
        archive().prop_map(Value::from),
        reference().prop_map(Value::from),
    ];
    leaf.prop_recursive(5, 32, 4, |inner| {
        let output = |(value, secret, urns)| {
            Value::from(
                Output::new(value)
                    .with_secret(secret)
                    .with_dependencies(urns),
            )
        };
        prop_oneof![
            vec(inner.clone(), 0..4).prop_map(Value::Array),
            btree_map(text(), inner.clone(), 0..4).prop_map(Value::Object),
            inner.clone().prop_map(|value| Secret::new(value).into()),
            (inner, any::<bool>(), vec(urn(), 0..3)).prop_map(output),
        ]
    })
}

pub(crate) fn bag(key: &str, value: impl Into<Value>) -> Map {
    Map::from([(key.to_owned(), value.into())])
}

/// A bag that is `depth` objects deep, itself included.
pub(crate) fn nested(depth: usize) -> Map {
    (1..depth).fold(bag("a", 1), |inner, _| bag("a", inner))
}
