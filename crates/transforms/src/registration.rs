use ferrospan_property::{Map, Urn};

use crate::wire::Received;
use crate::{ResourceOptions, Subject};

/// A resource that is about to be registered, as the previous transform left it.
///
/// Its properties and options can be changed. Its type, name and parent cannot.
#[derive(Clone, Debug, PartialEq)]
pub struct Registration<P = Map> {
    /// The inputs. At any depth a value may be secret, unknown or an output, so edit through
    /// [`Value::exposed_mut`](ferrospan_property::Value::exposed_mut), which keeps those wrappers.
    pub properties: P,
    /// The options.
    pub options: ResourceOptions,
    pub(crate) type_token: String,
    pub(crate) name: String,
    pub(crate) custom: bool,
    pub(crate) parent: Option<Urn>,
    pub(crate) received: Received,
}

impl Registration {
    /// A resource that a provider manages, with no parent and no options.
    pub fn custom(type_token: impl Into<String>, name: impl Into<String>, properties: Map) -> Self {
        Self {
            properties,
            options: ResourceOptions::default(),
            type_token: type_token.into(),
            name: name.into(),
            custom: true,
            parent: None,
            received: Received::default(),
        }
    }

    /// A component with no parent and no options.
    pub fn component(
        type_token: impl Into<String>,
        name: impl Into<String>,
        properties: Map,
    ) -> Self {
        Self {
            custom: false,
            ..Self::custom(type_token, name, properties)
        }
    }

    /// Sets the parent, for a test. The engine ignores a transform that does so.
    #[must_use]
    pub fn with_parent(mut self, parent: Urn) -> Self {
        self.parent = Some(parent);
        self
    }
}

impl<P> Registration<P> {
    /// The type, such as `aws:s3/bucket:Bucket`.
    pub fn type_token(&self) -> &str {
        &self.type_token
    }

    /// The name that the program gave to the resource.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether it is declared as managed by a provider. Pulumi YAML can say so of a packaged
    /// component too, on the first of its two passes.
    pub fn is_custom(&self) -> bool {
        self.custom
    }

    /// The parent. For a top-level resource, SDKs name the stack's root resource.
    pub fn parent(&self) -> Option<&Urn> {
        self.parent.as_ref()
    }

    /// The URN that the resource will have. Only the parent tells the stack and the project, so
    /// there is none without one.
    pub fn urn(&self) -> Option<Urn> {
        Some(self.parent()?.child(&self.type_token, &self.name))
    }

    /// The same resource with other properties, and the properties that it had.
    pub(crate) fn replace_properties<Q>(self, properties: Q) -> (Registration<Q>, P) {
        let replaced = Registration {
            properties,
            options: self.options,
            type_token: self.type_token,
            name: self.name,
            custom: self.custom,
            parent: self.parent,
            received: self.received,
        };
        (replaced, self.properties)
    }
}

impl Subject for Registration {}
