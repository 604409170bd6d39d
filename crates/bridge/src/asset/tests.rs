use std::fs::{self, File, Permissions};
use std::io::{Cursor, Write};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use ferrospan_property::{Archive, ArchiveEntry, ArchiveSource, Asset, AssetSource};
use ferrospan_terraform as tf;
use flate2::write::GzEncoder;
use tempfile::tempdir;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::*;
use crate::convert::to_terraform;
use crate::mapping::ResourceMapping;
use crate::testing::{bucket, properties};

const SHA256: &str = "2cf24dba5fb0a30e26e83b2ac5b9e29e1b161e5c1fa7425e73043362938b9824";

/// A type whose `note` takes assets, with their hash in `contentBase64`.
struct Checker {
    fields: Fields,
    store: Arc<Store>,
}

impl Checker {
    fn new(form: AssetForm, format: HashFormat) -> Self {
        let mut input = AssetInput::new("note", form);
        input.hash = Some(("content_base64".into(), format));
        let mapping = ResourceMapping {
            assets: vec![input],
            ..ResourceMapping::default()
        };
        let (mut fields, store) = (bucket().0, Arc::default());
        assert!(fields.customize("b", &mapping).is_empty());
        Self { fields, store }
    }

    fn of_paths() -> Self {
        Self::new(AssetForm::Path, HashFormat::Sha256)
    }

    fn check(&self, old: &Map, mut inputs: Map) -> Result<Map, String> {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .build()
            .unwrap();
        let mut reasons = runtime.block_on(resolve(&self.store, &self.fields, old, &mut inputs));
        reasons.pop().map_or(Ok(inputs), Err)
    }

    fn note(&self, value: impl Into<Value>) -> Result<Map, String> {
        self.check(&Map::new(), Map::from([("note".into(), value.into())]))
    }

    /// The path that the provider is given for `value`.
    fn path(&self, value: impl Into<Value>) -> PathBuf {
        let mut config = to_terraform(&self.fields, &self.note(value).unwrap()).value;
        let folder = self.store.folder().unwrap();
        folder.show_paths(&self.fields, &mut config);
        let tf::Value::String(path) = config.member("note") else {
            panic!("the path is no string");
        };
        path.into()
    }
}

fn text(text: &str) -> Asset {
    Asset::new(AssetSource::Text(text.into()))
}

fn file(path: &Path) -> Asset {
    Asset::new(AssetSource::Path(path.to_str().unwrap().into()))
}

fn archive_at(path: &Path) -> Archive {
    Archive::new(ArchiveSource::Path(path.to_str().unwrap().into()))
}

fn archive_of<const N: usize>(entries: [(&str, ArchiveEntry); N]) -> Archive {
    let entries = entries.map(|(name, entry)| (name.to_owned(), entry));
    Archive::new(ArchiveSource::Assets(entries.into()))
}

fn write(path: &Path, content: impl AsRef<[u8]>, mode: u32) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
    fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
}

fn zipped(archive: Archive) -> Vec<u8> {
    fs::read(Checker::of_paths().path(archive)).unwrap()
}

/// The name, the mode and the content of each member.
fn listed(archive: Archive) -> Vec<String> {
    let mut zip = ZipArchive::new(Cursor::new(zipped(archive))).unwrap();
    let count = zip.len();
    let describe = |index| {
        let entry = zip.by_index(index).unwrap();
        let name = String::from_utf8(entry.name_raw().to_vec()).unwrap();
        let mode = entry.unix_mode().unwrap();
        format!(
            "{name} {mode:o} {}",
            std::io::read_to_string(entry).unwrap()
        )
    };
    (0..count).map(describe).collect()
}

