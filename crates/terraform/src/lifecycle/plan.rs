use std::fmt;

use ferrospan_proto::tfplugin6 as wire;

use super::propose::propose;
use super::validity::{self, Versions};
use super::{Object, Resource};
use crate::diagnostic::{self, triage};
use crate::rpc::CLIENT_CAPABILITIES;
use crate::{Block, Diagnostic, Error, Path, Step, Value};

/// What it takes to bring an object in line with its configuration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Action {
    /// Nothing.
    NoOp,
    /// There is no object yet.
    Create,
    /// A change in place.
    Update,
    /// A new object. The caller plans and applies its creation, and destroys the old one.
    Replace,
}

/// The provider's answer to a configuration.
#[derive(Clone)]
#[non_exhaustive]
pub struct Plan {
    /// What applying would do.
    pub action: Action,
    /// The state that applying would give, with unknowns where the provider cannot tell yet.
    pub planned: Value,
    /// The changes that force a replacement. Empty when a tainted object is the only cause.
    pub requires_replace: Vec<Path>,
    /// The provider is built on SDKv2, which confuses null with empty and is held to fewer rules.
    pub legacy_type_system: bool,
    pub(super) prior: Option<Object>,
    pub(super) config: Value,
    pub(super) private: Vec<u8>,
    pub(super) identity: Option<wire::ResourceIdentityData>,
}

impl Plan {
    /// The object that the plan starts from.
    pub fn prior(&self) -> Option<&Object> {
        self.prior.as_ref()
    }

    /// The configuration that was planned.
    pub fn config(&self) -> &Value {
        &self.config
    }
}

impl Resource {
    /// Asks the provider what it would make of `config`, which may hold unknowns.
    pub async fn plan(
        &self,
        prior: Option<Object>,
        config: Value,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Plan, Error> {
        // Nothing of a tainted object is trusted, so its successor is planned from scratch.
        let mut basis = prior.clone().filter(|prior| !prior.tainted);
        // The Framework pairs prior and configured set elements by their place on the wire.
        basis.iter_mut().for_each(|basis| basis.state.sort_sets());
        let basis = basis.as_ref();
        let prior_state = basis.map_or(&Value::Null, |basis| &basis.state);
        let proposed = propose(self.block(), prior_state, &config);
        let mut reply = self
            .request_plan(basis, &proposed, &config, warnings)
            .await?;
        let planned = self.decode(reply.planned_state.take())?;

        if !reply.legacy_type_system || planned.entries().is_none() {
            let values = Versions {
                prior: prior_state,
                config: &config,
                planned: &planned,
            };
            Error::unless_empty(validity::violations(self.block(), values))?;
        }
        let requested = reply.requires_replace.into_iter().map(diagnostic::path);
        let requires_replace = match basis {
            Some(_) => effective_paths(self.block(), requested, prior_state, &planned)?,
            None => Vec::new(),
        };
        let action = match &prior {
            None => Action::Create,
            Some(prior) if prior.tainted || !requires_replace.is_empty() => Action::Replace,
            Some(prior) if prior.state == planned => Action::NoOp,
            Some(_) => Action::Update,
        };
        Ok(Plan {
            action,
            planned,
            requires_replace,
            legacy_type_system: reply.legacy_type_system,
            prior,
            config,
            private: reply.planned_private,
            identity: reply.planned_identity,
        })
    }

    pub(super) async fn request_plan(
        &self,
        prior: Option<&Object>,
        proposed: &Value,
        config: &Value,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<wire::plan_resource_change::Response, Error> {
        let request = wire::plan_resource_change::Request {
            type_name: self.name.clone(),
            prior_state: self.encode(prior.map_or(&Value::Null, |prior| &prior.state))?,
            proposed_new_state: self.encode(proposed)?,
            config: self.encode(config)?,
            prior_private: prior.map(|prior| prior.private.clone()).unwrap_or_default(),
            provider_meta: self.provider.meta()?,
            client_capabilities: CLIENT_CAPABILITIES,
            prior_identity: self.encode_identity(prior.and_then(|prior| prior.identity.as_ref())),
        };
        let mut reply = self.provider.call(request).await?;
        triage(std::mem::take(&mut reply.diagnostics), warnings)?;
        Ok(reply)
    }
}

/// Providers list paths that *would* force a replacement. Only those whose value changes do.
pub(super) fn effective_paths(
    block: &Block,
    requested: impl IntoIterator<Item = Path>,
    prior: &Value,
    planned: &Value,
) -> Result<Vec<Path>, Error> {
    let mut effective = Vec::new();
    for path in requested {
        let (before, after) = (prior.at(&path), planned.at(&path));
        if before.is_none() && after.is_none() {
            let problem = "It requires a replacement for a value that does not exist";
            return Err(Diagnostic::provider_fault(
                "Provider produced an invalid plan",
                problem,
                path,
            )
            .into());
        }
        // As in OpenTofu, a place that comes or goes is a change even if it holds null.
        let changes = before != after;
        // A write-only value is null on both sides, so only the provider can know that it changed.
        if (changes || is_write_only(block, &path)) && !effective.contains(&path) {
            effective.push(path);
        }
    }
    Ok(effective)
}

fn is_write_only(block: &Block, path: &Path) -> bool {
    let mut block = Some(block);
    path.steps().iter().any(|step| {
        let Step::Attribute(name) = step else {
            return false;
        };
        let member = block.and_then(|block| block.members.get(name));
        block = member.and_then(|member| Some(&member.nested()?.block));
        member.is_some_and(|member| member.write_only)
    })
}

impl fmt::Debug for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Plan")
            .field("action", &self.action)
            .finish_non_exhaustive()
    }
}
