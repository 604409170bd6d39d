//! Written scenarios on the aws provider, against moto.

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::batch::Batch;
use super::case::{Case, Provider};
use super::tofu;

/// Attributes that moto fills with something new each time.
const VOLATILE: [&str; 5] = ["arn", "create_date", "id", "policy_id", "unique_id"];

const POLICY: &str = r#"{"Statement":[{"Action":"s3:GetObject","Effect":"Allow","Resource":"*"}],"Version":"2012-10-17"}"#;
const TRUST: &str = r#"{"Statement":[{"Action":"sts:AssumeRole","Effect":"Allow","Principal":{"Service":"ec2.amazonaws.com"}}],"Version":"2012-10-17"}"#;

/// A title, a type, and its configuration before and after.
type Scenario = (&'static str, &'static str, Value, Value);

/// One batch in which the provider's default tags change, and one in which they stay.
pub(super) fn batches() -> Result<Vec<Batch>> {
    let schemas = tofu::schemas(Provider::Aws)?;
    let mut numbers = 0..;
    let mut batch = |scenarios: Vec<Scenario>, default_tags| {
        let case = |((title, short_type, mut before, mut after), number): (Scenario, usize)| {
            let mut schema = schemas
                .get(&format!("aws_{short_type}"))
                .context("aws lacks a type")?
                .clone();
            schema
                .fields
                .iter_mut()
                .for_each(|(name, field)| field.volatile = VOLATILE.contains(&name.as_str()));
            // Names are unique on the shared server, and given so that Pulumi adds none.
            for config in [&mut before, &mut after] {
                config["name"] = json!(format!(
                    "oracle-{number}{}",
                    config["name"].as_str().unwrap_or_default()
                ));
            }
            let (title, short_type, resolved) =
                (title.to_owned(), short_type.to_owned(), after.clone());
            Ok(Case {
                number,
                title,
                provider: Provider::Aws,
                short_type,
                schema,
                before,
                after,
                resolved,
            })
        };
        let cases = scenarios
            .into_iter()
            .zip(&mut numbers)
            .map(case)
            .collect::<Result<_>>()?;
        anyhow::Ok(Batch {
            provider: Provider::Aws,
            cases,
            default_tags,
        })
    };
    let steady = [security_groups(), tables(), policies()].concat();
    Ok(vec![
        batch(default_tags(), Batch::changing_tags())?,
        batch(steady, [json!({"env": "a"}), json!({"env": "a"})])?,
    ])
}

fn default_tags() -> Vec<Scenario> {
    let role = |tags| json!({"assumeRolePolicy": TRUST, "tags": tags});
    let scenario = |title, before, after| (title, "iam_role", role(before), role(after));
    let masks = json!({"env": "own", "old": "own", "new": "own"});
    vec![
        scenario(
            "default tags added, changed and removed",
            Value::Null,
            Value::Null,
        ),
        scenario(
            "the same beside a tag of its own that changes",
            json!({"own": "a"}),
            json!({"own": "b"}),
        ),
        scenario(
            "a default tag that goes is kept as its own",
            Value::Null,
            json!({"old": "x"}),
        ),
        scenario("tags of its own mask every default", masks.clone(), masks),
    ]
}

fn security_groups() -> Vec<Scenario> {
    let rule = |port: u16| json!({"protocol": "tcp", "fromPort": port, "toPort": port, "cidrBlocks": ["10.0.0.0/8"]});
    let group =
        |ports: &[u16]| json!({"ingresses": ports.iter().copied().map(rule).collect::<Value>()});
    let before = group(&[80, 443, 8080]);
    let edited = |pointer: &str, value: Value| {
        let mut after = before.clone();
        *after.pointer_mut(pointer).unwrap() = value;
        after
    };
    let mut described = group(&[80, 443, 8080]);
    (described["description"], described["name"]) = (json!("Another"), json!("-new"));
    let afters = [
        ("a rule inserted first", group(&[22, 80, 443, 8080])),
        ("a rule removed", group(&[80, 8080])),
        (
            "a rule's port edited",
            edited("/ingresses/1/toPort", json!(444)),
        ),
        (
            "a range added to a rule",
            edited(
                "/ingresses/0/cidrBlocks",
                json!(["10.0.0.0/8", "192.168.0.0/16"]),
            ),
        ),
        ("rules reordered", group(&[8080, 80, 443])),
        ("rules reordered and one edited", group(&[8080, 80, 8443])),
        ("every rule removed", group(&[])),
        ("a new name and description", described),
    ];
    afters
        .map(|(title, after)| (title, "security_group", before.clone(), after))
        .into()
}

fn tables() -> Vec<Scenario> {
    let table = |keys: &[&str]| {
        let attribute = |name| json!({"name": name, "type": "S"});
        let index =
            |name| json!({"name": format!("by-{name}"), "hashKey": name, "projectionType": "ALL"});
        json!({
            "billingMode": "PAY_PER_REQUEST",
            "hashKey": "pk",
            "attributes": keys.iter().map(attribute).collect::<Value>(),
            "globalSecondaryIndices": keys.iter().filter(|name| **name != "pk").map(index).collect::<Value>(),
        })
    };
    let scenario = |title, before, after| (title, "dynamodb_table", table(before), table(after));
    vec![
        scenario(
            "an attribute and its index added",
            &["pk", "owner"],
            &["area", "pk", "owner"],
        ),
        scenario(
            "an attribute and its index removed",
            &["pk", "area", "owner"],
            &["pk", "owner"],
        ),
        scenario(
            "attributes and indexes reordered",
            &["pk", "area", "owner"],
            &["owner", "area", "pk"],
        ),
    ]
}

fn policies() -> Vec<Scenario> {
    let spaced = |text: &str| text.replace(',', ",\n  ").replace("\":", "\": ");
    let policy = |text: &str| json!({"policy": text});
    let role = |text: &str| json!({"assumeRolePolicy": text});
    vec![
        (
            "only white space differs",
            "iam_policy",
            policy(POLICY),
            policy(&spaced(POLICY)),
        ),
        (
            "an action differs",
            "iam_policy",
            policy(POLICY),
            policy(&spaced(POLICY).replace("Get", "Put")),
        ),
        (
            "only white space differs",
            "iam_role",
            role(&spaced(TRUST)),
            role(TRUST),
        ),
    ]
}
