//! What a user waits for: whole commands under each plugin, and their counterparts in OpenTofu.

use std::io;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Instant;

use ferrospan_tests::{Moto, Plugin, Project, Sandbox, TerraformFolder, Tool, tools};
use fs_err as fs;
use serde_json::{Map, Value, json};

use crate::chart::Pair;
use crate::floor::snake_case;
use crate::report::Spread;
use crate::workloads::TRUST_POLICY;
use crate::{Unit, cpu};

pub(crate) const FILTER: &str = "waits";

/// The Go plugin takes minutes over the rows with cold caches, so they get one run in this many.
const RUNS_PER_COLD_RUN: usize = 5;

/// Prints the rows of each provider whose name contains `filter`, and returns their times. With
/// `include`, aws is added with only those types.
pub(crate) fn print_table(filter: &str, runs: NonZeroUsize, include: Option<&str>) -> Vec<Pair> {
    println!("Medians of alternating runs, with their ranges. No side refreshes\n");
    print_row([
        "Work",
        "Runs",
        "Go plugin",
        "Ferrospan",
        "Ratio",
        "Target",
        "OpenTofu",
    ]);
    print_row(["---"; 7]);
    let mut pairs = Vec::new();
    if "aws".contains(filter) {
        pairs.extend(roles(runs.get(), include));
    }
    if "random".contains(filter) {
        pairs.push(strings(runs.get()));
    }
    pairs
}

fn roles(runs: usize, include: Option<&str>) -> [Pair; 4] {
    let flags = Vec::from_iter(include.into_iter().flat_map(|it| ["--include", it]));
    let program = |revision: usize| {
        let mut roles = vec![json!({ "assumeRolePolicy": TRUST_POLICY }); 10];
        roles[0]["description"] = format!("Revision {revision}").into();
        Program {
            token: "aws:IamRole",
            terraform_type: "aws_iam_role",
            resources: roles,
        }
    };
    let mut sides = Side::all(&tools::AWS);
    for side in &mut sides {
        side.use_moto();
        side.write(&program(0));
    }
    // Otherwise the first side alone would wait for the disk.
    let mut executable = fs::File::open(tools::AWS.path().unwrap()).unwrap();
    io::copy(&mut executable, &mut io::sink()).unwrap();

    let [add, first] = alternate(&sides, (runs / RUNS_PER_COLD_RUN).max(1), |side, _| {
        side.forget_provider();
        let add = timed(|| side.add(&tools::AWS, &flags));
        [add, timed(|| side.preview(["11 to create", "10 to add"]))]
    });
    let add = add.print("aws: package add", Some(0.15));
    let first = first.print("aws: first preview", Some(0.06));

    for side in &sides {
        side.up(["11 created", "10 added"]);
    }
    let [preview, up] = alternate(&sides, runs, |side, run| {
        let preview = timed(|| side.preview_no_changes());
        side.write(&program(run + 1));
        [preview, timed(|| side.up(["1 updated", "1 changed"]))]
    });
    let preview = preview.print("aws: preview of 10 roles", Some(0.17));
    [
        add,
        first,
        preview,
        up.print("aws: up of one change", Some(0.17)),
    ]
}

fn strings(runs: usize) -> Pair {
    let mut sides = Side::all(&tools::RANDOM);
    for side in &mut sides {
        // Only to shorten the `up` below: a preview writes none.
        side.sandbox_mut()
            .set_env("PULUMI_SKIP_CHECKPOINTS", "true");
        side.write(&Program {
            token: "random:index/string:String",
            terraform_type: "random_string",
            resources: vec![json!({ "length": 16 }); 1000],
        });
        side.add(&tools::RANDOM, &[]);
        side.fill();
    }
    let [time, cpu] = alternate(&sides, runs, |side, _| {
        let mut time = 0.0;
        let preview = || time = timed(|| side.preview_no_changes());
        let cpu = cpu::of_executable(&side.executable(), preview);
        [time, cpu.map_or(f64::NAN, |cpu| cpu.value)]
    });
    let pair = time.print("preview of 1,000 strings", None);
    cpu.print("its CPU in the plugin, or tofu", Some(0.15));
    pair
}

/// Resources of one type, by their inputs under Pulumi's names.
struct Program {
    token: &'static str,
    terraform_type: &'static str,
    resources: Vec<Value>,
}

/// A project of one contender.
enum Side {
    Pulumi(Project),
    Tofu(Sandbox),
}

impl Side {
    /// The Go plugin, ours and OpenTofu, each with `provider` on its disk already.
    fn all(provider: &Tool) -> [Self; 3] {
        let mut sandbox = Sandbox::new();
        TerraformFolder::offer(&mut sandbox, &[provider], &[]);
        let pulumi = |plugin| Self::Pulumi(Project::with(plugin));
        [
            pulumi(Plugin::Go),
            pulumi(Plugin::Ferrospan),
            Self::Tofu(sandbox),
        ]
    }

    fn sandbox_mut(&mut self) -> &mut Sandbox {
        match self {
            Self::Pulumi(project) => project,
            Self::Tofu(sandbox) => sandbox,
        }
    }

    /// The program that drives the provider.
    fn executable(&self) -> PathBuf {
        match self {
            Self::Pulumi(project) => project.plugin().installed_path(project),
            Self::Tofu(_) => fs::canonicalize(tools::TOFU.path().unwrap()).unwrap(),
        }
    }

