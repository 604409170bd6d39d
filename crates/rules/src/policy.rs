//! Rules at work in one deployment.

use std::collections::HashSet;
use std::fmt;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use ferrospan_property::Urn;
use ferrospan_provider::{ComponentContext, ConstructRequest, Context};
use ferrospan_transforms::{Error, Registration, Result, Transform, async_trait};

use crate::action::{Changes, Dependency, Stack, Tags};
use crate::edit::Place;
use crate::rule::Rule;
use crate::schemas::{TagInputs, package_of};
use crate::select::Verdict;
use crate::subject::{Parents, Subject};
use crate::sync::lock;
use crate::waits::Waits;
use crate::{LoadedSchemas, Rules, Schemas};

/// [`Rules`] as a [`Transform`], for a component to attach wherever it likes.
///
/// It applies them to every resource that it is given: [`Transforms`](crate::Transforms) adds the
/// scopes.
pub struct Policy {
    rules: Vec<Rule>,
    context: ComponentContext,
    stack: Stack,
    explains: bool,
    tag_inputs: TagInputs,
    waits: Waits,
    parents: Mutex<Parents>,
    warned_about: Mutex<HashSet<String>>,
}

impl Policy {
    /// The rules of the component that `request` constructs. Schemas come from [`LoadedSchemas`].
    pub fn new(rules: Rules, context: &ComponentContext, request: &ConstructRequest) -> Self {
        Self {
            waits: Waits::new(rules.list.iter().flat_map(|rule| &rule.dependencies)),
            rules: rules.list,
            context: context.clone(),
            stack: Stack {
                organization: request.organization.clone(),
                project: request.urn.project().to_owned(),
                name: request.urn.stack().to_owned(),
            },
            explains: false,
            tag_inputs: TagInputs::new(Arc::new(LoadedSchemas::default())),
            parents: Mutex::new([(request.urn.clone(), request.parent.clone())].into()),
            warned_about: Mutex::default(),
        }
    }

    /// Sets where `tags` learns of other packages.
    #[must_use]
    pub fn with_schemas(mut self, schemas: Arc<dyn Schemas>) -> Self {
        self.tag_inputs = TagInputs::new(schemas);
        self
    }

    /// Sets whether to log which rule changed what on each resource.
    #[must_use]
    pub fn with_explain(mut self, explains: bool) -> Self {
        self.explains = explains;
        self
    }

    pub(crate) fn urn_of(&self, resource: &Registration) -> Urn {
        let Stack { name, project, .. } = &self.stack;
        resource
            .urn()
            .unwrap_or_else(|| Urn::new(name, project, resource.type_token(), resource.name()))
    }

    pub(crate) fn has_rule_for(&self, resource: &Registration) -> bool {
        let subject = Subject::new(self.urn_of(resource), resource, &lock(&self.parents));
        self.rules
            .iter()
            .any(|rule| rule.selector.selects(&subject) != Verdict::No)
    }

    /// Warns, unless there has been a warning about `topic`.
    pub(crate) async fn warn_once(&self, topic: &str, warning: String) {
        if lock(&self.warned_about).insert(topic.to_owned()) {
            self.context.warn(warning).await;
        }
    }

    /// The context for messages about another resource.
    fn about(&self, subject: &Subject) -> Context {
        Context::clone(&self.context).with_urn(subject.urn.clone())
    }

    async fn enforce(&self, subject: &Subject, resource: &mut Registration) -> Result<()> {
        if subject.is_ordinary {
            self.waits.arrive(&subject.urn)?;
        }
        let mut dependencies = Vec::new();
        for rule in &self.rules {
            match rule.selector.selects(subject) {
                Verdict::No => {}
                Verdict::Unsure => self.warn_of_ancestors(rule, subject).await,
                Verdict::Yes => {
                    self.apply(rule, subject, resource)
                        .await
                        .map_err(blame(rule))?;
                    dependencies.extend(rule.dependencies.iter().map(|it| (rule, it)));
                }
            }
        }
        // Every edge is declared before the first wait, so that no wait can hide a cycle.
        for (rule, dependency) in &dependencies {
            dependency.check(resource).map_err(blame(rule))?;
            self.waits
                .declare(&subject.urn, dependency)
                .map_err(blame(rule))?;
        }
        for (rule, dependency) in dependencies {
            let target = self.wait(subject, dependency).await.map_err(blame(rule))?;
            let mut changes = Changes::new(self.explains);
            dependency.apply(target, resource, &mut changes);
            self.explain(rule, subject, changes).await;
        }
        Ok(())
    }

