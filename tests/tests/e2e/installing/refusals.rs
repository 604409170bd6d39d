//! Packages that must not be installed. Each refusal gives its cause, and leaves nothing in the cache.

use ferrospan_tests::registry::{Reply, Signer};
use serde_json::json;

use super::*;

#[track_caller]
fn assert_refused(sandbox: &Sandbox, address: &str, cause: &str) {
    let run = start(sandbox, address).failed();
    run.assert_says(cause).assert_never_says("presigned-secret");
    assert_eq!(
        run.stderr.lines().count(),
        2,
        "a cause, then what to do\n{run}"
    );
    assert_eq!(cached_files(sandbox), [] as [PathBuf; 0]);
}

#[test]
fn a_download_that_is_not_what_was_published() {
    let zip = Zip::of_text(VERSION);
    let registry = registry_of(&zip);
    let mut sandbox = sandbox_of(&registry);
    sandbox.set_env("TF_PROVIDER_DOWNLOAD_RETRY", "0");
    let mirror = format!(
        "provider_installation {{ network_mirror {{ url = {:?} }} }}",
        registry.url("/mirror")
    );
    for settings in ["", &mirror] {
        registry.configure(&sandbox, settings);
        for (reply, cause) in [
            (Reply::CutShort(zip.0.clone()), "was cut short after"),
            (Reply::body(&zip.0[..100]), "cut short or altered"),
            (
                Reply::Body(Zip::of_text("altered").0),
                &format!("its source lists zh:{}", zip.sha256()),
            ),
            (Reply::Length(3 << 30), "larger than the limit of 2048 MiB"),
            (Reply::Status(404), ".zip does not exist"),
            (Reply::Status(403), "No token is sent for a package's files"),
        ] {
            registry.set(&Registry::zip_path(VERSION, PLATFORM), reply);
            assert_refused(&sandbox, "random", cause);
        }
    }
}

#[test]
fn a_signed_archive_that_is_not_safe_or_not_a_provider() {
    let executable = ("terraform-provider-random", &b"x"[..]);
    let mut huge = Zip::of(&[executable, ("a", b"x")]).0.to_vec();
    for at in 0..huge.len() {
        if huge[at..].starts_with(b"PK\x01\x02") {
            // The unpacked size in the archive's directory.
            huge[at + 24..at + 28].copy_from_slice(&(3_u32 << 30).to_le_bytes());
        }
    }
    let mut registry = Registry::new();
    let sandbox = sandbox_of(&registry);
    for (zip, cause) in [
        (
            Zip::of(&[executable, ("../escaped", b"x")]),
            "\"../escaped\" would land outside its folder",
        ),
        (Zip(huge.into()), "unpacks to more than the limit of 4 GiB"),
        (
            Zip::of(&[("bin/terraform-provider-random", b"x")]),
            "holds no terraform-provider-random",
        ),
    ] {
        registry.publish(VERSION, &[(PLATFORM, &zip)]);
        assert_refused(&sandbox, "random", cause);
    }
}

