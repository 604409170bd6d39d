//! Rules at work in one deployment.

use std::collections::HashSet;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use ferrospan_property::{Token, Urn};
use ferrospan_provider::{ComponentContext, ConstructRequest, Context};
use ferrospan_transforms::{Error, Registration, Result, Transform, async_trait};
use parking_lot::Mutex;

use crate::action::{Changes, Dependency, Edges, OptionLists, Stack, Tags};
use crate::edit::Place;
use crate::index::Index;
use crate::rule::Rule;
use crate::schemas::{Memo, Packages};
use crate::select::Verdict;
use crate::subject::{Parents, Subject};
use crate::types::SeenTypes;
use crate::waits::Waits;
use crate::{LoadedSchemas, Rules, Schemas};

/// [`Rules`] as a [`Transform`], for a component to attach wherever it likes.
///
/// It applies them to every resource that it is given: [`Transforms`](crate::Transforms) adds the
/// scopes.
pub struct Policy {
    pub(crate) rules: Vec<Rule>,
    pub(crate) context: Context,
    pub(crate) stack: Stack,
    pub(crate) waits: Waits,
    /// For each rule, whether it has selected a resource, or might have if more were known.
    pub(crate) has_matched: Vec<AtomicBool>,
    /// The component that has the rules. A project's own have none.
    component: Option<Urn>,
    explains: bool,
    packages: Packages,
    seen_types: SeenTypes,
    /// What is wrong with the rules' types, by the package that was checked.
    misspelt_types: Memo<String, Vec<String>>,
    parents: Mutex<Parents>,
    /// The resources and rules whose dependencies were added to the program's own request.
    ordered: Mutex<HashSet<(Urn, usize)>>,
    warned_about: Mutex<HashSet<String>>,
}

/// What the lists of one resource hold, as it passes from rule to rule.
#[derive(Default)]
pub(crate) struct Lists {
    properties: Index,
    options: OptionLists,
}

impl Policy {
    /// The rules of the component that `request` constructs. Schemas come from [`LoadedSchemas`].
    pub fn new(rules: Rules, context: &ComponentContext, request: &ConstructRequest) -> Self {
        let stack = Stack {
            organization: request.organization.clone(),
            project: request.urn.project().to_owned(),
            name: request.urn.stack().to_owned(),
        };
        Self {
            component: Some(context.urn().clone()),
            parents: Mutex::new([(request.urn.clone(), request.parent.clone())].into()),
            ..Self::of_project(rules, Context::clone(context), stack)
        }
    }

    pub(crate) fn of_project(rules: Rules, context: Context, stack: Stack) -> Self {
        Self {
            waits: Waits::new(rules.list.iter().flat_map(|rule| &rule.dependencies)),
            has_matched: rules.list.iter().map(|_| false.into()).collect(),
            rules: rules.list,
            context,
            stack,
            component: None,
            explains: false,
            packages: Packages::new(Arc::new(LoadedSchemas::default())),
            seen_types: SeenTypes::default(),
            misspelt_types: Memo::default(),
            parents: Mutex::default(),
            ordered: Mutex::default(),
            warned_about: Mutex::default(),
        }
    }

    /// Sets where the rules learn of other packages.
    #[must_use]
    pub fn with_schemas(mut self, schemas: Arc<dyn Schemas>) -> Self {
        self.packages = Packages::new(schemas);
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
        let subject = Subject::new(
            self.urn_of(resource),
            resource,
            &self.parents.lock(),
            &self.packages,
        );
        self.rules.iter().any(|rule| {
            rule.selector
                .selects(&self.stack, &subject, &resource.properties)
                != Verdict::No
        })
    }

    /// Warns, unless there has been a warning about `topic`.
    pub(crate) async fn warn_once(&self, topic: &str, warning: String) {
        if self.warned_about.lock().insert(topic.to_owned()) {
            self.context.warn(warning).await;
        }
    }

    /// The context for messages about another resource.
    fn about(&self, subject: &Subject) -> Context {
        self.context.clone().with_urn(subject.urn.clone())
    }

