//! Generated names, which a fixture provider carries to both plugins.

use std::collections::BTreeSet;

use ferrospan_tests::{Sandbox, is_conformance_run, tools};
use serde_json::{Map, Value, json};

use super::schema::compare;

/// Words that an English inflector has a rule for, and near misses. Each is also tried with `s`,
/// with `es`, and as part of longer names.
const WORDS: &str = "access address alias alumni alumnus amoyese analyses analysis archive atlas \
    axes axis bacillus base basis batch beef bison box brother buffalo bureau bus cache cacti cactus \
    cafe cause chassis chef child children chinese cod cookie corpus cow crises crisis curve data \
    datum day deer diagnoses dice dns drive echo equipment fax feet fish foe focus foot fungi gaffe \
    ganglion geese genera genie genus goose graffiti graffito half hash hero hive hoof house human \
    illinois index indices information ip key knife leaf lice life loaf loaves louse man matrices \
    matrix measles media medium men menu metadata mice money monies mongoose mouse move movie mythoi \
    mythos news nexus niche nuclei numen numina obloquy occiput octopus opus ox oxen parentheses \
    penis people person plateau policies policy potato pox prognoses proxy query quiz quizzes radii \
    radius relative rice roof rule scarf sea-bass series sex sheep shelf shoe slave soliloquies \
    soliloquy species status stimulus syllabi synopses tax taxes teeth terminus testes testis theses \
    thesis tomato tooth trilby turf use valve vertex vertices viri virii virus wave waxes wolf x509";

#[test]
fn conformance_of_generated_names() {
    let mut random = fastrand::Rng::with_seed(1);
    let names = names(&mut random, if is_conformance_run() { 40 } else { 2 });
    // Each name has a block to itself, where it meets no rival.
    let blocks = names.iter().enumerate().map(|(index, name)| {
        let list = if name.contains('-') {
            // The Go plugin makes an invalid token for such a block's type, and fails.
            json!({ "type": "list", "of": {} })
        } else {
            json!({ "type": "list", "nesting": "block", "fields": { "note": {} } })
        };
        let holder = json!({ "type": "object", "nesting": "block", "fields": { name: list } });
        (format!("b{index}"), holder)
    });
    let blocks: Vec<_> = blocks.collect();
    let resources = blocks.chunks(100).enumerate().map(|(index, blocks)| {
        let fields = Map::from_iter(blocks.iter().cloned());
        (format!("r{index}"), json!({ "fields": fields }))
    });
    let mut resources: Map<_, _> = resources.collect();
    for odd in ["0day", "360_view", "a__b", "ab_c", "abc", "a-bc", "x_1y"] {
        resources.insert(odd.into(), json!({ "fields": { "note": {} } }));
    }

    let mut sandbox = Sandbox::new();
    let types = json!({ "resources": Value::Object(resources) });
    let file = sandbox.write("types.json", types.to_string());
    sandbox.set_env("FIXTURE_TYPES", file);
    let schema = compare(&sandbox, &tools::SDK_FIXTURE, &[]);
    assert!(schema["types"].as_object().unwrap().len() > names.len());
    println!("{} generated names agree", names.len());
}

/// Each word in each number, alone and in `compounds` random names.
fn names(random: &mut fastrand::Rng, compounds: usize) -> BTreeSet<String> {
    let words: Vec<_> = WORDS.split_whitespace().collect();
    let mut names = BTreeSet::new();
    for word in &words {
        for form in ["", "s", "es"].map(|ending| format!("{word}{ending}")) {
            for _ in 0..compounds {
                let other = random.choice(&words).unwrap();
                let joint = random.choice(["_", "_", "", "-", "__", "_2_"]).unwrap();
                // A break inside the word becomes a capital, and some rules mind case.
                let (head, tail) = form.split_at(random.usize(1..form.len()));
                names.insert(match random.u8(..5) {
                    0 => format!("{form}{joint}{other}"),
                    1 => format!("{head}_{tail}"),
                    _ => format!("{other}{joint}{form}"),
                });
            }
            names.insert(form);
        }
    }
    // Its plural is empty, so the Go plugin loses the property.
    names.remove("hive");
    names
}
