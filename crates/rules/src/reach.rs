//! The stack transform: which of the resources that it sees the rules may change.
//!
//! Registrations race, so whether we see a resource proves nothing. Only an edge that made it wait
//! for the component, or for something that did, holds in every run.

use std::collections::HashSet;
use std::sync::Arc;

use ferrospan_property::{Urn, Value};
use ferrospan_transforms::{Registration, Result, Transform, async_trait};
use parking_lot::Mutex;

use crate::policy::Policy;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scope {
    Children,
    Stack,
    /// The stack of a program that has itself waited for the component.
    Awaited,
}

pub(crate) struct Scoped {
    policy: Arc<Policy>,
    scope: Scope,
    component: Urn,
    /// The component, and all that is known to follow it.
    reached: Mutex<HashSet<Urn>>,
    /// Every resource that has come by, whether it was reached or not.
    seen: Mutex<HashSet<Urn>>,
}

impl Scoped {
    pub(crate) fn new(policy: Arc<Policy>, scope: Scope, component: Urn) -> Self {
        let reached = Mutex::new([component.clone()].into());
        Self {
            policy,
            scope,
            component,
            reached,
            seen: Mutex::default(),
        }
    }

    /// A read passes no transform, and a URN has its ancestors' types but not their names.
    fn may_be_below_a_read(&self, resource: &Registration) -> bool {
        let below = format!("{}$", self.component.qualified_type());
        let parent = resource
            .parent()
            .filter(|it| it.qualified_type().starts_with(&below));
        parent.is_some_and(|it| !self.seen.lock().contains(it))
    }

    fn reaches(&self, urn: &Urn, resource: &Registration) -> bool {
        let mut reached = self.reached.lock();
        let follows = |urn: &Urn| reached.contains(urn);
        let is_reached = match self.scope {
            Scope::Children => resource.parent().is_some_and(follows),
            // A packaged component's second pass may lack the edges of its first.
            Scope::Stack => follows(urn) || has_edge(resource, follows),
            Scope::Awaited => true,
        };
        if is_reached {
            reached.insert(urn.clone());
        }
        is_reached
    }
}

#[async_trait]
impl Transform for Scoped {
    async fn transform(&self, resource: Registration) -> Result<Registration> {
        let urn = self.policy.urn_of(&resource);
        self.seen.lock().insert(urn.clone());
        if urn == self.component {
            return Ok(resource);
        }
        if self.reaches(&urn, &resource) {
            return self.policy.transform(resource).await;
        }
        if self.scope == Scope::Stack && self.policy.has_rule_for(&resource) {
            let component = self.component.name();
            let warning = format!(
                "the rules were not applied to {:?} ({}), since nothing orders it after them. \
                 Add {component:?} to its `dependsOn`, or to that of its provider or parent",
                urn.name(),
                urn.type_token()
            );
            self.policy.warn_once(urn.as_str(), warning).await;
        }
        if self.scope == Scope::Children
            && self.may_be_below_a_read(&resource)
            && self.policy.has_rule_for(&resource)
        {
            let warning = format!(
                "the rules were not applied to {:?} ({}), since it is below a resource that is only \
                 read, and nothing tells whose child that is. Give it another parent, or use \
                 project rules",
                urn.name(),
                urn.type_token()
            );
            self.policy.warn_once(urn.as_str(), warning).await;
        }
        Ok(resource)
    }

    fn name(&self) -> &str {
        self.policy.name()
    }
}

fn has_edge(resource: &Registration, follows: impl Fn(&Urn) -> bool) -> bool {
    let options = &resource.options;
    let providers = options.provider.iter().chain(options.providers.values());
    let mut named = resource
        .parent()
        .into_iter()
        .chain(&options.depends_on)
        .chain(providers.map(|it| &it.urn));
    let mut sources = resource.properties.values().flat_map(Value::dependencies);
    named.any(&follows) || sources.any(|source| follows(&source))
}
