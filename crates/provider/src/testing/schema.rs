//! The mistakes for which Pulumi refuses a package schema, as far as one schema alone shows them.

use serde_json::Value as Json;

use crate::schema::{is_name, parse};
use crate::{Error, Result};

const SECTIONS: [&str; 3] = ["resources", "functions", "types"];

/// Each list of required names, and the properties that it draws on.
const REQUIREMENTS: [(&str, &str); 3] = [
    ("required", "properties"),
    ("requiredInputs", "inputProperties"),
    ("defaults", "variables"),
];

pub(super) fn validated(text: &str) -> Result<Json> {
    let package = parse(text)?;
    let mut audit = Audit {
        package: &package,
        problems: Vec::new(),
    };
    audit.whole();
    match audit.problems.join("\n  ").as_str() {
        "" => Ok(package),
        problems => Err(Error::internal(format!(
            "the package schema has errors:\n  {problems}"
        ))),
    }
}

struct Audit<'a> {
    package: &'a Json,
    problems: Vec<String>,
}

impl Audit<'_> {
    fn whole(&mut self) {
        let package = self.package;
        let name = package["name"].as_str().unwrap_or_default();
        if !is_name(name) {
            self.problems
                .push(format!("'{name}' cannot name a package"));
        }
        for section in SECTIONS {
            for (token, definition) in members(&package[section]) {
                self.token(name, token);
                self.definition(token, definition);
            }
        }
        for (token, resource) in members(&package["resources"]) {
            let is_custom = resource["isComponent"] != true;
            let reserved = ["urn"].into_iter().chain(is_custom.then_some("id"));
            for key in reserved.filter(|key| resource["properties"].get(key).is_some()) {
                let problem = format!("{token} has the output `{key}`, which Pulumi reserves");
                self.problems.push(problem);
            }
        }
        for part in ["provider", "config"] {
            self.definition(part, &package[part]);
        }
    }

    fn token(&mut self, package: &str, token: &str) {
        match token.split(':').collect::<Vec<_>>()[..] {
            ["pulumi", "providers", _] => {}
            [owner, _, name] if owner == package && !name.is_empty() => {}
            _ => {
                let problem = format!("{token} is not of the form {package}:<module>:<name>");
                self.problems.push(problem);
            }
        }
    }

    fn definition(&mut self, owner: &str, definition: &Json) {
        for (list, properties) in REQUIREMENTS {
            let required = definition[list].as_array().into_iter().flatten();
            for name in required.filter_map(Json::as_str) {
                if definition[properties].get(name).is_none() {
                    let problem = format!("{owner} requires `{name}`, which it does not have");
                    self.problems.push(problem);
                }
            }
            for (name, property) in members(&definition[properties]) {
                self.ty(&format!("{owner}.{name}"), property);
            }
        }
        for part in ["inputs", "outputs", "stateInputs"] {
            if let Some(object) = definition.get(part) {
                self.definition(owner, object);
            }
        }
    }

    fn ty(&mut self, place: &str, ty: &Json) {
        let choices = ty["oneOf"].as_array().into_iter().flatten();
        let elements = ["items", "additionalProperties"].map(|key| ty.get(key));
        for inner in elements.into_iter().flatten().chain(choices) {
            self.ty(place, inner);
        }
        let problem = match (ty["$ref"].as_str(), ty["type"].as_str()) {
            (Some(reference), _) if self.is_dangling(reference) => {
                format!("refers to {reference}, which is not there")
            }
            (None, Some("array")) if ty.get("items").is_none() => "has no `items`".into(),
            (Some(_), _)
            | (_, Some("array" | "boolean" | "integer" | "number" | "object" | "string")) => return,
            _ if ty["oneOf"].is_array() => return,
            _ => "has no type that Pulumi knows".into(),
        };
        self.problems.push(format!("{place} {problem}"));
    }

    fn is_dangling(&self, reference: &str) -> bool {
        let local = reference.strip_prefix("#/");
        let Some((section, token)) = local.and_then(|local| local.split_once('/')) else {
            return false;
        };
        self.package[section]
            .get(token.replace("%2F", "/"))
            .is_none()
    }
}

fn members(object: &Json) -> impl Iterator<Item = (&String, &Json)> {
    object.as_object().into_iter().flatten()
}
