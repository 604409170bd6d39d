//! A resource's fields under the names that a mapping gives them.

use super::{Field, Fields, Shape};
use crate::mapping::{
    AssetInput, AutoName, MappingError, RESERVED_KEYS, ResourceMapping, is_identifier, no_such,
};

/// Names that mean something else at the top level of a Pulumi resource.
const RESOURCE_KEYS: [&str; 2] = ["id", "urn"];

impl Fields {
    /// Applies what fits of the `mapping` of the type `terraform_name`, and returns the rest.
    pub(crate) fn customize(
        &mut self,
        terraform_name: &str,
        mapping: &ResourceMapping,
    ) -> Vec<MappingError> {
        let mut errors = Vec::new();
        let mut note = |path: &str, outcome: Result<(), String>| {
            errors.extend(
                outcome
                    .err()
                    .map(|problem| (format!("{terraform_name}.{path}"), problem)),
            );
        };
        for (path, name) in &mapping.property_names {
            match !path.contains('.') && RESOURCE_KEYS.contains(&&**name) {
                true => note(path, Err(format!("Pulumi reserves the name {name}"))),
                false => note(path, rename(self, path, name)),
            }
        }
        for rule in mapping.auto_names.iter().flatten() {
            note(&rule.attribute, auto_name(self, rule.clone()));
        }
        for input in &mapping.assets {
            note(&input.attribute, take_assets(self, input));
        }
        if mapping.auto_names.is_none() {
            // Most resources have no such attribute, which is no mistake.
            let _ = auto_name(self, AutoName::new("name"));
        }
        errors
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
    (renamed.name, renamed.is_suffixed) = (name.to_owned(), false);
    Ok(())
}

fn auto_name(fields: &mut Fields, rule: AutoName) -> Result<(), String> {
    let field = string_input(fields, &rule.attribute, "be auto-named")?;
    field.auto_name = Some(Box::new(rule));
    Ok(())
}

fn take_assets(fields: &mut Fields, input: &AssetInput) -> Result<(), String> {
    if let Some((attribute, _)) = &input.hash {
        string_input(fields, attribute, "hold a hash")?;
    }
    string_input(fields, &input.attribute, "take assets")?.asset = Some(Box::new(input.clone()));
    Ok(())
}

fn string_input<'a>(
    fields: &'a mut Fields,
    name: &str,
    purpose: &str,
) -> Result<&'a mut Field, String> {
    let field = field(fields, name)?;
    match field.is_input() && matches!(field.shape, Shape::String) {
        true => Ok(field),
        false => Err(format!("only a string input can {purpose}")),
    }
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
    Ok(&mut fields.0[position])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::bucket;

    #[test]
    fn what_fits_is_applied_and_the_rest_is_reported() {
        let renames = [
            ("cors_rule.max_age", "ttl"),
            ("cors_rule.max_ages", "x"),
            ("note.x", "x"),
            ("note", "tags"),
            ("note", "urn"),
        ];
        let mapping = ResourceMapping {
            property_names: renames
                .map(|(path, name)| (path.into(), name.into()))
                .into(),
            auto_names: Some(["note", "zone"].map(AutoName::new).into()),
            ..ResourceMapping::default()
        };
        let (mut fields, _) = bucket();
        let errors = fields.customize("b", &mapping);

        let rule = fields.by_name("corsRules").unwrap().shape.fields();
        assert!(rule.unwrap().by_name("ttl").is_some());
        assert!(fields.by_name("note").unwrap().auto_name.is_some());
        assert_eq!(
            Vec::from_iter(
                errors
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
}
