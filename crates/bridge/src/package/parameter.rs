//! What a package is made from: the words of `pulumi package add`, and the value that stands for
//! them in generated SDKs and in the state.

use std::collections::BTreeSet;

use clap::Parser;
use ferrospan_property::matches_glob;
use ferrospan_provider::{Error, Result, Version};
use ferrospan_terraform::source::{Executable, InstallRequest};
use serde::{Deserialize, Serialize};

use super::PackageFlags;
use crate::mapping::{Mapping, MappingFile};

/// Which provider a package is, and which of its types it has.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Parameter {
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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) mapping: Option<Mapping>,
    /// Present if the mapping has just been read.
    #[serde(skip)]
    pub(crate) mapping_file: Option<MappingFile>,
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
    #[command(flatten)]
    flags: PackageFlags,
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
    /// Reads the words of `pulumi package add` that follow the plugin's name, and the file of
    /// `--mapping`. [`Plugin::resolve`](super::Plugin::resolve) reports the mistakes in that.
    pub fn from_arguments(words: &[String]) -> Result<Self> {
        let arguments = Arguments::try_parse_from(words).map_err(|error| {
            Error::invalid_argument(error.to_string().trim_start_matches("error: ").trim_end())
        })?;
        let Arguments {
            provider,
            version,
            flags,
            ..
        } = arguments;
        if let Some(name) = flags.include.iter().find(|it| flags.exclude.contains(it)) {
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
        let mut mapping = Mapping::default();
        mapping.has_modules = flags.modules;
        let mapping_file = flags
            .mapping
            .map(|path| MappingFile::read(&path, &mut mapping));
        Ok(Self {
            mapping_file: mapping_file.transpose()?,
            mapping: Some(mapping).filter(|it| *it != Mapping::default()),
            remote,
            local,
            includes: flags.include,
            excludes: flags.exclude,
            provider_name: flags.provider_name,
        })
    }

    /// Reads the value that an SDK or a stack has stored.
    pub fn from_value(bytes: &[u8]) -> Result<Self> {
        let mut parameter: Self = serde_json::from_slice(bytes).map_err(|error| damaged(&error))?;
        parameter.provider_name.take_if(|name| name.is_empty());
        Ok(parameter)
    }

    /// The value for `Parameterize`. Without a mapping it is the Go plugin's, byte for byte.
    pub fn to_value(&self) -> String {
        crate::go_json::to_string(self)
    }

    pub(crate) fn origin(&self) -> Result<Origin<'_>> {
        match (&self.local, &self.remote) {
            (Some(local), None) if !local.path.is_empty() => Ok(Origin::Local(&local.path)),
            (None, Some(remote)) => Ok(Origin::Remote(remote)),
            _ => Err(damaged(&"it must name either a local or a remote provider")),
        }
    }

    /// What a source is asked for: nothing, if the provider is a local file.
    pub fn install_request(&self) -> Result<Option<InstallRequest>> {
        self.remote
            .as_ref()
            .map(Remote::install_request)
            .transpose()
    }

    /// The provider's type, such as `aws`, if the provider is a local file.
    pub fn local_type(&self) -> Option<String> {
        Some(
            Executable(self.local.as_ref()?.path.clone().into())
                .release()
                .0,
        )
    }

    /// Allows only `version` of a provider from a registry, which spares asking for its versions.
    pub fn set_version(&mut self, version: &Version) {
        if let Some(remote) = &mut self.remote {
            remote.version = version.to_string();
        }
    }

    /// Fixes a remote provider to what was installed, so that every later run gets the same.
    pub(crate) fn pin(&mut self, url: String, version: String) {
        self.remote = Some(Remote { url, version });
    }

    pub(crate) fn wants(&self, terraform_name: &str) -> bool {
        let lists = |names: &[String]| names.iter().any(|it| matches_glob(it, terraform_name));
        (self.includes.is_empty() || lists(&self.includes)) && !lists(&self.excludes)
    }

    /// Puts in place of each glob the `offered` names that it fits, if there are any. Then the package
    /// has the same types whichever plugin reads the value.
    pub(super) fn expand_globs(&mut self, offered: &BTreeSet<&str>) {
        let expand = |glob: &String| {
            let fitting = offered.iter().filter(|name| matches_glob(glob, name));
            match Vec::from_iter(fitting.map(|name| (*name).to_owned())) {
                none if none.is_empty() => vec![glob.clone()],
                names => names,
            }
        };
        self.includes = self.includes.iter().flat_map(expand).collect();
        self.excludes = self.excludes.iter().flat_map(expand).collect();
        // The Go plugin refuses a name that is in both.
        let is_wanted = |name: &String| !self.excludes.contains(name);
        if self.includes.iter().any(is_wanted) {
            self.includes.retain(is_wanted);
        }
    }

    /// The names and globs given to `--include` and `--exclude`.
    pub(crate) fn filter_names(&self) -> impl Iterator<Item = &String> {
        self.includes.iter().chain(&self.excludes)
    }
}

impl Remote {
    pub(super) fn install_request(&self) -> Result<InstallRequest> {
        let address = self.url.parse().map_err(|error| {
            Error::invalid_argument(format!(
                "{error} (the path of a local provider starts with . or /)"
            ))
        })?;
        let constraints = match self.version.as_str() {
            "" => Default::default(),
            text => text.parse().map_err(Error::invalid_argument)?,
        };
        Ok(InstallRequest::new(address, constraints))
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
