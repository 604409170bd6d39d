//! Writing the program in PCL, from which each language host makes its own code.

use std::collections::BTreeMap;

use ferrospan_property::{Map, Path, Segment, Value};

use super::links::{Links, link};
use super::{Names, Resource, camel_case};
use crate::Stack;
use crate::address::{is_word, quoted};
use crate::provider::Instance;

/// A program, and what it expects of the stack's configuration.
#[derive(Default)]
pub(crate) struct Program {
    /// It holds no secret.
    pub(crate) pcl: String,
    /// The values that the configuration lacks, as text.
    pub(crate) config: Vec<(String, Value)>,
    /// The keys whose values only the user has, and the input that each gives.
    pub(crate) to_fill_in: Vec<(String, String)>,
}

impl Program {
    pub(crate) fn write(
        stack: &Stack,
        providers: &[Instance],
        resources: &mut [Resource],
        names: Names,
    ) -> Self {
        let linked = link(resources);
        let mut writer = Writer {
            stack,
            resources,
            names,
            program: Self::default(),
        };
        let mut blocks = String::new();
        for provider in providers {
            if let Some(explicit) = &provider.explicit {
                let owner = Owner {
                    name: &explicit.name,
                    variable: &explicit.variable,
                    unknown_types: &BTreeMap::new(),
                    links: None,
                };
                blocks += &writer.block(&owner, &provider.token(), &provider.settings, &[]);
            }
        }
        for (position, links) in &linked {
            let resource = &writer.resources[*position];
            let owner = Owner {
                name: &resource.name,
                variable: &resource.variable,
                unknown_types: &resource.unknown_types,
                links: Some(links),
            };
            let options = options(resource, links, providers, writer.resources);
            blocks += &writer.block(&owner, &resource.token, &resource.inputs, &options);
        }
        writer.program.pcl += &blocks;
        writer.program
    }
}

fn options(
    resource: &Resource,
    links: &Links,
    providers: &[Instance],
    all: &[Resource],
) -> Vec<String> {
    let list = |name, items: Vec<String>| {
        (!items.is_empty()).then(|| format!("{name} = [{}]", items.join(", ")))
    };
    let provider = providers[resource.provider].explicit.as_ref();
    let options = [
        provider.map(|it| format!("provider = {}", it.variable)),
        list(
            "dependsOn",
            links
                .depends_on
                .iter()
                .map(|it| all[*it].variable.clone())
                .collect(),
        ),
        list(
            "ignoreChanges",
            resource
                .ignore_changes
                .iter()
                .map(|it| traversal("", it))
                .collect(),
        ),
        resource.protect.then(|| "protect = true".into()),
        resource
            .delete_before_replace
            .then(|| "deleteBeforeReplace = true".into()),
    ];
    options.into_iter().flatten().collect()
}

struct Writer<'a> {
    stack: &'a Stack,
    resources: &'a [Resource],
    names: Names,
    program: Program,
}

/// The resource whose inputs are being written.
struct Owner<'a> {
    name: &'a str,
    variable: &'a str,
    unknown_types: &'a BTreeMap<Path, String>,
    /// A provider has none.
    links: Option<&'a Links>,
}

