//! Certificates and proxies.

use ferrospan_tests::registry::{Reply, Server};
use rcgen::{BasicConstraints, CertificateParams, IsCa, date_time_ymd};
use serde_json::json;

use super::*;

/// One attempt at each request, since OpenTofu would wait between them.
fn configure_without_retries(registry: &Registry, sandbox: &Sandbox) {
    let mirror = format!(
        "network_mirror {{\nurl = {:?}\ndownload_retry_count = 0\n}}",
        registry.url("/mirror/")
    );
    use_methods(registry, sandbox, &mirror);
}

#[cfg(target_os = "linux")]
#[test]
fn a_self_signed_certificate_is_trusted_when_it_is_named_and_sound() {
    let registry = registry_of(&Zip::of_text(VERSION));
    let sandbox = sandbox_of(&registry);
    configure_without_retries(&registry, &sandbox);
    let certificate = |name: &str, last_year| {
        let mut certificate = CertificateParams::new([name.to_owned()]).unwrap();
        // As `openssl req -x509` makes them.
        certificate.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        certificate.not_after = date_time_ymd(last_year, 1, 1);
        certificate
    };
    let fetch = || fetch_like_tofu(&sandbox, VERSION, |_| {});
    let name = |certificate| sandbox.write("authority.pem", registry.sign_itself(&certificate));

    name(certificate("127.0.0.1", 2100));
    fetch().succeeded();
    // The same name, but another key.
    registry.sign_itself(&certificate("127.0.0.1", 2100));
    fetch()
        .failed()
        .assert_says("name its PEM file in SSL_CERT_FILE");
    name(certificate("127.0.0.1", 2020));
    fetch().failed().assert_says("expired");
    name(certificate("other.test", 2100));
    fetch().failed().assert_says("not valid for name");
}

#[cfg(target_os = "linux")]
#[test]
fn a_folder_of_authorities_serves_and_a_missing_file_is_named() {
    let registry = registry_of(&Zip::of_text(VERSION));
    let mut sandbox = sandbox_of(&registry);
    sandbox.write("authorities/ours.crt", Server::authority());
    sandbox.set_env("SSL_CERT_DIR", sandbox.path("authorities"));
    sandbox.set_env("SSL_CERT_FILE", sandbox.path("missing.pem"));
    fetch_like_tofu(&sandbox, VERSION, |_| {})
        .succeeded()
        .assert_says("warning: SSL_CERT_FILE names nothing");
}

#[test]
fn no_proxy_exempts_what_it_does_for_opentofu() {
    let registry = registry_of(&Zip::of_text(VERSION));
    let mut sandbox = sandbox_of(&registry);
    configure_without_retries(&registry, &sandbox);
    // The label is too long for DNS, so going around the proxy fails without leaving this machine.
    let host = format!("{}.corp.example", "a".repeat(64));
    let archives =
        json!({ "archives": { PLATFORM: { "url": format!("https://{host}:8443/a.zip") } } });
    registry.set(
        "/mirror/registry.opentofu.org/hashicorp/random/3.9.0.json",
        Reply::body(archives.to_string()),
    );
    for (exceptions, is_proxied) in [
        ("*.corp.example", false),
        (&format!("other.example, {host}:8443"), false),
        (&format!("{host}:443,*.{host},orp.example"), true),
    ] {
        sandbox.set_env("NO_PROXY", exceptions);
        fetch_like_tofu(&sandbox, VERSION, |run| {
            let requests = registry.take_requests();
            let tunnels = requests.iter().filter(|it| it.target.starts_with(&host));
            assert_eq!(
                tunnels.count(),
                usize::from(is_proxied),
                "{exceptions}\n{run}"
            );
        })
        .failed()
        .assert_says(&host);
    }
}
