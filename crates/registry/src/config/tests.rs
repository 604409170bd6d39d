use std::sync::{Arc, Mutex};

use tempfile::TempDir;

use super::*;

/// A home folder, and the variables beside `HOME`.
struct Home {
    folder: TempDir,
    environment: Environment,
    warnings: Arc<Mutex<Vec<String>>>,
}

impl Home {
    fn new(files: &[(&str, &str)], variables: &[(&str, &str)]) -> Self {
        let folder = TempDir::new().unwrap();
        for (name, text) in files {
            let path = folder.path().join(name);
            fs_err::create_dir_all(path.parent().unwrap()).unwrap();
            fs_err::write(&path, text).unwrap();
            crate::unix::set_executable(&path, true).unwrap();
        }
        let home = folder.path().to_str().unwrap();
        let variables = [("HOME", "~"), ("XDG_DATA_DIRS", "~/shared")]
            .iter()
            .chain(variables);
        let environment =
            Environment::new(variables.map(|&(name, value)| (name, value.replace('~', home))));
        Self {
            folder,
            environment,
            warnings: Arc::default(),
        }
    }

    fn load(&self) -> Result<Config> {
        let warnings = Arc::clone(&self.warnings);
        let progress = Progress::new(move |event| warnings.lock().unwrap().push(event.to_string()));
        Config::load(&self.environment, &progress)
    }

    fn shorten(&self, text: impl ToString) -> String {
        text.to_string()
            .replace(self.folder.path().to_str().unwrap(), "~")
    }

    fn methods(&self, address: &str) -> Vec<String> {
        let methods = self
            .load()
            .unwrap()
            .methods(&address.parse().unwrap(), &self.environment)
            .unwrap();
        methods.iter().map(|method| self.shorten(method)).collect()
    }

    async fn token(&self, host: &str) -> Option<String> {
        let credentials = self.load().unwrap().credentials;
        let token = credentials
            .token(&host.parse().unwrap(), &self.environment)
            .await
            .unwrap();
        token.map(|token| token.header.to_str().unwrap().replace("Bearer ", ""))
    }
}

const INSTALLATION: &str = r#"
provider_installation {
  dev_overrides {
    "Acme/dns" = "/build"
  }
  filesystem_mirror {
    path    = "/"
    include = ["example.com/*/*", "hashicorp/*"]
    exclude = ["hashicorp/aws"]
  }
  network_mirror { url = "https://user:secret@mirror.example.com/all?key=secret" }
  direct {
    exclude = ["*/*"]
  }
}"#;

const INSTALLATION_AS_JSON: &str = r#"{"provider_installation": [{
  "dev_overrides": {"acme/dns": "/build"},
  "filesystem_mirror": [{"path": "/", "include": ["example.com/*/*", "hashicorp/*"], "exclude": ["hashicorp/aws"]}],
  "network_mirror": {"url": "https://mirror.example.com/all"},
  "direct": [{"exclude": ["*/*"]}]
}]}"#;

#[test]
fn patterns_choose_the_methods_in_order() {
    let from_windows = format!("\u{feff}# Ours\r\n{}", INSTALLATION.replace('\n', "\r\n"));
    for text in [INSTALLATION, INSTALLATION_AS_JSON, &from_windows] {
        let home = Home::new(&[(".tofurc", text)], &[]);
        let (folder, server) = ("the mirror /", "the mirror https://mirror.example.com/all");
        assert_eq!(home.methods("random"), [folder, server]);
        assert_eq!(home.methods("aws"), [server]);
        assert_eq!(
            home.methods("example.com/a/b"),
            [folder, server, "its registry"]
        );
        let config = home.load().unwrap();
        assert_eq!(
            config
                .dev_override(&"acme/dns".parse().unwrap())
                .unwrap()
                .folder,
            Path::new("/build")
        );
        assert!(home.warnings.lock().unwrap().is_empty());
    }
}

