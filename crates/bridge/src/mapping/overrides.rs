//! Names in place of the usual ones, as plain data. Run time skips what does not fit the provider,
//! and build time reports it.

use std::collections::{BTreeMap, BTreeSet};

use ferrospan_property::{matches_glob, nearest};
use ferrospan_terraform::Kind;
use serde::{Deserialize, Serialize};

use super::{AssetInput, Target, Tokens, lower_first};

/// The parts of one type's token, `<package>:<module>/<name in lower camel case>:<name>`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TypeName {
    /// What sort of type it is.
    pub kind: Kind,
    /// Such as `aws_s3_bucket`.
    pub terraform_name: String,
    /// Usually `index`. The object types inside this type move with it.
    pub module: String,
    /// Such as `S3Bucket` or `getS3Bucket`.
    pub name: String,
}

impl TypeName {
    /// A type in the module `index`.
    pub fn new(kind: Kind, terraform_name: impl Into<String>, name: impl Into<String>) -> Self {
        Self {
            kind,
            terraform_name: terraform_name.into(),
            module: "index".into(),
            name: name.into(),
        }
    }

    pub(crate) fn token(&self, package: &str) -> String {
        let Self { module, name, .. } = self;
        format!("{package}:{module}/{}:{name}", lower_first(name))
    }
}

/// How to generate an attribute that the program leaves out: the resource's own name, the
/// separator, and random hexadecimal digits. The stack's `pulumi:autonaming` setting overrides it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct AutoName {
    /// The Terraform name of a top-level string input.
    pub attribute: String,
    /// The default is `-`.
    pub separator: String,
    /// The default is 7.
    pub random_digits: usize,
    /// A longer name fails the check. The default is 255 bytes.
    pub max_length: usize,
}

impl AutoName {
    /// The usual way, for any attribute.
    pub fn new(attribute: impl Into<String>) -> Self {
        Self {
            attribute: attribute.into(),
            separator: "-".into(),
            random_digits: 7,
            max_length: 255,
        }
    }
}

/// All that is not as usual in a package. The parameter value holds this as JSON, so a change to its
/// form is a change to a stored format.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Mapping {
    /// Whether each type is in the module that its name implies.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) has_modules: bool,
    /// Pairs of a glob over Terraform names and a module. The first that fits counts.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) modules: Vec<(String, String)>,
    /// By [`address`].
    #[serde(skip_serializing_if = "is_default")]
    pub(super) names: BTreeMap<String, Naming>,
    /// By Terraform name.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) resources: BTreeMap<String, ResourceMapping>,
}

/// The token of one type.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Naming {
    #[serde(skip_serializing_if = "is_default")]
    pub(super) module: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) name: Option<String>,
    /// The tokens that earlier mappings gave it.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) aliases: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct ResourceMapping {
    /// Pairs of a Terraform path and the name of its last part.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) property_names: Vec<(String, String)>,
    /// The attributes to generate, in place of `name`.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) auto_names: Option<Vec<AutoName>>,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) delete_before_replace: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) assets: Vec<AssetInput>,
}

/// A part of a mapping that does not fit: a Terraform path or a glob, and what is wrong there.
pub(crate) type MappingError = (String, String);

/// A type's name as a Terraform program refers to it, which tells the kinds apart.
pub(super) fn address(kind: Kind, terraform_name: &str) -> String {
    let prefix = match kind {
        Kind::Resource => "",
        Kind::DataSource => "data.",
        Kind::Ephemeral => "ephemeral.",
        _ => "function.",
    };
    [prefix, terraform_name].concat()
}

impl Mapping {
    pub(crate) fn name_of(&self, tokens: &Tokens, target: &Target) -> TypeName {
        let mut ty = match self.has_modules {
            true => tokens.modular_name(target),
            false => target.flat_name(),
        };
        let mut modules = self.modules.iter();
        let by_glob = modules.find(|(glob, _)| matches_glob(glob, &target.terraform_name));
        let Naming { module, name, .. } = self.naming(target).cloned().unwrap_or_default();
        ty.module = module
            .or(by_glob.map(|(_, it)| it.clone()))
            .unwrap_or(ty.module);
        ty.name = name.unwrap_or(ty.name);
        ty
    }

    pub(crate) fn set_name(&mut self, target: &Target, ty: TypeName) {
        let naming = self
            .names
            .entry(address(target.kind, &target.terraform_name))
            .or_default();
        (naming.module, naming.name) = (Some(ty.module), Some(ty.name));
    }

