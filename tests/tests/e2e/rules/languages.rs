//! One rule file under YAML, Python and TypeScript programs, on aws and a fixture.

use std::path::{Path, PathBuf};
use std::process::Command;

use ferrospan_tests::{Fixture, Moto, Project, Run, is_conformance_run, tools};
use fs_err as fs;
use serde_json::{Value, json};

use super::{after, transforms};

/// Only the example has buckets, since moto drops the tags with which one is created.
const AWS_TYPES: &str = "aws_s3_bucket,aws_sqs_queue,aws_ssm_parameter,aws_eks_node_group";
const SDK_TYPES: &str = "sdk_thing,sdk_named";
const PACKAGES: [&str; 3] = ["ferrospan", "aws", "sdk"];

/// The programs share a project, since adding aws is the slowest part.
#[test]
fn one_rule_file_tags_names_protects_and_imports_in_three_languages_conformance() {
    let mut project = Project::new();
    let settings = Moto::shared().attach(&mut project);
    project.add(&tools::AWS, &["--include", AWS_TYPES]);
    project.add(&tools::SDK_FIXTURE, &["--include", SDK_TYPES]);
    project.configure("aws", &settings);
    save_schemas(&project);
    for file in ["rules.yaml", "Main.yaml", "program.py", "program.ts"] {
        copy_in(&project, &format!("programs/rules/{file}"), file);
    }
    let repetitions = if is_conformance_run() { 5 } else { 1 };

    in_stack(&project, "yaml", || {
        project.up();
        for _ in 0..repetitions {
            project.preview().assert_no_changes();
        }
    });

    let python = prepare_python(&mut project);
    in_stack(&project, "python", || {
        (0..repetitions).for_each(|_| assert_settled(project.run(&python, &["program.py"])));
    });

    prepare_typescript(&mut project);
    in_stack(&project, "typescript", || {
        (0..repetitions).for_each(|_| assert_settled(project.run("node", &["program.js"])));
    });

    the_example_says_what_its_readme_shows(&mut project);
    a_node_groups_tags_are_not_its_labels(&project);
}

fn a_node_groups_tags_are_not_its_labels(project: &Project) {
    let properties = json!({
        "clusterName": "shop", "nodeRoleArn": "arn:aws:iam::123456789012:role/nodes", "subnetIds": ["subnet-1"],
        "scalingConfig": { "desiredSize": 1, "minSize": 1, "maxSize": 1 },
    });
    project.program(json!({ "resources": {
        "policy": transforms("stack", json!([{ "tags": { "team": "data" } }])),
        "nodes": after("policy", json!({ "type": "aws:EksNodeGroup", "properties": properties })),
    }}));
    let preview = project.preview();
    let inputs = &preview.step("nodes").inputs;
    assert_eq!(
        [&inputs["tags"], &inputs["labels"]],
        [&json!({ "team": "data" }), &Value::Null]
    );
}

/// Makes a stack and the objects that it is to adopt, deploys it, and checks every rule's effect.
fn in_stack(project: &Project, stack: &str, deploy: impl FnOnce()) {
    let settings = fs::read(project.path("project/Pulumi.test.yaml")).unwrap();
    project.write(format!("project/Pulumi.{stack}.yaml"), settings);
    project.pulumi(&["stack", "init", stack]).succeeded();
    let parameter = format!("/rules/{stack}");
    aws(
        "ssm",
        "put_parameter",
        json!({ "Name": parameter, "Type": "String", "Value": "text" }),
    );
    let fixture = Fixture::of(project);
    fixture.put("sdk_named", stack, &json!({ "id": stack, "name": stack }));

    // Creating either of those two again would fail.
    deploy();

    let export = project
        .pulumi(&["stack", "export", "--show-secrets"])
        .succeeded()
        .json();
    let stored = |name: &str| {
        let mut resources = export["deployment"]["resources"].as_array().unwrap().iter();
        resources
            .find(|it| it["urn"].as_str().unwrap().ends_with(&format!("::{name}")))
            .unwrap()
    };
    assert_eq!(stored("found-named")["importID"], stack);
    assert_eq!(stored("found-parameter")["importID"], parameter);
    assert_eq!(
        [&stored("setting")["protect"], &stored("thing")["protect"]],
        [true, true]
    );
    assert_eq!(stored("thing")["ignoreChanges"], json!(["key"]));

    let thing = fixture.object("sdk_thing", stored("thing")["id"].as_str().unwrap());
    assert_eq!(
        [&thing["name"], &thing["note"]],
        [&format!("app-{stack}-thing"), "inline"]
    );
    assert_eq!(thing["tags"], json!({ "owner": "me", "team": "data" }));
    for name in [format!("app-{stack}-setting"), parameter] {
        let request = json!({ "ResourceType": "Parameter", "ResourceId": name });
        let tags = &aws("ssm", "list_tags_for_resource", request)["TagList"];
        assert!(
            tags.as_array()
                .unwrap()
                .contains(&json!({ "Key": "team", "Value": "data" })),
            "{tags}"
        );
    }
}

