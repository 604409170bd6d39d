use std::collections::{BTreeMap, HashSet};
use std::ops::Bound;

use ferrospan_property::{Token, nearest};
use ferrospan_terraform::Kind;

use super::case::{lower_first, pascal_case};
use super::modules::move_to_module;
use super::{TypeName, camel_case, first_free, upper_first};

const DIGITS: [&str; 10] = [
    "Zero", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine",
];

/// What a token stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Target {
    pub(crate) kind: Kind,
    pub(crate) terraform_name: String,
    /// The last part of its flat token.
    usual_name: String,
    /// Its usual token was taken.
    pub(crate) is_suffixed: bool,
}

impl Target {
    pub(crate) fn flat_name(&self) -> TypeName {
        TypeName::new(self.kind, &self.terraform_name, &self.usual_name)
    }
}

/// Every token of a package. They follow from the type names alone, so no schema is decoded.
#[derive(Clone, Debug)]
pub(crate) struct Tokens {
    prefix: String,
    targets: BTreeMap<String, Target>,
}

impl Tokens {
    /// `names` has all of the provider's names of each kind, in byte order; `is_wanted` says which
    /// the package includes.
    pub(crate) fn new(
        package: &str,
        names: &BTreeMap<Kind, Vec<String>>,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Self {
        let of_kind = |kind| names.get(&kind).map_or(&[][..], Vec::as_slice);
        let resources = of_kind(Kind::Resource);
        let mut tokens = Self {
            prefix: prefix(package, resources, of_kind(Kind::DataSource)),
            targets: BTreeMap::new(),
        };
        // Case cannot tell tokens apart, since SDKs turn them into file names.
        let mut taken = HashSet::new();
        for (&kind, names) in names {
            for name in names.iter().filter(|name| is_wanted(name)) {
                let wanted = match kind {
                    Kind::Resource => tokens.resource_name(package, name, resources),
                    Kind::DataSource => format!("get{}", pascal_case(tokens.stem(name))),
                    Kind::Ephemeral => format!("open{}", pascal_case(tokens.stem(name))),
                    _ => camel_case(name),
                };
                let is_resource = kind == Kind::Resource;
                let member = first_free(&wanted, |name| {
                    taken.insert((is_resource, name.to_lowercase()))
                });
                let token = format!("{package}:index/{}:{member}", lower_first(&member));
                let (terraform_name, is_suffixed) = (name.clone(), member != wanted);
                tokens.targets.insert(
                    token,
                    Target {
                        kind,
                        terraform_name,
                        usual_name: member,
                        is_suffixed,
                    },
                );
            }
        }
        tokens
    }

    /// What the provider's type names begin with, which is how Terraform programs name it.
    pub(crate) fn prefix(&self) -> &str {
        &self.prefix
    }

    /// A type's Terraform name without the provider's prefix.
    pub(crate) fn stem<'a>(&self, name: &'a str) -> &'a str {
        let stem = name
            .strip_prefix(&self.prefix)
            .map(|stem| stem.trim_start_matches('_'));
        stem.filter(|stem| !stem.is_empty()).unwrap_or(name)
    }

    /// What `--modules` calls a type.
    pub(crate) fn modular_name(&self, target: &Target) -> TypeName {
        let mut name = target.flat_name();
        move_to_module(&mut name, self.stem(&target.terraform_name));
        name
    }

    /// Gives each target the token that `choose` makes for it.
    pub(super) fn rename(&mut self, mut choose: impl FnMut(&Self, &Target) -> String) {
        let targets = std::mem::take(&mut self.targets).into_values();
        self.targets = targets
            .map(|target| (choose(self, &target), target))
            .collect();
    }

    pub(crate) fn get(&self, token: &str) -> Option<&Target> {
        self.targets.get(token)
    }

    /// Every token with its target, in byte order.
    pub(crate) fn iter(&self) -> impl DoubleEndedIterator<Item = (&str, &Target)> {
        self.targets
            .iter()
            .map(|(token, target)| (token.as_str(), target))
    }

    /// The types that may want the same name for an object type as `token`, and have the first claim:
    /// those of its module whose names go on from its own.
    pub(crate) fn rivals_of(&self, token: &str) -> impl Iterator<Item = (&str, &Target)> {
        let start = token.rsplit_once(':').map_or(token, |(start, _)| start);
        let later = self
            .targets
            .range::<str, _>((Bound::Excluded(token), Bound::Unbounded));
        later
            .take_while(move |(it, _)| it.starts_with(start))
            .map(|(token, target)| (token.as_str(), target))
    }

    /// The token whose last part is closest to that of `typed`.
    pub(crate) fn nearest(&self, typed: &str) -> Option<&str> {
        let tokens = || self.targets.keys().map(String::as_str);
        let names = tokens().map(|token| Token::parse(token).name);
        let name = nearest(Token::parse(typed).name, names)?;
        tokens().find(|token| Token::parse(token).name == name)
    }

    fn resource_name(&self, package: &str, name: &str, resources: &[String]) -> String {
        let mut stem = self.stem(name).to_owned();
        if stem == "provider" && name != stem {
            // Every SDK already has a class `Provider`.
            let stand_ins = [
                format!("{package}_provider"),
                "provider_resource".into(),
                format!("{package}_provider_resource"),
            ];
            let is_free = |stem: &&String| !resources.contains(&format!("{}_{stem}", self.prefix));
            stem.clone_from(stand_ins.iter().find(is_free).unwrap_or(&stand_ins[0]));
        }
        let name = pascal_case(&stem);
        match name.chars().next().and_then(|first| first.to_digit(10)) {
            Some(digit) => format!("{}{}", DIGITS[digit as usize], upper_first(&name[1..])),
            None => name,
        }
    }
}

