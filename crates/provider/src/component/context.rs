use std::fmt;
use std::ops::Deref;
use std::sync::{Arc, Weak};

use ferrospan_property::{Map, Urn, Value};
use ferrospan_transforms::{Callbacks, Handle, Invocation, Subject, Transform};
use tokio::sync::OnceCell;

use crate::context::no_monitor;
use crate::{Context, Declaration, Error, FunctionCall, Monitor, RegisteredResource, Result};

/// A component's way to the deployment. It is also the call's [`Context`], for messages.
///
/// It is cheap to clone, and a transform may keep a clone until the deployment ends.
#[derive(Clone)]
pub struct ComponentContext(Arc<Shared>);

struct Shared {
    context: Context,
    monitor: Arc<dyn Monitor>,
    /// Weak, since the server keeps transforms, and they keep this.
    callbacks: Weak<Callbacks>,
    urn: Urn,
    /// The component itself, unless an earlier call has registered it.
    declaration: Option<Declaration>,
    registered: OnceCell<Result<()>>,
}

impl ComponentContext {
    pub(super) fn new(
        context: &Context,
        callbacks: &Arc<Callbacks>,
        urn: Urn,
        declaration: Option<Declaration>,
    ) -> Result<Self> {
        let monitor = context.monitor().cloned().ok_or_else(no_monitor)?;
        Ok(Self(Arc::new(Shared {
            context: context.clone().with_urn(urn.clone()),
            monitor,
            callbacks: Arc::downgrade(callbacks),
            urn,
            declaration,
            registered: OnceCell::new(),
        })))
    }

    /// The component's URN, which tells its name, stack and project.
    pub fn urn(&self) -> &Urn {
        &self.0.urn
    }

    /// Registers a child, under the component unless it names another parent, and returns once its
    /// step has finished. Join several calls to build children at the same time.
    ///
    /// It inherits the caller's providers, `protect`, `retainOnDelete`, `deletedWith`, aliases and
    /// transforms.
    pub async fn register(&self, mut child: Declaration) -> Result<RegisteredResource> {
        child.parent.get_or_insert_with(|| self.urn().clone());
        self.monitor().await?.register(child).await
    }

    /// Stores the outputs of a child of kind [`Component`](crate::ResourceKind::Component), once
    /// its own children are registered. The component's own are those that `construct` returns.
    pub async fn register_outputs(&self, component: &Urn, mut outputs: Map) -> Result<()> {
        // A handle is new in each run, so the state would never match.
        outputs.retain(|_, value| !self.holds_handle(value));
        self.monitor()
            .await?
            .register_outputs(component, outputs)
            .await
    }

    /// Calls a function, with the providers that children inherit. Each result has the secrecy and
    /// dependencies of the arguments. In a preview, `None` is a result that cannot be known yet.
    pub async fn invoke(&self, mut function: FunctionCall) -> Result<Option<Map>> {
        let args: Vec<_> = function.args.values().cloned().collect();
        if args.iter().any(Value::contains_unknown) {
            return Ok(None);
        }
        let derive = |(key, value): (String, Value)| (key, value.derived_from(&args));
        function.parent.get_or_insert_with(|| self.urn().clone());
        let result = self.monitor().await?.invoke(function).await?;
        Ok(result.map(|result| result.into_iter().map(derive).collect()))
    }

    /// Serves `transform` until the plugin stops. Attach the handle to a child with
    /// [`Declaration::with_transform`], or return it as an output for another component to attach.
    pub fn handle<S: Subject>(&self, transform: impl Transform<S>) -> Result<Handle> {
        let callbacks = self.0.callbacks.upgrade().ok_or_else(Error::cancelled)?;
        Ok(callbacks.register(transform)?)
    }

    /// Applies `transform` to every resource that anyone registers from now on.
    ///
    /// Registrations race, so it is sure to reach only this component's later children and the
    /// resources that wait for the component: through `dependsOn`, `parent`, `provider` or an input.
    pub async fn add_stack_transform(&self, transform: impl Transform) -> Result<()> {
        let handle = self.handle(transform)?;
        self.monitor().await?.add_stack_transform(&handle).await
    }

    /// As [`add_stack_transform`](Self::add_stack_transform), for function calls.
    pub async fn add_invoke_transform(&self, transform: impl Transform<Invocation>) -> Result<()> {
        let handle = self.handle(transform)?;
        self.monitor().await?.add_invoke_transform(&handle).await
    }

    /// Returns any resource that this run has registered, once it is safe to depend on: its step
    /// has finished, or it has failed or been skipped, and the engine will skip its dependents.
    ///
    /// A component's step finishes before its children's begin, and it has no outputs until they
    /// are done. A resource that the program only reads with `get` is never found.
    pub async fn find(&self, urn: &Urn) -> Result<Option<RegisteredResource>> {
        self.0.monitor.find(urn).await
    }

    /// The monitor, once it knows the component.
    async fn monitor(&self) -> Result<&dyn Monitor> {
        let Shared {
            monitor,
            declaration,
            registered,
            ..
        } = &*self.0;
        if let Some(component) = declaration {
            let register = || async { monitor.register(component.clone()).await.map(drop) };
            registered.get_or_init(register).await.clone()?;
        }
        Ok(&**monitor)
    }

    fn holds_handle(&self, value: &Value) -> bool {
        match (Handle::from_value(value), self.0.callbacks.upgrade()) {
            (Ok(Some(handle)), Some(callbacks)) => callbacks.serves(&handle),
            _ => value.exposed().children().any(|it| self.holds_handle(it)),
        }
    }
}

impl Deref for ComponentContext {
    type Target = Context;

    fn deref(&self) -> &Context {
        &self.0.context
    }
}

impl fmt::Debug for ComponentContext {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ComponentContext").field(self.urn()).finish()
    }
}
