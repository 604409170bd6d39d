//! Many small changes in one stack, each on both fixtures, and what the user reads of each.

use std::collections::BTreeMap;
use std::fmt::Write;

use ferrospan_tests::{Fixture, Op, Project, Run, tools};
use fs_err as fs;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{file, screen};

const PACKAGES: [&str; 2] = ["sdk", "framework"];

/// One resource. `<p>` in its text stands for the fixture's package.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Scenario {
    #[serde(rename = "type")]
    kind: String,
    /// The properties at first. Without them, the resource is new.
    before: Option<Value>,
    /// Attributes to change behind the provider's back, under Terraform's names.
    #[serde(default)]
    drift: Map<String, Value>,
    /// The properties in the end, if they change.
    after: Option<Value>,
    #[serde(default)]
    options: Map<String, Value>,

    /// What the refresh shows. This and the next four are empty unless given.
    #[serde(default)]
    refresh: String,
    /// What the refresh's note says, below its heading.
    #[serde(default)]
    drifted: String,
    /// What the preview shows.
    #[serde(default)]
    shows: String,
    #[serde(default)]
    note: String,
    #[serde(default)]
    warning: String,
    #[serde(default)]
    replaced: bool,
    /// The preview's entries, where the display does not tell them.
    entries: Option<BTreeMap<String, String>>,
    /// Attributes that the provider holds after the update, under Terraform's names and
    /// without empty members.
    #[serde(default)]
    stores: Map<String, Value>,
}

/// The scenarios of one file, on their way through the life cycle.
pub(super) struct Scenarios {
    pub project: Project,
    all: BTreeMap<String, Scenario>,
    mismatches: String,
}

impl Scenarios {
    /// A scenario may have a member `only`, which names one fixture, and members `sdk` and
    /// `framework`, which amend it for that fixture.
    pub(super) fn load(name: &str) -> Self {
        let mut project = Project::new();
        project.set_env("FIXTURE_TYPES", file("types.json"));
        project.add(&tools::SDK_FIXTURE, &[]);
        project.add(&tools::FRAMEWORK_FIXTURE, &[]);
        let text = fs::read_to_string(file(name)).unwrap();
        let mut all = BTreeMap::new();
        for package in PACKAGES {
            let written: BTreeMap<String, Map<String, Value>> =
                serde_saphyr::from_str(&text.replace("<p>", package)).unwrap();
            for (name, mut members) in written {
                let amendments = members.get(package).and_then(Value::as_object).cloned();
                members.extend(amendments.unwrap_or_default());
                members.retain(|key, _| !PACKAGES.contains(&key.as_str()));
                if members.remove("only").is_none_or(|only| only == package) {
                    let mut scenario = Scenario::deserialize(members).expect(&name);
                    scenario.kind = format!("{package}:{}", scenario.kind);
                    all.insert(format!("{package}-{name}"), scenario);
                }
            }
        }
        Self {
            project,
            all,
            mismatches: String::new(),
        }
    }

    /// Configures both fixtures, where `Project::configure` would keep only the last.
    pub(super) fn set_default_tags(&self, tags: &Value) {
        let setting = |package| (format!("{package}:defaultTags"), tags.clone());
        let config = Map::from_iter(PACKAGES.map(setting));
        let file = self.project.path("project/Pulumi.test.yaml");
        let old = fs::read_to_string(&file).unwrap();
        let salt = old.lines().next().unwrap();
        fs::write(file, format!("{salt}\nconfig: {}\n", json!(config))).unwrap();
    }

    /// Brings up each resource as it is `before`.
    pub(super) fn create(&self) {
        self.declare(|scenario| scenario.before.as_ref());
        self.project.up();
    }

    /// Makes the drift, and checks that a refresh shows it and a second one nothing.
    pub(super) fn refresh(&mut self) -> Run {
        let (fixture, state) = (Fixture::of(&self.project), self.project.state());
        for (name, scenario) in &self.all {
            for (attribute, value) in &scenario.drift {
                fixture.set(
                    &scenario.type_name(),
                    &state[name].id,
                    attribute,
                    value.clone(),
                );
            }
        }
        let refresh = self.project.refresh();
        self.compare("refresh", |name, scenario| {
            (screen::changes(&refresh, name), scenario.refresh.clone())
        });
        self.compare("note of the refresh", |name, scenario| {
            let note = screen::messages(&refresh, name, "info");
            (
                note.replace("changed outside Pulumi: ", ""),
                scenario.drifted.clone(),
            )
        });
        let again = self.project.refresh();
        again.assert_no_changes();
        again.assert_never_says("outside Pulumi");
        refresh
    }

