//! `--mapping`.

use ferrospan_bridge::Wrapper;
use ferrospan_provider::{Provider, Version};
use ferrospan_tests::Op::{Create, Replace, Update};
use ferrospan_tests::{Fixture, Plugin, Project, reveal, tools};
use fs_err as fs;
use serde_json::json;

use super::{schema, tokens};

const FILE: &str = "project/mapping.yaml";
const FLAGS: &[&str] = &["--mapping", "mapping.yaml"];

const MAPPING: &str = r"
modules:
  store: [sdk_nam*, sdk_info]
resources:
  sdk_named:
    name: Item
    properties: { name: title, note: remark }
    deleteBeforeReplace: true
  sdk_thing:
    autoNames:
      key: { separator: _, randomDigits: 3 }
dataSources:
  sdk_info: { name: getFacts }
";

fn operations(fixture: &Fixture) -> Vec<String> {
    let calls = fixture.take_calls();
    calls
        .iter()
        .filter_map(|call| Some(call["operation"].as_str()?.to_owned()))
        .collect()
}

#[test]
fn a_renamed_member_of_a_block_can_be_read_at_once() {
    let project = Project::with(Plugin::Ferrospan);
    project.write(
        FILE,
        "resources: { sdk_blocks: { properties: { rule.port: number } } }",
    );
    for (flags, name) in [(&[][..], "port"), (FLAGS, "number")] {
        project.add(&tools::SDK_FIXTURE, flags);
        project.program(json!({
            "resources": { "it": { "type": "sdk:Blocks", "properties": { "rules": [{ name: 22 }] } } },
            "outputs": { "port": format!("${{it.rules[0].{name}}}") },
        }));
        project.up();
        assert_eq!(reveal(&project.state().outputs()["port"]), 22);
    }
    assert_eq!(operations(&Fixture::of(&project)), ["Create"]);
    project.preview().assert_no_changes();
}

#[test]
fn a_mapping_renames_a_live_stack_and_travels_with_it() {
    let project = Project::with(Plugin::Ferrospan);
    let fixture = Fixture::of(&project);
    project.add(&tools::SDK_FIXTURE, &[]);
    project.program(json!({ "resources": {
        "item": { "type": "sdk:Named", "properties": { "note": "a", "key": "1" } },
        "old": { "type": "sdk:Thing", "properties": { "name": "old" } },
    }}));
    project.up();
    let generated = fixture.ids("sdk_named");

    project.write(FILE, MAPPING);
    project.add(&tools::SDK_FIXTURE, FLAGS);
    fs::remove_file(project.path(FILE)).unwrap();
    let declare = |key: &str| {
        project.program(json!({
            "resources": {
                "item": { "type": "sdk:store:Item", "properties": { "remark": "a", "key": key } },
                "old": { "type": "sdk:Thing", "properties": { "name": "old" } },
                "new": { "type": "sdk:Thing" },
            },
            "outputs": {
                "remark": "${item.remark}",
                "version": { "fn::invoke": { "function": "sdk:store:getFacts", "return": "version" } },
            },
        }));
    };
    declare("1");
    fixture.take_calls();
    project
        .up()
        .assert_changes(&[("item", Update), ("new", Create)]);
    assert_eq!(operations(&fixture), ["Create"]);
    assert_eq!(fixture.ids("sdk_named"), generated);
    let state = project.state();
    assert_eq!(
        *state.outputs(),
        json!({ "remark": "a", "version": "1.0.0" })
    );
    let key = state["new"].text("key");
    assert!(key.starts_with("new_") && key.len() == 7, "{key}");
    assert!(state["new"].inputs.get("name").is_none());

    declare("2");
    project.up().assert_changes(&[("item", Replace)]);
    assert_eq!(operations(&fixture), ["Delete", "Create"]);

    project.destroy();
    assert!(fixture.ids("sdk_named").is_empty() && fixture.ids("sdk_thing").is_empty());
}

