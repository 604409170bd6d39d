use ferrospan_rules::Rules;
use tempfile::TempDir;

use crate::support::{Deployment, assert_has, bag, thing};

fn folder_with(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs_err::create_dir(folder.path().join("shared")).unwrap();
    for (name, text) in files {
        fs_err::write(folder.path().join(name), text).unwrap();
    }
    folder
}

#[tokio::test]
async fn included_rules_run_in_their_place_and_are_found_from_the_including_file() {
    let folder = folder_with(&[
        (
            "rules.yaml",
            "- merge: { trail: [first] }\n- include: [shared/a.yaml]\n- merge: { trail: [last] }",
        ),
        (
            "shared/a.yaml",
            "- include: b.yaml\n- merge: { trail: [a] }",
        ),
        ("shared/b.yaml", "- merge: { trail: [b] }"),
    ]);
    let mut inputs = bag("{ scope: stack, awaited: true }");
    inputs.insert(
        "file".into(),
        folder.path().join("rules.yaml").to_str().into(),
    );
    let deployment = Deployment::construct(inputs).await.unwrap();
    let changed = deployment.register(thing("it", "{}")).await;
    assert_eq!(changed.properties, bag("trail: [first, b, a, last]"));
}

#[test]
fn a_mistake_names_its_own_file_and_line() {
    let many = "- include: b.yaml\n".repeat(300);
    for (included, expected) in [
        ("\n- tag: {}", "rule 1 (shared/a.yaml:2)"),
        (
            "- include: ../rules.yaml",
            "(shared/a.yaml:1): rules.yaml includes itself",
        ),
        (
            "- include: absent.yaml",
            "(shared/a.yaml:1): failed to open",
        ),
        ("- { include: b.yaml, tags: {} }", "`include` stands alone"),
        (&many, "256 files at most"),
    ] {
        let folder = folder_with(&[
            ("rules.yaml", "- include: shared/a.yaml"),
            ("shared/a.yaml", included),
            ("shared/b.yaml", "[]"),
        ]);
        let mistakes = Rules::from_file(folder.path(), "rules.yaml".as_ref()).unwrap_err();
        assert_has(&mistakes.to_string(), expected);
    }
}
