//! Holds each crate to what it may depend on. Dev-dependencies are exempt.

use xtask::metadata::{Package, Workspace};
use xtask::workspace_root;

use crate::{assert_none, output_of};

/// One crate's place in the architecture.
struct Layer {
    /// Its folder under `crates/`.
    name: &'static str,
    /// The crates of ours that it may import.
    may_use: &'static [&'static str],
    /// Outside crates, or features written `crate/feature`, that it must not ask for.
    must_not_know: &'static [&'static [&'static str]],
}

const ASYNC: &[&str] = &["async-trait", "futures", "futures-util", "tokio", "tower"];
const FILES: &[&str] = &["fs-err", "tempfile"];
const GRPC: &[&str] = &["ferrospan-proto/grpc", "tonic", "tonic-prost"];
const HTTP: &[&str] = &["reqwest", "ureq"];
const PROST: &[&str] = &["prost", "prost-types"];
const PULUMI: &[&str] = &["ferrospan-proto/pulumi"];
const TERRAFORM: &[&str] = &["ferrospan-proto/terraform", "rmp"];

/// From the top down: a crate may use only crates below it.
#[rustfmt::skip]
const LAYERS: &[Layer] = &[
    Layer { name: "server", must_not_know: &[], may_use: &[
        "migrate", "bridge", "rules", "host", "registry", "terraform", "provider", "transforms", "diff", "property", "proto",
    ] },
    Layer { name: "migrate", must_not_know: &[HTTP], may_use: &["bridge", "terraform", "provider", "property", "proto"] },
    Layer { name: "bridge", must_not_know: &[PROST, GRPC, HTTP], may_use: &["terraform", "provider", "diff", "property"] },
    Layer { name: "rules", must_not_know: &[TERRAFORM], may_use: &["host", "provider", "transforms", "property"] },
    Layer { name: "host", must_not_know: &[TERRAFORM], may_use: &["provider", "transforms", "property", "proto"] },
    Layer { name: "registry", must_not_know: &[PULUMI], may_use: &["terraform"] },
    Layer { name: "terraform", must_not_know: &[PULUMI, HTTP], may_use: &["proto"] },
    Layer { name: "provider", must_not_know: &[TERRAFORM], may_use: &["transforms", "diff", "property", "proto"] },
    Layer { name: "transforms", must_not_know: &[TERRAFORM], may_use: &["property", "proto"] },
    Layer { name: "diff", must_not_know: &[ASYNC, FILES, GRPC, PROST, TERRAFORM], may_use: &["property"] },
    Layer { name: "property", must_not_know: &[ASYNC, FILES, GRPC, TERRAFORM], may_use: &["proto"] },
    Layer { name: "proto", must_not_know: &[], may_use: &[] },
];

#[test]
fn the_table_points_only_downwards() {
    for (index, layer) in LAYERS.iter().enumerate() {
        for used in layer.may_use {
            let below = LAYERS[index + 1..].iter().any(|it| it.name == *used);
            assert!(below, "{used} is not below {}", layer.name);
        }
    }
}

#[test]
fn each_crate_keeps_to_its_layer() {
    let mut packages = Workspace::read().unwrap().packages;
    packages.retain(|it| {
        it.manifest_path
            .starts_with(workspace_root().join("crates"))
    });
    assert!(!packages.is_empty());

    let problems: Vec<_> = packages.iter().flat_map(violations).collect();
    assert_none(&problems);
}

#[test]
fn each_kind_of_violation_is_reported() {
    let package = serde_json::json!({
        "name": "ferrospan-terraform",
        "manifest_path": workspace_root().join("crates/tf/Cargo.toml"),
        "dependencies": [
            { "name": "ferrospan-proto", "path": "proto", "features": ["terraform", "pulumi"] },
            { "name": "ferrospan-property", "path": "property", "features": [] },
            { "name": "reqwest", "kind": "build", "features": [] },
            { "name": "ferrospan-diff", "path": "diff", "kind": "dev", "features": [] },
        ],
    });
    assert_eq!(
        violations(&serde_json::from_value(package).unwrap()),
        [
            "ferrospan-terraform belongs in crates/terraform",
            "ferrospan-terraform must not know ferrospan-proto/pulumi",
            "ferrospan-terraform may not use ferrospan-property",
            "ferrospan-terraform must not know reqwest",
        ],
    );
}

/// The modules of `bridge`, from the top down: each may import only those after it.
#[rustfmt::skip]
const BRIDGE_MODULES: &[&str] = &[
    "fuzzing", "wrapper", "provider", "invoke", "resource", "ledger", "report", "schema", "state",
    "asset", "convert", "package", "customization", "secrets", "shape", "mapping", "go_json", "transfer",
];

