//! The previews that `docs/concepts/diffs.md` shows, from both plugins, on one stack.

use std::env;
use std::path::Path;

use ferrospan_tests::{Plugin, Project, Run, tools};
use fs_err as fs;
use serde_json::json;

use super::screen;

const UPDATE_VARIABLE: &str = "FERROSPAN_UPDATE_DOCS";
const RESOURCES: [&str; 4] = ["access", "route", "bucket", "server"];

const BEFORE: &str = "
resources:
  access:
    type: sdk:Blocks
    properties: { items: [{ name: ann, mode: read }, { name: bob, mode: list }, { name: cy, mode: own }] }
  route: { type: sdk:Collections, properties: { words: [auth, cache, app] } }
  bucket: { type: sdk:Tagged, properties: { tags: { app: shop } } }
  server: { type: sdk:Identified, properties: { key: one, note: first } }
";

const AFTER: &str = "
resources:
  access:
    type: sdk:Blocks
    properties: { items: [{ name: cy, mode: own }, { name: bob, mode: write }, { name: ann, mode: read }] }
  route: { type: sdk:Collections, properties: { words: [log, auth, cache, app] } }
  bucket: { type: sdk:Tagged, properties: { tags: { app: shop } } }
  server: { type: sdk:Identified, properties: { key: two, note: second } }
";

#[test]
fn the_manual_shows_what_each_plugin_prints() {
    let mut project = Project::with(Plugin::Go);
    project.add(&tools::SDK_FIXTURE, &[]);
    project.configure("sdk", &json!({ "defaultTags": { "env": "test" } }));
    project.program(BEFORE);
    project.up();
    let tags = json!({ "env": "live", "team": "data" });
    project.configure("sdk", &json!({ "defaultTags": tags }));
    project.program(AFTER);

    let go = project.preview();
    project.set_env("PULUMI_TF_BRIDGE_ACCURATE_PF_BRIDGE_PREVIEW", "true");
    let accurate = project.preview();
    project.switch_to(Plugin::DropIn);
    let ours = project.preview();

    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/concepts/diffs.md");
    let page = fs::read_to_string(&path).unwrap();
    let mut true_page = page.clone();
    for name in RESOURCES {
        let [ours, go, accurate] = [&ours, &go, &accurate].map(|run| excerpt(run, name));
        let mut text = format!("# Ferrospan\n{ours}\n\n# The Go plugin\n{go}\n");
        if accurate != go {
            text += &format!("\n# The Go plugin, with its variable set\n{accurate}\n");
        }
        let opening = format!("<!-- preview of {name} -->\n```\n");
        let start = true_page.find(&opening).expect(name) + opening.len();
        let end = start + true_page[start..].find("```").unwrap();
        true_page.replace_range(start..end, &text);
    }
    if env::var_os(UPDATE_VARIABLE).is_some() {
        fs::write(path, true_page).unwrap();
    } else {
        assert!(
            page == true_page,
            "docs/concepts/diffs.md is out of date. Run this test with {UPDATE_VARIABLE}=1 to make it:\n{true_page}"
        );
    }
}

/// The resource's step, and its note if it has one.
fn excerpt(run: &Run, name: &str) -> String {
    let step = screen::change(run, name);
    let step = step
        .iter()
        .map(|line| line.strip_prefix("    ").unwrap_or(line));
    let notes = screen::diagnostics(run, name, "info");
    let lines: Vec<_> = step.chain(notes.map(str::trim_end)).collect();
    lines.join("\n")
}
