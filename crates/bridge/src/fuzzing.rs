//! What must hold of stored state, however it was edited. `tests/fuzz` drives this, and so does
//! the seeded test below.

use std::sync::LazyLock;

use ferrospan_property::{Map, Value};
use ferrospan_terraform as tf;

use crate::convert::{Numbers, mark_sensitive, to_pulumi_map};
use crate::shape::Fields;
use crate::state::{load, store};
use crate::testing::bucket;

/// Takes a resource's outputs as JSON. An object that loads must be the same once stored again.
pub fn state(input: &[u8]) {
    static BUCKET: LazyLock<(Fields, tf::Type)> = LazyLock::new(bucket);
    let (fields, ty) = &*BUCKET;
    // The provider reads the state as JSON, by its own schema.
    let load_typed = |outputs: &Map| {
        let mut object = load(fields, outputs).ok()?;
        object.state = tf::Value::from_json(&object.state.to_json().ok()?, ty).ok()?;
        Some(object)
    };
    let Ok(Value::Object(outputs)) = serde_json::from_slice(input) else {
        return;
    };
    let Some(object) = load_typed(&outputs) else {
        return;
    };
    let mut outputs = to_pulumi_map(fields, &object.state, Numbers::Rounded);
    mark_sensitive(fields, &mut outputs);
    store(fields, &object, &Map::new(), &mut outputs);
    let whole = |it: tf::StoredObject| {
        let bookkeeping = (it.schema_version, it.private, it.identity, it.tainted);
        (it.state, bookkeeping)
    };
    assert_eq!(load_typed(&outputs).map(whole), Some(whole(object)));
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    const OUTPUTS: &str = r#"{"bucketId":"b","corsRules":[{"maxAge":9007199254740992,"password":"p"}],
        "sse":{"mode":"x"},"owner":{"k":{"userName":"n"}},"zones":["b","a"],"anything":[1],
        "__meta":"{\"ferrospan\":{\"version\":1,\"numbers\":{\"/cors_rule/0/max_age\":\"9007199254740993\"}}}",
        "__pulumi_raw_state_delta":{"obj":{"renamed":{"bucketId":"id","corsRules":"cors_rule","zones":"zone"},
        "ps":{"corsRules":{"arr":{"el":{"0":{"obj":{}}}}},"sse":{"plu":{"i":{"obj":{}}}},"lock":{"plu":{}},
        "owner":{"map":{"el":{"k":{"obj":{}}}}},"anything":{"replace":{"raw":{"type":["set","number"],"value":[1]}}}}}}}"#;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::with_cases(1024)
        })]

        /// The edits favour characters that leave the text JSON.
        #[test]
        fn edited_state(place in 0..OUTPUTS.len(), removed in 0..3_usize, added in "[a-z0-9]{0,2}") {
            let mut text = OUTPUTS.to_owned();
            text.replace_range(place..OUTPUTS.len().min(place + removed), &added);
            super::state(text.as_bytes());
        }
    }
}