#[test]
fn a_provider_in_an_implied_mirror_is_not_looked_up() {
    let file = ".terraform.d/plugins/registry.opentofu.org/acme/dns/1.0.0/linux_amd64/terraform-provider-dns";
    let home = Home::new(&[(file, "")], &[]);
    assert_eq!(
        home.methods("acme/dns"),
        ["the mirror ~/.terraform.d/plugins"]
    );
    assert_eq!(home.methods("random"), ["its registry"]);
}

#[test]
fn the_first_configuration_file_that_exists_is_read() {
    let files = [
        (".tofurc", r#"plugin_cache_dir = "$HOME/tofu""#),
        (".terraformrc", r#"plugin_cache_dir = "${HOME}/terraform""#),
        ("xdg/opentofu/tofurc", r#"plugin_cache_dir = "$HOME/xdg$""#),
    ];
    let xdg = ("XDG_CONFIG_HOME", "~/xdg");
    for (files, variable, expected) in [
        (&files[..], xdg, "~/tofu"),
        (&files[1..], xdg, "~/terraform"),
        (&files[2..], xdg, "~/xdg$"),
        (
            &files[..],
            ("TF_CLI_CONFIG_FILE", "~/.terraformrc"),
            "~/terraform",
        ),
        (
            &files[..],
            ("TF_PLUGIN_CACHE_DIR", "~/variable"),
            "~/variable",
        ),
    ] {
        let home = Home::new(files, &[variable]);
        fs_err::create_dir(home.folder.path().join(&expected[2..])).unwrap();
        assert_eq!(
            home.shorten(home.load().unwrap().plugin_cache().unwrap().display()),
            expected
        );
    }
}

#[tokio::test]
async fn a_token_comes_from_the_environment_then_the_files_then_the_helper() {
    let tofurc = r#"
        credentials "my-host.example.com" { token = "shadowed" }
        credentials "Block.example.com" { token = "block" }
        credentials_helper "echo" { args = ["helper"] }"#;
    let helper =
        "#!/bin/sh\n[ $3 = none.example.com ] && echo {} || echo \"{\\\"token\\\": \\\"$*\\\"}\"";
    let files = [
        (".tofurc", tofurc),
        (
            ".terraform.d/credentials.tfrc.json",
            r#"{"credentials": {"login.example.com": {"token": "login"}}}"#,
        ),
        (".terraform.d/plugins/terraform-credentials-echo", helper),
    ];
    let home = Home::new(&files, &[("TF_TOKEN_my__host_example_com", "variable\n")]);
    for (host, expected) in [
        ("my-host.example.com", Some("variable")),
        ("block.example.com", Some("block")),
        ("login.example.com", Some("login")),
        (
            "block.example.com:8443",
            Some("helper get block.example.com:8443"),
        ),
        ("none.example.com", None),
    ] {
        assert_eq!(home.token(host).await.as_deref(), expected);
    }
}

#[test]
fn a_broken_installation_block_is_an_error_with_its_line() {
    let method = |text| format!("provider_installation {{\n{text}\n}}");
    for (text, expected) in [
        (
            method("filesystem_mirror {}"),
            "2: filesystem_mirror needs a `path`",
        ),
        (
            method("network_mirror { url = \"http://a/\" }"),
            "2: a network mirror's url must start with https://",
        ),
        (
            method("direct { include = \"a/b\" }"),
            "2: `include` must be a list",
        ),
        (
            method("direct { include = [\"hashicorp/a*\"] }"),
            "2: each entry of `include` must be",
        ),
        (
            method("") + &method(""),
            "3: only one provider_installation",
        ),
        (
            method("dev_overrides { \"s3cr_t\" = \"a\" }"),
            "2: expected \"[host/]namespace/name\"",
        ),
        (method("direct { include = s3cr_t }"), "2: expected a value"),
        (format!("a = s3cr_t {}", method("")), "1: expected a value"),
        (
            r#"{"a": s3cr_t, "provider_installation": {}}"#.into(),
            "1: expected a value",
        ),
        (
            method("").chars().flat_map(|c| [c, '\0']).collect(),
            "1: this is not UTF-8",
        ),
    ] {
        let home = Home::new(&[(".tofurc", &text)], &[]);
        let message = home.shorten(home.load().err().unwrap());
        assert!(
            message.starts_with(&format!("~/.tofurc:{expected}")) && !message.contains("s3cr_t"),
            "{message}"
        );
    }
}

#[tokio::test]
async fn any_other_mistake_costs_a_warning_and_only_its_own_setting() {
    for mistake in [
        "s3cr_t {}",
        "s3cr_t",
        "}",
        "plugin_cache_dir = $HOME/s3cr_t",
        "plugin_cache_dir = \"/s3cr_t\"",
        "plugin_cache_dir = [\"s3cr_t\"]",
        "credentials = \"s3cr_t\"",
        "credentials { s3cr_t = 1 }",
        "credentials \"https://me:s3cr_t@a.com\" { token = \"a\" }",
        "credentials \"a.com\" { token = s3cr_t }",
        "credentials \"a.com\" { token = \"s3cr_t }",
        "credentials \"a.com\" { token = \"s3cr_t\\nb\" }",
        "credentials \"a.com\" { s3cr_t = \"a\" }",
        "credentials \"a.com\" { token = \"s3cr_t\"",
        "credentials_helper \"s3cr_t\" {}",
        "host \"s3cr_t.com\" {}",
        "host \"a.com\" { services = { \"providers.v1\" = \"https://[s3cr_t\" } }",
        "registry_protocols { retry_count = \"s3cr_t\" }",
    ] {
        let text = format!(
            "disable_checkpoint = true\n{mistake}\n{INSTALLATION}\ncredentials \"b.com\" {{ token = \"b\" }}"
        );
        let home = Home::new(&[(".tofurc", &text)], &[]);
        assert_eq!(
            home.methods("aws"),
            ["the mirror https://mirror.example.com/all"]
        );
        let warnings = home.warnings.lock().unwrap().clone();
        let [warning] = &warnings[..] else {
            panic!("{mistake}: {warnings:?}")
        };
        assert!(
            warning.contains(".tofurc:2") && !warning.contains("s3cr_t"),
            "{mistake}: {warning}"
        );
        assert_eq!(home.token("b.com").await.as_deref(), Some("b"));
    }
}

#[test]
fn a_file_that_cannot_be_read_draws_a_warning() {
    let home = Home::new(&[(".terraform.d/folder.tfrc/file", "")], &[]);
    assert_eq!(home.methods("aws"), ["its registry"]);
    assert!(
        home.warnings
            .lock()
            .unwrap()
            .concat()
            .contains("folder.tfrc")
    );
}

#[test]
fn an_implied_mirror_that_cannot_be_read_is_not_passed_over() {
    let home = Home::new(&[(".terraform.d/plugins/file", "")], &[]);
    let host = home
        .folder
        .path()
        .join(".terraform.d/plugins/registry.opentofu.org");
    fs_err::os::unix::fs::symlink(&host, &host).unwrap();
    let config = home.load().unwrap();
    assert!(
        config
            .methods(&"aws".parse().unwrap(), &home.environment)
            .is_err()
    );
}

#[test]
fn a_variable_outranks_registry_protocols_unless_it_is_no_number() {
    let tofurc = [(
        ".tofurc",
        "registry_protocols {\n retry_count = 5\n request_timeout_seconds = \"0\"\n}",
    )];
    for (value, timeout, retries) in [
        ("", None, 5),
        ("30s", None, 5),
        ("-1", None, 5),
        (" 3", Some(3), 3),
    ] {
        let variables = [
            ("TF_REGISTRY_CLIENT_TIMEOUT", value),
            ("TF_REGISTRY_DISCOVERY_RETRY", value),
        ];
        let patience = Home::new(&tofurc, &variables).load().unwrap().patience;
        assert_eq!(patience.timeout().map(|it| it.as_secs()), timeout);
        assert_eq!(patience.request_retries(), retries);
    }
}
