//! What rules know of a resource, apart from its properties and options.

use std::collections::HashMap;

use ferrospan_property::{Token, Urn};
use ferrospan_transforms::Registration;

use crate::component::TOKEN;
use crate::glob::Globs;
use crate::schemas::Packages;

const ROOT_TYPE: &str = "pulumi:pulumi:Stack";

/// The parent of each resource that the rules have reached.
pub(crate) type Parents = HashMap<Urn, Option<Urn>>;

pub(crate) struct Subject {
    pub(crate) urn: Urn,
    pub(crate) identity: Identity,
    /// The nearest first, without the stack itself.
    pub(crate) ancestors: Vec<Identity>,
    /// Whether it is managed by a provider, and is not one itself.
    pub(crate) is_ordinary: bool,
}

impl Subject {
    pub(crate) fn new(
        urn: Urn,
        resource: &Registration,
        parents: &Parents,
        packages: &Packages,
    ) -> Self {
        let token = resource.type_token();
        let ancestors = ancestors(resource.parent(), parents).into_iter();
        Self {
            identity: Identity::of(&urn).among(packages),
            ancestors: ancestors.map(|it| it.among(packages)).collect(),
            is_ordinary: resource.is_custom() && !token.starts_with("pulumi:") && token != TOKEN,
            urn,
        }
    }
}

/// A URN names its resource's ancestors by type alone. So names are known up to the first ancestor
/// that the rules did not reach; whether we happened to see that one must make no difference.
fn ancestors<'a>(parent: Option<&'a Urn>, parents: &'a Parents) -> Vec<Identity> {
    // A true parent has one type fewer in its URN, so this bound holds whatever we were sent.
    let depth = parent.map_or(0, |urn| urn.qualified_type().split('$').count());
    let line = std::iter::successors(parent, |urn| parents.get(*urn)?.as_ref());
    let named: Vec<_> = line
        .take(depth)
        .filter(|urn| urn.type_token() != ROOT_TYPE)
        .collect();
    let unnamed = named
        .last()
        .into_iter()
        .flat_map(|top| top.qualified_type().rsplit('$').skip(1));
    let unnamed = unnamed.map(|token| Identity::new(token, None));
    named
        .iter()
        .map(|urn| Identity::of(urn))
        .chain(unnamed)
        .collect()
}

pub(crate) struct Identity {
    /// The type as `aws:index/vpc:Vpc`, and as programs shorten it: `aws:index:Vpc`, `aws:Vpc`.
    spellings: Vec<String>,
    pub(crate) name: Option<String>,
}

impl Identity {
    pub(crate) fn of(urn: &Urn) -> Self {
        Self::new(urn.type_token(), Some(urn.name().to_owned()))
    }

    pub(crate) fn new(token: &str, name: Option<String>) -> Self {
        let mut spellings = vec![token.to_owned()];
        let parts = Token::parse(token);
        let (package, module, member) = (parts.package, parts.module(), parts.name);
        if module != parts.path {
            spellings.push(format!("{package}:{module}:{member}"));
        }
        if module == "index" {
            spellings.push(format!("{package}:{member}"));
        }
        Self { spellings, name }
    }

    /// Adds the spellings of the flat token, if the project has split the type's package into modules.
    pub(crate) fn among(self, packages: &Packages) -> Self {
        match packages.has_modules(Token::parse(&self.spellings[0]).package) {
            true => self.with_flat_token(),
            false => self,
        }
    }

    pub(crate) fn with_flat_token(mut self) -> Self {
        let flat = Self::new(&Token::parse(&self.spellings[0]).flat(), None);
        self.spellings.extend(flat.spellings);
        self
    }

    pub(crate) fn spellings(&self) -> impl Iterator<Item = &str> {
        self.spellings.iter().map(String::as_str)
    }

    pub(crate) fn has_type(&self, types: &Globs) -> bool {
        self.spellings().any(|spelling| types.matches(spelling))
    }
}
