//! Reading `Pulumi.yaml`. The end-to-end tests have Pulumi itself vouch for such files.

use std::collections::BTreeMap;

use ferrospan_provider::{PackageSpec, Project};

const PACKAGES: &str = "packages:
  short: acme@1.2.0
  random: { source: ferrospan, parameters: [hashicorp/random, '3.10'] }
";

fn read(file: &str, bytes: impl AsRef<[u8]>) -> Result<BTreeMap<String, PackageSpec>, String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(file), bytes).unwrap();
    let project = Project::around(&folder.path().join("src/deep")).unwrap();
    project.packages().map_err(|error| error.to_string())
}

fn expected() -> BTreeMap<String, PackageSpec> {
    let (mut short, mut random) = (PackageSpec::new("acme"), PackageSpec::new("ferrospan"));
    short.version = Some("1.2.0".into());
    random.parameters = vec!["hashicorp/random".into(), "3.10".into()];
    [("short".into(), short), ("random".into(), random)].into()
}

#[test]
fn no_other_key_is_in_the_way() {
    for other in [
        "a: [12e4567, .nan, 0o17, 99999999999999999999999, 2001-12-14t21:59:43.10-05:00]\n".into(),
        "a: [!custom x, !!set { b }, !!binary aGk=, ! 1]\n".into(),
        "a: [\n\"b\nc\",\n]\nd:\t{e:f}\n".into(),
        "a: [arn:aws:s3:::, {b:}, {\"c\":[d]}]# e\nf:\n|\n g\u{85}".into(),
        format!("a: &a x\nb: [{}]\n", "*a, ".repeat(60_000)),
        format!("a: {}{}\n", "[".repeat(1_000), "]".repeat(1_000)),
        format!("a:\n{}x\n", "- ".repeat(9_999)),
    ] {
        for text in [format!("{other}{PACKAGES}"), format!("{PACKAGES}{other}")] {
            assert_eq!(read("Pulumi.yaml", text), Ok(expected()), "{other:.60}");
        }
    }
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let utf16 = format!("\u{feff}{PACKAGES}");
    for bytes in [
        format!("\u{feff}{}", PACKAGES.replace('\n', "\r\n")).into_bytes(),
        utf16.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        utf16.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        format!("%YAML 1.1\n---\n{PACKAGES}---\npackages: [\n").into(),
        format!("{PACKAGES}\u{feff}a: |\n  no final line break").into(),
        PACKAGES.replace("'3.10'", "3.10").into(),
        PACKAGES.replace("'3.10'", "!!str 3.10").into(),
        PACKAGES.replace("'3.10'", "!!binary My4xMA==").into(),
    ] {
        assert_eq!(read("Pulumi.yml", bytes), Ok(expected()));
    }

    let json = r#"{ "packages": 1, "a": [1e999, "\ud800", DEEP], "packages": { "short": "acme@1.2.0",
        "random": { "source": "ferrospan", "parameters": ["hashicorp/random", "3.10"] } } }"#;
    let json = json.replace("DEEP", &("[".repeat(9_000) + &"]".repeat(9_000)));
    assert_eq!(
        read("Pulumi.json", format!("\u{feff}{json}")),
        Ok(expected())
    );
}

#[test]
fn own_keys_outrank_merged_ones_and_earlier_merges_later_ones() {
    let text = "
a: &a { source: ferrospan, parameters: [wrong] }
b: &b { <<: { source: wrong }, source: wrong }
word: &word hashicorp/random
c: &c
  packages:
    <<: { short: acme@1.2.0, random: wrong }
    random: { parameters: [*word, '3.10'], <<: [*a, *b] }
<<: *c
";
    assert_eq!(read("Pulumi.yaml", text), Ok(expected()));
}

