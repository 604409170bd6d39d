//! Generated cases, applied by OpenTofu, adopted, and exported to OpenTofu again.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use serde_json::Value;

use super::batch::Batch;
use super::outcome::Action;
use super::tofu::Applied;
use crate::tofu::address;
use crate::{Op, Plugin, Project, Vault};

/// Returns how many cases made the trip. Pulumi's preview, and OpenTofu's plan after the export,
/// must show what OpenTofu's plan did before, which for most cases is nothing.
pub(super) fn make(batch: &Batch, with_configuration: bool) -> Result<usize> {
    let (sandbox, [settings, _]) = batch.prepare();
    let mut terraform = Applied::new(batch, sandbox, &settings)?;
    let (before, state) = (terraform.plan()?, terraform.state_file());

    let mut project = Project::with(Plugin::Ferrospan);
    batch.describe_types(&mut project);
    project.add_path(&batch.executable()?, &[]);
    project.configure(&batch.provider.to_string(), &settings);
    let vault = Vault::start();
    vault.encrypt_for(&mut project);
    let alone = project.write("alone/terraform.tfstate", fs_err::read(&state)?);
    let source = if with_configuration { &state } else { &alone };
    project
        .ferrospan(&[
            "adopt",
            &source.to_string_lossy(),
            "--yes",
            "--out",
            "Main.yaml",
        ])
        .succeeded();

    let preview = project.pulumi(&["preview", "--diff"]);
    let errors = preview
        .diagnostics
        .iter()
        .filter(|it| it.severity == "error");
    let errors = String::from_iter(errors.map(|it| format!("{} {}\n", it.urn, it.message)));
    ensure!(preview.status.success(), "{errors}{}", preview.stderr);
    let shown: BTreeMap<_, _> = preview.changes().into_iter().collect();
    let mut disagreements = Vec::new();
    for (number, (action, _)) in &before {
        let planned = match action {
            Action::Same => None,
            Action::Update => Some(Op::Update),
            Action::Replace => Some(Op::Replace),
        };
        let shown = shown.get(&*format!("case{number}")).copied();
        // A state alone does not say what the configuration would still change.
        let agrees = shown == planned || (!with_configuration && planned.is_some());
        // Pulumi's YAML host drops a map's null entries, so the first update removes those keys.
        let mut own = batch.cases.iter().filter(|case| case.number == *number);
        let loses_nulls =
            shown.is_some() && own.any(|it| has_null_entry(&it.schema.tidy(&it.before)));
        if !agrees && !loses_nulls {
            disagreements.push(format!(
                "case {number}: OpenTofu plans {planned:?}, and Pulumi {shown:?}\n{}",
                fs_err::read_to_string(state.with_file_name(format!("case{number}.tf")))?
            ));
        }
    }
    ensure!(
        disagreements.is_empty(),
        "{}{preview}",
        disagreements.concat()
    );

    // A state calls a local provider by the address that its name implies.
    let exported = project
        .ferrospan(&["export-tfstate", "--out", "-"])
        .succeeded()
        .stdout;
    let implied = format!("registry.opentofu.org/hashicorp/{}", batch.provider);
    fs_err::write(state, exported.replace(&implied, &address(batch.provider)))?;
    let after = terraform.plan()?;
    ensure!(
        after == before,
        "OpenTofu planned {before:?}, and now plans {after:?}"
    );
    Ok(before.len())
}

/// In a tidy value, only a map can have one.
fn has_null_entry(value: &Value) -> bool {
    match value {
        Value::Object(entries) => entries
            .values()
            .any(|it| it.is_null() || has_null_entry(it)),
        Value::Array(elements) => elements.iter().any(has_null_entry),
        _ => false,
    }
}
