//! Providers from a registry, in the download cache that the two plugins share.

use ferrospan_tests::Op::Create;
use ferrospan_tests::registry::{PLATFORM, Registry, Zip};
use ferrospan_tests::{Plugin, Project, tools};
use fs_err as fs;

use super::{assert_alike, declarations};

#[test]
fn each_plugin_runs_what_the_other_downloaded() {
    let mut registry = Registry::new();
    let [earlier, later] = [&tools::RANDOM_EARLIER, &tools::RANDOM].map(|release| {
        let version = release.version().unwrap();
        registry.publish(version, &[(PLATFORM, &Zip::random(release))]);
        version
    });
    let mut project = Project::with(Plugin::Go);
    registry.serve(&mut project);
    let cache = project.path("downloads");
    project.set_env("PULUMI_DYNAMIC_TF_PLUGIN_CACHE_DIR", &cache);
    let address = registry.address();
    let add = |project: &Project, words: &[&str]| {
        let words = [&[address.as_str()], words].concat();
        project.package("add", &words).succeeded();
    };
    let before_later = format!(">= 3, < {later}");
    let old = "old: { type: random:Password, properties: { length: 9 } }";

    add(&project, &[&before_later]);
    assert_eq!(registry.take_downloads(), 1);
    let declared = declarations(&project);
    project.program(format!("resources: {{ {old} }}"));
    project.up();

    project.switch_to(Plugin::DropIn);
    project.preview().assert_no_changes();
    add(&project, &[&before_later]);
    assert_alike("the declaration", &declared, &declarations(&project));
    assert_eq!(registry.take_downloads(), 0);

    add(&project, &[later, "--provider-name", "later"]);
    assert_eq!(registry.take_downloads(), 1);
    project.program(format!(
        "resources: {{ {old}, new: {{ type: later:Pet }} }}"
    ));
    project.up().assert_changes(&[("new", Create)]);
    for version in [earlier, later] {
        let folder = cache.join(&address).join(version).join(PLATFORM);
        assert_ne!(fs::read_dir(folder).unwrap().count(), 0);
    }

    registry.unplug();
    project.switch_to(Plugin::Go);
    project.preview().assert_no_changes();
}

/// For an explicit provider in YAML, the engine stores the plugin's version as the package's, and
/// refuses a plugin that corrects it.
#[test]
fn the_warning_of_an_older_version_comes_under_either_plugin() {
    const WARNING: &str = "older version of package";

    let mut registry = Registry::new();
    let version = tools::RANDOM.version().unwrap();
    registry.publish(version, &[(PLATFORM, &Zip::random(&tools::RANDOM))]);
    for plugin in [Plugin::Go, Plugin::Ferrospan] {
        let mut project = Project::with(plugin);
        registry.serve(&mut project);
        project.package("add", &[&registry.address()]).succeeded();
        project.program("resources: { explicit: { type: pulumi:providers:random } }");
        project.up();
        project.refresh().assert_says(WARNING);
        project
            .pulumi(&["refresh", "--skip-preview", "--run-program"])
            .succeeded()
            .assert_never_says(WARNING);
    }
}
