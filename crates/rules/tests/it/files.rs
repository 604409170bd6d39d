use ferrospan_rules::Rules;

use crate::support::{Deployment, assert_has, bag, thing};

const FILE: &str = "# Everyone's rules
- tags: &tags { country: no, account: 012345678901, owner: Zoë }  # none of these is a number
- match: { name: it }
  set:
    copy: { <<: *tags, more: 1 }
";

#[tokio::test]
async fn a_file_reads_the_same_however_it_was_saved() {
    let tags = r#""country": "no", "account": "012345678901", "owner": "Zoë""#;
    let json = format!(
        "[\n\t{{\"tags\": {{{tags}}}}},\n\t{{\"set\": {{\"copy\": {{{tags}, \"more\": 1}}}}}}\n]"
    );
    let utf16 = format!("\u{feff}{FILE}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let windows = format!("\u{feff}{}", FILE.replace('\n', "\r\n"));
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("rules");
    for bytes in [
        FILE.into(),
        windows.into(),
        format!("---\n{FILE}...\n").into(),
        json.into(),
        utf16,
    ] {
        fs_err::write::<_, Vec<u8>>(&path, bytes).unwrap();
        let mut inputs = bag("{ scope: stack, awaited: true }");
        inputs.insert("file".into(), path.to_str().into());
        let changed = Deployment::construct(inputs)
            .await
            .unwrap()
            .register(thing("it", "{}"))
            .await;
        assert_eq!(
            changed.properties,
            bag(&format!(
                "{{ tags: {{ {tags} }}, copy: {{ {tags}, more: 1 }} }}"
            ))
        );
    }
}

/// A billion copies of `item`.
fn bomb(item: &str) -> String {
    let level = |n| format!("- &a{} [{}]\n", n + 1, format!("*a{n}, ").repeat(10));
    format!("- &a0 {item}\n{}", String::from_iter((0..9).map(level)))
}

#[test]
fn an_anchor_may_be_used_many_times() {
    for uses in [100, 1_000] {
        let text = format!(
            "- tags: &tags {{ a: b }}\n{}",
            "- tags: { <<: *tags }\n".repeat(uses)
        );
        Rules::from_reader("rules.yaml", text.as_bytes()).unwrap();
    }
}

#[test]
fn no_error_quotes_a_value() {
    for (line, secret) in [
        ("- set: { a: { fn::secret: hunter2 ] }", "hunter2"),
        ("- set: { a: *hunter2 }", "hunter2"),
        ("- set: { a: !!int hunter2 }", "hunter2"),
        ("- set: { a: !!binary hunter2 }", "hunter2"),
        ("- set: { a: 12e4567 }", "12e4567"),
        ("- set: { a: { hunter2: 1, hunter2: 2 } }", "hunter2"),
        ("- set: { a: { [hunter2]: 1 } }", "hunter2"),
        ("- import: { dev: { t: { a: [hunter2] } } }", "hunter2"),
        ("- options: { aliases: [hunter2] }", "hunter2"),
        (
            "- options: { customTimeouts: { create: hunter2 } }",
            "hunter2",
        ),
        ("- remove: 'hunter2['", "hunter2"),
    ] {
        let text = format!("- remove: a\n{line}\n");
        let error = Rules::from_reader("rules.yaml", text.as_bytes());
        let error = error.unwrap_err().to_string();
        assert!(
            error.contains("line 2") || error.contains("rules.yaml:2"),
            "{error}"
        );
        assert!(!error.contains(secret), "{error}");
    }
}

#[test]
fn a_bad_file_is_refused_with_the_cause() {
    for (text, expected) in [
        ("# nothing yet\n", "rules.yaml: the file is empty"),
        ("rules:\n- remove: a\n", "must hold the list of rules alone"),
        (
            "- remove: a\n\n- remove: a\n  sett: {}\n",
            "rule 2 (rules.yaml:3): there is no key `sett`",
        ),
        ("- remove: a\n  remove: b\n", "line 2"),
        (
            "- match: { name: *-web }\n",
            "line 1, column 18: there is no such anchor. A glob that starts with `*` needs quotes",
        ),
        (
            "- name:\n    template: {name}\n",
            "starts with `{` needs quotes",
        ),
        ("- remove: a\n---\n- remove: b\n", "document"),
        (&"#".repeat(5 << 20), "4 MiB at most"),
        (&"[".repeat(100_000), "rules.yaml: "),
        (&"- ".repeat(100), "64 levels at most"),
        (&bomb("x"), "500,000 values"),
        (&bomb(&"x".repeat(1 << 20)), "64 MiB of text"),
    ] {
        assert_has(
            &Rules::from_reader("rules.yaml", text.as_bytes())
                .unwrap_err()
                .to_string(),
            expected,
        );
    }
}
