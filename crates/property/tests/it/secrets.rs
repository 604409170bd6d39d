use ferrospan_property::{Map, Secrets, Value};
use proptest::prelude::*;

fn secrets(texts: &[&str]) -> Secrets {
    let values: Vec<_> = texts.iter().map(|text| Value::secret(*text)).collect();
    Secrets::of(&values)
}

/// Lines of 64 characters that share no stretch of eight with those of another `seed`.
fn key_lines(seed: u64, count: u64) -> Vec<String> {
    let word = |n: u64| {
        format!(
            "{:016X}",
            (seed << 32 | n).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        )
    };
    let line = |row| (row * 4..row * 4 + 4).map(word).collect();
    (1..=count).map(line).collect()
}

fn pem(lines: &[String]) -> String {
    let body = lines.join("\n");
    format!("-----BEGIN PRIVATE KEY-----\n{body}\nQw==\n-----END PRIVATE KEY-----\n")
}

#[test]
fn a_secret_is_found_as_gos_encoders_write_it() {
    let secrets = secrets(&["p@ss/w#rd <&>+\"é\\?>~\x7f😀-123"]);
    for spelling in [
        // url.QueryEscape, url.PathEscape and url.UserPassword
        "p%40ss%2Fw%23rd+%3C%26%3E%2B%22%C3%A9%5C%3F%3E~%7F%F0%9F%98%80-123",
        "p@ss%2Fw%23rd%20%3C&%3E+%22%C3%A9%5C%3F%3E~%7F%F0%9F%98%80-123",
        "p%40ss%2Fw%23rd%20%3C&%3E+%22%C3%A9%5C%3F%3E~%7F%F0%9F%98%80-123",
        // JSON with and without the escapes for HTML, and as ASCII
        "p@ss/w#rd \\u003c\\u0026\\u003e+\\\"é\\\\?\\u003e~\x7f😀-123",
        "p@ss/w#rd <&>+\\\"é\\\\?>~\x7f😀-123",
        r#"p@ss\/w#rd <&>+\"\u00e9\\?>~\u007f\ud83d\ude00-123"#,
        // %q, %+q, and Rust's {:?}
        r#"p@ss/w#rd <&>+\"é\\?>~\x7f😀-123"#,
        r#"p@ss/w#rd <&>+\"\u00e9\\?>~\x7f\U0001f600-123"#,
        r#"p@ss/w#rd <&>+\"é\\?>~\u{7f}😀-123"#,
        "p@ss/w#rd &lt;&amp;&gt;+&#34;é\\?&gt;~\x7f😀-123",
        // base64 in each alphabet, alone and after `me:`, `ann:` and `user:`
        "cEBzcy93I3JkIDwmPisiw6lcPz5+f/CfmIAtMTIz",
        "cEBzcy93I3JkIDwmPisiw6lcPz5-f_CfmIAtMTIz",
        "bWU6cEBzcy93I3JkIDwmPisiw6lcPz5+f/CfmIAtMTIz",
        "YW5uOnBAc3MvdyNyZCA8Jj4rIsOpXD8+fn/wn5iALTEyMw==",
        "YW5uOnBAc3MvdyNyZCA8Jj4rIsOpXD8+fn/wn5iALTEyMw",
        "dXNlcjpwQHNzL3cjcmQgPCY-KyLDqVw_Pn5_8J-YgC0xMjMh",
        "/v1/x/dXNlcjpwQHNzL3cjcmQgPCY-KyLDqVw_Pn5_8J-YgC0xMjMh/y",
        "704073732f77237264203c263e2b22c3a95c3f3e7e7ff09f98802d313233",
        // %q in JSON, JSON in base64, and base64 in a query
        r#"p@ss/w#rd \u003c\u0026\u003e+\\\"é\\\\?\u003e~\\x7f😀-123"#,
        "eyJwdyI6InBAc3MvdyNyZCBcdTAwM2NcdTAwMjZcdTAwM2UrXCLDqVxcP1x1MDAzZX5/8J+YgC0xMjMifQ==",
        "cEBzcy93I3JkIDwmPisiw6lcPz5%2Bf%2FCfmIAtMTIz",
    ] {
        let text = format!(r"100% é\t&amp;%41 ({spelling}) \d%2F");
        assert!(secrets.is_in(&text), "{spelling}");
        assert_eq!(secrets.mask(&text), r"100% é\t&amp;%41 ([secret]) \d%2F");
    }
}

#[test]
fn a_secret_is_found_trimmed_composed_or_as_a_number() {
    let number = Value::secret(vec![Value::from(12_345_678), Value::from(42)]);
    let mut secrets = secrets(&[" a-long-token\n", "cafe\u{301}-password"]);
    secrets.learn([&number]);
    assert_eq!(
        secrets.mask("xa-long-token, caf\u{e9}-password, 12345678, 1.2345678e+07, 42, 420"),
        "x[secret], [secret], [secret], [secret], [secret], 420"
    );
    assert!(secrets.occur_in(&12_345_678.into()) && !secrets.occur_in(&42.into()));
}

#[test]
fn a_short_secret_counts_only_where_it_stands_alone() {
    let secrets = secrets(&["hunter2"]);
    // The third and fourth are base64 of the secret, and of `ann:` and the secret.
    for copy in [
        "hunter2",
        "db://ann:hunter2@host",
        "aHVudGVyMg==",
        "Basic YW5uOmh1bnRlcjI=",
    ] {
        assert!(secrets.is_in(copy), "{copy}");
    }
    assert!(!secrets.is_in("role/hunter2") && secrets.is_quoted_in("role/hunter2"));
    assert_eq!(
        secrets.mask(r"hunter22 a\nhunter2"),
        r"hunter22 a\n[secret]"
    );
}

