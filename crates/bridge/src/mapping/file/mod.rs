//! The file that `--mapping` names. Reading it goes on past a mistake, so that all can be reported
//! together with those that only the provider's schema can show.

mod yaml;

use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;

use ferrospan_property::{Token, nearest};
use ferrospan_provider::{Error, Project, Result};
use ferrospan_terraform::Kind;
use serde::de::DeserializeOwned;
use serde_json::Value as Json;

use self::yaml::{Key, Node, Yaml, line};
use super::overrides::{Naming, address};
use super::{AssetInput, AutoName, Mapping, MappingError, ResourceMapping, is_identifier};

/// Every SDK and every stack holds a copy of the mapping.
const MAX_BYTES: u64 = 1 << 20;

const NAMING_KEYS: [&str; 2] = ["module", "name"];
const RESOURCE_KEYS: [&str; 7] = [
    "module",
    "name",
    "aliases",
    "properties",
    "autoNames",
    "deleteBeforeReplace",
    "assets",
];

/// Where the parts of a mapping were written, and what could not be read.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct MappingFile {
    path: String,
    /// By the path that a [`MappingError`] would have.
    lines: BTreeMap<String, u64>,
    mistakes: Vec<(Option<u64>, String)>,
}

impl MappingFile {
    /// Adds all that is sound in the file at `path` to `mapping`.
    pub(crate) fn read(path: &str, mapping: &mut Mapping) -> Result<Self> {
        let unusable = |problem: &dyn std::fmt::Display| {
            Error::invalid_argument(format!("cannot read the mapping {path}: {problem}"))
        };
        let found = Project::search(Path::new(path), |it| it.exists().then(|| it.to_owned()))?;
        let mut bytes = Vec::new();
        std::fs::File::open(found.unwrap_or(path.into()))
            .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
            .map_err(|error| unusable(&error))?;
        if bytes.len() as u64 > MAX_BYTES {
            return Err(unusable(&"a mapping can have 1 MiB at most"));
        }
        let document = yaml::parse(&*bytes).map_err(|error| unusable(&error))?;
        let mut file = Self {
            path: path.to_owned(),
            ..Self::default()
        };
        file.document(&document, mapping);
        Ok(file)
    }

    /// Fails if the file has mistakes, or if there are `errors` in how it fits the provider.
    pub(crate) fn check(&self, errors: Vec<MappingError>) -> Result<()> {
        let located = errors
            .into_iter()
            .map(|(path, problem)| (self.lines.get(&path).copied(), format!("{path}: {problem}")));
        let mut all = Vec::from_iter(self.mistakes.iter().cloned().chain(located));
        all.sort();
        let path = &self.path;
        let lines = all.iter().map(|(line, problem)| match line {
            Some(line) => format!("\n  {path}:{line}: {problem}"),
            None => format!("\n  {problem}"),
        });
        match String::from_iter(lines) {
            none if none.is_empty() => Ok(()),
            lines => Err(Error::invalid_argument(format!(
                "the mapping has mistakes:{lines}"
            ))),
        }
    }

    fn document(&mut self, node: &Node, mapping: &mut Mapping) {
        let keys = [
            "modules",
            "resources",
            "dataSources",
            "ephemeralResources",
            "functions",
        ];
        for (key, section) in self.fields(node, &keys) {
            let kind = match key {
                "modules" => {
                    mapping.modules = self.modules(section);
                    continue;
                }
                "resources" => Kind::Resource,
                "dataSources" => Kind::DataSource,
                "ephemeralResources" => Kind::Ephemeral,
                _ => Kind::Function,
            };
            for (name, node) in self.entries(section) {
                let address = address(kind, &name.value);
                self.lines.insert(address.clone(), line(name));
                let (naming, resource) = self.ty(kind, &address, node);
                if resource != ResourceMapping::default() {
                    mapping.resources.insert(address.clone(), resource);
                }
                if naming != Naming::default() || !mapping.resources.contains_key(&address) {
                    mapping.names.insert(address, naming);
                }
            }
        }
    }

    fn modules(&mut self, node: &Node) -> Vec<(String, String)> {
        let mut modules = Vec::new();
        for (module, globs) in self.entries(node) {
            if !module.value.split('/').all(is_identifier) {
                self.mistake(module, "a module's name holds only letters, digits and _");
                continue;
            }
            for node in items(globs) {
                if let Some(glob) = self.text(node) {
                    self.lines.entry(glob.clone()).or_insert(line(node));
                    modules.push((glob, module.value.clone()));
                }
            }
        }
        modules
    }

