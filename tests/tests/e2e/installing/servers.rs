//! What real registries and mirrors do, and OpenTofu takes.

use ferrospan_tests::Op::Create;
use ferrospan_tests::registry::{Reply, Signer};
use serde_json::json;

use super::*;

const SUMS: &str = "/files/3.9.0/SHA256SUMS";

fn fetch(sandbox: &Sandbox) -> Run {
    fetch_like_tofu(sandbox, VERSION, |_| {})
}

#[test]
fn a_password_in_a_mirrors_url_opens_its_archives_and_is_never_shown() {
    let registry = registry_of(&Zip::of_text(VERSION));
    let sandbox = sandbox_of(&registry);
    let mirror = |password| {
        format!(
            "provider_installation {{\nnetwork_mirror {{ url = \"https://me:{password}@{}/mirror/\" }}\n}}\n",
            registry.host()
        )
    };
    // `me:p@ssword` in base64.
    registry.require_token("/", "bWU6cEBzc3dvcmQ=");
    let index = "/mirror/registry.opentofu.org/hashicorp/random/3.9.0.json";
    registry.set("/moved.json", Reply::Body(registry.body(index)));
    registry.set(index, Reply::Redirect("/moved.json".into()));
    registry.configure(&sandbox, &mirror("p%40ssword"));
    fetch(&sandbox).succeeded().assert_never_says("ssword");

    registry.configure(&sandbox, &mirror("wrong-password"));
    fetch(&sandbox)
        .failed()
        .assert_says("The user and password in the URL were refused")
        .assert_never_says("wrong-password");

    // A token takes the password's place.
    registry.require_token("/mirror/", "token");
    let token = format!("credentials {:?} {{ token = \"token\" }}", registry.host());
    registry.configure(&sandbox, &(mirror("unused") + &token));
    fetch(&sandbox).succeeded();
}

#[test]
fn gzip_and_tabs_change_nothing() {
    let registry = registry_of(&Zip::of_text(VERSION));
    let sandbox = sandbox_of(&registry);
    let sums = String::from_utf8_lossy(&registry.body(SUMS))
        .replace("  ", "\t")
        .replace('\n', "\r\n");
    registry.set(
        &format!("{SUMS}.sig"),
        Reply::body(registry.signer.sign(&sums)),
    );
    registry.set(SUMS, Reply::body(sums));
    fetch(&sandbox).succeeded();

    let package = Registry::package_path(VERSION, PLATFORM);
    let archive = Registry::zip_path(VERSION, PLATFORM);
    for path in ["/v1/hashicorp/random/versions", &package, SUMS, &archive] {
        registry.set(path, Reply::gzipped(&registry.body(path)));
    }
    fetch(&sandbox).succeeded();

    for (reply, cause) in [
        (
            Reply::gzipped(&vec![b' '; 17 << 20]),
            "larger than the limit of 16 MiB",
        ),
        (
            Reply::Gzip(b"{\"not\": \"compressed\"}"[..].into()),
            "is not the gzip that it claims to be",
        ),
    ] {
        registry.set(&package, reply);
        lock(&sandbox, "random").failed().assert_says(cause);
    }
}

#[test]
fn a_key_is_read_past_stray_spaces_or_else_is_blamed_itself() {
    let registry = registry_of(&Zip::of_text(VERSION));
    let sandbox = sandbox_of(&registry);
    let list = |armour: &str| {
        registry.edit_package(VERSION, |package| {
            package["signing_keys"]["gpg_public_keys"] = json!([{ "ascii_armor": armour }]);
        });
    };
    let key = registry.signer.public_key();
    list(&format!("\n  {} ", key.replace("-----\n\n", "----- \n \n")));
    fetch(&sandbox).succeeded();
    // OpenTofu takes spaces only around the body. Inside it, they are just as harmless.
    for armour in [
        key.replace('\n', " \t\r\n"),
        format!("\n  {}", key.replace('\n', "\n  ")),
    ] {
        list(&armour);
        lock(&sandbox, "random").succeeded();
        fs::remove_file(sandbox.path(LOCK_FILE)).unwrap();
    }
    let first_line_of_body = key.lines().nth(2).unwrap();
    list(&key.replace(&format!("{first_line_of_body}\n"), ""));
    fetch(&sandbox)
        .failed()
        .assert_says("a key that the registry lists is not")
        .assert_never_says("publisher");
}

#[test]
fn a_curve_that_we_lack_is_named_with_a_way_around() {
    let brainpool = || Signer::new("brainpoolP256r1", "never");
    for signer in [brainpool(), brainpool().with_subkey("ed25519", "never")] {
        let mut registry = Registry::signed_by(signer);
        registry.publish(VERSION, &[(PLATFORM, &Zip::of_text(VERSION))]);
        let sandbox = sandbox_of(&registry);
        let run = lock(&sandbox, "random").failed();
        assert!(
            run.text()
                .to_lowercase()
                .contains("does not support the curve \"brainpool"),
            "{run}"
        );
        run.assert_says("tofu providers mirror")
            .assert_never_says("publisher");
        tofu_init(&sandbox, "hashicorp/random", VERSION, &[]).succeeded();
    }
}

#[test]
fn a_prerelease_with_a_leading_zero_is_locked_installed_and_run() {
    const PADDED: &str = "1.0.0-rc.01";
    let mut registry = Registry::new();
    registry.publish(PADDED, &[(PLATFORM, &RANDOM)]);
    registry.publish("1.0.0-rc.1", &[(PLATFORM, &Zip::of_text("another"))]);
    let project = project_of(&registry);
    fetch_like_tofu(&project, PADDED, |_| {})
        .succeeded()
        .assert_says("1.0.0-rc.01 (locked)");

    use_methods(
        &registry,
        &project,
        &format!("network_mirror {{ url = {:?} }}", registry.url("/mirror/")),
    );
    ferrospan(&project, &["lock", "random", "--version", PADDED]).succeeded();
    project.package("add", &["random", PADDED]).succeeded();
    assert!(
        project
            .path(package_folder(CACHE).replace(VERSION, PADDED))
            .is_dir()
    );
    project.program(PET);
    project.up().assert_changes(&[("pet", Create)]);
}