#[test]
fn the_bridge_imports_only_downwards() {
    let listing = output_of("git", &["ls-files", "crates/bridge/src"]);
    let mut problems = Vec::new();
    for file in listing.lines() {
        let source = fs_err::read_to_string(workspace_root().join(file)).unwrap();
        let name = file.strip_prefix("crates/bridge/src/").unwrap();
        problems.extend(upward_imports(name, &source));
    }
    assert!(listing.lines().count() > BRIDGE_MODULES.len());
    assert_none(&problems);
}

#[test]
fn an_upward_import_is_reported_in_each_spelling() {
    let source = "use crate::mapping::Tokens;\nuse crate::{Bridge, state};\n\
                  /// See [`crate::Wrapper`].\nlet it = crate::resource::f(super::super::ledger::g());";
    assert_eq!(
        upward_imports("package/locate.rs", source),
        ["{", "resource", "ledger"].map(|it| format!("package/locate.rs imports crate::{it}"))
    );
}

/// An item of the crate's root, or a group of imports from it, counts as above every module.
fn upward_imports(file: &str, source: &str) -> Vec<String> {
    let module = file.split(['/', '.']).next().unwrap_or(file);
    if ["lib", "testing"].contains(&module) {
        return Vec::new();
    }
    let Some(floor) = BRIDGE_MODULES.iter().position(|it| *it == module) else {
        return vec![format!("{module} needs a place in {}", file!())];
    };
    let to_root = "super::".repeat(file.trim_end_matches("/mod.rs").split('/').count());
    let code = source
        .split("#[cfg(test)]\nmod tests {")
        .next()
        .unwrap_or(source);
    let code = code.lines().filter(|it| !it.trim_start().starts_with("//"));
    let code = code.collect::<String>().replace(&to_root, "crate::");
    let imported = code.split("crate::").skip(1).map(|rest| {
        let end = rest.find(|it: char| !it.is_alphanumeric() && it != '_');
        &rest[..end.unwrap_or(rest.len()).max(1)]
    });
    imported
        .filter(|it| *it != "testing" && !BRIDGE_MODULES[floor..].contains(it))
        .map(|it| format!("{file} imports crate::{it}"))
        .collect()
}

/// Someone who wants only values, diffs or messages should not have to compile a runtime.
#[test]
fn the_pure_crates_bring_in_no_runtime() {
    for (package, features) in [
        ("ferrospan-diff", "--all-features"),
        ("ferrospan-property", "--all-features"),
        ("ferrospan-proto", "--features=pulumi,terraform"),
    ] {
        for name in all_dependencies(package, features) {
            let runtime = ASYNC.contains(&&*name) || GRPC.contains(&&*name);
            assert!(!runtime, "{package} brings in {name}");
        }
    }
}

/// A team with its own source of providers should not have to compile ours. hyper is there, for
/// gRPC on loopback.
#[test]
fn the_bridge_brings_in_no_http_client() {
    let downloads = |package| {
        let mut names = all_dependencies(package, "--all-features").into_iter();
        names.find(|name| HTTP.contains(&name.as_str()) || name == "rustls")
    };
    assert_eq!(downloads("ferrospan-bridge"), None);
    assert!(downloads("ferrospan-registry").is_some());
}

/// The names of all that `package` links, however indirectly.
fn all_dependencies(package: &str, features: &str) -> Vec<String> {
    let args = [
        "tree",
        "--edges=normal",
        "--prefix=none",
        "-p",
        package,
        features,
    ];
    let tree = output_of(env!("CARGO"), &args);
    assert!(tree.starts_with(package), "{tree}");
    let names = tree.lines().filter_map(|line| line.split(' ').next());
    names.map(str::to_owned).collect()
}

fn violations(package: &Package) -> Vec<String> {
    let name = &package.name;
    let Some(layer) = LAYERS.iter().find(|it| package_name(it.name) == *name) else {
        return vec![format!("{name} needs a row in {}", file!())];
    };
    let mut problems = Vec::new();
    let folder = workspace_root().join("crates").join(layer.name);
    if package.folder() != folder {
        problems.push(format!("{name} belongs in crates/{}", layer.name));
    }
    let forbidden = layer.must_not_know.concat();
    let dependencies = package.dependencies.iter();
    for dependency in dependencies.filter(|it| it.kind.as_deref() != Some("dev")) {
        let used = &dependency.name;
        let ours = dependency.path.is_some();
        if ours && !layer.may_use.iter().any(|it| package_name(it) == *used) {
            problems.push(format!("{name} may not use {used}"));
        }
        let features = dependency.features.iter().map(|it| format!("{used}/{it}"));
        for known in features.chain([used.clone()]) {
            if forbidden.contains(&known.as_str()) {
                problems.push(format!("{name} must not know {known}"));
            }
        }
    }
    problems
}

fn package_name(layer: &str) -> String {
    match layer {
        "server" => "ferrospan".to_owned(),
        _ => format!("ferrospan-{layer}"),
    }
}