fn the_example_says_what_its_readme_shows(project: &mut Project) {
    project.pulumi(&["stack", "select", "test"]).succeeded();
    copy_in(project, "../examples/rules/rules.yaml", "rules.yaml");
    let example = fs::read_to_string(source("../examples/rules/Pulumi.yaml")).unwrap();
    let mut example: Value = serde_saphyr::from_str(&example).unwrap();
    example["resources"]["aws"]["properties"] = Moto::shared().attach(project);
    project.program(json!({ "resources": example["resources"] }));

    let preview = project.preview();
    let readme = fs::read_to_string(source("../examples/rules/README.md")).unwrap();
    for line in readme.lines().filter(|line| line.contains("policy, rule")) {
        preview.assert_says(line.trim());
    }
    assert_eq!(
        preview.step("invoices").inputs["bucket"],
        "app-test-invoices"
    );
    assert_eq!(preview.step("orders").inputs["tags"]["team"], "checkout");
}

/// An inline program ends by printing the summary of a second preview.
#[track_caller]
fn assert_settled(program: Run) {
    let summary = program.succeeded().json();
    assert_eq!(
        Vec::from_iter(summary.as_object().unwrap().keys()),
        ["same"]
    );
}

fn aws(service: &str, operation: &str, parameters: Value) -> Value {
    Moto::shared().call(service, operation, parameters).unwrap()
}

fn source(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn copy_in(project: &Project, from: &str, to: &str) {
    project.write(format!("project/{to}"), fs::read(source(from)).unwrap());
}

fn save_schemas(project: &Project) {
    let (aws, sdk) = (
        tools::AWS.path().unwrap(),
        tools::SDK_FIXTURE.path().unwrap(),
    );
    let parameters = [
        vec![],
        vec![aws.to_str().unwrap(), "--include", AWS_TYPES],
        vec![sdk.to_str().unwrap(), "--include", SDK_TYPES],
    ];
    for (package, parameters) in PACKAGES.into_iter().zip(parameters) {
        let schema = project
            .package("get-schema", &parameters)
            .succeeded()
            .json();

        project.write(format!("project/{package}-schema.json"), schema.to_string());
    }
}

fn generate_sdks(project: &Project, language: &str, prefix: &str) -> [String; 3] {
    PACKAGES.map(|package| {
        let (schema, folder) = (
            format!("{package}-schema.json"),
            format!("{prefix}{package}"),
        );
        project
            .run(
                tools::SDK_GENERATOR.path().unwrap(),
                &[language, &schema, &folder],
            )
            .succeeded();
        folder
    })
}

fn prepare_python(project: &mut Project) -> PathBuf {
    let folders = generate_sdks(project, "python", "./python-").join(" ");
    let install =
        format!("-m pip install --no-index --no-deps --no-build-isolation --target=site {folders}");
    let python = tools::PYTHON.path().unwrap();
    project
        .run(&python, &Vec::from_iter(install.split(' ')))
        .succeeded();
    project.set_env("PYTHONPATH", "site");
    python
}

fn prepare_typescript(project: &mut Project) {
    generate_sdks(project, "nodejs", "./");
    project.link(
        "project/node_modules",
        &tools::TYPESCRIPT.folder().unwrap().join("node_modules"),
    );
    // Node comes from the user's `PATH`, which a sandbox does not inherit.
    let node = Command::new("node")
        .args(["--print", "path.dirname(process.execPath)"])
        .output();
    project.prepend_path(Path::new(
        str::from_utf8(&node.unwrap().stdout).unwrap().trim_end(),
    ));
    let compile =
        "--strict --skipLibCheck --target es2022 --module nodenext --types node program.ts";
    project
        .run(
            tools::TYPESCRIPT.path().unwrap(),
            &Vec::from_iter(compile.split(' ')),
        )
        .succeeded();
}
