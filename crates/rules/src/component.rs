use std::fmt;
use std::sync::Arc;

use ferrospan_property::{Map, Value};
use ferrospan_provider::{
    Component, ComponentContext, ComponentSchema, ConstructRequest, Error, Project, Result,
    async_trait,
};

use crate::format::{
    Fields, INPUTS, Node, Read, SCOPES, Unreadable, advice_among, component_schema,
};
use crate::reach::{Scope, Scoped};
use crate::rules::Reader;
use crate::{LoadedSchemas, Policy, Rules, Schemas};

pub(crate) const TOKEN: &str = "ferrospan:index:Transforms";

/// The component `ferrospan:index:Transforms`, which applies its rules to other resources.
pub struct Transforms {
    schemas: Arc<dyn Schemas>,
}

impl Transforms {
    /// A component whose `tags` rules learn of other packages from `schemas`.
    pub fn new(schemas: impl Schemas) -> Self {
        Self {
            schemas: Arc::new(schemas),
        }
    }
}

impl Default for Transforms {
    fn default() -> Self {
        Self::new(LoadedSchemas::default())
    }
}

#[async_trait]
impl Component for Transforms {
    fn token(&self) -> &str {
        TOKEN
    }

    fn schema(&self) -> ComponentSchema {
        component_schema()
    }

    async fn construct(
        &self,
        context: &ComponentContext,
        request: ConstructRequest,
    ) -> Result<Map> {
        let mut inputs = request.inputs.clone();
        inputs.retain(|_, value| !value.exposed().is_null());
        let Inputs {
            scope,
            explain,
            rules,
        } = match Inputs::read(&Node::root(&inputs.into())) {
            Ok(inputs) => inputs,
            Err(Unreadable::Unknown(path)) => {
                Inputs::unknown(format!("every rule, because of `{path}`"))
            }
            Err(Unreadable::Mistake(path, problem)) if path.is_root() => {
                return Err(Error::invalid_argument(problem));
            }
            Err(Unreadable::Mistake(path, problem)) => {
                return Err(Error::invalid_argument(format_args!("{path}: {problem}")));
            }
        };
        let rules = rules?;
        // An update has unknowns too, from what `--target` or a failure kept from being created.
        if let (Some(place), false) = (rules.unknown.first(), request.preview) {
            return Err(Error::failed_precondition(format_args!(
                "this update would have to leave out {place}: that value is not known, since the \
                 resource that it comes from was skipped. Include that resource in the update"
            )));
        }
        for place in &rules.unknown {
            let warning = format!(
                "this preview leaves out {place}: that value is not known yet. The update may change more"
            );
            context.warn(warning).await;
        }
        let policy = Policy::new(rules, context, &request);
        let policy = Arc::new(
            policy
                .with_schemas(Arc::clone(&self.schemas))
                .with_explain(explain),
        );
        // Transforms on the component's own registration would be erased once this returns, so even
        // the scope `children` is a stack transform.
        context
            .add_stack_transform(Scoped::new(Arc::clone(&policy), scope, request.urn))
            .await?;
        Ok(Map::from([(
            "handle".into(),
            Value::from(context.handle(policy)?),
        )]))
    }
}

impl fmt::Debug for Transforms {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Transforms").finish_non_exhaustive()
    }
}

struct Inputs {
    scope: Scope,
    explain: bool,
    rules: Result<Rules>,
}

impl Inputs {
    fn read(node: &Node) -> Read<Self> {
        let fields = node.fields(&INPUTS)?;
        let (scope, explain) = (read_scope(node, &fields)?, fields.flag("explain")?);
        let rules = match (fields.get("rules"), fields.get("file")) {
            (Some(rules), None) => {
                let mut reader = Reader::for_component();
                reader.add_items(rules.items()?);
                reader.finish().map_err(Error::invalid_argument)
            }
            (None, Some(file)) => read_file(file.text()?),
            (None, None) => return Err(node.mistake("give either `rules` or `file`")),
            (Some(_), Some(_)) => {
                return Err(node.mistake("give either `rules` or `file`. To use both, declare a second component that depends on this one"));
            }
        };
        Ok(Self {
            scope,
            explain,
            rules,
        })
    }

    fn unknown(place: String) -> Self {
        let rules = Rules {
            list: Vec::new(),
            unknown: vec![place],
        };
        Self {
            scope: Scope::Children,
            explain: false,
            rules: Ok(rules),
        }
    }
}

fn read_scope(node: &Node, fields: &Fields) -> Read<Scope> {
    let names = SCOPES.map(|(name, _)| name);
    let Some(scope) = fields.get("scope") else {
        return Err(node.mistake(format_args!(
            "the key `scope` is missing. {}",
            advice_among("", names)
        )));
    };
    match (scope.text()?, fields.flag("awaited")?) {
        ("stack", false) => Ok(Scope::Stack),
        ("stack", true) => Ok(Scope::Awaited),
        ("children", false) => Ok(Scope::Children),
        ("children", true) => Err(node.mistake("`awaited` is only for the scope `stack`")),
        (typed, _) => Err(scope.mistake(format_args!(
            "there is no such scope. {}",
            advice_among(typed, names)
        ))),
    }
}

fn read_file(name: &str) -> Result<Rules> {
    let found = Project::search(name.as_ref(), |path| path.exists().then(|| path.to_owned()))?;
    let path = std::path::absolute(found.unwrap_or_else(|| name.into()))
        .map_err(|error| Error::invalid_argument(format_args!("file: {error}")))?;
    let mut reader = Reader::for_component();
    reader.add_file(&path, name.as_ref(), "");
    reader.finish().map_err(Error::invalid_argument)
}
