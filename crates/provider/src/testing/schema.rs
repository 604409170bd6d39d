//! The mistakes for which Pulumi refuses a package schema, as far as one schema alone shows them.

use ferrospan_property::Token;
use serde::Deserialize;
use serde_json::Value as Json;

use crate::schema::{
    Config, ObjectType, Outputs, PackageSchema, Properties, Resource, Type, malformed,
};
use crate::{Error, Result};

pub(super) fn validated(text: &str) -> Result<Json> {
    let mut audit = Audit {
        package: &PackageSchema::from_json(text)?,
        problems: Vec::new(),
    };
    audit.whole()?;
    match audit.problems.join("\n  ").as_str() {
        "" => serde_json::from_str(text).map_err(malformed),
        problems => Err(Error::internal(format!(
            "the package schema has errors:\n  {problems}"
        ))),
    }
}

struct Audit<'a> {
    package: &'a PackageSchema,
    problems: Vec<String>,
}

impl Audit<'_> {
    fn whole(&mut self) -> Result<()> {
        let PackageSchema {
            name,
            other,
            resources,
            functions,
            types,
            ..
        } = self.package;
        if !Token::is_name(name) {
            self.problems
                .push(format!("'{name}' cannot name a package"));
        }
        for token in resources.tokens() {
            self.token(token);
            self.resource(token, resources.get(token)?.unwrap_or_default());
        }
        for token in functions.tokens() {
            self.token(token);
            let function = functions.get(token)?.unwrap_or_default();
            self.object(token, function.inputs);
            if let Some(Outputs::Object(outputs)) = function.outputs {
                self.object(token, Some(outputs));
            }
        }
        for token in types.tokens() {
            self.token(token);
            self.object(token, types.get(token)?);
        }
        if let Some(provider) = other.get("provider") {
            self.resource(
                "provider",
                Resource::deserialize(provider).map_err(malformed)?,
            );
        }
        if let Some(config) = other.get("config") {
            let config = Config::deserialize(config).map_err(malformed)?;
            self.properties("config", &config.variables, &config.defaults);
        }
        Ok(())
    }

    fn token(&mut self, text: &str) {
        let (token, package) = (Token::parse(text), &self.package.name);
        let is_own =
            token.package == package && text.matches(':').count() == 2 && !token.name.is_empty();
        if !is_own && !token.is_provider() {
            self.problems.push(format!(
                "{text} is not of the form {package}:<module>:<name>"
            ));
        }
    }

    fn resource(&mut self, token: &str, resource: Resource) {
        self.properties(token, &resource.properties, &resource.required);
        self.properties(token, &resource.input_properties, &resource.required_inputs);
        self.object(token, resource.state_inputs);
        let reserved = ["urn"]
            .into_iter()
            .chain((!resource.is_component).then_some("id"));
        for key in reserved.filter(|key| resource.properties.contains_key(*key)) {
            self.problems.push(format!(
                "{token} has the output `{key}`, which Pulumi reserves"
            ));
        }
    }

    fn object(&mut self, owner: &str, object: Option<ObjectType>) {
        let object = object.unwrap_or_default();
        self.properties(
            owner,
            &object.properties.unwrap_or_default(),
            &object.required,
        );
    }

    fn properties(&mut self, owner: &str, properties: &Properties, required: &[String]) {
        for name in required.iter().filter(|it| !properties.contains_key(*it)) {
            self.problems
                .push(format!("{owner} requires `{name}`, which it does not have"));
        }
        for (name, property) in properties {
            self.ty(&format!("{owner}.{name}"), &property.ty);
        }
    }

    fn ty(&mut self, place: &str, ty: &Type) {
        let elements = ty.items.iter().chain(&ty.additional_properties);
        for inner in elements.map(|it| &**it).chain(&ty.one_of) {
            self.ty(place, inner);
        }
        let problem = match (&*ty.reference, &*ty.kind) {
            (reference, _) if self.is_dangling(reference) => {
                format!("refers to {reference}, which is not there")
            }
            ("", "array") if ty.items.is_none() => "has no `items`".into(),
            ("", "array" | "boolean" | "integer" | "number" | "object" | "string") => return,
            ("", _) if ty.one_of.is_empty() => "has no type that Pulumi knows".into(),
            _ => return,
        };
        self.problems.push(format!("{place} {problem}"));
    }

    fn is_dangling(&self, reference: &str) -> bool {
        let reference = reference.replace("%2F", "/");
        match reference
            .strip_prefix("#/")
            .and_then(|it| it.split_once('/'))
        {
            Some(("types", token)) => self.package.types.tokens().all(|it| it != token),
            Some((_, token)) => self.package.resources.tokens().all(|it| it != token),
            None => false,
        }
    }
}
