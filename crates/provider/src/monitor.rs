use async_trait::async_trait;
use ferrospan_property::{Map, ResourceId, ResourceReference, Urn, Value};
use ferrospan_transforms::{Handle, InvokeOptions, ProviderReference, ResourceOptions};

use crate::{Package, Result};

/// The running deployment, as the engine offers it to `construct` and `call`.
///
/// A component uses it through its [`ComponentContext`](crate::ComponentContext). A test implements
/// it to see what a component declares.
#[async_trait]
pub trait Monitor: Send + Sync + 'static {
    /// Declares a resource, and returns once its step has finished. Everything that it names must
    /// be registered already.
    async fn register(&self, resource: Declaration) -> Result<RegisteredResource>;

    /// Stores a component's outputs, and marks it complete.
    async fn register_outputs(&self, component: &Urn, outputs: Map) -> Result<()>;

    /// Returns a resource once the engine has answered its registration in this run, whoever
    /// declared it. A refresh or a `get` is no registration.
    async fn find(&self, urn: &Urn) -> Result<Option<RegisteredResource>>;

    /// Runs a function whose arguments are known. `None` is a result that a preview cannot know.
    async fn invoke(&self, function: FunctionCall) -> Result<Option<Map>>;

    /// Transforms every registration that arrives later, from any process.
    async fn add_stack_transform(&self, transform: &Handle) -> Result<()>;

    /// Transforms every function call that arrives later, from any process.
    async fn add_invoke_transform(&self, transform: &Handle) -> Result<()>;
}

/// Who builds a declared resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResourceKind {
    /// A provider manages it.
    Custom,
    /// It only groups children that the declarer registers.
    Component,
    /// It is a component that its own package constructs.
    Packaged,
}

/// A resource to register. It depends on whatever the outputs among its properties came from.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Declaration {
    /// Who builds it.
    pub kind: ResourceKind,
    /// Its type.
    pub type_token: String,
    /// Its name, which must be unique in the stack among those of its type and ancestors' types.
    pub name: String,
    /// Its inputs.
    pub properties: Map,
    /// Its options.
    pub options: ResourceOptions,
    /// Its parent.
    pub parent: Option<Urn>,
    /// The package of its type. Only a parameterized one must be given.
    pub package: Option<Package>,
    /// The transforms for it and its descendants, which run before its ancestors' and the stack's.
    pub transforms: Vec<Handle>,
}

impl Declaration {
    /// A resource of any kind, with no options.
    pub fn new(
        kind: ResourceKind,
        type_token: impl Into<String>,
        name: impl Into<String>,
        properties: Map,
    ) -> Self {
        Self {
            kind,
            type_token: type_token.into(),
            name: name.into(),
            properties,
            options: ResourceOptions::default(),
            parent: None,
            package: None,
            transforms: Vec::new(),
        }
    }

    /// A resource that a provider manages, with no properties yet.
    pub fn custom(type_token: impl Into<String>, name: impl Into<String>) -> Self {
        Self::new(ResourceKind::Custom, type_token, name, Map::new())
    }

    /// Sets one property.
    #[must_use]
    pub fn with_property(mut self, key: impl Into<String>, value: impl Into<Value>) -> Self {
        self.properties.insert(key.into(), value.into());
        self
    }

    /// Sets the options.
    #[must_use]
    pub fn with_options(mut self, options: ResourceOptions) -> Self {
        self.options = options;
        self
    }

    /// Sets the parent.
    #[must_use]
    pub fn with_parent(mut self, parent: Urn) -> Self {
        self.parent = Some(parent);
        self
    }

    /// Sets the package.
    #[must_use]
    pub fn with_package(mut self, package: Package) -> Self {
        self.package = Some(package);
        self
    }

    /// Adds a transform, after those that it has.
    #[must_use]
    pub fn with_transform(mut self, transform: Handle) -> Self {
        self.transforms.push(transform);
        self
    }
}

/// A resource whose step has finished.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RegisteredResource {
    /// Which resource.
    pub urn: Urn,
    /// Its provider's name for it.
    pub id: ResourceId,
    /// Its outputs, without the dependency on it that [`output`](Self::output) adds.
    pub outputs: Map,
    /// Whether an output that is absent may yet get a value, as in a preview.
    pub incomplete: bool,
}

impl RegisteredResource {
    /// A resource all of whose outputs are given.
    pub fn new(urn: Urn, id: ResourceId, outputs: Map) -> Self {
        Self {
            urn,
            id,
            outputs,
            incomplete: false,
        }
    }

    /// One output, with its secrecy and a dependency on this resource, to use as another's input.
    pub fn output(&self, name: &str) -> Value {
        let absent = if self.incomplete {
            Value::Unknown
        } else {
            Value::Null
        };
        let value = self.outputs.get(name).cloned().unwrap_or(absent);
        value.depending_on([self.urn.clone()])
    }

    /// The ID, in the way of [`output`](Self::output). A component's is null.
    pub fn id_output(&self) -> Value {
        let id = match &self.id {
            ResourceId::Known(id) => id.as_str().into(),
            ResourceId::Unknown => Value::Unknown,
            ResourceId::Component => Value::Null,
        };
        id.depending_on([self.urn.clone()])
    }

    /// A reference, from which an SDK can rebuild the resource's object.
    pub fn reference(&self) -> ResourceReference {
        ResourceReference::new(self.urn.clone(), self.id.clone())
    }

    /// This resource, which must be a provider, as the `provider` option of others.
    pub fn as_provider(&self) -> ProviderReference {
        let id = match &self.id {
            ResourceId::Known(id) => id,
            _ => ferrospan_property::UNKNOWN_STRING,
        };
        ProviderReference::new(self.urn.clone(), id)
    }
}

/// A function to call.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FunctionCall {
    /// The function, such as `aws:index/getRegion:getRegion`.
    pub token: String,
    /// Its arguments.
    pub args: Map,
    /// Which provider answers.
    pub options: InvokeOptions,
    /// The resource whose providers it inherits.
    pub parent: Option<Urn>,
    /// The package of the function. Only a parameterized one must be given.
    pub package: Option<Package>,
}

impl FunctionCall {
    /// A call with no options.
    pub fn new(token: impl Into<String>, args: Map) -> Self {
        Self {
            token: token.into(),
            args,
            options: InvokeOptions::default(),
            parent: None,
            package: None,
        }
    }
}
