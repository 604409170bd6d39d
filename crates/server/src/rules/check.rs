//! `ferrospan rules check`: the rules, tried on the resources that a stack has stored.

use std::collections::HashMap;

use ferrospan_host::Run;
use ferrospan_migrate::Record;
use ferrospan_rules::Effect;
use ferrospan_transforms::Registration;

use super::set_up::ensure_on;
use crate::inspect::print;
use crate::{project, pulumi};

pub(super) async fn run(stack: Option<String>) -> anyhow::Result<()> {
    let project = project::current()?;
    ensure_on(&project)?;
    let rules = super::read(project.root())?;

    let chosen = pulumi::stack_flag(stack.as_ref());
    let stored = match pulumi::output(&[&["stack", "export"], &chosen[..]].concat()).await {
        Err(error) if stack.is_none() => {
            return print(&format!(
                "The rules are valid. There is no stack to try them on, since {error}"
            ));
        }
        export => Record::all(&export?)?,
    };
    let Some(first) = stored.first().map(|it| &it.urn) else {
        return print("The rules are valid. The stack has no resources to try them on.");
    };
    let naming = [
        &["stack", "--show-name", "--fully-qualify-stack-names"],
        &chosen[..],
    ]
    .concat();
    let full_name = pulumi::output(&naming).await?;
    let organization = full_name.split('/').next().unwrap_or_default();

    let run = Run::new(organization, first.project(), first.stack());
    let effects = super::for_run(rules, run)
        .rehearse(registrations(&stored))
        .await?;
    print(&format!(
        "The rules are valid. In the stack {}:",
        first.stack()
    ))?;
    effects
        .iter()
        .try_for_each(|effect| print(&describe(effect)))
}

/// The resources that a program registers, as they would come to the rules.
fn registrations(stored: &[Record]) -> Vec<Registration> {
    let versions = stored
        .iter()
        .filter_map(|it| Some((it.reference(), it.inputs.get("version")?.as_str()?)));
    let versions: HashMap<_, _> = versions.collect();

    let mut resources = Vec::new();
    for it in stored.iter().filter(|it| !it.external && !it.delete) {
        // Only the stack itself and default providers have no parent.
        let (urn, Some(parent)) = (&it.urn, &it.parent) else {
            continue;
        };
        let declare = if it.custom {
            Registration::custom
        } else {
            Registration::component
        };
        let mut resource =
            declare(urn.type_token(), urn.name(), it.inputs.clone()).with_parent(parent.clone());
        let options = &mut resource.options;
        options.depends_on = it.dependencies().cloned().collect();
        (options.protect, options.retain_on_delete) = (Some(it.protect), Some(it.retain_on_delete));
        options.ignore_changes.clone_from(&it.ignore_changes);
        options
            .replace_on_changes
            .clone_from(&it.replace_on_changes);
        options.hide_diffs.clone_from(&it.hide_diff);
        options
            .additional_secret_outputs
            .clone_from(&it.additional_secret_outputs);
        options.import.clone_from(&it.import_id);
        options.version = versions.get(&it.provider).map(|it| it.to_string());
        resources.push(resource);
    }
    resources
}

fn describe(effect: &Effect) -> String {
    let changed = effect.matches.iter().filter_map(|(urn, change)| {
        Some(format!(
            "\n    {} ({}): {}",
            urn.name(),
            urn.type_token(),
            change.as_ref()?
        ))
    });
    let changed = Vec::from_iter(changed);
    let summary = match (effect.matches.len(), changed.len()) {
        _ if !effect.is_for_stack => "is for other stacks".into(),
        (0, _) => "matches nothing".into(),
        (matched, 0) => format!("matches {matched}, and would change none"),
        (matched, count) => format!(
            "matches {matched}, and would change {count}:{}",
            changed.concat()
        ),
    };
    format!("  {} {summary}", effect.rule)
}