#[test]
fn a_problem_has_a_place_and_quotes_nothing() {
    let list = |item: &str| Vec::from_iter((0..500).map(|n| format!("k{n}: {item}"))).join(", ");
    let (words, entry, packages) = ("hunter2, ".repeat(500), list("*a"), list("*b"));
    let bomb = format!("a: &a [{words}]\nb: &b {{ {entry} }}\npackages: {{ {packages} }}");
    for (file, text, problem) in [
        (
            "Pulumi.yaml",
            "a: 1\nb: { fn::secret: hunter2 ]",
            "not valid YAML, at line 2, column 26",
        ),
        (
            "Pulumi.yaml",
            "a: *hunter2",
            "not valid YAML, at line 1, column 4",
        ),
        ("Pulumi.yaml", "a: \"hunter2\\", "not valid YAML"),
        ("Pulumi.yaml", "a: [!hunter2, b]", "a space after each tag"),
        ("Pulumi.yaml", "hunter2", "does not hold a map"),
        (
            "Pulumi.yaml",
            "packages: {}\npackages: {}",
            "the key at line 2 is repeated",
        ),
        (
            "Pulumi.yaml",
            "packages: hunter2",
            "`packages` must be a map",
        ),
        (
            "Pulumi.yaml",
            "packages: &a { <<: *a, b: *a }",
            "in the package b, `source` is missing",
        ),
        (
            "Pulumi.yaml",
            "packages: { a: { source: b, parameters: hunter2 } }",
            "a list of words",
        ),
        ("Pulumi.yaml", &bomb, "too many aliases"),
        (
            "Pulumi.json",
            "\n\"hunter2\"",
            "not a valid JSON object, at line 2",
        ),
    ] {
        let error = read(file, text).unwrap_err();
        assert!(error.contains(problem) && error.contains(file), "{error}");
        assert!(!error.contains("hunter2"), "{error}");
    }
}

#[test]
fn the_file_is_the_one_that_pulumi_takes_and_main_may_be_a_file() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name, text| std::fs::write(folder.path().join(name), text).unwrap();
    std::fs::create_dir(folder.path().join("src")).unwrap();
    write("src/app.py", "");
    write("Pulumi.yaml", "main: other");
    write("Pulumi.json", r#"{ "main": "src/app.py" }"#);
    let project = Project::around(folder.path()).unwrap();
    assert_eq!(project.program_folder(), Ok(folder.path().join("src")));
}

#[test]
fn a_language_host_comes_and_goes_and_the_rest_stays_as_it_was_typed() {
    let entry = "- { name: yaml, path: .ferrospan }";
    let in_json = r#"{"name":"yaml","path":".ferrospan"}"#;
    let block = format!("plugins:\n  languages:\n    {entry}\n");
    for (before, added, after) in [
        (
            "# é\nname: a\nruntime: yaml # ours\n",
            block.clone(),
            "\n# kept\nnote: |\n  text",
        ),
        (
            "\u{feff}runtime:\n  name: yaml\n  options: { a: b }\n",
            block.clone(),
            "name: a\n",
        ),
        (
            "name: a\r\nruntime: yaml\r\n",
            block.replace('\n', "\r\n"),
            "...\r\n",
        ),
        (
            "runtime: yaml\nplugins:\n",
            format!("    languages:\n      {entry}\n"),
            "    providers: []\n",
        ),
        (
            "runtime: yaml\nplugins:\n  languages:\n",
            format!("  {entry}\n"),
            "  - name: go\n    path: x\n",
        ),
        (
            "runtime: yaml\nplugins: { é: [a:], languages: [",
            format!("{in_json},"),
            " {name: go, path: x}] }",
        ),
        (
            "{",
            format!(r#""plugins":{{"languages":[{in_json}]}},"#),
            "\n\t\"runtime\": \"yaml\"\n}\n",
        ),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("Pulumi.yaml");
        std::fs::write(&file, [before, after].concat()).unwrap();
        let project = Project::around(folder.path()).unwrap();

        let edited = String::from_utf8(project.with_language_host(".ferrospan").unwrap()).unwrap();
        assert_eq!(edited, [before, &added, after].concat());
        std::fs::write(&file, edited).unwrap();
        assert_eq!(
            project.language_hosts().unwrap()[0],
            ("yaml".into(), ".ferrospan".into())
        );
        let restored = String::from_utf8(project.without_language_host(0).unwrap()).unwrap();
        assert_eq!(restored, [before, after].concat());
    }
}

#[test]
fn an_odd_layout_gets_its_entry_or_is_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let edit = |text: &str| {
        std::fs::write(folder.path().join("Pulumi.yaml"), text).unwrap();
        let edited = Project::around(folder.path())
            .unwrap()
            .with_language_host("x");
        edited.map(|bytes| String::from_utf8(bytes).unwrap())
    };
    assert_eq!(
        edit("runtime: go").unwrap(),
        "runtime: go\nplugins:\n  languages:\n    - { name: go, path: x }\n"
    );
    assert_eq!(
        edit("runtime: go\nplugins:\nname: a\n").unwrap(),
        "runtime: go\nplugins: {\"languages\":[{\"name\":\"go\",\"path\":\"x\"}]}\nname: a\n"
    );
    let refusal = edit("runtime: go\nplugins: &shared\n  providers: []\n").unwrap_err();
    assert!(refusal.message().contains("cannot be edited safely"));
}
