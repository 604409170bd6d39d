//! What a package is made from: the words of `pulumi package add`, and the value that stands for
//! them in generated SDKs and in the state.

use clap::Parser;
use ferrospan_provider::{Error, Result};
use serde::{Deserialize, Serialize};

/// The parameter value. Its JSON form is the Go plugin's, byte for byte.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct Parameter {
    #[serde(skip_serializing_if = "Option::is_none")]
    remote: Option<Remote>,
    #[serde(skip_serializing_if = "Option::is_none")]
    local: Option<Local>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    includes: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    excludes: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) provider_name: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Remote {
    /// The provider's address.
    pub(crate) url: String,
    /// A constraint until the provider is installed, and then the version that was chosen.
    pub(crate) version: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Local {
    path: String,
}

pub(crate) enum Origin<'a> {
    Local(&'a str),
    Remote(&'a Remote),
}

/// Use a Terraform or OpenTofu provider as a Pulumi package.
#[derive(Parser)]
#[command(
    no_binary_name = true,
    override_usage = "pulumi package add <plugin> -- <PROVIDER> [VERSION] [OPTIONS]"
)]
struct Arguments {
    /// An address such as hashicorp/random, or the path of an executable, starting with . or /
    provider: String,
    /// A version or a constraint, such as "~> 3.6". The default is the newest
    version: Option<String>,
    /// Only these resources, data sources and functions, by their Terraform names
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    include: Vec<String>,
    /// All but these
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    exclude: Vec<String>,
    /// The package's name, in place of the provider's
    #[arg(long, value_name = "NAME")]
    provider_name: Option<String>,
    #[command(flatten)]
    _docs: DocFlags,
}

/// The Go plugin's flags for fetching documentation. A `Pulumi.yaml` may replay them, so they are
/// accepted. Our descriptions always come from the provider itself.
#[derive(clap::Args)]
struct DocFlags {
    #[arg(long = "fullDocs", hide = true, num_args = 0..=1, require_equals = true)]
    _full_docs: Option<Option<bool>>,
    #[arg(long = "upstreamRepoPath", hide = true)]
    _upstream_repo_path: Option<String>,
    #[arg(long = "indexDocOutDir", hide = true)]
    _index_doc_out_dir: Option<String>,
}

impl Parameter {
    pub(crate) fn from_arguments(words: &[String]) -> Result<Self> {
        let arguments = Arguments::try_parse_from(words).map_err(|error| {
            Error::invalid_argument(error.to_string().trim_start_matches("error: ").trim_end())
        })?;
        let Arguments {
            provider,
            version,
            include,
            exclude,
            provider_name,
            ..
        } = arguments;
        if let Some(name) = include.iter().find(|name| exclude.contains(name)) {
            let problem = format!("{name} is in both --include and --exclude. Remove it from one");
            return Err(Error::invalid_argument(problem));
        }
        let (remote, local) = match (provider.starts_with(['.', '/']), version) {
            (true, None) => (None, Some(Local { path: provider })),
            (true, Some(version)) => {
                return Err(Error::invalid_argument(format!(
                    "the local provider {provider} takes no version, but '{version}' follows it. Remove that"
                )));
            }
            (false, version) => (
                Some(Remote {
                    url: provider,
                    version: version.unwrap_or_default(),
                }),
                None,
            ),
        };
        Ok(Self {
            remote,
            local,
            includes: include,
            excludes: exclude,
            provider_name,
        })
    }

    pub(crate) fn from_value(bytes: &[u8]) -> Result<Self> {
        let mut parameter: Self = serde_json::from_slice(bytes).map_err(|error| damaged(&error))?;
        parameter.provider_name.take_if(|name| name.is_empty());
        Ok(parameter)
    }

    pub(crate) fn to_value(&self) -> String {
        crate::go_json::to_string(self)
    }

    pub(crate) fn origin(&self) -> Result<Origin<'_>> {
        match (&self.local, &self.remote) {
            (Some(local), None) if !local.path.is_empty() => Ok(Origin::Local(&local.path)),
            (None, Some(remote)) => Ok(Origin::Remote(remote)),
            _ => Err(damaged(&"it must name either a local or a remote provider")),
        }
    }

    /// Fixes a remote provider to what was installed, so that every later run gets the same.
    pub(crate) fn pin(&mut self, url: String, version: String) {
        self.remote = Some(Remote { url, version });
    }

    pub(crate) fn wants(&self, terraform_name: &str) -> bool {
        let lists = |names: &[String]| names.iter().any(|name| name == terraform_name);
        (self.includes.is_empty() || lists(&self.includes)) && !lists(&self.excludes)
    }

    /// The names given to `--include` and `--exclude`.
    pub(crate) fn filter_names(&self) -> impl Iterator<Item = &String> {
        self.includes.iter().chain(&self.excludes)
    }
}

fn damaged(problem: &dyn std::fmt::Display) -> Error {
    Error::invalid_argument(format!(
        "the package's stored parameter is damaged: {problem}. Run `pulumi install` to generate its SDK again"
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Result<Parameter> {
        Parameter::from_arguments(&Vec::from_iter(line.split_whitespace().map(String::from)))
    }

    #[test]
    fn the_value_is_the_go_plugins() {
        let local =
            parse("--fullDocs --include b,a ./x&y --provider-name=bar --include b --exclude c")
                .unwrap();
        let value = r#"{"local":{"path":"./x\u0026y"},"includes":["b","a","b"],"excludes":["c"],"providerName":"bar"}"#;
        assert_eq!(local.to_value(), value);
        assert_eq!(Parameter::from_value(value.as_bytes()).unwrap(), local);

        let mut remote = parse("Backblaze/b2 >0.8").unwrap();
        remote.pin("example.test/backblaze/b2".into(), "0.8.9".into());
        assert_eq!(
            remote.to_value(),
            r#"{"remote":{"url":"example.test/backblaze/b2","version":"0.8.9"}}"#
        );
    }

    #[test]
    fn bad_arguments_are_explained() {
        for (line, cause) in [
            ("", "<PROVIDER>"),
            ("./x 1.0.0", "takes no version"),
            ("a/b 1 2", "unexpected argument '2'"),
            ("a/b --inclde x", "'--include'"),
            ("a/b --include x --exclude x", "x is in both"),
        ] {
            let error = parse(line).unwrap_err();
            assert!(error.message().contains(cause), "{error}");
        }
    }
}
