//! Asks OpenTofu what happens to each case of a batch.

mod hcl;
mod plan;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::{Path, PathBuf};
use std::process::Output;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::batch::Batch;
use super::generate::{Case, default_tags};
use super::outcome::Expected;
use super::schema::elements;
use crate::Sandbox;

const STATE: &str = "project/terraform.tfstate";
const PLAN: &str = "saved.plan";

/// What OpenTofu did with each case, or the error with which it gave the case up.
pub(super) fn consult(tofu: &Path, batch: &Batch) -> Result<Vec<Result<Expected, String>>> {
    let [old_tags, new_tags] = default_tags();
    let mut run = Run::new(tofu, batch)?;

    // Pulumi does not refresh unless asked, and its `up` plans anew once every input is known.
    run.configure(&old_tags, "", |case| &case.before)?;
    let created = run.apply()?;
    run.configure(&new_tags, hcl::SOURCE_OF_UNKNOWNS, |case| &case.after)?;
    let previewed = run.plan("-refresh=false")?;
    run.configure(&new_tags, "", |case| &case.resolved)?;
    let applied = run.apply()?;
    let next = run.plan("-refresh=true")?;

    let expected = |case: &Case| -> Result<_> {
        if let Some(error) = run.refused.get(&case.number) {
            return Ok(Err(error.clone()));
        }
        let [created, previewed, applied, next] =
            [&created, &previewed, &applied, &next].map(|answers| {
                answers
                    .get(&case.number)
                    .context("OpenTofu left a case out")
            });
        let (previewed, schema) = (previewed?, &case.schema);
        let canonical = |value: &Value| schema.canonical(&schema.to_pulumi(value));
        Ok(Ok(Expected {
            created: canonical(created?),
            action: plan::action(previewed)?,
            replace_paths: plan::replace_paths(schema, previewed),
            planned: canonical(&plan::planned(previewed)),
            applied: canonical(applied?),
            next: plan::action(next?)?,
        }))
    };
    batch.cases.iter().map(expected).collect()
}

/// A working directory with one file for each case, so that an error's place names its case.
struct Run<'a> {
    tofu: &'a Path,
    batch: &'a Batch,
    sandbox: Sandbox,
    refused: BTreeMap<usize, String>,
}

impl<'a> Run<'a> {
    fn new(tofu: &'a Path, batch: &'a Batch) -> Result<Self> {
        let mut sandbox = batch.sandbox();
        let binaries = batch
            .provider
            .parent()
            .context("the fixture has no folder")?;
        let (address, binaries) = (hcl::address(batch.fixture), binaries.display());
        let config = format!(
            "provider_installation {{\ndev_overrides {{\n\"{address}\" = \"{binaries}\"\n}}\n}}\n"
        );
        let config = sandbox.write("tofurc", config);
        sandbox.set_env("TF_CLI_CONFIG_FILE", config);
        sandbox.set_env("TF_DISABLE_PLUGIN_TLS", "1");
        Ok(Self {
            tofu,
            batch,
            sandbox,
            refused: BTreeMap::new(),
        })
    }

    fn configure(&self, tags: &Value, extra: &str, config: impl Fn(&Case) -> &Value) -> Result<()> {
        fs_err::write(
            self.sandbox.path("project/main.tf"),
            hcl::provider(self.batch.fixture, tags) + extra,
        )?;
        for case in self
            .batch
            .cases
            .iter()
            .filter(|case| !self.refused.contains_key(&case.number))
        {
            fs_err::write(self.file(case.number), hcl::resource(case, config(case)))?;
        }
        Ok(())
    }

    fn file(&self, number: usize) -> PathBuf {
        self.sandbox.path(format!("project/case{number}.tf"))
    }

    /// The state of each case after applying the configuration.
    fn apply(&mut self) -> Result<BTreeMap<usize, Value>> {
        self.save_plan("-refresh=false")?;
        self.attempt(&["apply", "-json", PLAN])?;
        Ok(by_case(
            &self.state()?["resources"],
            "/instances/0/attributes",
        ))
    }

    /// The planned change of each case.
    fn plan(&mut self, refresh: &str) -> Result<BTreeMap<usize, Value>> {
        self.save_plan(refresh)?;
        let output = self.run(&["show", "-json", PLAN])?;
        ensure!(
            output.status.success(),
            "tofu show failed: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        Ok(by_case(
            &serde_json::from_slice::<Value>(&output.stdout)?["resource_changes"],
            "/change",
        ))
    }

    fn save_plan(&mut self, refresh: &str) -> Result<()> {
        while !self.attempt(&["plan", "-json", refresh, "-out", PLAN])? {}
        Ok(())
    }

    /// Runs a command and says whether it succeeded. The cases that made it fail are set aside.
    fn attempt(&mut self, arguments: &[&str]) -> Result<bool> {
        let output = self.run(arguments)?;
        if output.status.success() {
            return Ok(true);
        }
        let refused_before = self.refused.len();
        let mut unplaced = String::from_utf8_lossy(&output.stderr).into_owned();
        for message in serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>() {
            let diagnostic = &message?["diagnostic"];
            if diagnostic["severity"] != "error" {
                continue;
            }
            let [summary, detail] =
                ["summary", "detail"].map(|key| diagnostic[key].as_str().unwrap_or_default());
            let text = format!("{summary}: {detail}");
            match diagnostic["range"]["filename"]
                .as_str()
                .and_then(case_number)
                .or_else(|| case_number(detail))
            {
                Some(number) => self.set_aside(number, text)?,
                None => unplaced += &text,
            }
        }
        ensure!(
            self.refused.len() > refused_before,
            "tofu {} failed: {unplaced}",
            arguments[0]
        );
        self.forget_refused()?;
        Ok(false)
    }

    fn set_aside(&mut self, number: usize, error: String) -> Result<()> {
        if let Entry::Vacant(entry) = self.refused.entry(number) {
            entry.insert(error);
            fs_err::remove_file(self.file(number))?;
        }
        Ok(())
    }

    fn forget_refused(&self) -> Result<()> {
        let mut state = self.state()?;
        if let Some(Value::Array(resources)) = state.get_mut("resources") {
            resources.retain(|resource| {
                case_of(resource).is_none_or(|number| !self.refused.contains_key(&number))
            });
            fs_err::write(self.sandbox.path(STATE), state.to_string())?;
        }
        Ok(())
    }

    fn state(&self) -> Result<Value> {
        let path = self.sandbox.path(STATE);
        Ok(if path.exists() {
            serde_json::from_slice(&fs_err::read(path)?)?
        } else {
            Value::Null
        })
    }

    fn run(&self, arguments: &[&str]) -> Result<Output> {
        self.sandbox
            .command(self.tofu)
            .args(arguments)
            .output()
            .context("cannot run tofu")
    }
}

/// One part of each resource in a list from a plan or a state.
fn by_case(resources: &Value, pointer: &str) -> BTreeMap<usize, Value> {
    let part = |resource: &Value| Some((case_of(resource)?, resource.pointer(pointer)?.clone()));
    elements(resources).iter().filter_map(part).collect()
}

fn case_of(resource: &Value) -> Option<usize> {
    case_number(resource["type"].as_str()?)
}

/// The number of the first case that a text names.
fn case_number(text: &str) -> Option<usize> {
    let digits = |rest: &str| {
        rest.split(|c: char| !c.is_ascii_digit())
            .next()?
            .parse()
            .ok()
    };
    text.split("case").skip(1).find_map(digits)
}
