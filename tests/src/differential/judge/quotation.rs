//! Values that stand in text: those that a note quotes, and documents.

use serde_json::Value;

use crate::UNKNOWN;
use crate::differential::schema::{DYNAMIC, Field, elements, keys};

/// Whether `text`, which may be cut short, is how a note would quote `value`.
pub(super) fn is_of(text: &str, value: &Value, field: &Field) -> bool {
    if text.ends_with("...") || text.starts_with("...") {
        let whole = value.to_string();
        let text = text.trim_matches('.');
        let is_inside = usize::from(!text.starts_with(['"', '{', '[']));
        let mut texts = text.split('"').skip(1 - is_inside).step_by(2);
        return texts.all(|part| whole.contains(part));
    }
    let text = text.replace("[unknown]", &format!("{UNKNOWN:?}"));
    // YAML would take the escape of a combining accent for another.
    let text = text.replace(r"e\u{301}", "é");
    let is_right = |said: Value| match value == UNKNOWN {
        true => said == UNKNOWN,
        false => agree(&field.canonical(&said), value),
    };
    serde_saphyr::from_str(&text).is_ok_and(is_right)
}

/// A quotation may hide a secret, and is not held to the parts that the plan does not know.
fn agree(said: &Value, value: &Value) -> bool {
    match (said, value) {
        _ if value == UNKNOWN || *said == serde_json::json!(["secret"]) => true,
        (Value::Object(_), Value::Object(_)) => {
            (keys(said, value).into_iter()).all(|key| agree(&said[key], &value[key]))
        }
        (Value::Array(all), _) => {
            all.len() == elements(value).len()
                && all.iter().zip(elements(value)).all(|(a, b)| agree(a, b))
        }
        _ => said == value,
    }
}

/// Two texts as documents, if both are JSON or several lines of YAML.
pub(super) fn documents(texts: [&Value; 2]) -> Option<[Value; 2]> {
    let parse = |text: &Value| {
        let text = text.as_str()?;
        let yaml = || {
            serde_saphyr::from_str(text)
                .ok()
                .filter(|_| text.trim().contains('\n'))
        };
        let document: Value = serde_json::from_str(text).ok().or_else(yaml)?;
        (document.is_object() || document.is_array()).then(|| DYNAMIC.tidy(&document))
    };
    Some([parse(texts[0])?, parse(texts[1])?])
}
