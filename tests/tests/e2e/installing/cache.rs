//! The download cache: races, damage, and sharing it with the Go plugin.

use std::thread;
use std::time::Duration;

use ferrospan_tests::Running;
use rustix::fs::{FlockOperation, fcntl_lock};

use super::*;

fn start_in_background(sandbox: &Sandbox) -> Running {
    let mut command = sandbox.command(Plugin::Ferrospan.executable());
    Running::start(command.args(["schema", "random", "random_pet"]))
}

#[test]
fn eight_processes_share_one_download() {
    let registry = registry_of(&RANDOM);
    let sandbox = sandbox_of(&registry);
    let racers: Vec<_> = (0..8).map(|_| start_in_background(&sandbox)).collect();
    for racer in racers {
        racer.wait().succeeded().assert_says("random:index/pet:Pet");
    }
    assert_eq!(registry.take_downloads(), 1);
    assert_eq!(
        cached_files(&sandbox).len(),
        3,
        "two files and their receipt"
    );
}

#[test]
fn the_go_plugin_and_ours_each_use_what_the_other_downloaded() {
    let registry = registry_of(&RANDOM);
    for plugins in [
        [Plugin::Go, Plugin::Ferrospan],
        [Plugin::Ferrospan, Plugin::Go],
    ] {
        let mut project = project_of(&registry);
        let requests = plugins.map(|plugin| {
            project.switch_to(plugin);
            let schema = project.package("get-schema", &[&registry.address(), VERSION]);
            assert_eq!(schema.succeeded().json()["version"], VERSION);
            registry.take_requests().len()
        });
        // Discovery, the package's description, the sums, their signature and the archive.
        assert!(
            requests[0] >= 5 && requests[1] == 0,
            "{plugins:?} made {requests:?} requests"
        );
    }
}

#[test]
fn a_package_that_the_go_plugin_is_still_unpacking_is_waited_for() {
    let registry = registry_of(&RANDOM);
    let sandbox = sandbox_of(&registry);
    let folder = package_folder(CACHE);
    let executable = format!("{folder}/terraform-provider-random");
    sandbox.write(&executable, "half");
    let lock = fs::File::create(sandbox.path(format!("{folder}.lock"))).unwrap();
    fcntl_lock(lock.file(), FlockOperation::LockExclusive).unwrap();

    let waiting = start_in_background(&sandbox);
    // It lists the versions just before it looks in the cache.
    while registry.take_requests().is_empty() {
        thread::sleep(Duration::from_millis(10));
    }
    thread::sleep(Duration::from_millis(300));
    sandbox.link(&executable, &tools::RANDOM.path().unwrap());
    drop(lock);
    waiting.wait().succeeded();
    assert_eq!(registry.take_downloads(), 0);
}

#[test]
fn a_restored_cache_is_used_and_a_damaged_one_is_mended() {
    let registry = registry_of(&RANDOM);
    let sandbox = sandbox_of(&registry);
    let folder = package_folder(CACHE);
    sandbox.write(
        format!("{folder}.staging/docs/README"),
        "left by a killed process",
    );
    start(&sandbox, "random").succeeded();
    assert_eq!(
        (registry.take_downloads(), cached_files(&sandbox).len()),
        (1, 3)
    );

    sandbox
        .run(
            "sh",
            &[
                "-c",
                "cd ../pulumi && mv dynamic_tf_plugins old && cp -R old dynamic_tf_plugins",
            ],
        )
        .succeeded();
    start(&sandbox, "random")
        .succeeded()
        .assert_says("ferrospan: 1\n");
    assert_eq!(registry.take_requests(), []);

    sandbox.write(format!("{folder}/terraform-provider-random_v3.9.0"), "cut");
    start(&sandbox, "random")
        .succeeded()
        .assert_never_says("warning");
    assert_eq!(registry.take_downloads(), 1);
}

#[test]
fn warming_a_cache_that_cannot_be_written_is_an_error() {
    let mut sandbox = Sandbox::new();
    let provider = tools::NULL.path().unwrap();
    let warm =
        |sandbox: &Sandbox| ferrospan(sandbox, &["cache", "warm", provider.to_str().unwrap()]);
    for _ in 0..2 {
        warm(&sandbox).succeeded();
    }

    // The folder takes files, but not this one.
    let schemas = fs::read_dir(sandbox.path("pulumi/ferrospan"))
        .unwrap()
        .flatten();
    for index in schemas.flat_map(|folder| fs::read_dir(folder.path()).unwrap().flatten()) {
        fs::remove_file(index.path()).unwrap();
        fs::create_dir(index.path()).unwrap();
    }
    warm(&sandbox)
        .failed()
        .assert_says("the schema was not stored");

    sandbox.set_env(
        "FERROSPAN_CACHE_DIR",
        sandbox.write("file", "").join("cache"),
    );
    warm(&sandbox)
        .failed()
        .assert_says("cannot write to the cache");
}
