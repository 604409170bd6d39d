//! What the other tests take on trust: a sandbox is cut off, and a server ends with its test.

use std::net::TcpStream;

use ferrospan_tests::registry::PROXIED_HOST;
use ferrospan_tests::{Plugin, Sandbox, Vault, tools};
use serde_json::json;

#[test]
fn a_sandbox_sends_a_request_for_any_registry_to_a_closed_port() {
    let sandbox = Sandbox::new();
    let proxy = sandbox.run("printenv", &["HTTPS_PROXY"]).succeeded().stdout;
    let proxy = proxy.trim().strip_prefix("http://").unwrap();
    assert!(proxy.starts_with("127.0.0.1:"));

    // No name server knows this host, so a refused connection can only be the proxy's.
    let address = format!("{PROXIED_HOST}/hashicorp/random");
    sandbox
        .run(Plugin::Ferrospan.executable(), &["lock", &address])
        .failed()
        .assert_says("Connection refused");

    let providers = format!("required_providers {{ random = {{ source = {address:?} }} }}");
    sandbox.write("project/main.tf", format!("terraform {{\n{providers}\n}}"));
    let init = sandbox.run(tools::TOFU.path().unwrap(), &["init", "-json"]);
    init.failed()
        .assert_says(&format!("proxyconnect tcp: dial tcp {proxy}"));
}

#[test]
fn vault_serves_until_it_is_dropped() {
    let vault = Vault::start();
    assert_eq!(vault.read("secret/data/app"), None);
    vault.write("secret/data/app", json!({ "data": { "a": "b" } }));
    assert_eq!(vault.read("secret/data/app").unwrap()["data"]["a"], "b");

    let settings = vault.settings();
    let address = settings["address"].as_str().unwrap();
    drop(vault);
    assert!(TcpStream::connect(address.strip_prefix("http://").unwrap()).is_err());
}
