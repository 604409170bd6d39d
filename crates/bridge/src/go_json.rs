//! JSON as Go writes it. The engine compares the parameter value and the provider's configuration
//! as text, so any other spelling would show as a change when a stack moves between the plugins.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

/// For plain data, whose serialization cannot fail.
pub(crate) fn to_string(value: &impl Serialize) -> String {
    let mut bytes = Vec::new();
    let written = value.serialize(&mut Serializer::with_formatter(&mut bytes, Go));
    written
        .ok()
        .and_then(|()| String::from_utf8(bytes).ok())
        .unwrap_or_default()
}

struct Go;

impl Formatter for Go {
    fn write_string_fragment<W: ?Sized + Write>(
        &mut self,
        writer: &mut W,
        text: &str,
    ) -> io::Result<()> {
        text.chars().try_for_each(|letter| match letter {
            '<' | '>' | '&' | '\u{2028}' | '\u{2029}' => {
                write!(writer, "\\u{:04x}", u32::from(letter))
            }
            _ => write!(writer, "{letter}"),
        })
    }

    fn write_f64<W: ?Sized + Write>(&mut self, writer: &mut W, number: f64) -> io::Result<()> {
        if number.abs() >= 1e21 {
            writer.write_all(format!("{number:e}").replace('e', "e+").as_bytes())
        } else if number != 0.0 && number.abs() < 1e-6 {
            write!(writer, "{number:e}")
        } else {
            write!(writer, "{number}")
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn numbers_and_text_are_spelt_as_in_go() {
        let value = ([3.0, 0.5, 1e20, 1e21, 1.5e-7], "<a&b>\n\u{2028}é");
        let expected =
            r#"[[3,0.5,100000000000000000000,1e+21,1.5e-7],"\u003ca\u0026b\u003e\n\u2028é"]"#;
        assert_eq!(super::to_string(&value), expected);
    }
}