    async fn apply(
        &self,
        rule: &Rule,
        subject: &Subject,
        resource: &mut Registration,
    ) -> Result<()> {
        let mut changes = Changes::new(self.explains);
        rule.properties
            .apply(&mut resource.properties, &mut changes)?;
        if let Some(name) = &rule.name {
            name.apply(&subject.urn, &mut resource.properties, &mut changes)?;
        }
        if let Some(tags) = &rule.tags
            && let Some(place) = self.place_of(tags, subject, resource).await
        {
            tags.apply(&place, &mut resource.properties, &mut changes)?;
        }
        if let Some(imports) = &rule.imports {
            imports.apply(&self.stack, subject, &mut resource.options, &mut changes)?;
        }
        rule.options
            .apply(&subject.urn, &mut resource.options, &mut changes)?;
        self.explain(rule, subject, changes).await;
        Ok(())
    }

    async fn place_of(
        &self,
        tags: &Tags,
        subject: &Subject,
        resource: &Registration,
    ) -> Option<Place> {
        let listed = tags.listed_place(&subject.identity);
        if listed.is_some() || !subject.is_ordinary {
            return listed.cloned();
        }
        let package = package_of(resource.type_token());
        match self.tag_inputs.of(&self.context, resource).await {
            Ok(place) => return place,
            Err(_) if tags.lists_package(package) => {}
            Err(error) => {
                let warning = format!(
                    "cannot tell which types of the package {package} take tags, so they get none: {error}\n\
                     Declare the package in Pulumi.yaml, or list its types in the rule, as in \
                     `taggable: [{{ type: \"{}\", property: tags }}]`",
                    resource.type_token()
                );
                self.warn_once(package, warning).await;
            }
        }
        None
    }

    async fn wait(&self, subject: &Subject, dependency: &Dependency) -> Result<Urn> {
        let status = format!(
            "waiting for {:?}, for {} at most",
            dependency.name, dependency.timeout
        );
        self.about(subject).status(status).await;
        // `Waits` keeps the deadline, which also covers the time before the target arrives.
        let created = |target| async move {
            let found = self.context.wait_for(&target, Duration::MAX).await;
            found.map(drop).map_err(Error::new)
        };
        let target = tokio::select! {
            target = self.waits.wait(dependency, created) => target,
            () = self.context.cancelled() => Err(Error::new("the run was cancelled")),
        };
        self.about(subject).status("").await;
        target
    }

    async fn explain(&self, rule: &Rule, subject: &Subject, changes: Changes) {
        if let Some(summary) = changes.summary() {
            let message = format!("{}, {}: {summary}", self.name(), rule.position);
            self.about(subject).info(message).await;
        }
    }

    async fn warn_of_ancestors(&self, rule: &Rule, subject: &Subject) {
        let warning = format!(
            "{} was not applied to {:?}: `under` asks for the name of an ancestor that the rules do not reach. \
             Add {:?} to the `dependsOn` of its outermost component, or give `under` only a `type`",
            rule.position,
            subject.urn.name(),
            self.name()
        );
        self.warn_once(&format!("{} {}", rule.position, subject.urn), warning)
            .await;
    }
}

fn blame(rule: &Rule) -> impl Fn(Error) -> Error {
    |error| Error::new(format_args!("{}: {error}", rule.position))
}

#[async_trait]
impl Transform for Policy {
    async fn transform(&self, mut resource: Registration) -> Result<Registration> {
        let subject = {
            let (urn, mut parents) = (self.urn_of(&resource), lock(&self.parents));
            parents.insert(urn.clone(), resource.parent().cloned());
            Subject::new(urn, &resource, &parents)
        };
        let outcome = self.enforce(&subject, &mut resource).await;
        outcome
            .inspect_err(|_| self.waits.fail(&subject.urn))
            .map(|()| resource)
    }

    fn name(&self) -> &str {
        self.context.urn().name()
    }
}

impl fmt::Debug for Policy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut policy = f.debug_struct("Policy");
        policy
            .field("name", &self.name())
            .field("rules", &self.rules.len())
            .finish_non_exhaustive()
    }
}
