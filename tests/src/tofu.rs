//! OpenTofu, running the program that a test gives to Pulumi.

use std::fmt::Display;
use std::path::Path;

use serde_json::{Map, Value, json};

use crate::json::parse;
use crate::{Op, Run, Sandbox, Tool, tools};

/// A working directory for one provider.
///
/// It takes Pulumi's YAML programs, and finds Terraform's names in the schema as OpenTofu prints it.
/// Of the resource options it knows `dependsOn` and `import`.
pub struct Tofu {
    sandbox: Sandbox,
    provider: String,
    schemas: Value,
}

impl Tofu {
    /// A directory with no resources yet. `settings` have Pulumi's names.
    pub fn new(provider: &Tool, settings: &Value) -> Self {
        let (mut sandbox, executable) = (Sandbox::new(), provider.path().unwrap());
        let (_, name) = executable.to_str().unwrap().rsplit_once('-').unwrap();
        override_provider(&mut sandbox, name, &executable);
        let settings: Map<_, _> = members(settings)
            .map(|(key, value)| (snake_case(key), value.clone()))
            .collect();
        let header = json!({
            "terraform": { "required_providers": { name: { "source": address(name) } } },
            "provider": { name: settings },
        });
        sandbox.write("project/provider.tf.json", header.to_string());
        let mut schemas = tofu(&sandbox, &["providers", "schema", "-json"]).json();
        Self {
            schemas: schemas["provider_schemas"][address(name)]["resource_schemas"].take(),
            provider: name.to_owned(),
            sandbox,
        }
    }

    /// Replaces the configuration with the `resources` of a Pulumi program.
    pub fn program(&self, program: &Value) {
        let resources = &program["resources"];
        let (mut blocks, mut imports) = (json!({}), Vec::new());
        for (name, resource) in members(resources) {
            let kind = self.type_of(resource);
            let mut body = body(&self.schemas[&kind]["block"], &resource["properties"]);
            let options = &resource["options"];
            for dependency in options["dependsOn"].as_array().into_iter().flatten() {
                let name = dependency.as_str().unwrap().trim_matches(['$', '{', '}']);
                let address = format!("{}.{name}", self.type_of(&resources[name]));
                let all = body.entry("depends_on").or_insert(json!([]));
                all.as_array_mut().unwrap().push(address.into());
            }
            if let Some(id) = options.get("import") {
                imports.push(json!({ "to": format!("{kind}.{name}"), "id": id }));
            }
            blocks[kind][name] = body.into();
        }
        let mut text = json!({ "resource": blocks, "import": imports }).to_string();
        // A reference may name an attribute whose name is one word.
        for (name, resource) in members(resources) {
            let address = format!("${{{}.{name}.", self.type_of(resource));
            text = text.replace(&format!("${{{name}."), &address);
        }
        self.sandbox.write("project/main.tf.json", text);
    }

    /// `tofu apply` with `flags`, and what it did to each resource that it changed, sorted by name.
    /// With `-refresh-only` that is the drift that it found.
    #[track_caller]
    pub fn apply(&self, flags: &[&str]) -> Vec<(String, Op)> {
        let arguments = [&["apply", "-json", "-auto-approve"], flags].concat();
        let kind = match flags.contains(&"-refresh-only") {
            true => "resource_drift",
            false => "planned_change",
        };
        let mut changes = Vec::new();
        for message in tofu(&self.sandbox, &arguments).stdout.lines() {
            let message: Value = parse(message);
            if message["type"] == kind {
                let change = &message["change"];
                let name = change["resource"]["resource_name"].as_str().unwrap();
                changes.extend(operations(change).map(|op| (name.to_owned(), op)));
            }
        }
        changes.sort();
        changes
    }

    fn type_of(&self, resource: &Value) -> String {
        let (_, kind) = resource["type"].as_str().unwrap().split_once(':').unwrap();
        format!("{}{}", self.provider, snake_case(kind))
    }
}

#[track_caller]
fn tofu(sandbox: &Sandbox, args: &[&str]) -> Run {
    sandbox.run(tools::TOFU.path().unwrap(), args).succeeded()
}

/// An import that also updates is two steps to Pulumi.
fn operations(change: &Value) -> impl Iterator<Item = Op> {
    let action = match change["action"].as_str().unwrap() {
        "noop" | "import" => None,
        "create" => Some(Op::Create),
        "update" => Some(Op::Update),
        "replace" => Some(Op::Replace),
        "delete" => Some(Op::Delete),
        other => panic!("OpenTofu planned to {other}"),
    };
    let import = change.get("importing").map(|_| Op::Import);
    import.into_iter().chain(action)
}

/// `properties` under Terraform's names. An attribute's value is data, and keeps its keys.
fn body(block: &Value, properties: &Value) -> Map<String, Value> {
    let member = |(key, value): (&String, &Value)| {
        let name = snake_case(key);
        let singulars = [("s", ""), ("es", ""), ("ies", "y")]
            .map(|(plural, singular)| Some(name.strip_suffix(plural)?.to_owned() + singular));
        for name in [name].into_iter().chain(singulars.into_iter().flatten()) {
            if block["attributes"].get(&name).is_some() {
                return (name, value.clone());
            }
            if let Some(nested) = block["block_types"].get(&name) {
                let blocks = value.as_array().cloned().unwrap_or(vec![value.clone()]);
                let blocks = blocks.iter().map(|it| body(&nested["block"], it));
                return (name, blocks.collect());
            }
        }
        panic!("the schema has nothing like {key}")
    };
    members(properties).map(member).collect()
}

fn members(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

/// A development override stands behind this address, so nothing asks its host.
pub(crate) fn address(provider: impl Display) -> String {
    format!("ferrospan.test/local/{provider}")
}

/// Has OpenTofu run `executable` for the provider at [`address`], with no `init`.
pub(crate) fn override_provider(sandbox: &mut Sandbox, provider: impl Display, executable: &Path) {
    let (address, folder) = (address(provider), executable.parent().unwrap().display());
    let config = format!(
        "provider_installation {{\ndev_overrides {{\n\"{address}\" = \"{folder}\"\n}}\n}}\n"
    );
    let config = sandbox.write("tofurc", config);
    sandbox.set_env("TF_CLI_CONFIG_FILE", config);
    sandbox.set_env("TF_DISABLE_PLUGIN_TLS", "1");
}

pub(crate) fn snake_case(camel: &str) -> String {
    let letter = |c: char| {
        c.is_uppercase()
            .then_some('_')
            .into_iter()
            .chain(c.to_lowercase())
    };
    camel.chars().flat_map(letter).collect()
}