    pub(crate) fn subject(&self, resource: &Registration) -> Subject {
        let (urn, mut parents) = (self.urn_of(resource), self.parents.lock());
        parents.insert(urn.clone(), resource.parent().cloned());
        Subject::new(urn, resource, &parents, &self.packages)
    }

    /// The rules for a resource as it arrives, each with its place in the list.
    pub(crate) async fn select(
        &self,
        subject: &Subject,
        resource: &Registration,
    ) -> Vec<(usize, &Rule)> {
        self.seen_types.add(resource);
        let mut selected = Vec::new();
        for (place, rule) in self.rules.iter().enumerate() {
            match rule
                .selector
                .selects(&self.stack, subject, &resource.properties)
            {
                Verdict::No => continue,
                Verdict::Yes => selected.push((place, rule)),
                unsure => self.warn_of_doubt(rule, subject, unsure).await,
            }
            self.has_matched[place].store(true, Relaxed);
        }
        selected
    }

    async fn enforce(&self, subject: &Subject, resource: &mut Registration) -> Result<()> {
        let mut selected = self.select(subject, resource).await;
        if subject.is_ordinary {
            self.waits.arrive(&subject.urn)?;
            self.check_types_of(Token::parse(resource.type_token()).package)
                .await?;
        }
        let mut lists = Lists::default();
        for (_, rule) in &selected {
            let mut changes = Changes::new(self.explains);
            let applied = self.apply(rule, subject, resource, (&mut lists, &mut changes));
            applied.await.map_err(blame(rule))?;
            self.explain(rule, subject, changes).await;
        }

        selected.retain(|(place, rule)| {
            !rule.dependencies.is_empty()
                && !self.ordered.lock().contains(&(subject.urn.clone(), *place))
        });
        for (_, rule) in &selected {
            let checked = rule
                .dependencies
                .iter()
                .try_for_each(|it| it.check(resource));
            checked.map_err(blame(rule))?;
        }
        let mut edges = Edges::default();
        for (rule, dependency, target) in self.wait_for_all(subject, &selected).await? {
            let mut changes = Changes::new(self.explains);
            edges.add(dependency, target, resource, &mut changes);
            self.explain(rule, subject, changes).await;
        }
        edges.attach_to(resource);
        Ok(())
    }

    /// Holds back a registration that the program itself makes, and returns what it is to depend on.
    pub(crate) async fn order(&self, resource: &Registration) -> Result<Vec<Urn>> {
        let subject = self.subject(resource);
        if subject.is_ordinary {
            self.waits.proxy(&subject.urn, false);
            self.waits.arrive(&subject.urn)?;
        }
        let mut selected = Vec::from_iter(self.rules.iter().enumerate());
        selected.retain(|(_, rule)| {
            !rule.dependencies.is_empty()
                && rule
                    .selector
                    .selects(&self.stack, &subject, &resource.properties)
                    == Verdict::Yes
        });
        let found = self.wait_for_all(&subject, &selected).await?;
        let ordered = selected
            .iter()
            .map(|(place, _)| (subject.urn.clone(), *place));
        self.ordered.lock().extend(ordered);
        Ok(found.into_iter().map(|(.., target)| target).collect())
    }

