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
            "line 1, column 18. A glob that starts with `*` needs quotes",
        ),
        (
            "- name:\n    template: {name}\n",
            "starts with `{` needs quotes",
        ),
        ("- remove: a\n---\n- remove: b\n", "document"),
        (&"#".repeat(5 << 20), "4 MiB at most"),
        (&"[".repeat(100_000), "rules.yaml: "),
    ] {
        assert_has(
            &Rules::from_reader("rules.yaml", text.as_bytes())
                .unwrap_err()
                .to_string(),
            expected,
        );
    }
}
