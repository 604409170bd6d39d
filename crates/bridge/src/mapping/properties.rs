use std::collections::{BTreeMap, HashSet};

use ferrospan_terraform::{Block, Body, Type};

use super::inflect::plural;
use super::{RESERVED_KEYS, camel_case, first_free};

/// Other Terraform-style names under which some members of a resource appear.
pub(crate) type Aliases = BTreeMap<&'static str, String>;

/// The Pulumi names of an object's members, given their Terraform names in byte order and whether
/// each is an array. Beside each name: whether it needed a suffix to be distinct.
pub(crate) fn property_names(members: &[(&str, bool)], aliases: &Aliases) -> Vec<(String, bool)> {
    let is_member = |name: &str| {
        members
            .binary_search_by_key(&name, |member| member.0)
            .is_ok()
    };
    let wanted = members.iter().map(|&(name, is_array)| {
        let as_array = || {
            is_array
                .then(|| plural(name))
                .filter(|plural| !is_member(plural))
        };
        let renamed = aliases.get(name).cloned().or_else(as_array);
        camel_case(
            renamed
                .as_deref()
                .filter(|name| !name.is_empty())
                .unwrap_or(name),
        )
    });
    let mut names: Vec<_> = wanted.map(|name| (name, false)).collect();

    // The last claimant of a name keeps it, since that is the one in the Go plugin's SDKs.
    let mut taken: HashSet<_> = RESERVED_KEYS.map(String::from).into();
    let losers = names
        .iter_mut()
        .rev()
        .filter(|(name, _)| !taken.insert(name.clone()));
    for (name, is_suffixed) in losers.collect::<Vec<_>>() {
        *name = first_free(name, |candidate| taken.insert(candidate.to_owned()));
        *is_suffixed = true;
    }
    names
}

/// Whether a property's name is neither an alias nor the outcome of a clash.
pub(crate) fn is_usual_name(name: &str, terraform_name: &str) -> bool {
    name == camel_case(terraform_name) || name == camel_case(&plural(terraform_name))
}

/// Aliases for the top-level attributes whose names mean something else on a Pulumi resource.
/// `stem` is the resource's Terraform name without the provider's prefix.
pub(crate) fn reserved_name_aliases(block: &Block, package: &str, stem: &str) -> Aliases {
    let is_free = |name: &str| !block.members.contains_key(name);
    let mut aliases = Aliases::from([
        ("urn", format!("{package}_urn")),
        ("pulumi", "pulumi_info".into()),
    ]);

    let is_plain_id = block.members.get("id").is_none_or(|id| {
        matches!(id.body, Body::Leaf(Type::String)) && !id.optional && !id.required
    });
    if !is_plain_id {
        let package = package.replace('-', "_");
        let own = format!("{stem}_id");
        let candidates = [
            own.clone(),
            format!("{package}_{own}"),
            "resource_id".into(),
            format!("{package}_id"),
        ];
        let alias = candidates.into_iter().find(|name| is_free(name));
        aliases.insert("id", alias.unwrap_or_else(|| first_free(&own, is_free)));
    }
    aliases
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(members: &[(&str, bool)]) -> Vec<String> {
        property_names(members, &Aliases::new())
            .into_iter()
            .map(|(name, _)| name)
            .collect()
    }

    #[test]
    fn an_array_is_plural_unless_a_sibling_has_that_name() {
        assert_eq!(
            names(&[("port", true), ("rule", true), ("rules", true)]),
            ["ports", "rule", "rules"]
        );
    }

    #[test]
    fn clashing_members_get_distinct_names() {
        assert_eq!(
            names(&[("foo1", false), ("foo1_v2", false), ("foo_1", false)]),
            ["foo1V3", "foo1V2", "foo1"]
        );
        assert_eq!(
            names(&[("__meta", false), ("hive", true)]),
            ["__metaV2", "hive"]
        );
    }
}
