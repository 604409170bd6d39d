use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, OnceLock};

use async_trait::async_trait;
use ferrospan_property::Token;
use futures_util::future::join_all;
use parking_lot::Mutex;
use semver::Version;

use super::schema::{add_parameter, checked_tokens};
use super::{Mode, Parameterize, SubPackage};
use crate::message::*;
use crate::{Context, Error, Provider, Result};

/// Earlier releases put an extension's tokens in its plugin's package, or mistake one for the other.
const EXTENDING_PULUMI: &str = ">=3.259.0";

/// A [`Provider`] that opens sub-packages with a [`Parameterize`], and routes each call to its own.
///
/// | | [Replacement](Self::replacement) | [Extension](Self::extension) |
/// |---|---|---|
/// | Packages in a process | One | Any number, and versions of one name side by side |
/// | Configuration | The package's own | The base provider's |
/// | A call goes to | The package, or before there is one the base | Whoever has its token |
/// | The value is in the schema at | `parameterization.parameter` | `extensionParameterization.parameter` |
///
/// Repeating a call to `Parameterize` changes nothing. It is an error to give one name and version
/// two values, or for two extensions to have one token: no call tells which version it is for.
pub struct Parameterized<P: Parameterize> {
    mode: Mode,
    plugin: String,
    base: Arc<dyn Provider>,
    /// The package that has taken the place of the base.
    replacement: OnceLock<Arc<P::Package>>,
    source: P,
    /// Held while a package opens.
    opening: tokio::sync::Mutex<()>,
    open: Mutex<OpenPackages<P::Package>>,
}

struct OpenPackages<T> {
    packages: Vec<(SubPackage, Arc<T>)>,
    /// For each token of an extension, an index into `packages`.
    owners: HashMap<String, usize>,
}

impl<P: Parameterize> Parameterized<P> {
    /// The plugin `name`, which is `base` until it is parameterized, and then is that package.
    pub fn replacement(name: impl Into<String>, base: impl Provider, source: P) -> Self {
        Self::new(Mode::Replacement, name.into(), Arc::new(base), source)
    }

    /// The plugin `name`, which is `base` and each package that it is parameterized with. Users add
    /// one with `pulumi package add <name> --extension "<arguments>"`, which needs Pulumi 3.259.
    pub fn extension(name: impl Into<String>, base: impl Provider, source: P) -> Self {
        Self::new(Mode::Extension, name.into(), Arc::new(base), source)
    }

    fn new(mode: Mode, plugin: String, base: Arc<dyn Provider>, source: P) -> Self {
        Self {
            mode,
            plugin,
            base,
            replacement: OnceLock::new(),
            source,
            opening: Default::default(),
            open: Mutex::new(OpenPackages {
                packages: Vec::new(),
                owners: HashMap::new(),
            }),
        }
    }

    /// The packages that are open, in the order of their opening.
    pub fn packages(&self) -> Vec<Arc<P::Package>> {
        let open = self.open.lock();
        open.packages.iter().map(|(_, it)| it.clone()).collect()
    }

    async fn serve(&self, context: &Context, parameters: Parameters) -> Result<SubPackage> {
        if self.mode == Mode::Extension {
            context.require_pulumi_version(EXTENDING_PULUMI).await?;
        }
        let _opening = self.opening.lock().await;
        let is_build_time = matches!(parameters, Parameters::Args(_));
        let wanted = match parameters {
            Parameters::Args(arguments) => self.source.resolve(context, arguments).await?,
            Parameters::Value {
                name,
                version,
                value,
            } => SubPackage::new(name, version, value),
        };
        if self.is_open(&wanted)? {
            return Ok(wanted);
        }
        let package = Arc::new(match is_build_time {
            true => self.source.open_resolved(context, &wanted).await?,
            false => self.source.open(context, &wanted).await?,
        });
        if let Err(error) = self.admit(context, &wanted, &package).await {
            package.shutdown().await;
            return Err(error);
        }
        Ok(wanted)
    }

    /// Fails if `wanted` cannot be opened beside those that are.
    fn is_open(&self, wanted: &SubPackage) -> Result<bool> {
        let SubPackage { name, version, .. } = wanted;
        let is_taken = self.mode == Mode::Extension && *name == self.plugin;
        if !Token::is_name(name) || name == "pulumi" || is_taken {
            return Err(Error::invalid_argument(format!(
                "'{name}' cannot name a package of the plugin {}. Choose an unused name that \
                 starts with a letter and holds only letters, digits, - and _",
                self.plugin
            )));
        }
        let open = self.open.lock();
        let mut all = open.packages.iter().map(|(package, _)| package);
        let rival = match self.mode {
            Mode::Replacement => all.next(),
            Mode::Extension => all.find(|it| (&it.name, &it.version) == (name, version)),
        };
        let problem = match (rival, self.mode) {
            (None, _) => return Ok(false),
            (Some(open), _) if open == wanted => return Ok(true),
            (Some(open), Mode::Replacement) => format!(
                "this plugin process already serves the package {} {}, and cannot be \
                 parameterized again with other arguments. Start another process for each package",
                open.name, open.version
            ),
            (Some(_), Mode::Extension) => format!(
                "there are two different extensions called {name} {version}. Give the changed one \
                 a new version"
            ),
        };
        Err(Error::failed_precondition(problem))
    }

