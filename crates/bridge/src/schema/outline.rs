//! One type for a person to read, with Terraform's names beside Pulumi's.

use ferrospan_provider::{Error, Result};
use ferrospan_terraform::{self as tf, Kind};

use crate::mapping::Target;
use crate::package::Package;
use crate::shape::{Collection, Field, Fields, Mode, Shape, Signature};

type Row = [String; 4];

/// Describes all that `name` names.
pub(crate) async fn outline(package: &Package, name: &str) -> Result<String> {
    let mut sections = Vec::new();
    for (token, target) in package.find(name)? {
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
    Ok(sections.join("\n"))
}

async fn fields(package: &Package, target: &Target) -> Result<Fields, tf::Error> {
    let (provider, name) = (&package.provider, &target.terraform_name);
    Ok(match target.kind {
        Kind::Resource => package.resource_fields(&provider.resource(name).await?).0,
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
