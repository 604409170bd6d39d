use std::collections::BTreeMap;

use serde_json::{Value as Json, json};

use crate::Result;
use crate::schema::insert;

/// A component's part of a package schema, in the schema's own JSON.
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
    pub(super) fn merge_into(self, package: &mut Json, token: &str) -> Result<()> {
        let mut resource = self.resource;
        insert(&mut resource, &["isComponent"], true.into())?;
        for (name, function) in self.methods {
            let method = format!("{token}/{name}");
            insert(package, &["functions", &method], function)?;
            insert(&mut resource, &["methods", &name], method.into())?;
        }
        for (token, definition) in self.types {
            insert(package, &["types", &token], definition)?;
        }
        insert(package, &["resources", token], resource)
    }
}
