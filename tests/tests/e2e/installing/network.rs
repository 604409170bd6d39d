//! Tokens, redirects, retries, proxies and trust.

use ferrospan_tests::registry::{PROXIED_HOST, Reply, Request, Server};

use super::*;

const DISCOVERY: &str = "/.well-known/terraform.json";
const VERSIONS: &str = "/v1/hashicorp/random/versions";

fn credentials(host: &str, token: &str) -> String {
    format!("credentials {host:?} {{ token = {token:?} }}")
}

fn with_token(requests: &[Request]) -> Vec<&str> {
    let bearing = requests.iter().filter(|request| request.token.is_some());
    bearing.map(|request| request.target.as_str()).collect()
}

#[test]
fn a_private_registry_behind_a_proxy_gets_its_token_and_its_files_do_not() {
    let registry = registry_of(&Zip::of_text(VERSION));
    registry.require_token("/v1/", "right-secret");
    let mut sandbox = sandbox_of(&registry);
    let (address, variable) = (
        format!("{PROXIED_HOST}/hashicorp/random"),
        "TF_TOKEN_my__registry_test",
    );
    start(&sandbox, &address)
        .failed()
        .assert_says("401 Unauthorized")
        .assert_says(&format!("Set {variable},"));

    sandbox.set_env(variable, "wrong-secret");
    let refused = format!("The token for {PROXIED_HOST} ({variable}) was refused");
    start(&sandbox, &address)
        .failed()
        .assert_says(&refused)
        .assert_never_says("wrong-secret");
    assert!(!sandbox.path(CACHE).exists());

    sandbox.set_env(variable, "right-secret");
    registry.take_requests();
    lock(&sandbox, &address).succeeded();
    let expected = [
        DISCOVERY,
        VERSIONS,
        &Registry::package_path(VERSION, PLATFORM),
    ];
    assert_eq!(with_token(&registry.take_requests()), expected);
    tofu_init(&sandbox, &address, VERSION, &[]).succeeded();
    assert_eq!(with_token(&registry.take_requests()), expected);
}

#[test]
fn a_token_follows_a_redirect_only_within_its_host() {
    let registry = registry_of(&Zip::of_text(VERSION));
    let sandbox = sandbox_of(&registry);
    let front = Server::start();
    registry.configure(&sandbox, &credentials(&front.host(), "secret"));
    let address = format!("{}/hashicorp/random", front.host());

    // Discovery itself leads elsewhere.
    front.set(DISCOVERY, Reply::Redirect("/moved".into()));
    front.set("/moved", Reply::Redirect(registry.url(DISCOVERY)));
    lock(&sandbox, &address).succeeded();
    assert_eq!(with_token(&front.take_requests()), [DISCOVERY, "/moved"]);

    // The service is the host's own, but sends a request elsewhere, and on again from there.
    front.set(DISCOVERY, Reply::Body(registry.body(DISCOVERY)));
    let package = Registry::package_path(VERSION, PLATFORM);
    front.set(&package, Reply::Redirect(registry.url("/hop")));
    registry.set("/hop", Reply::Redirect(package.clone()));
    lock(&sandbox, &address).succeeded();
    assert_eq!(with_token(&front.take_requests()), [DISCOVERY, &package]);
    assert_eq!(with_token(&registry.take_requests()), [] as [&str; 0]);

    front.set(
        &package,
        Reply::Redirect(format!("http://{}/", front.host())),
    );
    lock(&sandbox, &address)
        .failed()
        .assert_says("which is not encrypted");
    front.set(&package, Reply::Redirect(package.clone()));
    lock(&sandbox, &address)
        .failed()
        .assert_says("redirects more than 10 times");
}

#[test]
fn passing_failures_are_retried() {
    let zip = Zip::of_text(VERSION);
    let registry = registry_of(&zip);
    let mut sandbox = sandbox_of(&registry);
    let path = Registry::zip_path(VERSION, PLATFORM);
    registry.once(VERSIONS, Reply::Status(503));
    registry.once(&path, Reply::CutShort(zip.0));
    registry.once(&path, Reply::Status(429));
    lock(&sandbox, "random").succeeded();
    assert_eq!(registry.take_downloads(), 3);

    sandbox.set_env("TF_PROVIDER_DOWNLOAD_RETRY", "0");
    registry.once(&path, Reply::Status(503));
    lock(&sandbox, "random")
        .failed()
        .assert_says("503 Service Unavailable");
}

#[test]
fn a_server_outside_the_trust_store_is_told_nothing() {
    let registry = registry_of(&Zip::of_text(VERSION));
    let mut sandbox = sandbox_of(&registry);
    sandbox.remove_env("SSL_CERT_FILE");
    start(&sandbox, "random")
        .failed()
        .assert_says("certificate")
        .assert_says("SSL_CERT_FILE");
    assert_eq!(registry.take_requests(), []);
}