    /// Changes the program, and checks its preview.
    pub(super) fn preview(&mut self) -> Run {
        self.declare(|scenario| scenario.after.as_ref().or(scenario.before.as_ref()));
        let preview = self.project.preview();
        self.compare("action", |name, scenario| {
            let ops = [preview.step(name).op, scenario.op()];
            ops.map(|op| format!("{op:?}")).into()
        });
        self.compare("shows", |name, scenario| {
            (screen::changes(&preview, name), scenario.shows.clone())
        });
        self.compare("entries", |name, scenario| {
            let found = &preview.step(name).detailed_diff;
            let entries = [found, scenario.entries.as_ref().unwrap_or(found)];
            entries.map(|entries| format!("{entries:?}")).into()
        });
        self.compare("note", |name, scenario| {
            (
                screen::messages(&preview, name, "info"),
                scenario.note.clone(),
            )
        });
        self.compare("warning", |name, scenario| {
            (
                screen::messages(&preview, name, "warning"),
                scenario.warning.clone(),
            )
        });
        preview
    }

    /// Updates, checks what the provider then holds and that nothing is left to do, and fails the
    /// test with every mismatch so far.
    pub(super) fn finish(mut self) -> Run {
        let up = self.project.up();
        let (fixture, state) = (Fixture::of(&self.project), self.project.state());
        self.compare("stores", |name, scenario| {
            let object = fixture.object(&scenario.type_name(), &state[name].id);
            let keys = scenario.stores.keys();
            let held: Value = keys
                .map(|key| (key.clone(), tidy(key, &object[key])))
                .collect();
            [held, json!(scenario.stores)]
                .map(|it| it.to_string())
                .into()
        });
        let settled = self.project.preview();
        self.compare("next preview", |name, _| {
            (screen::changes(&settled, name), String::new())
        });
        assert!(self.mismatches.is_empty(), "\n{}", self.mismatches);
        settled.assert_no_changes();
        up
    }

    fn declare(&self, properties: impl Fn(&Scenario) -> Option<&Value>) {
        let resource = |(name, scenario): (&String, &Scenario)| {
            let (kind, options) = (&scenario.kind, &scenario.options);
            let resource =
                json!({ "type": kind, "properties": properties(scenario)?, "options": options });
            Some((name.clone(), resource))
        };
        let resources: Map<_, _> = self.all.iter().filter_map(resource).collect();
        self.project.program(json!({ "resources": resources }));
    }

    /// `pair` gives what was found and what was expected.
    fn compare(&mut self, what: &str, pair: impl Fn(&str, &Scenario) -> (String, String)) {
        for (name, scenario) in &self.all {
            let (found, expected) = pair(name, scenario);
            if found != expected {
                let mismatch = format!("   found {found}\n  wanted {expected}");
                writeln!(self.mismatches, "{name}, {what}:\n{mismatch}").unwrap();
            }
        }
    }
}

impl Scenario {
    fn op(&self) -> Op {
        match self.before {
            None => Op::Create,
            _ if self.replaced => Op::Replace,
            _ if self.shows.is_empty() && self.note.is_empty() => Op::Same,
            _ => Op::Update,
        }
    }

    fn type_name(&self) -> String {
        self.kind.to_lowercase().replace(':', "_")
    }
}

/// A stored attribute without its empty members, and with the set `item` in order of name.
fn tidy(key: &str, value: &Value) -> Value {
    let empty = [json!(null), json!(""), json!([])];
    match value {
        Value::Object(members) => {
            let given = members.iter().filter(|(_, value)| !empty.contains(value));
            given.map(|(key, value)| (key, tidy(key, value))).collect()
        }
        Value::Array(elements) => {
            let mut elements: Vec<_> = elements.iter().map(|it| tidy("", it)).collect();
            if key == "item" {
                elements.sort_by_key(|element| element["name"].to_string());
            }
            elements.into()
        }
        other => other.clone(),
    }
}
