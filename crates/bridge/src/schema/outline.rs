//! One type for a person to read, with Terraform's names beside Pulumi's.

use ferrospan_provider::{Error, Result};
use ferrospan_terraform::{self as tf, Kind};

use crate::invoke::Signature;
use crate::naming::{Target, Tokens, nearest};
use crate::package::Package;
use crate::shape::{Collection, Field, Fields, Mode, Shape};

type Row = [String; 4];

/// Describes all that `name` names: it may be a Terraform name, a token, or a token's last part.
pub(crate) async fn outline(package: &Package, name: &str) -> Result<String> {
    let is_meant = |(token, target): &(&str, &Target)| {
        [token, Tokens::member(token), &*target.terraform_name].contains(&name)
    };
    let mut targets: Vec<_> = package.tokens.iter().filter(is_meant).collect();
    targets.sort_by_key(|(_, target)| target.kind);
    let mut sections = Vec::new();
    for (token, target) in targets {
        let mut rows = vec![["TERRAFORM", "PULUMI", "TYPE", ""].map(String::from)];
        add_rows(
            &fields(package, target).await.map_err(Error::failed)?,
            "",
            &mut rows,
        );
        sections.push(format!(
            "{} {} is {token}\n\n{}",
            target.kind,
            target.terraform_name,
            table(&rows)
        ));
    }
    if sections.is_empty() {
        let known = package
            .tokens
            .iter()
            .flat_map(|(token, target)| [Tokens::member(token), &target.terraform_name]);
        let advice = nearest(name, known).map_or("Give a Terraform name or a token".into(), |it| {
            format!("Did you mean {it}?")
        });
        return Err(Error::invalid_argument(format!(
            "the package {} has no type {name}. {advice}",
            package.name
        )));
    }
    Ok(sections.join("\n"))
}

async fn fields(package: &Package, target: &Target) -> Result<Fields, tf::Error> {
    let (provider, name) = (&package.provider, &target.terraform_name);
    Ok(match target.kind {
        Kind::Resource => package.resource_fields(&provider.resource(name).await?),
        Kind::Function => Signature::of(provider.function(name).await?.signature()).arguments,
        kind => Fields::of(&provider.block(kind, name).await?),
    })
}

fn add_rows(fields: &Fields, indent: &str, rows: &mut Vec<Row>) {
    for field in fields.iter() {
        let [terraform, pulumi] =
            [&field.terraform_name, &field.name].map(|name| format!("{indent}{name}"));
        rows.push([terraform, pulumi, type_name(&field.shape), traits(field)]);
        if let Some(inner) = field.shape.fields() {
            add_rows(inner, &format!("{indent}  "), rows);
        }
    }
}

fn type_name(shape: &Shape) -> String {
    match shape {
        Shape::Bool => "boolean".into(),
        Shape::Number => "number".into(),
        Shape::String => "string".into(),
        Shape::Dynamic => "any".into(),
        Shape::Array(Collection::List, element) => format!("list of {}", type_name(element)),
        Shape::Array(Collection::Set, element) => format!("set of {}", type_name(element)),
        Shape::Map(element) => format!("map of {}", type_name(element)),
        Shape::Tuple(elements) => format!(
            "[{}]",
            Vec::from_iter(elements.iter().map(type_name)).join(", ")
        ),
        Shape::Flattened(..) | Shape::Object(_) => "object".into(),
    }
}

fn traits(field: &Field) -> String {
    let mode = match field.mode {
        Mode::Required => "required",
        Mode::Optional => "optional",
        Mode::OptionalComputed => "optional, computed",
        Mode::Computed => "output",
    };
    let flags = [
        (true, mode),
        (field.secret, "secret"),
        (field.write_only, "write-only"),
        (field.docs.deprecation.is_some(), "deprecated"),
    ];
    Vec::from_iter(
        flags
            .into_iter()
            .filter_map(|(is_set, flag)| is_set.then_some(flag)),
    )
    .join(", ")
}

fn table(rows: &[Row]) -> String {
    let [a, b, c] =
        [0, 1, 2].map(|column| rows.iter().map(|row| row[column].len()).max().unwrap_or(0));
    let line = |[terraform, pulumi, ty, traits]: &Row| {
        format!("{terraform:a$}  {pulumi:b$}  {ty:c$}  {traits}")
            .trim_end()
            .to_owned()
            + "\n"
    };
    rows.iter().map(line).collect()
}
