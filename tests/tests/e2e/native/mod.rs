//! Native providers under the real CLI: the example, and one that fails on request.

mod kinds;

use std::sync::Arc;

use ferrospan_property::Map;
use ferrospan_provider::native::{Created, Failure, Native, Outcome, Resource, State};
use ferrospan_provider::{Context, Error, Result, Server, Version, async_trait};
use ferrospan_tests::Op::{Create, Replace, Update};
use ferrospan_tests::{Project, is_secret};
use fs_err as fs;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::runtime::Runtime;
use xtask::{cargo, workspace_root};

const EXAMPLE: &str = "pulumi-resource-files";

fn project() -> Project {
    let plugin = cargo::executable_of(&mut cargo::build_beside_tests(EXAMPLE), EXAMPLE);
    let project = Project::without_plugin();
    project.install_file("files", "1.0.0", &plugin.unwrap());
    project
}

fn read(project: &Project, file: &str) -> String {
    fs::read_to_string(project.path(file)).unwrap()
}

#[test]
fn the_example_program_goes_through_its_life() {
    let project = project();
    let example = fs::read_to_string(workspace_root().join("examples/files/Pulumi.yaml")).unwrap();
    let program = &example[example.find("resources:").unwrap()..];
    project.program(program);
    let both = |op| [("greeting", op), ("receipt", op)];
    project.preview().assert_changes(&both(Create));
    assert!(!project.path("project/greeting.txt").exists());
    project.up();
    assert_eq!(
        read(&project, "project/receipt.txt"),
        "The greeting has 5 bytes"
    );

    project.program(program.replace("Hello", "Good day"));
    let preview = project.preview();
    preview.assert_changes(&both(Update));
    assert_eq!(preview.step("greeting").diff(), [("content", "update")]);
    project.up();
    assert_eq!(project.state().outputs()["size"], 8);

    project.write("project/receipt.txt", "forged");
    project.refresh().assert_says("forged");
    project.up().assert_changes(&[("receipt", Update)]);
    assert_eq!(
        read(&project, "project/receipt.txt"),
        "The greeting has 8 bytes"
    );

    project.program(
        program
            .replace("Hello", "Good day")
            .replace("receipt.txt", "proof.txt"),
    );
    project.up().assert_changes(&[("receipt", Replace)]);
    assert!(!project.path("project/receipt.txt").exists());
    project.destroy();
    assert!(!project.path("project/proof.txt").exists());
}

#[test]
fn configuration_an_import_a_function_and_a_secret() {
    let project = project();
    project.write("fixtures/old.txt", "found");
    project.configure("files", &json!({ "folder": project.path("fixtures") }));
    project.program(
        r"
variables:
  seen: { fn::invoke: { function: files:readFile, arguments: { name: old.txt }, return: content } }
resources:
  old:
    type: files:File
    properties: { name: old.txt, content: '${seen}' }
    options: { import: old.txt }
  key:
    type: files:File
    properties: { name: key.txt, content: { fn::secret: hunter2 } }
",
    );
    project.up().assert_never_says("hunter2");
    assert_eq!(read(&project, "fixtures/key.txt"), "hunter2");
    project.refresh().assert_no_changes();
    let state = project.state();
    assert_eq!(state["old"].outputs["size"], 5);
    assert!(is_secret(&state["key"].outputs["content"]));
    project.preview().assert_no_changes();

    project.program(
        "resources: { bad: { type: files:File, properties: { name: ../x, content: '' } } }",
    );
    let refused = project.pulumi(&["preview"]).failed();
    refused.assert_says("give a file's name with no folder");
}

/// Machines that never boot at first. The name says what becomes of the second attempt.
struct Machines;

#[derive(Serialize, Deserialize, JsonSchema)]
struct Machine {
    name: String,
    password: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Address {
    address: String,
}

fn address(name: &str) -> Address {
    Address {
        address: format!("{name}.test"),
    }
}

#[async_trait]
impl Resource for Machines {
    type Inputs = Machine;
    type Outputs = Address;

    async fn create(&self, _: &Context, it: Machine) -> Outcome<Created<Address>> {
        let created = Created::new(&it.name, address(&it.name));
        Err(Failure::Partial(created, Error::failed("it did not boot")))
    }

    async fn update(&self, context: &Context, _: State<Self>, it: Machine) -> Outcome<Address> {
        match it.name.as_str() {
            "boots" => Ok(address("boots")),
            "stalls" => Err(Failure::Partial(
                address("stalls"),
                Error::failed("stalled"),
            )),
            "panics" => std::panic::resume_unwind(Box::new("no luck")),
            "times-out" => {
                context.cancelled().await;
                Err(Error::cancelled().into())
            }
            _ => Err(Error::failed(format!("refused {:?}", it.password)).into()),
        }
    }

    async fn import(&self, _: &Context, id: String) -> Result<Option<State<Self>>> {
        let (name, password) = (id.clone(), Some("hunter2".into()));
        Ok(Some(State::new(
            &id,
            Machine { name, password },
            address(&id),
        )))
    }

    fn upgrade(&self, stored: &mut Map) -> Result<()> {
        match stored.get("name") == Some(&"unreadable".into()) {
            true => Err(Error::failed("cannot decode it")),
            false => Ok(()),
        }
    }
}

#[test]
fn a_retried_create_is_stored_whatever_fails_and_a_get_may_give_some_state() {
    let (runtime, mut project) = (Runtime::new().unwrap(), Project::without_plugin());
    let provider = Native::new("farm", Version::new(1, 0, 0)).with_resource("Machine", Machines);
    let server = runtime.block_on(Server::bind(Arc::new(provider))).unwrap();
    project.set_env("PULUMI_DEBUG_PROVIDERS", format!("farm:{}", server.port()));
    runtime.spawn(server.run(std::future::pending()));

    let failing = ["fails", "panics", "stalls", "times-out", "unreadable"];
    let run = project.python("retried_machines.py", &[&failing[..], &["boots"]].concat());
    run.assert_says("no luck").assert_never_says("hunter2");
    let state = project.state();
    for name in failing {
        let machine = &state[name];
        assert_eq!(
            (&*machine.id, machine.text("address")),
            (name, format!("{name}.test"))
        );
        assert_eq!(machine.outputs["__incomplete"], true, "{name}");
        assert!(!machine.init_errors.concat().contains("hunter2"));
    }
    assert_eq!(state["boots"].outputs.get("__incomplete"), None);
    assert_eq!(state["found"].text("address"), "old.test");
    assert!(is_secret(&state["found"].outputs["password"]));
}
