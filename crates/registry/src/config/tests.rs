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
            .methods(&address.parse().unwrap(), &self.environment);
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
    path    = "/mirror"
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
  "filesystem_mirror": [{"path": "/mirror", "include": ["example.com/*/*", "hashicorp/*"], "exclude": ["hashicorp/aws"]}],
  "network_mirror": {"url": "https://mirror.example.com/all"},
  "direct": [{"exclude": ["*/*"]}]
}]}"#;

#[test]
fn patterns_choose_the_methods_in_order() {
    let from_windows = format!("\u{feff}# Ours\r\n{}", INSTALLATION.replace('\n', "\r\n"));
    for text in [INSTALLATION, INSTALLATION_AS_JSON, &from_windows] {
        let home = Home::new(&[(".tofurc", text)], &[]);
        let (folder, server) = (
            "the mirror /mirror",
            "the mirror https://mirror.example.com/all",
        );
        assert_eq!(home.methods("random"), [folder, server]);
        assert_eq!(home.methods("aws"), [server]);
        assert_eq!(
            home.methods("example.com/a/b"),
            [folder, server, "its registry"]
        );
        let config = home.load().unwrap();
        assert_eq!(
            config.dev_override(&"acme/dns".parse().unwrap()),
            Some(Path::new("/build"))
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
        ("xdg/opentofu/tofurc", r#"plugin_cache_dir = "/xdg$""#),
    ];
    let xdg = ("XDG_CONFIG_HOME", "~/xdg");
    for (files, variable, expected) in [
        (&files[..], xdg, "~/tofu"),
        (&files[1..], xdg, "~/terraform"),
        (&files[2..], xdg, "/xdg$"),
        (
            &files[..],
            ("TF_CLI_CONFIG_FILE", "~/.terraformrc"),
            "~/terraform",
        ),
        (
            &files[..],
            ("TF_PLUGIN_CACHE_DIR", "/variable"),
            "/variable",
        ),
    ] {
        let home = Home::new(files, &[variable]);
        assert_eq!(
            home.shorten(home.load().unwrap().plugin_cache.unwrap().display()),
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
fn a_bad_setting_is_named_with_its_line() {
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
            "2: \"hashicorp/a*\" is not a pattern",
        ),
        (
            method("") + &method(""),
            "3: only one provider_installation",
        ),
        (
            "credentials \"a.com\" { token = secret }".into(),
            "1: `token` must be a string in double quotes",
        ),
        (
            "credentials \"https://a.com\" {}".into(),
            "1: \"https://a.com\" is not a host",
        ),
    ] {
        let home = Home::new(&[(".tofurc", &text)], &[]);
        let message = home.shorten(home.load().err().unwrap());
        assert!(
            message.starts_with(&format!("~/.tofurc:{expected}")),
            "{message}"
        );
    }
}

#[test]
fn a_misspelt_setting_draws_a_warning() {
    let home = Home::new(
        &[(
            ".tofurc",
            "disable_checkpoint = true\nprovider_instalation {}",
        )],
        &[],
    );
    home.load().unwrap();
    assert_eq!(
        home.shorten(home.warnings.lock().unwrap().concat()),
        "~/.tofurc:2: `provider_instalation` is not a setting, and is ignored"
    );
}