    fn use_moto(&mut self) {
        let settings = Moto::shared().attach(self.sandbox_mut());
        match self {
            Self::Pulumi(project) => project.configure("aws", &settings),
            Self::Tofu(sandbox) => {
                let file = json!({ "provider": { "aws": snake_case(&settings) } });
                TerraformFolder(sandbox).write("provider.tf.json", file.to_string());
            }
        }
    }

    fn write(&self, program: &Program) {
        let named = |body: &dyn Fn(&Value) -> Value| {
            let resources = program.resources.iter().enumerate();
            Map::from_iter(resources.map(|(n, inputs)| (format!("r{n}"), body(inputs))))
        };
        match self {
            Self::Pulumi(project) => {
                let resource = |it: &Value| json!({ "type": program.token, "properties": it });
                project.program(json!({ "resources": named(&resource) }));
            }
            Self::Tofu(sandbox) => {
                let file = json!({ "resource": { program.terraform_type: named(&snake_case) } });
                TerraformFolder(sandbox).write("main.tf.json", file.to_string());
            }
        }
    }

    /// Undoes [`add`](Self::add), and empties every cache.
    fn forget_provider(&self) {
        let (sandbox, made): (&Sandbox, &[_]) = match self {
            Self::Pulumi(project) => {
                project.write("project/Pulumi.yaml", "name: app\nruntime: yaml\n");
                (
                    project,
                    &["sdks", "../pulumi/schemas", "../pulumi/ferrospan"],
                )
            }
            Self::Tofu(sandbox) => (
                sandbox,
                &[
                    "../terraform/.terraform",
                    "../terraform/.terraform.lock.hcl",
                ],
            ),
        };
        sandbox.run("rm", &[&["-rf"], made].concat()).succeeded();
    }

    fn add(&self, provider: &Tool, flags: &[&str]) {
        match self {
            Self::Pulumi(project) => drop(project.add(provider, flags)),
            Self::Tofu(sandbox) => drop(TerraformFolder(sandbox).init()),
        }
    }

    /// Creates the resources, with no preview.
    fn fill(&self) {
        match self {
            Self::Pulumi(project) => drop(project.up()),
            Self::Tofu(sandbox) => drop(TerraformFolder(sandbox).apply()),
        }
    }

    fn preview(&self, says: [&str; 2]) {
        self.run([&["preview"], &["plan"]], says);
    }

    fn preview_no_changes(&self) {
        let commands: [&[_]; 2] = [&["preview", "--expect-no-changes"], &["plan"]];
        self.run(commands, ["unchanged", "No changes"]);
    }

    fn up(&self, says: [&str; 2]) {
        self.run([&["up", "--yes"], &["apply", "-auto-approve"]], says);
    }

    /// Runs Pulumi's command or OpenTofu's, whose output must have the text for that tool.
    fn run(&self, [pulumi, tofu]: [&[&str]; 2], [pulumi_says, tofu_says]: [&str; 2]) {
        let (run, says) = match self {
            // `Project::pulumi` would add an event log, which no user waits for.
            Self::Pulumi(project) => {
                let args = [pulumi, &["--non-interactive", "--color=never"]].concat();
                (project.run("pulumi", &args), pulumi_says)
            }
            // Pulumi refreshes only when it is asked to.
            Self::Tofu(sandbox) => {
                let args = [tofu, &["-refresh=false", "-no-color"]].concat();
                (TerraformFolder(sandbox).tofu(&args), tofu_says)
            }
        };
        run.succeeded().assert_says(says);
    }
}

fn timed(work: impl FnOnce()) -> f64 {
    let started = Instant::now();
    work();
    started.elapsed().as_secs_f64()
}

/// Takes the sides in turn, so that a change in the machine's load reaches all three. Each trial
/// gives a figure for each of two rows.
fn alternate(sides: &[Side; 3], runs: usize, trial: impl Fn(&Side, usize) -> [f64; 2]) -> [Row; 2] {
    let mut rows = <[Row; 2]>::default();
    for run in 0..runs {
        for (column, side) in sides.iter().enumerate() {
            for (row, seconds) in rows.iter_mut().zip(trial(side, run)) {
                row.0[column].push(seconds);
            }
        }
    }
    rows
}

/// The seconds of each side's trials.
#[derive(Default)]
struct Row([Vec<f64>; 3]);

impl Row {
    /// `target` is the most that our share of the Go plugin's figure should be.
    fn print(self, workload: &'static str, target: Option<f64>) -> Pair {
        let runs = self.0[0].len();
        let [go, ours, tofu] = self.0.map(|it| Spread::of(it.into_iter()).unwrap());
        print_row([
            workload,
            &runs.to_string(),
            &go.text(Unit::Seconds),
            &ours.text(Unit::Seconds),
            &format!("{:.3}", ours.median / go.median),
            &target.map(|it| it.to_string()).unwrap_or_default(),
            &tofu.text(Unit::Seconds),
        ]);
        Pair {
            workload,
            go: go.median,
            ours: ours.median,
        }
    }
}

fn print_row([work, runs, go, ours, ratio, target, tofu]: [&str; 7]) {
    println!(
        "| {work:<30} | {runs:<4} | {go:<30} | {ours:<27} | {ratio:<5} | {target:<6} | {tofu:<27} |"
    );
}
