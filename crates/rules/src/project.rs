//! The rules of a whole project, which stand in front of its language host.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use ferrospan_host::{Run, Supervision, Supervisor};
use ferrospan_property::Urn;
use ferrospan_transforms::{Error, Registration, Result, async_trait};

use crate::action::{Changes, Stack};
use crate::policy::{Lists, blame};
use crate::{Policy, Rules, Schemas};

/// [`Rules`] that reach every resource of one run.
#[derive(Debug)]
pub struct ProjectRules(Arc<Policy>);

/// What one rule would do to a stack.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Effect {
    /// Which rule, such as `rule 2 (rules.yaml:7)`.
    pub rule: String,
    /// Whether `match.stack` lets it apply in this stack at all.
    pub is_for_stack: bool,
    /// Each resource that it matches, and what it would change there. That has paths, and no values.
    pub matches: Vec<(Urn, Option<String>)>,
}

impl ProjectRules {
    /// The `rules` for `run`, which learn of other packages from `schemas`.
    pub fn new(rules: Rules, run: Run, schemas: Arc<dyn Schemas>) -> Self {
        let stack = Stack {
            organization: run.organization,
            project: run.project,
            name: run.stack,
        };
        Self(Arc::new(
            Policy::of_project(rules, run.context, stack).with_schemas(schemas),
        ))
    }

    /// What to give to [`ferrospan_host::serve`].
    pub fn into_supervision(self) -> Supervision {
        Supervision::new(self.0.clone()).with_supervisor(Arc::new(self))
    }

    /// What each rule would do to `resources`, in which parents come before their children.
    ///
    /// # Errors
    /// If a rule would fail on one of them, or names a type that no package has.
    pub async fn rehearse(&self, resources: Vec<Registration>) -> Result<Vec<Effect>> {
        let policy = &*self.0;
        let mut effects = Vec::from_iter(policy.rules.iter().map(|rule| Effect {
            rule: rule.position.to_string(),
            is_for_stack: rule.selector.is_for(&policy.stack),
            matches: Vec::new(),
        }));
        for mut resource in resources {
            let (subject, mut lists) = (policy.subject(&resource), Lists::default());
            for (place, rule) in policy.select(&subject, &resource).await {
                let mut changes = Changes::new(true);
                let applied =
                    policy.apply(rule, &subject, &mut resource, (&mut lists, &mut changes));
                applied
                    .await
                    .map_err(|error| on(&subject.urn, blame(rule)(error)))?;
                for dependency in &rule.dependencies {
                    let has_edge = resource
                        .options
                        .depends_on
                        .iter()
                        .any(|it| dependency.fits(it));
                    changes.note(
                        !has_edge,
                        format_args!("made it depend on {:?}", dependency.name),
                    );
                }
                effects[place]
                    .matches
                    .push((subject.urn.clone(), changes.summary()));
            }
        }
        self.refuse_misspelt_types().await.map(|()| effects)
    }

    async fn refuse_misspelt_types(&self) -> Result<()> {
        match self.0.misspelt_types(|_| true).await.join("\n") {
            none if none.is_empty() => Ok(()),
            problems => Err(Error::new(problems)),
        }
    }
}

#[async_trait]
impl Supervisor for ProjectRules {
    fn orders_resources(&self) -> bool {
        self.0.rules.iter().any(|it| !it.dependencies.is_empty())
    }

    async fn dependencies(&self, urn: &Urn, resource: Registration) -> Result<Vec<Urn>> {
        self.0
            .order(&resource)
            .await
            .map_err(|error| on(urn, error))
    }

    fn answered(&self, urn: &Urn, is_registered: bool) {
        match is_registered {
            true => self.0.waits.proxy(urn, true),
            false => self.0.waits.fail(urn),
        }
    }

    async fn finish(&self) -> Result<()> {
        self.refuse_misspelt_types().await?;
        let Policy {
            rules,
            has_matched,
            stack,
            context,
            ..
        } = &*self.0;
        let idle = rules.iter().zip(has_matched).filter(|(rule, has_matched)| {
            rule.selector.is_for(stack) && !has_matched.load(Relaxed)
        });
        let idle = Vec::from_iter(idle.map(|(rule, _)| rule.position.to_string()));
        if !idle.is_empty() {
            context
                .warn(format!("no resource matched {}", idle.join(", ")))
                .await;
        }
        Ok(())
    }
}

fn on(urn: &Urn, error: Error) -> Error {
    Error::new(format_args!(
        "the resource {:?} ({}): {error}",
        urn.name(),
        urn.type_token()
    ))
}