    /// Starts to route calls to `package`, unless another has one of its tokens.
    async fn admit(
        &self,
        context: &Context,
        described: &SubPackage,
        package: &Arc<P::Package>,
    ) -> Result<()> {
        let tokens = match self.mode {
            // It gets every call, so it need not pay for its schema at each start.
            Mode::Replacement => {
                self.replacement.get_or_init(|| package.clone());
                Vec::new()
            }
            Mode::Extension => {
                let response = package.get_schema(context, request_for(described)).await?;
                checked_tokens(&response.schema, described, self.mode)?
            }
        };
        let mut open = self.open.lock();
        let claim = |token| Some((token, *open.owners.get(token)?));
        if let Some((token, owner)) = tokens.iter().find_map(claim) {
            let (name, other) = (&described.name, &open.packages[owner].0.version);
            let version = &described.version;
            let (older, newer) = (version.min(other), version.max(other));
            return Err(Error::failed_precondition(format!(
                "{name} {older} and {name} {newer} both have {token}, and Pulumi does not say which \
                 version a call is for. Use one of them in a run, or put the version in the token"
            )));
        }
        let index = open.packages.len();
        open.owners
            .extend(tokens.into_iter().map(|token| (token, index)));
        open.packages.push((described.clone(), package.clone()));
        Ok(())
    }

    fn extension_with(&self, token: &str) -> Result<Arc<dyn Provider>> {
        let open = self.open.lock();
        if let Some(owner) = open.owners.get(token) {
            return Ok(open.packages[*owner].1.clone());
        }
        let (plugin, name) = (&self.plugin, Token::parse(token).package);
        let namesakes = open.packages.iter().filter(|(it, _)| it.name == name);
        let versions: Vec<_> = namesakes.map(|(it, _)| it.version.to_string()).collect();
        Err(Error::invalid_argument(
            match versions.join(" or ").as_str() {
                "" => format!(
                    "{token} belongs to the extension {name}, which the plugin {plugin} was not told \
                 of. Add it with `pulumi package add {plugin} --extension <arguments>`"
                ),
                versions => format!(
                    "there is no {token} in {name} {versions}. Check the extension's version"
                ),
            },
        ))
    }

    /// The package whose schema is wanted, or none for the base.
    fn asked_for(
        &self,
        request: &GetSchemaRequest,
    ) -> Result<Option<(SubPackage, Arc<P::Package>)>> {
        let open = self.open.lock();
        let Some(name) = &request.subpackage_name else {
            let replacement = open.packages.first();
            return Ok(replacement
                .filter(|_| self.mode == Mode::Replacement)
                .cloned());
        };
        let version = request.subpackage_version.as_ref();
        let mut fitting = open.packages.iter().filter(|(it, _)| {
            it.name == *name && version.is_none_or(|version| it.version == *version)
        });
        let problem = match (fitting.next(), fitting.next()) {
            (Some(only), None) => return Ok(Some(only.clone())),
            (Some(_), Some(_)) => "several versions of it are open. Name one",
            (None, _) => "the plugin was not parameterized with it. Call Parameterize first",
        };
        let version = version.map(|it| format!(" {it}")).unwrap_or_default();
        Err(Error::failed_precondition(format!(
            "there is no schema for the package {name}{version}: {problem}"
        )))
    }
}

fn request_for(package: &SubPackage) -> GetSchemaRequest {
    GetSchemaRequest {
        subpackage_name: Some(package.name.clone()),
        subpackage_version: Some(package.version.clone()),
    }
}

#[async_trait]
impl<P: Parameterize> Provider for Parameterized<P> {
    /// Who has the configuration and the provider resource.
    fn inner(&self) -> Option<&dyn Provider> {
        Some(self.replacement.get().map_or(&*self.base, |it| &**it))
    }

    async fn route(&self, token: &str) -> Result<Option<Arc<dyn Provider>>> {
        let name = Token::parse(token).package;
        if self.mode == Mode::Replacement || name == self.plugin || name == "pulumi" {
            return Ok(None);
        }
        if self.extension_with(token).is_err() {
            // The engine lets a second `Construct` overtake the `Parameterize` of the first.
            drop(self.opening.lock().await);
        }
        self.extension_with(token).map(Some)
    }

    fn version(&self) -> Option<Version> {
        self.base.version()
    }

    async fn handshake(&self, context: &Context) -> Result<HandshakeResponse> {
        self.base.handshake(context).await
    }

    async fn parameterize(
        &self,
        context: &Context,
        request: ParameterizeRequest,
    ) -> Result<ParameterizeResponse> {
        let package = self.serve(context, request.parameters).await?;
        Ok(ParameterizeResponse::new(package.name, package.version))
    }

    async fn get_schema(
        &self,
        context: &Context,
        request: GetSchemaRequest,
    ) -> Result<GetSchemaResponse> {
        let Some((described, package)) = self.asked_for(&request)? else {
            return self.base.get_schema(context, request).await;
        };
        let response = package.get_schema(context, request_for(&described)).await?;
        let mut schema = response.schema;
        checked_tokens(&schema, &described, self.mode)?;
        let version = self.base.version().ok_or_else(|| {
            Error::internal("the base provider needs a version, by which SDKs find the plugin")
        })?;
        add_parameter(&mut schema, &described, self.mode, &self.plugin, &version);
        Ok(GetSchemaResponse::new(schema))
    }

    async fn cancel(&self, context: &Context) {
        join_all(self.packages().iter().map(|it| it.cancel(context))).await;
        self.base.cancel(context).await;
    }

    async fn shutdown(&self) {
        join_all(self.packages().iter().map(|it| it.shutdown())).await;
        self.base.shutdown().await;
    }
}

impl<P: Parameterize> fmt::Debug for Parameterized<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Parameterized")
            .field("plugin", &self.plugin)
            .field("mode", &self.mode)
            .finish_non_exhaustive()
    }
}
