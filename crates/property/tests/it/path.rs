use ferrospan_property::{Path, Segment, Value};
use proptest::prelude::*;

use crate::generate::{self, bag};

fn path(text: &str) -> Path {
    text.parse().unwrap()
}

fn any_path() -> impl Strategy<Value = Path> {
    let segment = prop_oneof![
        4 => generate::text().prop_map(Segment::Key),
        1 => any::<usize>().prop_map(Segment::Index),
        1 => Just(Segment::Wildcard),
    ];
    prop::collection::vec(segment, 0..4).prop_map(Path::from)
}

proptest! {
    #![proptest_config(generate::seeded())]

    #[test]
    fn a_path_reads_back_exactly_when_it_is_printable(path in any_path()) {
        let read_back = path.to_string().parse::<Path>();
        prop_assert_eq!(read_back.as_ref() == Ok(&path), path.is_printable());
        let prefix = path.printable_prefix();
        prop_assert!(prefix.is_printable() && prefix.contains(&path));
    }

    #[test]
    fn what_parses_and_is_printable_is_stable(a in generate::text(), b in generate::text()) {
        if let Some(parsed) = (a + &b).parse().ok().filter(Path::is_printable) {
            prop_assert_eq!(path(&parsed.to_string()), parsed);
        }
    }
}

#[test]
fn parses_and_prints_as_the_engine_does() {
    for (text, printed) in [
        ("a.b_1[2].c", "a.b_1[2].c"),
        ("a.0", "a.0"),
        ("a.[0]", "a[0]"),
        ("a-b.c d", r#"["a-b"]["c d"]"#),
        (r#"["a"]["b.c"]"#, r#"a["b.c"]"#),
        (r#"a["say \"hi\" \n"]"#, r#"a["say \"hi\" \n"]"#),
        (r#"*.a[*]["*"]"#, "[*].a[*][*]"),
        (r#"a[""]"#, r#"a[""]"#),
    ] {
        assert_eq!(path(text).to_string(), printed);
    }
    assert_eq!(path("a.0"), Path::from_iter(["a", "0"]));
}

#[test]
fn says_why_text_is_not_a_path() {
    for (text, reason) in [
        (".a", "starts with a dot"),
        ("a.", "ends with a dot"),
        ("a[0", "bracket is not closed"),
        (r#"a["b]"#, "quote is not closed"),
        (r#"a["b"c]"#, "not followed by `]`"),
        ("a['b']", "double quotes"),
        ("a[-1]", "must hold an index"),
    ] {
        let error = text.parse::<Path>().unwrap_err().to_string();
        assert!(error.contains(text) && error.contains(reason), "{error}");
    }
}

#[test]
fn a_pattern_contains_what_it_matches_a_prefix_of() {
    assert!(path("a").contains(&path("a[0].b")));
    assert!(path("a[*].b").contains(&path("a.key.b")));
    assert!(!path("a[0].b").contains(&path("a[0]")));
    assert!(!path("a[0]").contains(&path("a[*]")));
    assert!(!path("a[0]").contains(&path("a.0")));
}

#[test]
fn lookup_stops_at_secrets_and_unknowns() {
    let secret = Value::secret(bag("b", 1));
    let bag = bag(
        "a",
        vec![bag("b", 1).into(), secret.clone(), Value::Unknown],
    );
    assert_eq!(path("a[0].b").get(&bag), Some(&1.into()));
    assert_eq!(path("a[1].b").get(&bag), Some(&secret));
    assert_eq!(path("a[2].b").get(&bag), Some(&Value::Unknown));
    for missing in ["", "a[3]", "a.0", "a[*]", "a[0].b.c"] {
        assert_eq!(path(missing).get(&bag), None, "{missing}");
    }
}