    /// The other tokens that a stack may have a type under: the flat one, that of `--modules`, and
    /// those of earlier mappings.
    pub(crate) fn aliases(
        &self,
        package: &str,
        tokens: &Tokens,
        target: &Target,
    ) -> BTreeSet<String> {
        let usual = [target.flat_name(), tokens.modular_name(target)].map(|it| it.token(package));
        let earlier = self
            .naming(target)
            .into_iter()
            .flat_map(|it| it.aliases.clone());
        let all = usual.into_iter().chain(earlier);
        all.filter(|token| tokens.get(token).is_none()).collect()
    }

    fn naming(&self, target: &Target) -> Option<&Naming> {
        self.names
            .get(&address(target.kind, &target.terraform_name))
    }

    pub(crate) fn rename_tokens(&self, package: &str, tokens: &mut Tokens) -> Vec<MappingError> {
        let (mut errors, mut owners) = (Vec::new(), BTreeMap::new());
        if !self.has_modules && self.modules.is_empty() && self.names.is_empty() {
            return errors;
        }
        tokens.rename(|tokens, target| {
            let ty = self.name_of(tokens, target);
            let (token, usual) = (ty.token(package), target.flat_name().token(package));
            let owner = address(target.kind, &target.terraform_name);
            let key = (target.kind == Kind::Resource, token.to_lowercase());
            let is_sound = is_identifier(&ty.name) && ty.module.split('/').all(is_identifier);
            if !is_sound && token != usual {
                errors.push((owner, format!("its token {token} is malformed")));
            } else if let Some(other) = owners.insert(key, owner.clone()) {
                // Only the one that was renamed has a place in the mapping.
                let (owner, other) = match self.names.contains_key(&owner) {
                    true => (owner, other),
                    false => (other, owner),
                };
                errors.push((owner, format!("its token {token} is also that of {other}")));
            } else {
                return token;
            }
            usual
        });
        errors
    }

    /// The types that the mapping names and the provider lacks. `offered` has all of its names.
    pub(crate) fn unknown_types(&self, offered: &BTreeMap<Kind, Vec<String>>) -> Vec<MappingError> {
        let named = BTreeSet::from_iter(self.names.keys().chain(self.resources.keys()));
        let known = offered
            .iter()
            .flat_map(|(kind, names)| names.iter().map(|it| address(*kind, it)));
        let known = BTreeSet::from_iter(known);
        let types = named
            .into_iter()
            .filter(|name| !known.contains(*name))
            .map(|name| {
                let noun = if name.contains('.') {
                    "type"
                } else {
                    "resource"
                };
                (
                    name.clone(),
                    no_such(noun, name, known.iter().map(String::as_str)),
                )
            });
        let is_idle = |glob: &&String| !offered.values().flatten().any(|it| matches_glob(glob, it));
        let globs = self.modules.iter().map(|(glob, _)| glob).filter(is_idle);
        types
            .chain(globs.map(|it| (it.clone(), "no type has such a Terraform name".into())))
            .collect()
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

pub(crate) fn no_such<'a>(noun: &str, name: &str, known: impl Iterator<Item = &'a str>) -> String {
    let advice = nearest(name, known).map(|nearest| format!(". Did you mean {nearest}?"));
    format!(
        "it is customized, but there is no {noun} {name}{}",
        advice.unwrap_or_default()
    )
}

pub(crate) fn is_identifier(name: &str) -> bool {
    ferrospan_property::Token::is_name(name) && !name.contains('-')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clashing_and_malformed_tokens_are_reported() {
        let names = [(
            Kind::Resource,
            ["x_a", "x_b", "x_c"].map(String::from).to_vec(),
        )];
        let names = BTreeMap::from(names);
        let mut tokens = Tokens::new("x", &names, |_| true);
        let mut mapping = Mapping::default();
        mapping.resources.entry("x_d".into()).or_default();
        for ((_, target), name) in tokens.iter().zip(["Same", "Same", "C 1"]) {
            let renamed = TypeName {
                module: "net".into(),
                ..TypeName::new(Kind::Resource, "", name)
            };
            mapping.set_name(target, renamed);
        }
        let errors = [
            mapping.unknown_types(&names),
            mapping.rename_tokens("x", &mut tokens),
        ]
        .concat();
        assert_eq!(tokens.get("x:net/same:Same").unwrap().terraform_name, "x_a");
        assert_eq!(
            Vec::from_iter(errors.iter().map(|(name, _)| name)),
            ["x_d", "x_b", "x_c"]
        );
    }
}
