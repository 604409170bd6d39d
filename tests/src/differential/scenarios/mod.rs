//! Written scenarios on real providers and their servers. Each provider has a file of them.

use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::Value;

use super::batch::Batch;
use super::case::{Case, Drift, Interlude, Provider};
use super::schema::Field;
use super::{into_batches, tofu};

/// Attributes that a server fills with something new each time.
const VOLATILE: [&str; 9] = [
    "accessor",
    "arn",
    "create_date",
    "id",
    "policy_id",
    "resource_version",
    "role_id",
    "uid",
    "unique_id",
];

/// Properties that a provider derives from others.
const FOLLOWERS: [(&str, &str); 2] = [("tags_all", "tags"), ("object", "manifest")];

/// `<name>` in any text stands for a name that no other scenario has.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Scenario {
    title: String,
    /// Without the provider's prefix.
    #[serde(rename = "type")]
    short_type: String,
    before: Value,
    /// What differs from `before`, as JSON pointers and their values. Null removes a member.
    #[serde(default)]
    edit: serde_json::Map<String, Value>,
    drift: Option<Drift>,
    /// Whether the provider's default tags change too.
    #[serde(default)]
    new_default_tags: bool,
}

pub(super) fn batches(provider: Provider) -> Result<Vec<Batch>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/differential/scenarios");
    let written: Vec<Value> = serde_saphyr::from_str(&fs_err::read_to_string(
        folder.join(format!("{provider}.yaml")),
    )?)?;
    let schemas = tofu::schemas(provider)?;
    let (mut steady, mut retagged) = (Vec::new(), Vec::new());
    for (number, scenario) in written.iter().enumerate() {
        let text = scenario
            .to_string()
            .replace("<name>", &format!("oracle-{number}"));
        let scenario: Scenario = serde_json::from_str(&text)?;
        let schema = schemas.get(&format!("{provider}_{}", scenario.short_type));
        let mut schema = schema.context("the provider lacks a type")?.clone();
        annotate(&mut schema);
        let cases = if scenario.new_default_tags {
            &mut retagged
        } else {
            &mut steady
        };
        cases.push(scenario.into_case(number, provider, schema)?);
    }
    let mut batches = into_batches(steady.into_iter());
    for Batch { default_tags, .. } in &mut batches {
        default_tags[1] = default_tags[0].clone();
    }
    batches.extend(into_batches(retagged.into_iter()));
    Ok(batches)
}

impl Scenario {
    fn into_case(self, number: usize, provider: Provider, schema: Field) -> Result<Case> {
        let mut after = self.before.clone();
        for (pointer, value) in self.edit {
            let (parent, last) = pointer
                .rsplit_once('/')
                .context("a pointer starts with /")?;
            match (after.pointer_mut(parent), last.parse::<usize>()) {
                (Some(Value::Array(elements)), Ok(index)) => elements[index] = value,
                (Some(Value::Object(members)), _) if value.is_null() => drop(members.remove(last)),
                (parent, _) => {
                    parent.with_context(|| format!("nothing holds {pointer}"))?[last] = value
                }
            }
        }
        Ok(Case {
            number,
            title: self.title,
            provider,
            short_type: self.short_type,
            schema,
            before: self.before,
            resolved: after.clone(),
            after,
            interlude: self
                .drift
                .as_ref()
                .map_or(Interlude::Nothing, |_| Interlude::Refresh),
            drift: self.drift,
            secret: None,
            ignored: None,
            notes_values: number % 2 == 1,
        })
    }
}

/// Adds what no schema says.
fn annotate(object: &mut Field) {
    for (name, field) in &mut object.fields {
        field.volatile = VOLATILE.contains(&name.as_str());
        field.merges = FOLLOWERS.iter().find(|it| it.0 == name).map(|it| it.1);
        match &mut field.of {
            Some(element) => annotate(element),
            None => annotate(field),
        }
    }
}
