use super::*;

fn outline(text: &str) -> String {
    fn items(list: &[Item]) -> String {
        let list: Vec<_> = list
            .iter()
            .map(|i| format!("{}={}", i.key, value(&i.value)))
            .collect();
        list.join(" ")
    }
    fn value(it: &Value) -> String {
        match it {
            Value::Text(text) => format!("<{text}>"),
            Value::Bare => "_".into(),
            Value::List(list) => format!("[{}]", list.iter().map(value).collect::<String>()),
            Value::Block(list) => format!("{{{}}}", items(list)),
        }
    }
    match parser::parse(text, Path::new("rc")) {
        Ok(list) => items(&list),
        Err(error) => error.to_string(),
    }
}

#[test]
fn every_spelling_reads_the_same() {
    for text in [
        "a \"b\" {\n  \"c/d\" = [\"x#\", \"\\\"é\\\\\"]\n  e = true\n}\n",
        "\u{feff}a b {\r\n\t\"c/d\" = [\r\n\"x#\", // one\r\n\"\\\"é\\\\\",\r\n]\r\n e = 1 # two\r\n}",
        "/* a {\n */ a = { b = { \"c/d\"=[\"x#\",\"\\\"\\u00e9\\\\\"], e=false, } }",
        r#"{"a": {"b": {"c\/d": ["x#", "\"é\\"], "e": null}}}"#,
    ] {
        assert_eq!(outline(text), r#"a={b={c/d=[<x#><"é\>] e=_}}"#, "{text}");
    }
}

#[test]
fn a_syntax_error_gives_the_line_and_never_the_value() {
    for (text, expected) in [
        (
            "\ntoken = \"secret\n",
            "rc:2: this string has no closing quote",
        ),
        (
            "token = “secret”",
            "rc:1: expected a value, such as \"text\", but found '“'",
        ),
        (
            "token \"secret\"\n",
            "rc:1: expected `=` or `{` after the name",
        ),
        ("token \"secret\" = 1", "rc:1: expected `=` after the name"),
        (
            "path = \"C:\\Users\"",
            "rc:1: this string has a bad escape; write a backslash as \\\\",
        ),
        ("a {\n b {\n}\n", "rc:1: this `{` is never closed"),
        ("a {}\n}", "rc:2: the braces do not balance"),
        ("a = [\"b\"\n\"c\"]", "rc:2: expected `,` or `]`"),
        ("/* a", "rc:1: this comment is never closed"),
        (
            &format!("a = {}", "[".repeat(100_000)),
            "rc:1: blocks nest more than 32 deep",
        ),
        (&"a ".repeat(100_000), "rc:1: blocks nest more than 32 deep"),
    ] {
        assert_eq!(outline(text), expected);
    }
}