#[test]
fn a_rename_is_undone_through_an_alias() {
    let project = Project::with(Plugin::Ferrospan);
    let declare = |mapping: &str, token: &str| {
        project.write(FILE, format!("resources: {{ sdk_named: {mapping} }}"));
        project.add(&tools::SDK_FIXTURE, FLAGS);
        project.program(json!({ "resources": { "it": { "type": token } } }));
        project.up()
    };
    declare("{ name: Item, properties: { name: title } }", "sdk:Item");
    let id = project.state()["it"].id.clone();
    declare("{ aliases: [sdk:index/item:Item] }", "sdk:Named").assert_changes(&[("it", Update)]);
    assert_eq!(project.state()["it"].text("name"), id);
    project.preview().assert_no_changes();
    assert_eq!(Fixture::of(&project).ids("sdk_named"), [id]);
}

#[test]
fn mistakes_are_reported_together_with_their_lines() {
    let project = Project::with(Plugin::Ferrospan);
    let text = "modules:
  store: sdk_nothing*
resources:
  sdk_thingg: { name: A }
  sdk_named:
    name: Thing
    deleteBeforeRepalce: true
    properties:
      notes: remark
    autoNames: { name: { maxLength: long } }
    assets:
      id: { as: path }
      note: { as: file }
";
    project.write(FILE, text);
    let provider = tools::SDK_FIXTURE.path().unwrap();
    let run = project
        .package("add", &[&[provider.to_str().unwrap()], FLAGS].concat())
        .failed();
    for mistake in [
        "2: sdk_nothing*: no type has such a Terraform name",
        "4: sdk_thingg: it is customized, but there is no resource sdk_thingg. Did you mean sdk_thing?",
        "5: sdk_named: its token sdk:index/thing:Thing is also that of sdk_thing",
        "7: this key is unknown. Did you mean `deleteBeforeReplace`?",
        "9: sdk_named.notes: it is customized, but there is no attribute notes. Did you mean note?",
        "10: this must be a whole number",
        "12: sdk_named.id: only a string input can take assets",
        "13: this must be path, text or base64",
    ] {
        run.assert_says(&format!("mapping.yaml:{mistake}"));
    }
    assert!(!project.path("project/sdks").exists());
}

#[test]
fn a_mapping_as_editors_save_it_reads_the_same() {
    let project = Project::with(Plugin::Ferrospan);
    let windows = format!("\u{feff}{}", MAPPING.replace('\n', "\r\n"));
    let utf16 = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let [clean, others @ ..] =
        [MAPPING.into(), windows.clone().into_bytes(), utf16].map(|bytes: Vec<u8>| {
            project.write(FILE, bytes);
            schema(&project, &tools::SDK_FIXTURE, FLAGS)
        });
    assert!(tokens(&clean, "resources").contains(&"sdk:store/item:Item"));
    assert!(others.iter().all(|other| *other == clean));
}

#[tokio::test]
async fn a_wrapper_takes_the_same_file_and_needs_it_only_to_build() {
    let folder = tempfile::tempdir().unwrap();
    let (file, provider) = (
        folder.path().join("mapping.yaml"),
        tools::SDK_FIXTURE.path().unwrap(),
    );
    let arguments = [
        provider.to_str().unwrap(),
        "--mapping",
        file.to_str().unwrap(),
    ];
    let wrapper = Wrapper::new(
        ferrospan_bridge::Plugin::new("acme", Version::new(1, 0, 0)),
        arguments,
    );

    fs::write(&file, "resources:\n  sdk_nothing: { name: A }").unwrap();
    let error = wrapper.clone().build().await.unwrap_err().to_string();
    assert!(error.contains("mapping.yaml:2: sdk_nothing"), "{error}");

    fs::write(&file, MAPPING).unwrap();
    let built = wrapper.clone().build().await.unwrap().leak();
    fs::remove_file(&file).unwrap();
    let bridge = wrapper.into_bridge(built).unwrap();
    assert_eq!(
        bridge.resource_token("sdk_named").await.unwrap(),
        "acme:store/item:Item"
    );
    bridge.shutdown().await;
}
