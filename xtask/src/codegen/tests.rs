use super::*;

fn files(entries: &[(&str, &str)]) -> Files {
    let entries = entries.iter();
    entries
        .map(|&(name, text)| (name.into(), text.into()))
        .collect()
}

#[test]
fn a_check_names_each_stale_file_and_a_refresh_mends_them() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path().join("generated");
    let old = files(&[("edited.rs", "1"), ("fresh.rs", "2"), ("gone.rs", "3")]);
    let new = files(&[("added.rs", "0"), ("edited.rs", "4"), ("fresh.rs", "2")]);
    refresh(&folder, &old).unwrap();

    assert_eq!(
        verify(&folder, &new).unwrap_err().to_string(),
        "the bindings in crates/proto/src/generated do not match proto/: \
         added.rs, edited.rs, gone.rs\n\
         Run `cargo xtask codegen` and commit the result.",
    );
    assert_eq!(read(&folder).unwrap(), old);

    refresh(&folder, &new).unwrap();
    assert_eq!(read(&folder).unwrap(), new);
    verify(&folder, &new).unwrap();
}

#[test]
fn a_mistake_in_a_source_is_reported_with_its_place() {
    let folder = tempfile::tempdir().unwrap();
    let source = "syntax = \"proto3\";\nmessage A { Missing field = 1; }\n";
    fs::write(folder.path().join("broken.proto"), source).unwrap();

    let error = descriptors(folder.path()).unwrap_err().to_string();
    assert!(error.starts_with("broken.proto:2:"), "{error}");
    assert!(error.contains("Missing"), "{error}");
}
