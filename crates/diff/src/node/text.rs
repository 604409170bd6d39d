//! A node on one line, for people.

use std::fmt::{self, Display, Formatter};

use super::{Form, Node};

impl Display for Node<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match &self.form {
            _ if self.secret => f.write_str("[secret]"),
            Form::Null => f.write_str("null"),
            Form::Bool(value) => value.fmt(f),
            Form::Number(value) => value.fmt(f),
            Form::Decimal(digits) => f.write_str(digits),
            Form::Text(text) => write!(f, "{text:?}"),
            Form::Opaque(value) => write!(f, "[{}]", value.kind()),
            Form::Unknown | Form::Pending => f.write_str("[unknown]"),
            Form::Object(fields) | Form::Map(fields) => {
                f.write_str("{")?;
                for (index, (key, child)) in fields.iter().enumerate() {
                    write!(f, "{}{}: {child}", separator(index), escape(key))?;
                }
                f.write_str("}")
            }
            Form::List(elements) | Form::Set(elements, _) => {
                f.write_str("[")?;
                for (index, element) in elements.iter().enumerate() {
                    write!(f, "{}{element}", separator(index))?;
                }
                f.write_str("]")
            }
        }
    }
}

fn separator(index: usize) -> &'static str {
    if index == 0 { "" } else { ", " }
}

/// Makes text safe to print on one line: neither a terminal nor the engine, whose colour
/// directives open with `<{%`, finds anything in it to obey.
pub(crate) fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() {
            escaped.extend(character.escape_debug());
        } else {
            escaped.push(character);
        }
    }
    escaped.replace("<{%", r"<\{%")
}
