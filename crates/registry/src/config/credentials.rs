//! Bearer tokens, and which host each belongs to.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Stdio;

use ferrospan_terraform::source::{Host, SourceError, SourceErrorKind};
use reqwest::header::HeaderValue;
use serde::Deserialize;

use super::{host_of, places};
use crate::environment::Environment;
use crate::hcl::Item;
use crate::{Platform, Result};

const VARIABLE_PREFIX: &str = "TF_TOKEN_";

/// A token, ready to send.
#[derive(Clone)]
pub(crate) struct Token {
    pub(crate) header: HeaderValue,
    /// Where the user put it, for when a server refuses it.
    pub(crate) source: String,
}

#[derive(Default)]
pub(crate) struct Credentials {
    tokens: BTreeMap<Host, Token>,
    helper: Option<Helper>,
}

/// A program that prints a host's token.
struct Helper {
    program: PathBuf,
    arguments: Vec<String>,
    /// Where the user named it.
    place: String,
}

impl Credentials {
    /// The token of `host`: from the environment, else a `credentials` block, else the helper.
    pub(crate) async fn token(
        &self,
        host: &Host,
        environment: &Environment,
    ) -> Result<Option<Token>> {
        let variable = environment
            .iter()
            .find(|(name, _)| host_of_variable(name).as_ref() == Some(host));
        if let Some((name, secret)) = variable {
            return Token::new(secret, name.to_owned()).map(Some);
        }
        match (self.tokens.get(host), &self.helper) {
            (None, Some(helper)) => helper.token(host).await,
            (token, _) => Ok(token.cloned()),
        }
    }

    pub(super) fn add_token(&mut self, block: &Item) -> Result<()> {
        let host = host_of(block)?;
        let token = block.find("token")?;
        let token = token.ok_or_else(|| block.error("a credentials block needs a `token`"))?;
        self.tokens
            .insert(host, Token::new(token.text()?, block.place())?);
        Ok(())
    }

    pub(super) fn set_helper(&mut self, block: &Item, environment: &Environment) -> Result<()> {
        if self.helper.is_some() {
            return Err(block.error("only one credentials_helper block is allowed"));
        }
        let arguments = block.find("args")?.map(Item::texts).transpose()?;
        let program = Helper::find(&block.key, environment).ok_or_else(|| {
            block.error("the credentials helper is not installed: put its terraform-credentials-<name> in ~/.terraform.d/plugins")
        })?;
        self.helper = Some(Helper {
            program,
            arguments: arguments.into_iter().flatten().map(str::to_owned).collect(),
            place: block.place(),
        });
        Ok(())
    }
}

impl Token {
    fn new(secret: &str, source: String) -> Result<Self> {
        let Ok(mut header) = HeaderValue::from_str(&format!("Bearer {}", secret.trim())) else {
            let problem = format!("the token from {source} must be one line of plain ASCII");
            return Err(SourceError::new(SourceErrorKind::Settings, problem));
        };
        header.set_sensitive(true);
        Ok(Self { header, source })
    }
}

impl Helper {
    async fn token(&self, host: &Host) -> Result<Option<Token>> {
        #[derive(Deserialize)]
        struct Reply {
            token: Option<String>,
        }

        let failed = |why: &str| {
            let problem = format!("{}: the credentials helper {why}", self.place);
            SourceError::new(SourceErrorKind::Settings, problem)
        };
        let output = tokio::process::Command::new(&self.program)
            .args(&self.arguments)
            .args(["get", host.as_str()])
            .stdin(Stdio::null())
            .kill_on_drop(true)
            .output()
            .await
            .map_err(|error| failed(&format!("cannot be run: {error}")))?;
        if !output.status.success() {
            let complaint = String::from_utf8_lossy(&output.stderr);
            return Err(failed(&format!("failed for {host}: {}", complaint.trim())));
        }
        let reply: Reply = serde_json::from_slice(&output.stdout)
            .map_err(|_| failed("did not print a JSON object with a \"token\""))?;
        reply
            .token
            .map(|secret| Token::new(&secret, format!("the credentials helper at {}", self.place)))
            .transpose()
    }

    fn find(name: &str, environment: &Environment) -> Option<PathBuf> {
        let program = format!("terraform-credentials-{name}");
        let platform = Platform::current().to_string();
        let versioned = format!("{program}_v");
        places::plugin_folders(environment)
            .into_iter()
            .flat_map(|folder| [folder.join(&platform), folder])
            .filter_map(|folder| fs_err::read_dir(folder).ok())
            .flatten()
            .flatten()
            .filter(|entry| {
                let name = entry.file_name();
                name.to_str()
                    .is_some_and(|name| name == program || name.starts_with(&versioned))
            })
            .map(|entry| entry.path())
            .max()
    }
}

fn host_of_variable(name: &str) -> Option<Host> {
    let host = name.strip_prefix(VARIABLE_PREFIX)?;
    host.replace("__", "-").replace('_', ".").parse().ok()
}

/// What to do when `host` wants a token and we have none.
pub(crate) fn how_to_authenticate(host: &Host) -> String {
    let block = format!("credentials \"{host}\" {{ token = \"...\" }}");
    if host.as_str().contains(':') {
        // A shell cannot set a variable with a port in its name.
        return format!("Add {block} to your CLI configuration.");
    }
    let name = host.as_str().replace('-', "__").replace('.', "_");
    format!("Set {VARIABLE_PREFIX}{name}, or add {block} to your CLI configuration.")
}