impl Writer<'_> {
    fn block(&mut self, owner: &Owner, token: &str, inputs: &Map, options: &[String]) -> String {
        let mut lines = vec![format!("__logicalName = {}", quoted(owner.name))];
        for (name, value) in inputs {
            let value = self.expression(owner, &Path::root().join(name.as_str()), value, false);
            lines.push(format!("{name} = {value}"));
        }
        if !options.is_empty() {
            lines.push(format!("options {{\n{}\n}}", options.join("\n")));
        }
        format!(
            "resource {} {} {{\n{}\n}}\n",
            quoted(owner.variable),
            quoted(token),
            lines.join("\n")
        )
    }

    fn expression(&mut self, owner: &Owner, path: &Path, value: &Value, is_secret: bool) -> String {
        let is_secret = is_secret || value.is_secret();
        if let Some((source, output)) = owner.links.and_then(|it| it.references.get(path)) {
            let source = &self.resources[*source];
            let reference = traversal(&source.variable, output);
            return match is_secret && !output.get(&source.outputs).is_some_and(Value::is_secret) {
                true => format!("secret({reference})"),
                false => reference,
            };
        }
        let (kind, text) = match value.exposed() {
            Value::Array(elements) => {
                let elements = elements.iter().enumerate();
                let elements = elements
                    .map(|(index, it)| self.expression(owner, &path.join(index), it, is_secret));
                return format!("[{}]", Vec::from_iter(elements).join(", "));
            }
            Value::Object(members) => {
                let members = members.iter().map(|(key, it)| {
                    let value = self.expression(owner, &path.join(key.as_str()), it, is_secret);
                    format!(
                        "{} = {value}",
                        if is_word(key) {
                            key.clone()
                        } else {
                            quoted(key)
                        }
                    )
                });
                return format!("{{{}}}", Vec::from_iter(members).join(", "));
            }
            Value::Unknown => return self.placeholder(owner, path),
            Value::String(text) => ("string", text.clone()),
            Value::Number(number) => ("number", number.to_string()),
            Value::Bool(flag) => ("bool", flag.to_string()),
            _ => return "null".into(),
        };
        let key = key_for(owner, path);
        let is_configured = owner.links.is_none() && self.stack.setting(&key).is_some();
        match kind {
            _ if (is_secret || is_configured) && !text.is_empty() => {
                self.config(&key, kind, text, is_secret)
            }
            "string" => string(&text),
            _ => text,
        }
    }

    /// A variable that has `text` from the stack's configuration. No value there is overwritten.
    fn config(&mut self, wanted: &str, kind: &str, text: String, is_secret: bool) -> String {
        let key = loop {
            let key = self.names.take(wanted);
            match self.stack.setting(&key) {
                Some(held) if held.exposed().as_str() == Some(&text) => break key,
                Some(_) => {}
                None => {
                    self.program
                        .config
                        .push((key.clone(), Value::from(text).secret_if(is_secret)));
                    break key;
                }
            }
        };
        self.declare(key, kind, is_secret)
    }

    fn placeholder(&mut self, owner: &Owner, path: &Path) -> String {
        let key = self.names.take(&key_for(owner, path));
        let kind = owner
            .unknown_types
            .get(path)
            .map_or("string", String::as_str);
        if self.stack.setting(&key).is_none() {
            let form = match kind {
                "string" | "number" | "bool" => "",
                _ => ", which takes JSON",
            };
            let purpose = format!("'{path}' of {}{form}", owner.name);
            self.program.to_fill_in.push((key.clone(), purpose));
        }
        self.declare(key, kind, true)
    }

    /// The variable is not called like its key, or YAML would guess a type from the value's text.
    fn declare(&mut self, key: String, kind: &str, is_secret: bool) -> String {
        let variable = self.names.take(&format!("{key}Value"));
        let [name, kind, key] = [&variable, kind, &key].map(quoted);
        let secrecy = if is_secret { "secret = true\n" } else { "" };
        self.program.pcl +=
            &format!("config {name} {kind} {{\n__logicalName = {key}\n{secrecy}}}\n");
        variable
    }
}

fn key_for(owner: &Owner, path: &Path) -> String {
    camel_case([owner.variable, &path.to_string()])
}

/// YAML's generator writes `$$` as it is, which YAML then reads as `$`. So no literal has two in a row.
fn string(text: &str) -> String {
    let ends = text.match_indices('$').map(|(start, _)| start + 1);
    let cuts = Vec::from_iter(ends.filter(|end| text[*end..].starts_with('$')));
    if cuts.is_empty() {
        return quoted(text);
    }
    let (starts, ends) = (
        [0].into_iter().chain(cuts.clone()),
        cuts.into_iter().chain([text.len()]),
    );
    let pieces = Vec::from_iter(
        starts
            .zip(ends)
            .map(|(start, end)| quoted(&text[start..end])),
    );
    format!("join(\"\", [{}])", pieces.join(", "))
}

fn traversal(root: &str, path: &Path) -> String {
    let steps = path.segments().iter().map(|segment| match segment {
        Segment::Key(key) if is_word(key) && !key.contains('-') => format!(".{key}"),
        Segment::Key(key) => format!("[{}]", quoted(key)),
        Segment::Index(index) => format!("[{index}]"),
        Segment::Wildcard => String::new(),
    });
    format!("{root}{}", String::from_iter(steps))
        .trim_start_matches('.')
        .to_owned()
}
