//! The CLI configuration and its variables, as people really write them.

use ferrospan_tests::Op::Create;
use ferrospan_tests::registry::Reply;

use super::*;

/// Each on a line of its own, with a value that must never be shown.
const MISTAKES: [&str; 5] = [
    r#"credentials "https://app.terraform.io" { token = "s3cret" }"#,
    r#"credentials "my_s3cret.example.com" { token = "s3cret" }"#,
    r#"host "my_s3cret.example.com" { services = {} }"#,
    r#"credentials_helper "s3cret" { args = ["s3cret"] }"#,
    "plugin_cache_dir = $HOME/s3cret",
];

#[test]
fn a_mistake_outside_provider_installation_stops_no_install() {
    let registry = registry_of(&Zip::of_text(VERSION));
    let mut sandbox = sandbox_of(&registry);
    sandbox.set_env("TF_REGISTRY_CLIENT_TIMEOUT", "30s");
    // A file each, since OpenTofu drops the whole of one with a syntax error.
    for (number, mistake) in MISTAKES.iter().enumerate() {
        sandbox.write(format!("home/.terraform.d/{number}.tfrc"), mistake);
    }
    let run = fetch_like_tofu(&sandbox, VERSION, |_| {}).succeeded();
    for number in 0..MISTAKES.len() {
        run.assert_says(&format!("{number}.tfrc:1: "));
    }
    run.assert_says("warning: TF_REGISTRY_CLIENT_TIMEOUT is ignored")
        .assert_never_says("s3cret");
}

#[test]
fn a_cached_provider_runs_past_any_mistake_and_pulumi_shows_each() {
    let registry = registry_of(&RANDOM);
    let mut project = project_of(&registry);
    project.package("add", &["random", VERSION]).succeeded();
    project.program(PET);

    registry.unplug();
    registry.configure(&project, &MISTAKES.join("\n"));
    project.write(
        "home/.terraform.d/credentials.tfrc.json",
        r#"{"credentials": s3cret"#,
    );
    let numbers = [
        "TF_REGISTRY_CLIENT_TIMEOUT",
        "TF_REGISTRY_DISCOVERY_RETRY",
        "TF_PROVIDER_DOWNLOAD_RETRY",
    ];
    for variable in numbers
        .into_iter()
        .chain(["TF_PLUGIN_CACHE_DIR", "SSL_CERT_FILE"])
    {
        project.set_env(variable, "30s");
    }
    let up = project.up();
    up.assert_changes(&[("pet", Create)])
        .assert_never_says("s3cret");
    for line in 1..=MISTAKES.len() {
        up.assert_says(&format!(".tofurc:{line}: "));
    }
    for place in numbers
        .into_iter()
        .chain(["TF_PLUGIN_CACHE_DIR", "credentials.tfrc.json:1: "])
    {
        up.assert_says(place);
        assert!(up.messages("warning").concat().contains(place), "{up}");
    }
}

#[test]
fn a_syntax_error_never_sends_a_mirrors_provider_to_the_registry() {
    let registry = registry_of(&Zip::of_text(VERSION));
    let sandbox = sandbox_of(&registry);
    let mirror = format!(
        "provider_installation {{\nnetwork_mirror {{ url = {:?} }}\n}}",
        registry.url("/mirror/")
    );
    registry.configure(&sandbox, &format!("plugin_cache_dir = $HOME/x\n{mirror}"));
    lock(&sandbox, "random")
        .succeeded()
        .assert_says(".tofurc:1: ");
    let requests = registry.take_requests();
    assert!(requests[0].target.starts_with("/mirror/"), "{requests:?}");

    registry.configure(&sandbox, &mirror.replace('"', ""));
    lock(&sandbox, "random").failed().assert_says(".tofurc:2: ");
    assert_eq!(registry.take_requests(), []);
}

#[test]
fn a_heredoc_reaches_the_credentials_helper_as_it_does_from_opentofu() {
    let registry = registry_of(&Zip::of_text(VERSION));
    registry.require_token("/v1/", "from-a-heredoc");
    let sandbox = sandbox_of(&registry);
    let helper = "home/.terraform.d/plugins/terraform-credentials-echo";
    sandbox.write(
        helper,
        "#!/bin/sh\nprintf '%s|' \"$1\" \"$2\" > \"$HOME/arguments\"\necho \"$1\"\n",
    );
    sandbox
        .run("chmod", &["+x", &format!("../{helper}")])
        .succeeded();
    let arguments =
        "<<JSON\n{\"token\": \"from-a-heredoc\"}\nJSON\n, <<-TEXT\n    a\n  b\n  TEXT\n";
    registry.configure(
        &sandbox,
        &format!("credentials_helper \"echo\" {{ args = [{arguments}] }}"),
    );
    fetch_like_tofu(&sandbox, VERSION, |_| {
        let file = sandbox.path("home/arguments");
        assert_eq!(
            fs::read_to_string(&file).unwrap(),
            "{\"token\": \"from-a-heredoc\"}\n|  a\nb\n|"
        );
        fs::remove_file(file).unwrap();
    })
    .succeeded();
}

#[test]
fn retry_counts_and_the_timeout_are_those_of_opentofu() {
    let zip = Zip::of_text(VERSION);
    let registry = registry_of(&zip);
    let mut sandbox = sandbox_of(&registry);
    let attempts = |sandbox: &Sandbox, path: &str, expected| {
        fetch_like_tofu(sandbox, VERSION, |run| {
            let requests = registry.take_requests();
            let made = requests.iter().filter(|it| it.target.starts_with(path));
            assert_eq!(made.count(), expected, "{run}");
        })
        .failed()
    };

    let archive = Registry::zip_path(VERSION, PLATFORM);
    registry.set(&archive, Reply::Status(503));
    sandbox.set_env("TF_PROVIDER_DOWNLOAD_RETRY", "1");
    attempts(&sandbox, &archive, 2);
    let mirror = format!("network_mirror {{\nurl = {:?}", registry.url("/mirror/"));
    for method in ["direct {", &mirror] {
        use_methods(
            &registry,
            &sandbox,
            &format!("{method}\ndownload_retry_count = 0\n}}"),
        );
        attempts(&sandbox, &archive, 1);
    }

    let package = Registry::package_path(VERSION, PLATFORM);
    registry.set(&package, Reply::Silence);
    registry.configure(
        &sandbox,
        "registry_protocols {\nretry_count = 0\nrequest_timeout_seconds = 2\n}",
    );
    attempts(&sandbox, &package, 1).assert_says("timed out");

    registry.set(&package, Reply::Status(503));
    registry.configure(&sandbox, "registry_protocols { retry_count = 0 }");
    sandbox.set_env("TF_REGISTRY_DISCOVERY_RETRY", "1");
    attempts(&sandbox, &package, 2);
}
