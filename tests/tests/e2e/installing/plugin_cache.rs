//! Filling `plugin_cache_dir`, which is OpenTofu's own cache.

use ferrospan_tests::Running;
use rustix::fs::{FlockOperation, fcntl_lock};

use super::*;

const SHARED: &str = "home/shared";

fn sandbox_with_cache(registry: &Registry) -> Sandbox {
    let sandbox = sandbox_of(registry);
    fs::create_dir(sandbox.path(SHARED)).unwrap();
    registry.configure(&sandbox, r#"plugin_cache_dir = "$HOME/shared""#);
    sandbox
}

fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let mut names =
        Vec::from_iter(entries.map(|it| it.unwrap().file_name().into_string().unwrap()));
    names.sort();
    names
}

#[test]
fn opentofu_downloads_nothing_that_racing_processes_have_put_in_its_cache() {
    let registry = registry_of(&RANDOM);
    let sandbox = sandbox_with_cache(&registry);
    let folder = sandbox.path(package_folder(SHARED));
    sandbox.write(
        folder.with_extension("staging").join("half"),
        "left by a killed process",
    );
    lock(&sandbox, "random").succeeded();
    registry.take_requests();

    let mut command = sandbox.command(Plugin::Ferrospan.executable());
    command.args(["cache", "warm", "random"]);
    for racer in [(); 3].map(|()| Running::start(&mut command)) {
        racer.wait().succeeded().assert_never_says("warning");
    }
    assert_eq!(registry.take_downloads(), 1);
    assert_eq!(
        names_in(folder.parent().unwrap()),
        [PLATFORM, &format!("{PLATFORM}.lock")]
    );

    tofu_init(&sandbox, "hashicorp/random", VERSION, &[])
        .succeeded()
        .assert_says("shared cache directory");
    assert_eq!(registry.take_downloads(), 0);
    sandbox
        .run(
            tools::TOFU.path().unwrap(),
            &["providers", "schema", "-json"],
        )
        .succeeded()
        .assert_says("random_pet");
}

#[test]
fn a_cache_that_is_locked_unwritable_or_damaged_stops_nothing() {
    let registry = registry_of(&RANDOM);
    let sandbox = sandbox_with_cache(&registry);
    let folder = sandbox.path(package_folder(SHARED));

    let held = fs::File::create(sandbox.write(folder.with_extension("lock"), "")).unwrap();
    fcntl_lock(held.file(), FlockOperation::LockExclusive).unwrap();
    start(&sandbox, "random").succeeded();
    assert!(!folder.exists(), "whoever holds the lock fills it");
    drop(held);
    start(&sandbox, "random").succeeded();
    assert_eq!(
        names_in(&folder),
        ["docs", "terraform-provider-random_v3.9.0"]
    );

    fs::remove_dir_all(sandbox.path(CACHE)).unwrap();
    fs::remove_file(folder.join("terraform-provider-random_v3.9.0")).unwrap();
    start(&sandbox, "random")
        .succeeded()
        .assert_says("in the plugin cache is not used");

    // Permissions would not stop root, but nobody can make a folder inside a file.
    let host = sandbox.path(SHARED).join("registry.opentofu.org");
    fs::remove_dir_all(&host).unwrap();
    sandbox.write(host, "");
    start(&sandbox, "random")
        .succeeded()
        .assert_says("warning: The plugin cache cannot be filled");
}
