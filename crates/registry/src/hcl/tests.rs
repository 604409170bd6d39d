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
            Value::Bare(_) => "_".into(),
            Value::List(list) => format!("[{}]", list.iter().map(value).collect::<String>()),
            Value::Block(list) => format!("{{{}}}", items(list)),
        }
    }
    let parsed = parser::parse(text, Path::new("rc"), &["next"]);
    let faults = parsed.faults.iter().map(|fault| fault.error.to_string());
    let parts: Vec<_> = faults.chain([items(&parsed.items)]).collect();
    parts.join(" | ").trim_end_matches(" | ").to_owned()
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
            "rc:1: expected a value, such as text in straight double quotes",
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
        ("a {}\n}", "rc:2: the braces do not balance | a={}"),
        ("a = <<END\nsecret\n", "rc:1: this heredoc is never closed"),
        (
            "a = <<END secret",
            "rc:1: a heredoc starts with `<<`, a word and a line end",
        ),
        (
            "a = \"\u{fffd}\"",
            "rc:1: this is not UTF-8; save the file as UTF-8",
        ),
        (
            "a\0 \0=\0",
            "rc:1: this is not UTF-8; save the file as UTF-8",
        ),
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

#[test]
fn a_heredoc_is_its_lines() {
    for (text, expected) in [
        (
            "a = <<END\n \"x\" # y\nENDS\nEND\nb = 1",
            "a=< \"x\" # y\nENDS\n> b=_",
        ),
        ("a = <<END\rx\rEND\r", "a=<x\n>"),
        ("a = <<END\r\nx\r\nEND\r\n", "a=<x\n>"),
        (
            "a = [<<-END\n    x\n  y\n  END\n, <<E\nE\n]",
            "a=[<  x\ny\n><>]",
        ),
        ("a = <<-END\n    x\ny\n  END", "a=<    x\ny\n>"),
    ] {
        assert_eq!(outline(text), expected);
    }
}

#[test]
fn reading_resumes_after_a_syntax_error() {
    for broken in [
        "a = $HOME/x",
        "a =",
        "a = \"open",
        "a {\n b = 1",
        "a = x\n/*\nnext = 1\n*/\n# next = 2",
    ] {
        let outline = outline(&format!("first = 1\n{broken}\n  next {{}}\n"));
        assert!(outline.ends_with(" | first=_ next={}"), "{outline}");
        assert_eq!(outline.matches("rc:").count(), 1, "{outline}");
    }
}
