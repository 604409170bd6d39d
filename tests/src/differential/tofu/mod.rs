//! Asks OpenTofu what happens to each case of a batch.

mod hcl;
mod plan;
mod schema;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::PathBuf;
use std::process::Output;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::batch::Batch;
use super::case::{Case, Interlude, Provider};
use super::outcome::{Action, Expected};
use super::schema::{Field, elements};
use crate::tofu::{address, override_provider};
use crate::{Sandbox, tools};

const STATE: &str = "project/terraform.tfstate";
const PLAN: &str = "saved.plan";

/// What OpenTofu did with each case, or the error with which it gave the case up.
pub(super) fn consult(batch: &Batch) -> Result<Vec<Result<Expected, String>>> {
    let (sandbox, [old, new]) = batch.prepare();
    let mut run = Run::new(batch, sandbox)?;

    // Pulumi does not refresh unless asked, and its `up` plans anew once every input is known.
    let created = run.create(&old)?;
    run.pass_interlude(&created)?;
    let imports = |case: &Case| match case.interlude {
        Interlude::Import => hcl::import(case, &created[&case.number]["id"]),
        _ => String::new(),
    };
    run.configure(&new, hcl::SOURCE_OF_UNKNOWNS, |case| {
        hcl::resource(case, &case.after) + &imports(case)
    })?;
    let previewed = run.plan("-refresh=false")?;
    run.configure(&new, "", |case| {
        hcl::resource(case, &case.resolved) + &imports(case)
    })?;
    let applied = run.apply("-refresh=false")?;
    let next = run.plan("-refresh=true")?;
    if !batch.provider.is_fixture() {
        // The plugins need the names of these objects.
        run.output(&["destroy", "-auto-approve", "-refresh=false"])?;
    }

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
        let stored = case.at_first().schema.untyped(created?);
        Ok(Ok(Expected {
            created: canonical(&stored),
            stored,
            prior: canonical(&previewed["before"]),
            action: plan::action(previewed)?,
            replace_paths: plan::replace_paths(schema, previewed),
            planned: canonical(&plan::planned(previewed)),
            applied: canonical(&schema.untyped(applied?)),
            next: plan::action(next?)?,
        }))
    };
    batch.cases.iter().map(expected).collect()
}

/// A working directory in which OpenTofu has created each case's object.
pub(super) struct Applied<'a>(Run<'a>);

impl<'a> Applied<'a> {
    pub(super) fn new(batch: &'a Batch, sandbox: Sandbox, settings: &Value) -> Result<Self> {
        let mut run = Run::new(batch, sandbox)?;
        run.create(settings).map(|_| Self(run))
    }

    pub(super) fn state_file(&self) -> PathBuf {
        self.0.sandbox.path(STATE)
    }

    /// What the next plan does to each case, and OpenTofu's own words for it, which also count a
    /// change of what is sensitive. Some never settle, under any client.
    pub(super) fn plan(&mut self) -> Result<BTreeMap<usize, (Action, Value)>> {
        let changes = self.0.plan("-refresh=false")?.into_iter();
        changes
            .map(|(number, it)| Ok((number, (plan::action(&it)?, it["actions"].clone()))))
            .collect()
    }
}

/// The schema of each of a provider's resource types.
pub(super) fn schemas(provider: Provider) -> Result<BTreeMap<String, Field>> {
    let batch = Batch::new(provider, Vec::new());
    let run = Run::new(&batch, Sandbox::new())?;
    run.configure(&Value::Null, "", |_| String::new())?;
    let all: Value = crate::json::parse(&run.output(&["providers", "schema", "-json"])?);
    let resources =
        schema::entries(&all["provider_schemas"][address(provider)]["resource_schemas"]);
    Ok(resources
        .map(|(name, json)| (name, schema::block(&json["block"])))
        .collect())
}

/// A working directory with one file for each case, so that an error's place names its case.
struct Run<'a> {
    tofu: PathBuf,
    batch: &'a Batch,
    sandbox: Sandbox,
    refused: BTreeMap<usize, String>,
}

impl<'a> Run<'a> {
    fn new(batch: &'a Batch, mut sandbox: Sandbox) -> Result<Self> {
        let (tofu, executable) = (tools::TOFU.path()?, batch.executable()?);
        override_provider(&mut sandbox, batch.provider, &executable);
        Ok(Self {
            tofu,
            batch,
            sandbox,
            refused: BTreeMap::new(),
        })
    }

    fn configure(
        &self,
        settings: &Value,
        extra: &str,
        resource: impl Fn(&Case) -> String,
    ) -> Result<()> {
        fs_err::write(
            self.sandbox.path("project/main.tf"),
            hcl::provider(self.batch.provider, settings) + extra,
        )?;
        for case in self
            .batch
            .cases
            .iter()
            .filter(|case| !self.refused.contains_key(&case.number))
        {
            fs_err::write(self.file(case.number), resource(case))?;
        }
        Ok(())
    }

    /// The state of each case after its creation.
    fn create(&mut self, settings: &Value) -> Result<BTreeMap<usize, Value>> {
        self.configure(settings, "", |case| {
            let case = case.at_first();
            hcl::resource(&case, &case.before)
        })?;
        self.apply("-refresh=false")
    }

    fn pass_interlude(&mut self, created: &BTreeMap<usize, Value>) -> Result<()> {
        match self.batch.interlude() {
            Interlude::Nothing => {}
            Interlude::Refresh => {
                for case in &self.batch.cases {
                    if let Some(object) = created.get(&case.number) {
                        self.batch
                            .disturb(&self.sandbox, case, &case.schema.untyped(object))?;
                    }
                }
                self.apply("-refresh-only")?;
            }
            Interlude::Upgrade => {
                let executable = self.batch.later_executable(&self.sandbox)?;
                override_provider(&mut self.sandbox, self.batch.provider, &executable);
            }
            Interlude::Import => fs_err::remove_file(self.sandbox.path(STATE))?,
        }
        Ok(())
    }

    fn file(&self, number: usize) -> PathBuf {
        self.sandbox.path(format!("project/case{number}.tf"))
    }

    /// The state of each case after applying the configuration.
    fn apply(&mut self, refresh: &str) -> Result<BTreeMap<usize, Value>> {
        self.save_plan(refresh)?;
        self.attempt(&["apply", "-json", PLAN])?;
        Ok(by_case(
            &self.state()?["resources"],
            "/instances/0/attributes",
        ))
    }

    /// The planned change of each case.
    fn plan(&mut self, refresh: &str) -> Result<BTreeMap<usize, Value>> {
        self.save_plan(refresh)?;
        let plan: Value = serde_json::from_str(&self.output(&["show", "-json", PLAN])?)?;
        Ok(by_case(&plan["resource_changes"], "/change"))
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

    /// What a command that must succeed prints.
    fn output(&self, arguments: &[&str]) -> Result<String> {
        let Output {
            status,
            stdout,
            stderr,
        } = self.run(arguments)?;
        ensure!(
            status.success(),
            "tofu {arguments:?} failed: {}",
            String::from_utf8_lossy(&stderr)
        );
        Ok(String::from_utf8(stdout)?)
    }

    fn run(&self, arguments: &[&str]) -> Result<Output> {
        self.sandbox
            .command(&self.tofu)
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
    case_number(resource["name"].as_str()?)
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
