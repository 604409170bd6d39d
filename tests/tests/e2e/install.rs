//! `ferrospan install`, and the roles that the executable takes from its name.

use ferrospan_tests::Op::Create;
use ferrospan_tests::{Client, Plugin, Project, Sandbox, tools};

#[test]
fn install_makes_the_plugin_known_to_pulumi() {
    let project = Project::without_plugin();
    let ferrospan = Plugin::Ferrospan;
    // The second time it takes the place of an installed copy.
    for _ in 0..2 {
        project
            .run(ferrospan.executable(), &["install"])
            .succeeded();
    }
    assert!(ferrospan.installed_path(&project).is_file());
    let plugins = project
        .pulumi(&["plugin", "ls", "--json"])
        .succeeded()
        .json();
    assert_eq!(
        [&plugins[0]["name"], &plugins[0]["version"]],
        ["ferrospan", ferrospan.version()]
    );

    project.add(&tools::NULL, &[]);
    project.program("resources: { it: { type: 'null:Resource' } }");
    project.up().assert_changes(&[("it", Create)]);
}

#[test]
fn a_version_in_the_file_name_is_the_package_version() {
    let project = Project::with(Plugin::Ferrospan);
    let provider = project.link(
        "bin/terraform-provider-random_v3.6.0_x5",
        &tools::RANDOM.path().unwrap(),
    );
    let schema = project
        .package("get-schema", &[provider.to_str().unwrap()])
        .succeeded()
        .json();
    assert_eq!([&schema["name"], &schema["version"]], ["random", "3.6.0"]);
    assert_eq!(
        schema["parameterization"]["baseProvider"]["name"],
        "ferrospan"
    );
}

#[test]
fn under_the_go_plugins_name_it_reports_the_version_of_its_folder() {
    let sandbox = Sandbox::new();
    let plugin = Client::launch(Plugin::DropIn, &sandbox);
    let info = plugin
        .call(async |rpc| rpc.get_plugin_info(()).await)
        .unwrap();
    assert_eq!(info.version, Plugin::DropIn.version());
}

#[test]
fn it_runs_a_stack_of_the_go_plugin_and_hands_it_back() {
    let mut project = Project::with(Plugin::Go);
    project.add(&tools::RANDOM, &[]);
    let password = "password: { type: random:Password, properties: { length: 9 } }";
    project.program(format!("resources: {{ {password} }}"));
    project.up();

    project.switch_to(Plugin::DropIn);
    project.program(format!(
        "resources: {{ {password}, pet: {{ type: random:Pet }} }}"
    ));
    project.up().assert_changes(&[("pet", Create)]);

    project.switch_to(Plugin::Go);
    project.preview().assert_no_changes();
}
