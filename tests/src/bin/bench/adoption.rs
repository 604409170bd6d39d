//! `ferrospan adopt` of a large state.

use std::time::Instant;

use ferrospan_tests::{Plugin, Project, TerraformFolder, tools};
use serde_json::{Value, json};

use crate::{Measure, Trial, Unit, cpu};

const PAIR: &str = r#"
    resource "random_pet" "base" {
      count = 1
    }
    resource "random_pet" "user" {
      count  = 1
      prefix = random_pet.base[count.index].id
    }"#;

/// Half of the `count` objects each refer to one of the other half.
pub(crate) fn adopt(plugin: Plugin, count: usize) -> Trial {
    let mut project = Project::with(plugin);
    TerraformFolder::offer(&mut project, &[], &[&tools::RANDOM]);
    project.add(&tools::RANDOM, &[]);
    // OpenTofu would take many minutes to apply so many.
    let folder = TerraformFolder(&project).write("main.tf", PAIR).apply();
    let mut state = folder.state();
    let name = state["resources"][0]["instances"][0]["attributes"]["id"]
        .as_str()
        .unwrap()
        .to_owned();
    for resource in state["resources"].as_array_mut().unwrap() {
        let first = resource["instances"][0].to_string();
        let copy = |index: usize| {
            let mut copy: Value = first
                .replace(&name, &format!("{name}-{index}"))
                .parse()
                .unwrap();
            copy["index_key"] = json!(index);
            copy
        };
        resource["instances"] = (0..count / 2).map(copy).collect();
    }
    folder.write("terraform.tfstate", state.to_string());

    let mut trials = 0;
    Box::new(move || {
        trials += 1;
        project
            .pulumi(&["stack", "init", &format!("trial-{trials}")])
            .succeeded();
        let started = Instant::now();
        let used = cpu::of_executable(&plugin.executable(), || {
            let run = project
                .ferrospan(&["adopt", "../terraform", "--yes"])
                .succeeded();
            run.assert_says(&format!("Imported {count} objects"));
            assert_eq!(run.stdout.matches("prefix: ${petBase").count(), count / 2);
            assert!(count < 10_000 || run.stderr.contains("Describing object"));
        });
        let own = Measure {
            name: "the command's CPU",
            unit: Unit::Seconds,
            value: used.map_or(0.0, |it| it.value),
        };
        vec![Measure::time(started.elapsed().as_secs_f64()), own]
    })
}
