//! Each guide, on the machine that its opening describes.

use std::thread;

use ferrospan_tests::registry::{PLATFORM, Registry, Zip};
use ferrospan_tests::{Kubernetes, Moto, Plugin, Project, Vault, is_conformance_run, tools};
use fs_err as fs;
use serde_json::json;
use xtask::workspace_root;

use super::page::{Block, Page};
use super::{equip, project_with};
use crate::aws::aws;

/// Declares a test for each guide, and checks that no guide is left without one.
macro_rules! guides {
    (quick: [$($quick:ident),*], slow: [$($slow:ident),*]) => {
        mod quick {
            $(#[test] fn $quick() { super::$quick(super::open(stringify!($quick))); })*
        }

        /// These need aws or a cluster. An ordinary run follows only the first.
        #[test]
        fn conformance_of_the_slow_guides() {
            let guides = [$((stringify!($slow), $slow as fn(Page))),*];
            let count = if is_conformance_run() { guides.len() } else { 1 };
            thread::scope(|scope| {
                for (name, follow) in guides.into_iter().take(count) {
                    scope.spawn(move || follow(open(name)));
                }
            });
        }

        const ALL: &[&str] = &[$(stringify!($quick),)* $(stringify!($slow)),*];
    };
}

guides! {
    quick: [air_gapped, ci, debugging, moving_from_terraform, switching, terraform_idioms, troubleshooting],
    slow: [rules, importing, kubernetes, lambda]
}

const PET: &str = "resources: { pet: { type: random:Pet } }";
const PLATFORMS: [&str; 4] = ["linux_amd64", "linux_arm64", "darwin_amd64", "darwin_arm64"];

#[test]
fn every_guide_is_followed() {
    for entry in fs::read_dir(workspace_root().join("docs/guides")).unwrap() {
        let file = entry.unwrap().file_name().into_string().unwrap();
        let name = file.trim_end_matches(".md").replace('-', "_");
        assert!(ALL.contains(&name.as_str()), "no test follows {file}");
    }
}

fn open(name: &str) -> Page {
    Page::open(&format!("docs/guides/{}.md", name.replace('_', "-")))
}

fn air_gapped(mut page: Page) {
    let mut project = Project::without_plugin();
    equip(&mut project);
    let mut registry = Registry::new();
    publish(&mut registry, &tools::RANDOM);
    registry.serve(&mut project);
    project.program(PET);
    page.follow_to("On the machine without a network", &project);

    registry.unplug();
    registry.take_requests();
    page.follow(&project);
    assert_eq!(registry.take_requests().len(), 0);
    assert_eq!(project.state().names(), ["pet"]);
}

fn ci(mut page: Page) {
    let mut project = project_with(&[]);
    let mut registry = Registry::new();
    publish(&mut registry, &tools::RANDOM_EARLIER);
    registry.serve(&mut project);
    project
        .package("add", &["hashicorp/random", "~> 3.6"])
        .succeeded();
    project.program(PET);
    page.follow_to("Write the job", &project);

    // A job's machine has the project, and whatever was saved of the last job.
    let new_machine = || {
        let left = "plugins/resource-ferrospan-* dynamic_tf_plugins ferrospan schemas";
        let erase = format!("cd $PULUMI_HOME && rm -rf {left}");
        project.run("sh", &["-c", &erase]).succeeded();
        registry.take_requests();
    };
    new_machine();
    let job = page.take();
    job.run(&project);
    assert_eq!(registry.take_downloads(), 1);
    new_machine();
    job.run(&project);
    assert_eq!(registry.take_downloads(), 0);
    page.follow_to("Upgrade a provider", &project);

    publish(&mut registry, &tools::RANDOM);
    page.follow(&project);
    assert!(project.state()["pet"].provider.contains("default_3_9_0"));
}

/// Publishes a release of `random`. Only this machine's package is ever run.
fn publish(registry: &mut Registry, release: &tools::Tool) {
    let zips = PLATFORMS.map(|platform| match platform {
        PLATFORM => Zip::random(release),
        _ => Zip::of_text(platform),
    });
    let packages = Vec::from_iter(PLATFORMS.into_iter().zip(&zips));
    registry.publish(release.version().unwrap(), &packages);
}

fn debugging(mut page: Page) {
    let mut project = project_with(&[]);
    let registry = Registry::with_release("random", &tools::RANDOM);
    registry.serve(&mut project);
    project.package("add", &["hashicorp/random"]).succeeded();
    let mut lengths = 2..;
    let mut change_the_pet = || {
        let pet = json!({ "type": "random:Pet", "properties": { "length": lengths.next() } });
        project.program(json!({ "resources": { "pet": pet } }));
    };
    let file = |name: &str| fs::read_to_string(project.path("project").join(name)).unwrap();
    change_the_pet();
    project.up();

    // `debugging::debug_log` compares this block with a preview.
    assert!(page.take().text.contains("debug: Diff: "));

    change_the_pet();
    page.follow_next(&project);
    assert_logged(page.take(), &file("ferrospan.log"));

    let printed = page.follow_next(&project);
    assert_logged(page.take(), &printed);

    page.follow_next(&project);
    assert!(!file("provider.log").is_empty());

    change_the_pet();
    page.follow_next(&project);
    assert_logged(page.take(), &file("calls.log"));
}

/// Asserts that `log` has each line of a block, but for its times and the name of its stack.
fn assert_logged(shown: Block, log: &str) {
    let timeless = |text: &str| text.replace(|c: char| c.is_ascii_digit() || c == '.', "");
    for line in shown.text.replace(":dev::", ":test::").lines() {
        assert!(
            timeless(log).contains(&timeless(line)),
            "{line}\nis not in\n{log}"
        );
    }
}

fn moving_from_terraform(page: Page) {
    let project = project_with(&[&tools::RANDOM]);
    page.follow(&project);
    let state = project.state();
    assert_eq!(state.outputs()["database"], state["database"].text("id"));
}

fn switching(page: Page) {
    let mut project = Project::with(Plugin::Go);
    equip(&mut project);
    let mut registry = Registry::new();
    publish(&mut registry, &tools::RANDOM);
    registry.serve(&mut project);
    // The Go plugin cannot be sent to this registry, but it shares our downloads.
    project
        .ferrospan(&["cache", "warm", "hashicorp/random"])
        .succeeded();
    project
        .package("add", &["hashicorp/random", "3.9.0"])
        .succeeded();
    project.program(PET);
    project.up();
    let before = project.state()["pet"].text("id");

    page.follow(&project);
    fs::remove_file(Plugin::Go.installed_path(&project)).unwrap();
    assert_eq!(project.state()["pet"].text("id"), before);
    project.destroy();
}

fn terraform_idioms(mut page: Page) {
    let vault = Vault::start();
    let mut project = project_with(&[&tools::RANDOM, &tools::VAULT_PROVIDER]);
    for (variable, setting) in [("VAULT_ADDR", "address"), ("VAULT_TOKEN", "token")] {
        project.set_env(variable, vault.settings()[setting].as_str().unwrap());
    }
    page.follow_to("`lifecycle` and other meta-arguments", &project);
    let stored = vault.read("secret/data/shop").unwrap();
    assert_eq!(stored["data"]["password"].as_str().unwrap().len(), 24);
    page.follow_to("`count` and `for_each`", &project);
    assert_eq!(project.state().names(), ["mascot"]);

    let mut project = project_with(&[&tools::RANDOM]);
    project.switch_to_python(&[&["hashicorp/random"]]);
    page.follow(&project);
    assert_eq!(project.state().names(), ["password-ann", "password-bob"]);
}

fn troubleshooting(page: Page) {
    page.follow(&project_with(&[&tools::RANDOM]));
}

fn aws_project() -> Project {
    let mut project = project_with(&[&tools::AWS]);
    let settings = Moto::shared().attach(&mut project);
    project.configure("aws", &settings);
    project
}

fn rules(page: Page) {
    let project = aws_project();
    page.follow(&project);
    let state = project.state();
    for (group, team) in [("orders", "checkout"), ("invoices", "platform")] {
        let request = json!({ "resourceArn": state[group].text("arn") });
        let tags = aws("logs", "list_tags_for_resource", request).unwrap();
        assert_eq!(tags["tags"], json!({ "team": team, "stack": "test" }));
    }
}

fn importing(page: Page) {
    let parameter = json!({ "Name": "/shop/greeting", "Type": "String", "Value": "hello there" });
    aws("ssm", "put_parameter", parameter).unwrap();
    for name in ["shop-web", "shop-db"] {
        let group = json!({ "GroupName": name, "Description": "made by hand" });
        aws("ec2", "create_security_group", group).unwrap();
    }
    let project = aws_project();
    page.follow(&project);
    assert_eq!(project.state().names(), ["greeting", "shop-db", "shop-web"]);
}

fn kubernetes(page: Page) {
    let cluster = Kubernetes::start();
    let project = project_with(&[&tools::KUBERNETES]);
    project.link("bin/kubectl", &tools::KUBECTL.path().unwrap());
    // The file names its certificate by a path beside it.
    project.link("home/.kube/config", &cluster.kubeconfig());
    project.link(
        "home/.kube/project",
        &cluster.kubeconfig().with_file_name("project"),
    );
    page.follow(&project);
    assert_eq!(cluster.get(&["widget/first"]).unwrap()["spec"]["size"], 2);
}

fn lambda(page: Page) {
    let project = aws_project();
    page.follow(&project);
    let function = aws(
        "lambda",
        "get_function",
        json!({ "FunctionName": "shop-api" }),
    )
    .unwrap();
    let hash = &project.state()["api"].inputs["sourceCodeHash"];
    assert_eq!(function["Configuration"]["CodeSha256"], *hash);
}