fn prefix(package: &str, resources: &[String], data_sources: &[String]) -> String {
    let shared = |names: &[String]| {
        let mut prefixes = names
            .iter()
            .filter_map(|name| Some(name.split_once('_')?.0));
        let first = prefixes.next()?;
        prefixes
            .all(|prefix| prefix == first)
            .then(|| first.to_owned())
    };
    // With no resources to tell, a renamed package would otherwise keep the prefix in every token.
    let is_renamed =
        resources.is_empty() && !data_sources.iter().all(|name| name.starts_with(package));
    shared(if is_renamed { data_sources } else { resources }).unwrap_or_else(|| package.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tokens(
        package: &str,
        resources: &[&str],
        data_sources: &[&str],
        functions: &[&str],
    ) -> Vec<String> {
        let kinds = [
            (Kind::Resource, resources),
            (Kind::DataSource, data_sources),
            (Kind::Function, functions),
        ];
        let names =
            kinds.map(|(kind, names)| (kind, names.iter().map(|name| name.to_string()).collect()));
        let tokens = Tokens::new(package, &names.into(), |name| name != "x_left_out");
        tokens
            .iter()
            .map(|(token, target)| format!("{token} {}", target.terraform_name))
            .collect()
    }

    #[test]
    fn odd_resource_names_get_usable_tokens() {
        let resources = [
            "x_2fa",
            "x_360_view",
            "x_ab_c",
            "x_abc",
            "x_left_out",
            "x_leftout",
            "x_provider",
        ];
        assert_eq!(
            tokens("x-beta", &resources, &[], &[]),
            [
                "x-beta:index/abC:AbC x_ab_c",
                "x-beta:index/abcV2:AbcV2 x_abc",
                "x-beta:index/leftout:Leftout x_leftout",
                "x-beta:index/three60View:Three60View x_360_view",
                "x-beta:index/twoFa:TwoFa x_2fa",
                "x-beta:index/xBetaProvider:XBetaProvider x_provider",
            ]
        );
    }

    #[test]
    fn a_function_yields_to_a_data_source() {
        assert_eq!(
            tokens("x", &["x_a"], &["x_b"], &["get_b", "parse_arn"]),
            [
                "x:index/a:A x_a",
                "x:index/getB:getB x_b",
                "x:index/getBV2:getBV2 get_b",
                "x:index/parseArn:parseArn parse_arn",
            ]
        );
    }

    #[test]
    fn names_without_a_shared_prefix_stay_whole() {
        assert_eq!(
            tokens("x", &["x_a", "y_b"], &[], &[]),
            ["x:index/a:A x_a", "x:index/yB:YB y_b"]
        );
        assert_eq!(
            tokens("http", &[], &["http"], &[]),
            ["http:index/getHttp:getHttp http"]
        );
        assert_eq!(
            tokens("renamed", &[], &["x_b"], &[]),
            ["renamed:index/getB:getB x_b"]
        );
    }
}
