//! Reads the output of `tofu providers schema -json`.

use serde_json::Value;

use crate::differential::schema::{Field, Kind, Mode, Nesting};

/// A block as an object. The types in use have no nested attributes.
pub(super) fn block(json: &Value) -> Field {
    let attributes = entries(&json["attributes"]).map(|(name, json)| (name, attribute(json)));
    let blocks = entries(&json["block_types"]).map(|(name, json)| (name, nested_block(json)));
    Field {
        fields: attributes.chain(blocks).collect(),
        ..Field::new(Kind::Object)
    }
}

fn nested_block(json: &Value) -> Field {
    let field = match kind(&json["nesting_mode"]) {
        kind @ (Kind::List | Kind::Set | Kind::Map) => {
            Field::collection(kind, block(&json["block"]))
        }
        _ => block(&json["block"]),
    };
    Field {
        nesting: Some(Nesting::Block),
        max_items: (json["max_items"] == 1).into(),
        ..field
    }
}

fn attribute(json: &Value) -> Field {
    let mode = match ["required", "optional", "computed"].map(|flag| json[flag] == true) {
        [true, ..] => Some(Mode::Required),
        [_, true, true] => Some(Mode::OptionalComputed),
        [_, false, true] => Some(Mode::Computed),
        _ => None,
    };
    Field {
        mode,
        sensitive: json["sensitive"] == true,
        ..of_type(&json["type"])
    }
}

fn of_type(json: &Value) -> Field {
    match kind(json.get(0).unwrap_or(json)) {
        kind @ (Kind::List | Kind::Set | Kind::Map) => Field::collection(kind, of_type(&json[1])),
        kind => Field {
            fields: entries(&json[1])
                .map(|(name, json)| (name, of_type(json)))
                .collect(),
            ..Field::new(kind)
        },
    }
}

fn kind(json: &Value) -> Kind {
    serde_json::from_value(json.clone()).unwrap_or_default()
}

pub(super) fn entries(json: &Value) -> impl Iterator<Item = (String, &Value)> {
    json.as_object()
        .into_iter()
        .flatten()
        .map(|(name, entry)| (name.clone(), entry))
}
