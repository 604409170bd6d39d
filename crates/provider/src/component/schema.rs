use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};

use crate::Result;
use crate::schema::{PackageSchema, Resource, malformed};

/// A component's part of a package schema, in the schema's own JSON. `json!` makes that of a
/// [typed definition](crate::schema) too.
#[derive(Clone, Debug, PartialEq)]
pub struct ComponentSchema {
    resource: Json,
    types: BTreeMap<String, Json>,
    methods: BTreeMap<String, Json>,
}

impl ComponentSchema {
    /// The component's entry under `resources`: its `description`, `inputProperties`, `properties`
    /// and so on. `isComponent` and `methods` are filled in.
    pub fn new(resource: Json) -> Self {
        Self {
            resource,
            types: BTreeMap::new(),
            methods: BTreeMap::new(),
        }
    }

    /// Adds an entry under `types`. Components may share one, if they define it alike.
    #[must_use]
    pub fn with_type(mut self, token: impl Into<String>, definition: Json) -> Self {
        self.types.insert(token.into(), definition);
        self
    }

    /// Adds a method, with its entry under `functions`. Its `inputs` must include `__self__`.
    #[must_use]
    pub fn with_method(mut self, name: impl Into<String>, function: Json) -> Self {
        self.methods.insert(name.into(), function);
        self
    }

    /// The schema of a property that holds a [`Handle`](ferrospan_transforms::Handle).
    pub fn handle(description: &str) -> Json {
        json!({ "$ref": "pulumi.json#/Any", "description": description })
    }

    /// Adds the component `token` to `package`.
    pub(super) fn merge_into(self, package: &mut PackageSchema, token: &str) -> Result<()> {
        let mut resource: Resource = typed(self.resource)?;
        resource.is_component = true;
        for (name, function) in self.methods {
            let method = format!("{token}/{name}");
            package.functions.insert(&method, &typed(function)?)?;
            resource.methods.insert(name, method);
        }
        for (token, definition) in self.types {
            package.types.insert(&token, &typed(definition)?)?;
        }
        package.resources.insert(token, &resource)
    }
}

fn typed<T: DeserializeOwned + Default>(definition: Json) -> Result<T> {
    let parsed = serde_json::from_value::<Option<T>>(definition);
    parsed.map(Option::unwrap_or_default).map_err(malformed)
}