    /// Each dependency of `rules` with the resource that it names, once all of those exist.
    async fn wait_for_all<'r>(
        &self,
        subject: &Subject,
        rules: &[(usize, &'r Rule)],
    ) -> Result<Vec<(&'r Rule, &'r Dependency, Urn)>> {
        let dependencies = rules
            .iter()
            .flat_map(|(_, rule)| rule.dependencies.iter().map(|it| (*rule, it)));
        let dependencies = Vec::from_iter(dependencies);
        // Every edge is declared before the first wait, so that no wait can hide a cycle.
        for (rule, dependency) in &dependencies {
            self.waits
                .declare(&subject.urn, dependency)
                .map_err(blame(rule))?;
        }
        let mut found = Vec::new();
        for (rule, dependency) in dependencies {
            let target = self.wait(subject, dependency).await.map_err(blame(rule))?;
            found.push((rule, &**dependency, target));
        }
        Ok(found)
    }

    /// Looks for misspelt types of a package before its first resource is changed, if that is cheap,
    /// as a Terraform provider's index makes it. A component only warns of them.
    async fn check_types_of(&self, package: &str) -> Result<()> {
        if !self.packages.is_parameterized(package) {
            return Ok(());
        }
        let find = self.misspelt_types(|it| it == package);
        let problems = self.misspelt_types.get(package.to_owned(), find).await;
        if self.component.is_none() && !problems.is_empty() {
            return Err(Error::new(problems.join("\n")));
        }
        for problem in problems {
            self.warn_once(&problem.clone(), problem).await;
        }
        Ok(())
    }

    pub(crate) async fn misspelt_types(&self, is_due: impl Fn(&str) -> bool) -> Vec<String> {
        self.seen_types
            .misspelt(&self.rules, (&self.context, &self.packages), is_due)
            .await
    }

    /// Runs all of a rule's actions but `dependsOn`.
    pub(crate) async fn apply(
        &self,
        rule: &Rule,
        subject: &Subject,
        resource: &mut Registration,
        (lists, changes): (&mut Lists, &mut Changes),
    ) -> Result<()> {
        let (urn, index) = (&subject.urn, &mut lists.properties);
        rule.properties
            .apply(&mut resource.properties, index, changes)?;
        if let Some(name) = &rule.name {
            name.apply(urn, &mut resource.properties, index, changes)?;
        }
        if let Some(tags) = &rule.tags
            && let Some(place) = self.place_of(tags, subject, resource).await?
        {
            tags.apply((urn, &place), &mut resource.properties, index, changes)?;
        }
        if let Some(imports) = &rule.imports {
            imports.apply(&self.stack, subject, &mut resource.options, changes)?;
        }
        rule.options
            .apply(urn, &mut resource.options, &mut lists.options, changes)
    }

    async fn place_of(
        &self,
        tags: &Tags,
        subject: &Subject,
        resource: &Registration,
    ) -> Result<Option<Place>> {
        let listed = tags.listed_place(&subject.identity);
        if listed.is_some() || !subject.is_ordinary {
            return Ok(listed.cloned());
        }
        let package = Token::parse(resource.type_token()).package;
        match self.packages.tag_input(&self.context, resource).await {
            Ok(place) => Ok(place),
            // The rule's list stands for a schema that the project never promised.
            Err(_) if tags.lists_package(package) && self.packages.is_undeclared(package) => {
                Ok(None)
            }
            Err(error) => Err(Error::new(format_args!(
                "cannot tell whether it takes tags, for want of the schema of the package {package}: {error}\n\
                 Declare the package in Pulumi.yaml, or say where the tags go, as in \
                 `taggable: [{{ type: \"{}\", property: tags }}]`. If it takes none, `exclude` it from the rule",
                resource.type_token()
            ))),
        }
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

    async fn warn_of_doubt(&self, rule: &Rule, subject: &Subject, verdict: Verdict) {
        let reason = match (verdict, &self.component) {
            (Verdict::UnknownValue, _) => "a property that it matches on is not known yet. The update may change more".into(),
            (_, Some(component)) => format!(
                "`under` asks for the name of an ancestor that the rules do not reach. Add {:?} to the \
                 `dependsOn` of its outermost component, or give `under` only a `type`",
                component.name()
            ),
            (_, None) => "`under` asks for the name of an ancestor above a resource that is only read. Give `under` only a `type`".into(),
        };
        let warning = format!(
            "{} was not applied to {:?}: {reason}",
            rule.position,
            subject.urn.name()
        );
        self.warn_once(&format!("{} {}", rule.position, subject.urn), warning)
            .await;
    }
}

pub(crate) fn blame(rule: &Rule) -> impl Fn(Error) -> Error {
    |error| Error::new(format_args!("{}: {error}", rule.position))
}

#[async_trait]
impl Transform for Policy {
    async fn transform(&self, mut resource: Registration) -> Result<Registration> {
        let subject = self.subject(&resource);
        let outcome = self.enforce(&subject, &mut resource).await;
        outcome
            .inspect_err(|_| self.waits.fail(&subject.urn))
            .map(|()| resource)
    }

    fn name(&self) -> &str {
        self.component.as_ref().map_or("project rules", Urn::name)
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
