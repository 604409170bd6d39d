//! One program's whole life, under Pulumi on one server and under OpenTofu on another.

use std::collections::BTreeMap;
use std::thread;

use ferrospan_tests::{Op, Project, Run, Tofu, Tool, differences};
use serde::Deserialize;
use serde_json::{Value, json};

use super::program;

/// A server that a provider manages.
pub(super) trait System: Send + Sync + Sized {
    const PROVIDER: &Tool;
    /// Also the name of its [`Script`] in `tests/programs/systems`.
    const PACKAGE: &str;
    /// The types that the program uses, as `--include` takes them.
    const TYPES: &str;

    /// A server with whatever the program takes for granted.
    fn start() -> Self;
    fn settings(&self) -> Value;
    /// Changes and deletes objects behind the program's back.
    fn drift(&self);
    /// Makes the objects that the program imports.
    fn add_strays(&self);
    /// Every object that the program could have made, less what a server picks at random.
    fn objects(&self) -> BTreeMap<String, Value>;
}

/// A program's resources, and two JSON merge patches to them.
#[derive(Deserialize)]
struct Script {
    create: Value,
    edit: Value,
    import: Value,
}

/// The operations that OpenTofu is known to choose, so that the two cannot agree by doing nothing.
pub(super) struct Expected<'a> {
    pub(super) edit: &'a [(&'a str, Op)],
    pub(super) drift: &'a [(&'a str, Op)],
}

struct Job<S> {
    project: Project,
    ours: S,
    tofu: Tofu,
    theirs: S,
    resources: Value,
    disagreements: Vec<String>,
}

pub(super) fn run<S: System>(cli: &Tool, expected: &Expected) {
    let script: Script = serde_saphyr::from_str(&program(S::PACKAGE)).unwrap();
    let mut job = Job::<S>::start(cli);
    let untouched = job.ours.objects();

    job.amend(&script.create);
    assert!(job.up("create").changes().len() >= 15);
    assert!(job.ours.objects().len() >= untouched.len() + 15);

    job.amend(&script.edit);
    let previewed = job.project.preview();
    let edited = job.up("edit");
    let repeated = job.step("no edit", &["up", "--skip-preview", "--refresh"], &[]);

    both(|| job.ours.drift(), || job.theirs.drift());
    let refreshed = job.step(
        "refresh",
        &["refresh", "--skip-preview"],
        &["-refresh-only"],
    );
    let repaired = job.up("repair");

    both(|| job.ours.add_strays(), || job.theirs.add_strays());
    job.amend(&script.import);
    let imported = job.up("import");
    let settled = job.project.preview();

    job.step("destroy", &["destroy", "--skip-preview"], &["-destroy"]);

    assert!(job.disagreements.is_empty(), "{:#?}", job.disagreements);
    previewed.assert_changes(expected.edit);
    edited.assert_changes(expected.edit);
    repeated.assert_no_changes();
    refreshed.assert_changes(expected.drift);
    assert_eq!(repaired.changes().len(), expected.drift.len());
    let changes = imported.changes().into_iter();
    let adopted = changes.filter_map(|(name, op)| (op == Op::Import).then_some(name));
    assert!(adopted.eq(script.import.as_object().unwrap().keys()));
    settled.assert_no_changes();
    assert_eq!(job.ours.objects(), untouched);
}

impl<S: System> Job<S> {
    fn start(cli: &Tool) -> Self {
        let ours = || {
            let (server, project) = (S::start(), Project::on(cli));
            project.add(S::PROVIDER, &["--include", S::TYPES]);
            project.configure(S::PACKAGE, &server.settings());
            (project, server)
        };
        let theirs = || {
            let server = S::start();
            (Tofu::new(S::PROVIDER, &server.settings()), server)
        };
        let ((project, ours), (tofu, theirs)) = both(ours, theirs);
        Self {
            project,
            ours,
            tofu,
            theirs,
            resources: json!({}),
            disagreements: Vec::new(),
        }
    }

    fn amend(&mut self, patch: &Value) {
        merge(&mut self.resources, patch);
        let program = json!({ "resources": self.resources });
        self.project.program(&program);
        self.tofu.program(&program);
    }

    /// Pulumi does not refresh unless it is asked to.
    fn up(&mut self, name: &str) -> Run {
        self.step(name, &["up", "--skip-preview"], &["-refresh=false"])
    }

    /// Notes where the two do different things to a resource, or leave different objects.
    fn step(&mut self, name: &str, pulumi: &[&str], tofu: &[&str]) -> Run {
        let ((run, ours), (verdict, theirs)) = both(
            || (self.project.pulumi(pulumi).succeeded(), self.ours.objects()),
            || (self.tofu.apply(tofu), self.theirs.objects()),
        );
        let verdict = Vec::from_iter(verdict.iter().map(|(name, op)| (name.as_str(), *op)));
        let mut found = differences(&json!(ours), &json!(theirs));
        if run.changes() != verdict {
            found.push(format!("{:?} -> {verdict:?}", run.changes()));
        }
        // An honest provider's values draw no complaint.
        let warnings = run.messages("warning").into_iter();
        found.extend(
            warnings
                .filter(|it| it.contains(" produced an in"))
                .map(String::from),
        );
        for disagreement in found {
            let disagreement = format!("{name}, from Pulumi to OpenTofu: {disagreement}");
            println!("{disagreement}\n{run}");
            self.disagreements.push(disagreement);
        }
        run
    }
}

fn both<A, B: Send>(first: impl FnOnce() -> A, second: impl FnOnce() -> B + Send) -> (A, B) {
    thread::scope(|scope| {
        let second = scope.spawn(second);
        (first(), second.join().unwrap())
    })
}

/// RFC 7396: objects merge, null removes, and anything else replaces.
fn merge(target: &mut Value, patch: &Value) {
    match (target, patch) {
        (Value::Object(target), Value::Object(patch)) => {
            for (key, value) in patch {
                match value {
                    Value::Null => drop(target.remove(key)),
                    value => merge(target.entry(key).or_insert(Value::Null), value),
                }
            }
        }
        (target, patch) => *target = patch.clone(),
    }
}
