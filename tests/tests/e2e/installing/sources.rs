//! Each place that a provider can come from.

use ferrospan_tests::Op::{Create, Delete};

use super::*;

fn folder_mirror(root: &Path) -> String {
    format!("filesystem_mirror {{ path = {root:?} }}")
}

#[test]
fn a_package_from_the_registry_runs_and_is_destroyed_with_the_network_gone() {
    let mut registry = registry_of(&RANDOM);
    for version in ["3.6.0", "4.0.0"] {
        registry.publish(version, &[(PLATFORM, &Zip::of_text(version))]);
    }
    let project = project_of(&registry);
    project
        .package("add", &["hashicorp/random", "~> 3.6"])
        .succeeded()
        .assert_never_says("warning");
    assert!(
        project
            .path("project/sdks/random/random-3.9.0.yaml")
            .exists()
    );

    // As on a colleague's machine, which has the project but an empty cache.
    fs::remove_dir_all(project.path(CACHE)).unwrap();
    project.program(PET);
    let up = project.up();
    up.assert_changes(&[("pet", Create)]);
    let shown = format!("Downloading hashicorp/random 3.9.0 ({PLATFORM})");
    assert!(
        up.messages("info").iter().any(|line| line.contains(&shown)),
        "{up}"
    );
    assert_eq!(registry.take_downloads(), 2);

    registry.unplug();
    fs::remove_dir_all(project.path("project/sdks")).unwrap();
    project.write("project/Pulumi.yaml", "name: app\nruntime: yaml\n");
    project.destroy().assert_changes(&[("pet", Delete)]);
    assert_eq!(registry.take_requests(), []);
}

#[test]
fn a_network_mirror_alone_means_no_registry_contact() {
    let registry = registry_of(&RANDOM);
    registry.require_token("/mirror/", "mirror-token");
    let project = project_of(&registry);
    let (url, host) = (registry.url("/mirror/"), registry.host());
    project.write("home/.tofurc", format!(
        "\u{feff}# From Windows\r\nprovider_installation {{\r\n  network_mirror {{\r\n    url = {url:?}\r\n  }}\r\n}}\r\n\
         credentials {host:?} {{\r\n  token = \"mirror-token\" // Ours\r\n}}\r\n"
    ));
    let schema = project
        .package("get-schema", &["random"])
        .succeeded()
        .json();
    assert_eq!([&schema["name"], &schema["version"]], ["random", VERSION]);

    let targets: Vec<_> = registry
        .take_requests()
        .into_iter()
        .map(|request| request.target)
        .collect();
    let folder = "/mirror/registry.opentofu.org/hashicorp/random";
    let zip = Registry::zip_path(VERSION, PLATFORM);
    assert_eq!(
        targets,
        [
            format!("{folder}/index.json"),
            format!("{folder}/3.9.0.json"),
            zip
        ]
    );
}

#[test]
fn mirrors_give_the_version_and_hash_that_they_give_opentofu() {
    let zip = Zip::of_text(VERSION);
    let registry = registry_of(&zip);
    let sandbox = sandbox_of(&registry);
    let packed = format!(
        "packed/registry.opentofu.org/hashicorp/random/terraform-provider-random_4.0.0_{PLATFORM}.zip"
    );
    sandbox.write(packed, Zip::of_text("packed").0);
    sandbox.write(
        package_folder("unpacked") + "/terraform-provider-random",
        "unpacked",
    );
    let network = format!("network_mirror {{ url = {:?} }}", registry.url("/mirror/"));
    let [packed, unpacked] = ["packed", "unpacked"].map(|root| folder_mirror(&sandbox.path(root)));
    let excluded = packed.replace('}', "\nexclude = [\"hashicorp/*\"] }");

    for (methods, version) in [
        (network.clone(), VERSION),
        (format!("{unpacked}\n{network}"), VERSION),
        (format!("{packed}\n{network}"), "4.0.0"),
        (format!("{excluded}\n{network}"), VERSION),
    ] {
        use_methods(&registry, &sandbox, &methods);
        tofu_init(&sandbox, "hashicorp/random", ">= 3", &[]).succeeded();
        let theirs = locked(&sandbox);
        fs::remove_file(sandbox.path(LOCK_FILE)).unwrap();
        ferrospan(&sandbox, &["lock", "random", "--version", ">= 3"])
            .succeeded()
            .assert_says(version);
        assert_eq!(locked(&sandbox), theirs, "{methods}");
        fs::remove_file(sandbox.path(LOCK_FILE)).unwrap();
        fs::remove_dir_all(sandbox.path("project/.terraform")).unwrap();
    }
}

#[test]
fn local_sources_run_with_no_network() {
    let registry = Registry::new();
    registry.unplug();
    let sandbox = sandbox_of(&registry);
    let link = |folder: String| {
        sandbox.link(
            folder + "/terraform-provider-random",
            &tools::RANDOM.path().unwrap(),
        )
    };
    let runs = |executable: PathBuf| {
        start(&sandbox, "random")
            .succeeded()
            .assert_says(executable.to_str().unwrap())
            .text()
    };

    let overrides = format!(
        "dev_overrides {{ \"hashicorp/random\" = {:?} }}\ndirect {{}}",
        sandbox.path("build")
    );
    use_methods(&registry, &sandbox, &overrides);
    assert!(runs(link("build".into())).contains("warning: dev_overrides puts"));

    registry.configure(&sandbox, r#"plugin_cache_dir = "$HOME/shared""#);
    runs(link(package_folder("home/shared")));

    registry.configure(&sandbox, "");
    runs(link(package_folder("project/terraform.d/plugins")));

    use_methods(
        &registry,
        &sandbox,
        &folder_mirror(&sandbox.path("unpacked")),
    );
    runs(link(package_folder("unpacked")));
    assert_eq!(
        cached_files(&sandbox),
        [] as [PathBuf; 0],
        "those are all used where they lie"
    );

    let zip = format!(
        "packed/registry.opentofu.org/HashiCorp/random/terraform-provider-random_3.9.0_{PLATFORM}.zip"
    );
    sandbox.write(zip, &RANDOM.0);
    use_methods(&registry, &sandbox, &folder_mirror(&sandbox.path("packed")));
    runs(sandbox.path(package_folder(CACHE)));
    assert_eq!(registry.take_requests(), []);
}

#[test]
fn a_source_that_cannot_serve_says_why() {
    let registry = registry_of(&Zip::of_text(VERSION));
    let sandbox = sandbox_of(&registry);
    sandbox.write(
        package_folder("mirror").replace("opentofu.org", "terraform.io") + "/file",
        "",
    );
    let oci = "oci_mirror {\nrepository_template = \"example.com/${type}\"\n";
    for (methods, expected) in [
        (
            format!("{oci}}}\ndirect {{}}"),
            ".tofurc:2: the method `oci_mirror` is not supported",
        ),
        (
            "direct { exclude = [\"hashicorp/*\"] }".into(),
            "no method in your provider_installation block applies",
        ),
        (
            folder_mirror(Path::new("~/mirror")),
            ".tofurc:2: the path of this filesystem_mirror is not a folder",
        ),
        (
            folder_mirror(&sandbox.path("mirror")),
            "The mirror has registry.terraform.io/hashicorp/random",
        ),
    ] {
        use_methods(&registry, &sandbox, &methods);
        start(&sandbox, "random").failed().assert_says(expected);
    }
    assert_eq!(registry.take_requests(), []);

    use_methods(
        &registry,
        &sandbox,
        &format!("{oci}include = [\"acme/*\"]\n}}\ndirect {{}}"),
    );
    lock(&sandbox, "random").succeeded();
}
