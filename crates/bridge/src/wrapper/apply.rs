//! Customizations applied to names. Run time skips what does not fit; the build reports it.

use std::collections::BTreeMap;
use std::sync::Arc;

use ferrospan_terraform::Kind;

use super::customization::{AutoName, Plain, ResourceCustomization, TokenNaming, TypeName};
use crate::naming::{Target, Tokens, lower_first, nearest};
use crate::shape::{Field, Fields, Shape};
use crate::state::RESERVED_KEYS;

/// Names that mean something else at the top level of a Pulumi resource.
const RESOURCE_KEYS: [&str; 2] = ["id", "urn"];

#[derive(Clone, Default)]
pub(crate) struct Customizations {
    pub(super) tokens: Option<Arc<dyn TokenNaming>>,
    pub(super) resources: BTreeMap<String, Arc<dyn ResourceCustomization>>,
}

/// A customization that does not fit: a Terraform path, and what is wrong there.
pub(crate) type Misfit = (String, String);

impl Customizations {
    pub(crate) fn resource(&self, terraform_name: &str) -> Arc<dyn ResourceCustomization> {
        self.resources
            .get(terraform_name)
            .cloned()
            .unwrap_or_else(|| Arc::new(Plain))
    }

    pub(crate) fn rename_tokens(&self, package: &str, tokens: &mut Tokens) -> Vec<Misfit> {
        let mut misfits = Vec::new();
        let resources = || {
            tokens
                .iter()
                .filter(|(_, it)| it.kind == Kind::Resource)
                .map(|(_, it)| &*it.terraform_name)
        };
        for name in self
            .resources
            .keys()
            .filter(|name| !resources().any(|known| known == *name))
        {
            misfits.push((name.clone(), no_such("resource", name, resources())));
        }
        let Some(naming) = &self.tokens else {
            return misfits;
        };
        let mut owners = BTreeMap::new();
        tokens.rename(
            |usual,
             Target {
                 kind,
                 terraform_name,
                 ..
             }| {
                let mut parts = TypeName::new(*kind, terraform_name, Tokens::member(usual));
                naming.rename(&mut parts);
                let token = format!(
                    "{package}:{}/{}:{}",
                    parts.module,
                    lower_first(&parts.name),
                    parts.name
                );
                let problem =
                    if !is_identifier(&parts.name) || !parts.module.split('/').all(is_identifier) {
                        format!("its token {token} is malformed")
                    } else if let Some(other) =
                        owners.insert(token.to_lowercase(), terraform_name.clone())
                    {
                        format!("its token {token} is also that of {other}")
                    } else {
                        return token;
                    };
                misfits.push((terraform_name.clone(), problem));
                usual.to_owned()
            },
        );
        misfits
    }

    pub(crate) fn edit_fields(&self, terraform_name: &str, fields: &mut Fields) -> Vec<Misfit> {
        let customization = self.resource(terraform_name);
        let mut misfits = Vec::new();
        let mut note = |path: &str, outcome: Result<(), String>| {
            misfits.extend(
                outcome
                    .err()
                    .map(|problem| (format!("{terraform_name}.{path}"), problem)),
            );
        };
        for (path, name) in customization.property_names() {
            let outcome = if !path.contains('.') && RESOURCE_KEYS.contains(&&*name) {
                Err(format!("Pulumi reserves the name {name}"))
            } else {
                rename(fields, &path, &name)
            };
            note(&path, outcome);
        }
        match customization.auto_names() {
            Some(rules) => rules
                .into_iter()
                .for_each(|rule| note(&rule.attribute.clone(), auto_name(fields, rule))),
            // Most resources have no such attribute, which is no mistake.
            None => drop(auto_name(fields, AutoName::new("name"))),
        }
        misfits
    }
}

fn rename(fields: &mut Fields, path: &str, name: &str) -> Result<(), String> {
    if let Some((outer, rest)) = path.split_once('.') {
        let inner = field(fields, outer)?.shape.fields_mut();
        return rename(
            inner.ok_or_else(|| format!("{outer} has no attributes"))?,
            rest,
            name,
        );
    }
    if !is_identifier(name) || RESERVED_KEYS.contains(&name) {
        return Err(format!("'{name}' cannot name a property"));
    }
    if let Some(other) = fields
        .by_name(name)
        .filter(|other| other.terraform_name != path)
    {
        return Err(format!(
            "{} has the name {name} already",
            other.terraform_name
        ));
    }
    let renamed = field(fields, path)?;
    (renamed.name, renamed.is_displaced) = (name.to_owned(), false);
    Ok(())
}