#[test]
fn each_form_and_each_hash() {
    let token = format!("asset:{SHA256}");
    for (form, given, format, hash) in [
        (AssetForm::Path, &*token, HashFormat::Sha256, SHA256),
        (
            AssetForm::Text,
            "hello",
            HashFormat::Md5,
            "5d41402abc4b2a76b9719d911017c592",
        ),
        (
            AssetForm::Base64,
            "aGVsbG8=",
            HashFormat::Base64Sha256,
            "LPJNul+wow4m6DsqxbninhsWHlwfp0JecwQzYpOLmCQ=",
        ),
    ] {
        let checker = Checker::new(form, format);
        let checked = checker.note(text("hello")).unwrap();
        let expected = format!(r#"{{"note": "{given}", "contentBase64": "{hash}"}}"#);
        assert_eq!(checked, properties(&expected));

        // As under `ignoreChanges`.
        let stored = Map::from([("note".into(), given.into())]);
        assert_eq!(checker.check(&checked, stored).unwrap(), checked);
    }
}

#[test]
fn strings_unknowns_secrets_and_given_hashes_stay_so() {
    let checker = Checker::new(AssetForm::Text, HashFormat::Sha256);
    let old = properties(r#"{"note": "plain", "contentBase64": "mine"}"#);
    let plain = properties(r#"{"note": "plain"}"#);
    assert_eq!(checker.check(&old, plain.clone()).unwrap(), plain);
    assert_eq!(
        checker.note(Value::Unknown).unwrap(),
        properties(r#"{"note": "?", "contentBase64": "?"}"#)
    );
    let secret = format!(r#"{{"note": {{"$": "hello"}}, "contentBase64": {{"$": "{SHA256}"}}}}"#);
    assert_eq!(
        checker.note(Value::secret(text("hello"))).unwrap(),
        properties(&secret)
    );

    let mut given = old.clone();
    given.insert("note".into(), text("plain").into());
    assert_eq!(checker.check(&Map::new(), given).unwrap(), old);
}

#[test]
fn a_file_is_copied_to_a_private_folder_that_does_not_last() {
    let (home, checker) = (tempdir().unwrap(), Checker::of_paths());
    write(&home.path().join("a b"), "hello", 0o644);
    let uri = format!("file://{}/a%20b", home.path().display());
    let path = checker.path(Asset::new(AssetSource::Uri(uri)));
    assert_eq!(path, checker.path(file(&home.path().join("a b"))));
    drop(home);
    assert_eq!(fs::read(&path).unwrap(), b"hello");
    assert_eq!(fs::read(checker.path(Asset::default())).unwrap(), b"");

    let folder = path.parent().unwrap();
    assert_eq!(
        fs::metadata(folder).unwrap().permissions().mode() & 0o777,
        0o700
    );
    checker.store.clear();
    assert!(!folder.exists());
}

#[test]
fn only_tokens_become_paths_and_every_path_becomes_a_token() {
    let checker = Checker::of_paths();
    let path = checker.path(text("hello")).display().to_string();
    let (folder, token) = (checker.store.folder().unwrap(), format!("asset:{SHA256}"));
    let state = |json: &str| to_terraform(&checker.fields, &properties(json)).value;

    let others = format!(r#"{{"note": "asset:../x", "contentBase64": "{token}"}}"#);
    let mut shown = state(&others);
    folder.show_paths(&checker.fields, &mut shown);
    assert_eq!(shown, state(&others));

    let copies = format!(r#"{{"note": "{path}", "tags": {{"from": "at {path}!"}}}}"#);
    let mut hidden = state(&copies);
    folder.hide_paths(&mut hidden);
    assert_eq!(hidden, state(&copies.replace(&path, &token)));

    let absent = path.replace(SHA256, &"0".repeat(64));
    let mut said = [path, absent].map(|it| tf::Diagnostic::new(it, "", tf::Path::default()));
    checker.store.reword(&mut said);
    assert_eq!((&*said[0].summary, &*said[0].detail), (&*token, ""));
    assert!(said[1].detail.contains("ignoreChanges"));
}

#[test]
fn an_archive_depends_only_on_names_bytes_and_executable_bits() {
    let (one, other) = (tempdir().unwrap(), tempdir().unwrap());
    let code = String::from_iter((0..5000).map(|n| format!("line {}\n", n * n % 977)));
    write(&one.path().join("run"), "#!", 0o700);
    write(&one.path().join("lib/a.py"), &code, 0o600);
    write(&other.path().join("lib/a.py"), &code, 0o664);
    write(&other.path().join("run"), "#!", 0o775);
    write(&other.path().join(".pulumi/stack"), "{}", 0o644);
    fs::create_dir(other.path().join("empty")).unwrap();
    let aged = File::open(other.path().join("run")).unwrap();
    aged.set_modified(UNIX_EPOCH).unwrap();

    let token = |folder: &Path| {
        Checker::of_paths()
            .note(archive_at(folder))
            .unwrap()
            .remove("note")
    };
    let first = token(one.path());
    assert_eq!(first, token(other.path()));
    // If a new compressor changes this, every archive of every stack is uploaded again.
    assert_eq!(
        first,
        Some("asset:9f602ebfbaffe783c131804b319a7dfbdaf8b21ae23e7c66a6242e8c00f503a3.zip".into())
    );
    write(&one.path().join("run"), "#!", 0o600);
    assert_ne!(first, token(one.path()));
}

#[test]
fn archives_nest_and_a_zip_alone_is_left_as_it_is() {
    let home = tempdir().unwrap();
    let at = |name| home.path().join(name);
    write(&at("folder/run"), "#!", 0o700);
    symlink("run", at("folder/alias")).unwrap();

    let mut zip = ZipWriter::new(File::create(at("old.zip")).unwrap());
    let options = SimpleFileOptions::default().unix_permissions(0o600);
    zip.add_directory("d", options).unwrap();
    zip.start_file("d/z", options).unwrap();
    zip.write_all(b"zipped").unwrap();
    zip.add_symlink("link", "d/z", options).unwrap();
    zip.finish().unwrap();
    assert_eq!(
        zipped(archive_at(&at("old.zip"))),
        fs::read(at("old.zip")).unwrap()
    );

    let gzip = GzEncoder::new(File::create(at("old.tar.gz")).unwrap(), Default::default());
    let mut tar = tar::Builder::new(gzip);
    tar.follow_symlinks(false);
    tar.append_dir_all(".", at("folder")).unwrap();
    let mut header = tar::Header::new_gnu();
    header.set_entry_type(tar::EntryType::Link);
    header.set_size(0);
    tar.append_link(&mut header, "hard", "./run").unwrap();
    tar.into_inner().unwrap().finish().unwrap();

    let inner = |name| ArchiveEntry::Archive(archive_at(&at(name)));
    let all = archive_of([
        (".", inner("folder")),
        ("./b.txt", ArchiveEntry::Asset(text("b"))),
        ("tar", inner("old.tar.gz")),
        (
            "x",
            ArchiveEntry::Archive(archive_of([("zip/", inner("old.zip"))])),
        ),
    ]);
    assert_eq!(
        listed(all),
        [
            "alias 100755 #!",
            "b.txt 100644 b",
            "run 100755 #!",
            "tar/alias 120777 run",
            "tar/hard 100755 #!",
            "tar/run 100755 #!",
            "x/zip/d/z 100644 zipped",
            "x/zip/link 120777 d/z",
        ]
    );
}

#[test]
fn each_mistake_is_named_but_no_secret() {
    let home = tempdir().unwrap();
    let at = |name| home.path().join(name);
    write(&at("bad.tgz"), [0xff; 600], 0o644);
    write(&at("loop/a.rar"), "a", 0o644);
    symlink(".", at("loop/again")).unwrap();
    File::create(at("large"))
        .unwrap()
        .set_len(65 << 20)
        .unwrap();
    let entry = || ArchiveEntry::Asset(text("a"));
    let remote = Asset::new(AssetSource::Uri(
        "https://u:hunter2@example.invalid/a".into(),
    ));
    let mut hash_alone = Asset::default();
    hash_alone.hash = Some(SHA256.into());

    let cases: [(Value, &str); 13] = [
        (file(&at("missing")).into(), "missing: No such file"),
        (archive_at(&at("missing")).into(), "missing: No such file"),
        (file(&at("loop")).into(), "not a file"),
        (file(&at("bad.tgz")).into(), "not UTF-8"),
        (file(&at("large")).into(), "more than 64 MiB"),
        (remote.into(), "Download it first"),
        (hash_alone.into(), "a hash and no content"),
        (archive_at(&at("bad.tgz")).into(), "cannot be read"),
        (
            archive_at(&at("loop")).into(),
            "a link to a folder that holds it",
        ),
        (archive_at(&at("loop/a.rar")).into(), "unknown kind"),
        (
            archive_of([("../a", entry())]).into(),
            "leads out of the archive: ../a",
        ),
        (
            archive_of([("a", entry()), ("./a", entry())]).into(),
            "two files of one name: a",
        ),
        (archive_of([]).into(), "takes text"),
    ];
    let checker = Checker::new(AssetForm::Text, HashFormat::Sha256);
    for (value, expected) in cases {
        let said = checker.note(value.clone()).unwrap_err();
        assert!(
            said.starts_with("'note' ") && said.contains(expected),
            "{said}"
        );
        assert!(!said.contains("hunter2"), "{said}");
        let said = checker.note(Value::secret(value)).unwrap_err();
        assert!(!said.contains(home.path().to_str().unwrap()), "{said}");
    }
}

#[test]
fn an_input_that_is_not_marked_points_to_the_mapping() {
    let (checker, given) = (Checker::of_paths(), text("a").into());
    let inputs = checker.check(&Map::new(), Map::from([("contentBase64".into(), given)]));
    let said = to_terraform(&checker.fields, &inputs.unwrap()).problems[0].to_string();
    assert!(said.starts_with("'contentBase64' must be a string, but is an asset"));
    assert!(said.contains("`--mapping`"), "{said}");
}