#[test]
fn a_release_that_its_publisher_did_not_sign() {
    let (zip, altered) = (Zip::of_text(VERSION), Zip::of_text("altered"));
    let mut registry = Registry::new();
    let stranger = Signer::new("ed25519", "never");
    let (sums, signature) = ("/files/3.9.0/SHA256SUMS", "/files/3.9.0/SHA256SUMS.sig");
    let text = |registry: &Registry| String::from_utf8(registry.body(sums).to_vec()).unwrap();
    let swap_package = |registry: &Registry| {
        registry.set(
            &Registry::zip_path(VERSION, PLATFORM),
            Reply::Body(altered.0.clone()),
        );
        registry.edit_package(VERSION, |package| {
            package["shasum"] = json!(altered.sha256())
        });
    };
    let mut check = |cause: &str, spoil: &dyn Fn(&Registry)| {
        registry.publish(VERSION, &[(PLATFORM, &zip)]);
        spoil(&registry);
        let sandbox = sandbox_of(&registry);
        assert_refused(&sandbox, &registry.address(), cause);
        assert_eq!(registry.take_downloads(), 0);
        tofu_init(&sandbox, &registry.address(), VERSION, &[])
            .failed()
            .assert_says("Failed to install provider");
        registry.take_requests();
    };

    check("not the one in the publisher's list", &swap_package);
    check("matches none of the registry's keys", &|registry| {
        swap_package(registry);
        registry.set(
            sums,
            Reply::body(text(registry).replace(&zip.sha256(), &altered.sha256())),
        );
    });
    check("matches none of the registry's keys", &|registry| {
        registry.set(signature, Reply::body(stranger.sign(&text(registry))));
    });
    check("not a binary OpenPGP signature", &|registry| {
        registry.set(signature, Reply::body("<html>"))
    });
    check("lists no key", &|registry| {
        registry.edit_package(VERSION, |package| {
            package["signing_keys"]["gpg_public_keys"] = json!([])
        });
    });
    check("has been revoked", &|registry| {
        registry.signer.revoke();
        let keys = json!([{ "ascii_armor": registry.signer.public_key() }]);
        registry.edit_package(VERSION, |package| {
            package["signing_keys"]["gpg_public_keys"] = keys
        });
    });
}

#[test]
fn weak_signatures_warn_unless_the_user_forbids_them() {
    let (expiry, validation) = (
        "OPENTOFU_ENFORCE_GPG_EXPIRATION",
        "OPENTOFU_ENFORCE_GPG_VALIDATION",
    );
    let key = |lifetime| Signer::new("ed25519", lifetime);
    for (signer, listed, weakness) in [
        (
            Signer::new("rsa2048", "50y").with_subkey("rsa2048", "50y"),
            true,
            None,
        ),
        (key("1y"), true, Some((expiry, "has expired"))),
        (
            key("never").with_subkey("ed25519", "1y"),
            true,
            Some((expiry, "has expired")),
        ),
        (key("never"), false, Some((validation, "no key"))),
    ] {
        let mut registry = Registry::signed_by(signer);
        registry.publish(VERSION, &[(PLATFORM, &Zip::of_text(VERSION))]);
        if !listed {
            registry.edit_package(VERSION, |package| {
                package["signing_keys"]["gpg_public_keys"] = json!(null)
            });
        }
        let mut sandbox = sandbox_of(&registry);
        tofu_init(&sandbox, "hashicorp/random", VERSION, &[]).succeeded();
        let run = lock(&sandbox, "random").succeeded();
        let Some((variable, words)) = weakness else {
            run.assert_never_says("warning");
            continue;
        };
        run.assert_says("warning: ").assert_says(words);
        sandbox.set_env(variable, "true");
        assert_refused(&sandbox, "random", words);
    }
}

#[test]
fn a_provider_version_or_platform_that_is_not_on_offer() {
    let zip = Zip::of_text(VERSION);
    let mut registry = Registry::new();
    let sandbox = sandbox_of(&registry);
    registry.publish("3.8.0", &[(PLATFORM, &zip)]);
    assert_refused(
        &sandbox,
        "radnom",
        "hashicorp/radnom is not in its registry",
    );
    assert_refused(
        &sandbox,
        "random",
        "matches \"3.9.0\"\nThe newest on offer are 3.8.0.",
    );

    registry.publish(VERSION, &[("plan9_386", &zip)]);
    assert_refused(
        &sandbox,
        "random",
        &format!("there is no package for {PLATFORM}"),
    );

    registry.publish(VERSION, &[(PLATFORM, &zip)]);
    registry.edit_package(VERSION, |package| package["protocols"] = json!(["4"]));
    assert_refused(&sandbox, "random", "plugin protocol 4, not 5 or 6");

    registry.set(
        "/.well-known/terraform.json",
        Reply::body("<html>Please sign in</html>"),
    );
    assert_refused(
        &sandbox,
        &registry.address(),
        "is not the JSON that was expected",
    );
}
