use std::collections::HashSet;
use std::fmt;

use ferrospan_proto::tfplugin6 as wire;

use super::propose::propose;
use super::validity::{self, Versions};
use super::violation::Violation;
use super::{Object, Resource, drop_write_only};
use crate::diagnostic::{self, triage};
use crate::extra_process::Route;
use crate::rpc::{CLIENT_CAPABILITIES, Call};
use crate::{Block, Deferral, Diagnostic, Error, Path, Step, Value};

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
    /// The provider cannot plan yet. The action is then never [`Action::NoOp`], and `planned` is the
    /// configuration with unknowns for all that the provider may choose.
    pub deferred: Option<Deferral>,
    pub(super) route: Route,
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

    /// Undoes what the plan does at the paths of `ignore_changes`, whose prior values were configured.
    ///
    /// A provider on SDKv2 may change them all the same, as when it stores a hash of its input and
    /// so hashes the hash. OpenTofu resets them too.
    pub fn keep_ignored(&mut self, paths: &[Path]) {
        let applies = !paths.is_empty() && self.legacy_type_system && self.deferred.is_none();
        let Some(prior) = self
            .prior
            .as_ref()
            .filter(|prior| applies && !prior.tainted)
        else {
            return;
        };
        for path in paths {
            restore(&mut self.planned, &prior.state, path.steps());
        }
        self.requires_replace.retain(|cause| {
            let is_near = |path: &Path| path.steps().iter().zip(cause.steps()).all(|(a, b)| a == b);
            let is_restored = match (prior.state.at(cause), self.planned.at(cause)) {
                (Some(before), Some(after)) => before.is_like(after),
                (before, after) => before.or(after).is_none(),
            };
            !(is_restored && paths.iter().any(is_near))
        });
        self.action = match self.requires_replace.is_empty() {
            false => Action::Replace,
            true if prior.state.is_like(&self.planned) => Action::NoOp,
            true => Action::Update,
        };
    }

    pub(super) fn refuse_deferred(&self) -> Result<(), Error> {
        let call = wire::plan_resource_change::Request::NAME;
        self.deferred
            .map_or(Ok(()), |reason| Err(Error::Deferred { call, reason }))
    }
}