#[test]
fn a_key_is_masked_however_its_lines_are_laid_out() {
    let lines = key_lines(1, 6);
    let key = pem(&lines);
    let secrets = secrets(&[&key]);
    assert_eq!(
        secrets.mask(&format!("panic: {}", key.trim().replace('\n', "\n\t"))),
        "panic: -----BEGIN PRIVATE KEY-----\n\t[secret]\n\t-----END PRIVATE KEY-----"
    );
    assert_eq!(secrets.mask(&format!("at {}!", lines[3])), "at [secret]!");
    for copy in [
        key.replace('\n', "\r\n  "),
        lines.concat(),
        lines[2].clone(),
    ] {
        assert!(secrets.is_in(&copy), "{copy}");
    }
}

#[test]
fn what_many_texts_share_with_a_secret_is_no_copy() {
    let lines = key_lines(1, 6);
    let secrets = secrets(&[&pem(&lines), "{\n  \"key\": \"a-long-token\"\n}"]);
    let other_key = pem(&key_lines(2, 6)).replace("Qw==", "Zg==");
    for text in [&other_key, "func() {\n}"] {
        assert!(!secrets.is_in(text));
        assert_eq!(secrets.mask(text), text);
    }
    let public_key = format!("ssh-rsa {}{}", lines[1], lines[2]);
    assert!(!secrets.is_in(&public_key));
}

#[test]
fn a_json_document_is_found_in_another_layout() {
    let secrets = secrets(&[r#"{"user":"ann","login":{"password":"planted-1"}}"#]);
    assert_eq!(secrets.mask(r#"  "password": "planted-1","#), "  [secret],");
    assert!(secrets.is_in(r#"{"login":{"password":"planted-1"},"user":"ann"}"#));
    assert!(!secrets.is_quoted_in("ann"));
}

#[test]
fn a_secret_made_of_other_secrets_lines_is_found() {
    let [first, second] = [1, 2].map(|seed| key_lines(seed, 3).join("\n"));
    let longer = [3, 4].map(|seed| key_lines(seed, 3).join("\n"));
    let mixed = [&first, &second, &longer[0], &longer[1]]
        .map(|text| &text[..64])
        .join("\n");
    assert!(secrets(&[&first, &second, &longer[0], &longer[1], &mixed]).is_in(&mixed));
}

#[test]
fn large_secrets_and_many_secrets_are_found() {
    let large = key_lines(1, 4096).concat();
    let many: Vec<_> = (0..5000).map(|n| format!("secret-value-{n:04}")).collect();
    let mut secrets = secrets(&[&large]);
    secrets.learn_texts(&many);
    assert_eq!(secrets.size(), large.len() + 5000 * 17);
    assert_eq!(
        secrets.mask(&format!("({large}) {} secret-value-5000", many[4321])),
        "([secret]) [secret] secret-value-5000"
    );
}

#[test]
fn what_the_program_gave_in_the_clear_is_left_alone() {
    let mut secrets = secrets(&["admin", "postgres", "a-long-token"]);
    secrets.allow(&[
        "admin".into(),
        "postgres-main".into(),
        Value::secret("a-long-token"),
    ]);
    let message = "admin of postgres-main.example has a-long-token at db://admin:admin@host";
    assert_eq!(
        secrets.mask(message),
        "admin of postgres-main.example has [secret] at db://admin:[secret]@host"
    );
    assert!(!secrets.is_in("admin") && !secrets.is_in("arn:postgres-main"));
    assert!(secrets.is_in("db://admin:admin@host"));
}

#[test]
fn copies_become_secret_unless_the_inputs_have_them_in_the_clear() {
    let bag = |key: &str, value: Value| Value::from(Map::from([(key.to_owned(), value)]));
    let inputs = Map::from([("a".to_owned(), bag("b", "is a-long-token".into()))]);
    let mut outputs = [
        vec!["pw", "upward", "is a-long-token", "was a-long-token"].into(),
        bag("a-long-token", true.into()),
        bag("pw", true.into()),
    ];
    secrets(&["pw", "a-long-token"]).mark_copies(&inputs, &mut outputs);
    let secret = Value::secret;
    let texts = vec![
        secret("pw"),
        "upward".into(),
        "is a-long-token".into(),
        secret("was a-long-token"),
    ];
    let keyed = Value::secret(bag("a-long-token", true.into()));
    assert_eq!(outputs, [texts.into(), keyed, bag("pw", true.into())]);
}

#[test]
fn learning_tells_what_is_new_and_debug_tells_nothing() {
    let mut secrets = secrets(&["hunter2"]);
    let values = ["hunter2", "", " \n"].map(Value::secret);
    assert!(secrets.learn(&values).is_empty());
    assert_eq!(
        secrets
            .learn_texts(["hunter2", "other"])
            .mask("hunter2 other"),
        "hunter2 [secret]"
    );
    assert!(!format!("{secrets:?}").contains("hunter2"));
}

proptest! {
    #[test]
    fn no_text_hides_a_secret_from_the_mask(
        secret in r"[a-c][a-c%\\&#;ué😀 +=\n]{6,200}[a-c]",
        around in r"([a-f0-9%\\&#;xuU{}é😀 +=\r\n]|%C3|%A9|\\ud83d|[A-Z]{60}){0,40}",
    ) {
        let secrets = secrets(&[&secret]);
        let text = format!("{around} {secret} {around}");
        prop_assert!(!secrets.mask(&text).contains(&secret));
        prop_assert!(secrets.is_in(&text));
    }
}