fn auto_name(fields: &mut Fields, rule: AutoName) -> Result<(), String> {
    let field = field(fields, &rule.attribute)?;
    if !field.is_input() || !matches!(field.shape, Shape::String) {
        return Err("only a string input can be auto-named".into());
    }
    field.auto_name = Some(Box::new(rule));
    Ok(())
}

fn field<'a>(fields: &'a mut Fields, name: &str) -> Result<&'a mut Field, String> {
    let position = fields.iter().position(|field| field.terraform_name == name);
    let position = position.ok_or_else(|| {
        no_such(
            "attribute",
            name,
            fields.iter().map(|it| &*it.terraform_name),
        )
    })?;
    Ok(&mut fields.as_mut_slice()[position])
}

fn no_such<'a>(noun: &str, name: &str, known: impl Iterator<Item = &'a str>) -> String {
    let advice = nearest(name, known).map(|nearest| format!(". Did you mean {nearest}?"));
    format!(
        "it is customized, but there is no {noun} {name}{}",
        advice.unwrap_or_default()
    )
}

fn is_identifier(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name
            .chars()
            .all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::bucket;

    struct Edits(Vec<(&'static str, &'static str)>, Vec<&'static str>);

    impl ResourceCustomization for Edits {
        fn property_names(&self) -> Vec<(String, String)> {
            self.0
                .iter()
                .map(|&(path, name)| (path.into(), name.into()))
                .collect()
        }

        fn auto_names(&self) -> Option<Vec<AutoName>> {
            Some(self.1.iter().copied().map(AutoName::new).collect())
        }
    }

    #[test]
    fn what_fits_is_applied_and_the_rest_is_reported() {
        let renames = vec![
            ("cors_rule.max_age", "ttl"),
            ("cors_rule.max_ages", "x"),
            ("note.x", "x"),
            ("note", "tags"),
            ("note", "urn"),
        ];
        let mut all = Customizations::default();
        all.resources
            .insert("b".into(), Arc::new(Edits(renames, vec!["note", "zone"])));
        let (mut fields, _) = bucket();
        let misfits = all.edit_fields("b", &mut fields);

        assert!(
            fields
                .by_name("corsRules")
                .unwrap()
                .shape
                .fields()
                .unwrap()
                .by_name("ttl")
                .is_some()
        );
        assert!(fields.by_name("note").unwrap().auto_name.is_some());
        assert_eq!(
            Vec::from_iter(
                misfits
                    .iter()
                    .map(|(path, problem)| format!("{path}: {problem}"))
            ),
            [
                "b.cors_rule.max_ages: it is customized, but there is no attribute max_ages. Did you mean max_age?",
                "b.note.x: note has no attributes",
                "b.note: tags has the name tags already",
                "b.note: Pulumi reserves the name urn",
                "b.zone: only a string input can be auto-named",
            ]
        );
    }

    #[test]
    fn clashing_and_malformed_tokens_are_reported() {
        let names = [(
            Kind::Resource,
            ["x_a", "x_b", "x_c"].map(String::from).to_vec(),
        )];
        let mut tokens = Tokens::new("x", &names.into(), |_| true);
        let naming = |it: &mut TypeName| {
            it.module = "net".into();
            it.name = if it.name == "C" { "C 1" } else { "Same" }.into();
        };
        let all = Customizations {
            tokens: Some(Arc::new(naming)),
            resources: BTreeMap::from([("x_d".into(), Arc::new(Plain) as _)]),
        };
        let misfits = all.rename_tokens("x", &mut tokens);
        assert_eq!(tokens.get("x:net/same:Same").unwrap().terraform_name, "x_a");
        assert_eq!(
            Vec::from_iter(misfits.iter().map(|(name, _)| name)),
            ["x_d", "x_b", "x_c"]
        );
    }
}