impl Resource {
    /// Asks the provider what it would make of `config`, which may hold unknowns. A plan that
    /// goes against the configuration draws a warning.
    pub async fn plan(
        &self,
        prior: Option<Object>,
        config: Value,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Plan, Error> {
        self.plan_at(self.route(), prior, config, warnings).await
    }

    /// Like [`Resource::plan`], but never deferred. If the provider defers, a process that started
    /// after this call began is asked, and then serves this type for as long as the configuration lasts.
    pub async fn plan_to_apply(
        &self,
        prior: Option<Object>,
        config: Value,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Plan, Error> {
        let extra = &self.provider.0.extra;
        let (launches, earlier_warnings) = (extra.launches(), warnings.len());
        let mut plan = self.plan(prior, config, warnings).await?;
        while plan.deferred.is_some()
            && !plan.route.is_newer_than(launches)
            && let Some(route) = self.provider.newer_process(&plan.route).await?
        {
            // Those warnings explain a deferral that may no longer hold.
            warnings.truncate(earlier_warnings);
            plan = self
                .plan_at(route, plan.prior, plan.config, warnings)
                .await?;
            if plan.deferred.is_none() {
                extra.take_over(&self.name);
            }
        }
        plan.refuse_deferred()?;
        Ok(plan)
    }

    async fn plan_at(
        &self,
        route: Route,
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
            .request_plan(&route, basis, &proposed, &config, warnings)
            .await?;
        let deferred = reply.deferred.map(Deferral::from);
        // What comes with a deferral is a placeholder, or nothing at all.
        let mut planned = match deferred {
            Some(_) => proposed,
            None => self.decode(reply.planned_state.take())?,
        };

        if planned.entries().is_none() {
            let (summary, problem) = ("Provider produced an invalid plan", "It planned no object");
            return Err(Diagnostic::provider_fault(summary, problem, Path::default()).into());
        }
        let requested = reply.requires_replace.into_iter().map(diagnostic::path);
        let (requires_replace, mut violations) = match basis {
            Some(_) => effective_paths(self.block(), requested, prior_state, &planned),
            None => Default::default(),
        };
        if deferred.is_none() {
            if !reply.legacy_type_system {
                let values = Versions {
                    prior: prior_state,
                    config: &config,
                    planned: &planned,
                };
                violations.extend(validity::violations(self.block(), values));
            }
            warnings.extend(self.describe("an invalid plan", violations));
        }
        let action = match &prior {
            None => Action::Create,
            Some(prior) if prior.tainted || !requires_replace.is_empty() => Action::Replace,
            Some(prior) if deferred.is_none() && prior.state.is_like(&planned) => Action::NoOp,
            Some(_) => Action::Update,
        };
        if deferred.is_some() {
            planned = undecided(self.block(), &config);
        }
        Ok(Plan {
            action,
            planned,
            requires_replace,
            legacy_type_system: reply.legacy_type_system,
            deferred,
            route,
            prior,
            config,
            private: reply.planned_private,
            identity: reply.planned_identity,
        })
    }

    pub(super) async fn request_plan(
        &self,
        route: &Route,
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
        let mut reply = self.provider.call_at(route, request).await?;
        triage(std::mem::take(&mut reply.diagnostics), warnings)?;
        Ok(reply)
    }
}

/// Gives `planned` the value that `prior` has at `steps`, if both have all that is above it.
fn restore(planned: &mut Value, prior: &Value, steps: &[Step]) {
    match (planned, steps) {
        (planned, []) => *planned = prior.clone(),
        (Value::Map(entries), [Step::Key(key)]) => {
            entries.remove(key);
            let kept = prior.entries().and_then(|it| it.get_key_value(key));
            entries.extend(kept.map(|(key, value)| (key.clone(), value.clone())));
        }
        (
            Value::Map(entries) | Value::Object(entries),
            [Step::Key(name) | Step::Attribute(name), rest @ ..],
        ) => {
            if let Some((planned, prior)) = entries
                .get_mut(name)
                .zip(prior.entries().and_then(|it| it.get(name)))
            {
                restore(planned, prior, rest);
            }
        }
        (Value::List(elements), [Step::Index(index), rest @ ..]) => {
            if let Some((planned, prior)) = elements
                .get_mut(*index)
                .zip(prior.elements().and_then(|it| it.get(*index)))
            {
                restore(planned, prior, rest);
            }
        }
        _ => {}
    }
}

/// All that can be said of the result without the provider.
pub(super) fn undecided(block: &Block, config: &Value) -> Value {
    let mut planned = config.clone();
    block.edit_members(&mut planned, &|member, value| {
        if member.computed && value.is_null() {
            *value = Value::Unknown;
        }
    });
    drop_write_only(block, &mut planned);
    planned
}

/// Providers list paths that *would* force a replacement. Only those whose value changes do.
pub(super) fn effective_paths(
    block: &Block,
    requested: impl IntoIterator<Item = Path>,
    prior: &Value,
    planned: &Value,
) -> (Vec<Path>, Vec<Violation>) {
    let (mut effective, mut violations) = (Vec::new(), Vec::new());
    let mut seen = HashSet::new();
    for path in requested.into_iter().filter(|it| seen.insert(it.clone())) {
        let changes = match (prior.at(&path), planned.at(&path)) {
            (Some(before), Some(after)) => !before.is_like(after),
            (None, None) => {
                let problem = "It requires a replacement for a value that does not exist";
                violations.push(Violation::new(&path, problem));
                continue;
            }
            // As in OpenTofu, a place that comes or goes is a change even if it holds null.
            _ => true,
        };
        // A write-only value is null on both sides, so only the provider can know that it changed.
        if changes || is_write_only(block, &path) {
            effective.push(path);
        }
    }
    (effective, violations)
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