    fn ty(&mut self, kind: Kind, address: &str, node: &Node) -> (Naming, ResourceMapping) {
        let (mut naming, mut resource) = (Naming::default(), ResourceMapping::default());
        let keys: &[_] = if kind == Kind::Resource {
            &RESOURCE_KEYS
        } else {
            &NAMING_KEYS
        };
        for (key, node) in self.fields(node, keys) {
            match key {
                "module" => naming.module = self.text(node),
                "name" => naming.name = self.text(node),
                "aliases" => {
                    naming.aliases = items(node).iter().filter_map(|it| self.token(it)).collect()
                }
                "deleteBeforeReplace" => {
                    resource.delete_before_replace =
                        self.scalar(node, "true or false") == Some(true);
                }
                "properties" => {
                    resource.property_names = self.attributes(address, node, |file, path, name| {
                        Some((path.value.clone(), file.text(name)?))
                    });
                }
                "autoNames" => {
                    resource.auto_names = Some(self.attributes(address, node, Self::auto_name))
                }
                _ => resource.assets = self.attributes(address, node, Self::asset),
            }
        }
        (naming, resource)
    }

    /// Reads a map whose keys are attributes of the type at `address`.
    fn attributes<T>(
        &mut self,
        address: &str,
        node: &Node,
        read: impl Fn(&mut Self, &Key, &Node) -> Option<T>,
    ) -> Vec<T> {
        let entries = self.entries(node).iter().filter_map(|(attribute, node)| {
            self.lines
                .insert(format!("{address}.{}", attribute.value), line(attribute));
            read(self, attribute, node)
        });
        entries.collect()
    }

    fn auto_name(&mut self, attribute: &Key, node: &Node) -> Option<AutoName> {
        let mut rule = AutoName::new(&attribute.value);
        for (key, node) in self.fields(node, &["separator", "randomDigits", "maxLength"]) {
            let mut count = || {
                self.scalar::<u16>(node, "a whole number up to 65535")
                    .map(usize::from)
            };
            match key {
                "randomDigits" => rule.random_digits = count().unwrap_or(rule.random_digits),
                "maxLength" => rule.max_length = count().unwrap_or(rule.max_length),
                _ => rule.separator = self.text(node).unwrap_or(rule.separator),
            }
        }
        Some(rule)
    }

    fn asset(&mut self, attribute: &Key, node: &Node) -> Option<AssetInput> {
        let (mut form, mut hash) = (None, None);
        for (key, node) in self.fields(node, &["as", "hash"]) {
            if key == "as" {
                form = Some(self.scalar(node, "path, text or base64"));
            } else if let [(name, format)] = self.entries(node) {
                let format = self.scalar(format, "base64sha256, sha256 or md5");
                hash = format.map(|format| (name.value.clone(), format));
            } else {
                self.mistake(
                    node,
                    "`hash` takes one attribute and its format, such as {etag: md5}",
                );
            }
        }
        if form.is_none() {
            self.mistake(
                attribute,
                "an asset needs `as`, which is path, text or base64",
            );
        }
        Some(AssetInput {
            hash,
            ..AssetInput::new(&attribute.value, form??)
        })
    }

    fn token(&mut self, node: &Node) -> Option<String> {
        let token = self.text(node)?;
        if Token::parse(&token).path.is_empty() {
            self.mistake(
                node,
                "an alias is a whole token, such as aws:storage/bucket:Bucket",
            );
        }
        Some(token)
    }

    /// The entries of a map whose keys must be among `known`.
    fn fields<'n>(&mut self, node: &'n Node, known: &[&str]) -> Vec<(&'n str, &'n Node)> {
        let mut fields = Vec::new();
        for (key, node) in self.entries(node) {
            if known.contains(&&*key.value) {
                fields.push((&*key.value, node));
                continue;
            }
            let advice = match nearest(&key.value, known.iter().copied()) {
                Some(nearest) => format!("Did you mean `{nearest}`?"),
                None => format!("The keys here are {}", known.join(", ")),
            };
            self.mistake(key, format!("this key is unknown. {advice}"));
        }
        fields
    }

    fn entries<'n>(&mut self, node: &'n Node) -> &'n [(Key, Node)] {
        match &node.value {
            Yaml::Map(entries) => return entries,
            Yaml::Scalar(Json::Null) => {}
            _ => self.mistake(node, "this must be a map, with a `:` after each key"),
        }
        &[]
    }

    fn text(&mut self, node: &Node) -> Option<String> {
        self.scalar(node, "text")
    }

    fn scalar<T: DeserializeOwned>(&mut self, node: &Node, expected: &str) -> Option<T> {
        let value = match &node.value {
            Yaml::Scalar(json) => T::deserialize(json).ok(),
            _ => None,
        };
        if value.is_none() {
            self.mistake(node, format!("this must be {expected}"));
        }
        value
    }

    fn mistake<T>(&mut self, at: &serde_saphyr::Spanned<T>, problem: impl Into<String>) {
        self.mistakes.push((Some(line(at)), problem.into()));
    }
}

/// The items of a list. One item needs no brackets.
fn items(node: &Node) -> &[Node] {
    match &node.value {
        Yaml::List(items) => items,
        _ => std::slice::from_ref(node),
    }
}
