//! Assets and archives, through the example mapping of the aws provider against moto.

use ferrospan_tests::Op::{Create, Delete, Update};
use ferrospan_tests::{Moto, Project, is_secret, tools};
use fs_err as fs;
use serde_json::{Value, json};
use xtask::workspace_root;

use crate::aws::{TRUST, aws};

const TYPES: &str = "aws_iam_role,aws_lambda_function,aws_lambda_layer_version,aws_s3_object";

fn project(bucket: &str) -> Project {
    let mut project = Project::new();
    let settings = Moto::shared().attach(&mut project);
    let mapping = fs::read(workspace_root().join("examples/mappings/aws-assets.yaml")).unwrap();
    project.write("project/aws.yaml", mapping);
    project.add(&tools::AWS, &["--include", TYPES, "--mapping", "aws.yaml"]);
    project.configure("aws", &settings);
    aws("s3", "create_bucket", json!({ "Bucket": bucket })).unwrap();
    project
}

fn object(bucket: &str, key: &str, input: &str, value: Value) -> Value {
    json!({ "type": "aws:S3Object", "properties": { "bucket": bucket, "key": key, input: value } })
}

/// The MD5 of the bytes that the server holds.
fn stored_md5(bucket: &str, key: &str) -> Result<String, String> {
    let head = aws("s3", "head_object", json!({ "Bucket": bucket, "Key": key }))?;
    Ok(head["ETag"].as_str().unwrap().trim_matches('"').to_owned())
}

/// The SHA-256 of the code that the server holds.
fn stored_code() -> Result<Value, String> {
    let mut function = aws(
        "lambda",
        "get_function",
        json!({ "FunctionName": "assets" }),
    )?;
    Ok(function["Configuration"]["CodeSha256"].take())
}

fn assert_nothing_is_left(project: &Project) {
    for entry in fs::read_dir(project.path("tmp")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        assert!(!name.starts_with("ferrospan-assets"), "{name} is left");
    }
}

#[test]
fn content_alone_decides_what_changes() {
    let project = project("assets");
    let deploy = |version: &str| {
        project.write(
            "project/files/code/index.py",
            format!("handler = '{version}'"),
        );
        project.write("project/files/code/lib/util.py", "pass");
        project.write("project/files/page.html", version);
        let note = json!({ "fn::stringAsset": format!("note {version}") });
        let page = json!({ "fn::fileAsset": "files/page.html" });
        project.program(json!({ "resources": {
            "role": { "type": "aws:IamRole", "properties": { "assumeRolePolicy": TRUST } },
            "function": { "type": "aws:LambdaFunction", "properties": {
                "functionName": "assets", "role": "${role.arn}",
                "runtime": "python3.13", "handler": "index.handler",
                "filename": { "fn::fileArchive": "files/code" },
            }},
            "page": object("assets", "page", "source", page.clone()),
            "encoded": object("assets", "encoded", "contentBase64", page),
            "note": object("assets", "note", "content", note),
        }}));
        project.pulumi(&["up", "--diff"]).succeeded()
    };
    let stored = || ["page", "encoded", "note"].map(|key| stored_md5("assets", key).unwrap());
    let all = ["role", "function", "page", "encoded", "note"];

    deploy("one").assert_never_says("ferrospan-assets");
    let first_code = stored_code().unwrap();
    let state = project.state();
    assert_eq!(state["function"].inputs["sourceCodeHash"], first_code);
    let sha256 = "7692c3ad3540bb803c020b3aee66cd8887123234ea0c6e7143c0add73ff431ed";
    assert_eq!(state["page"].text("source"), format!("asset:{sha256}"));
    assert_eq!(state["page"].text("sourceHash"), sha256);
    let md5 = "f97c5d29941bfb1b2fdab0874906ab82";
    assert_eq!(stored(), [md5, md5, "3ff0c0cf90c01784249643109d02c183"]);
    project.preview().assert_no_changes();

    let copy = "cp -R . ../copy && find ../copy/files -exec touch -t 200102030405 {} + \
                && chmod -R go-rwx ../copy/files";
    project.run("sh", &["-c", copy]).succeeded();
    let elsewhere = project.pulumi(&["preview", "--cwd=../copy", "--stack=test"]);
    elsewhere.succeeded().assert_no_changes();

    project.write("project/files/code/lib/util.py", "changed");
    project.preview().assert_changes(&[("function", Update)]);

    deploy("two").assert_never_says("ferrospan-assets");
    let second_code = stored_code().unwrap();
    assert_ne!(second_code, first_code);
    assert_eq!(
        project.state()["function"].inputs["sourceCodeHash"],
        second_code
    );
    let md5 = "b8a9f715dbb64fd5c56e7783c6820a61";
    assert_eq!(stored(), [md5, md5, "aa293d0e385a99566ee33d99869e003c"]);

    let export = project
        .pulumi(&["stack", "export", "--show-secrets"])
        .succeeded();
    for path in [
        project.path("").to_str().unwrap(),
        "files/code",
        "page.html",
    ] {
        export.assert_never_says(path);
    }
    assert_nothing_is_left(&project);

    fs::remove_dir_all(project.path("project/files")).unwrap();
    project.refresh().assert_no_changes();
    project
        .destroy()
        .assert_changes(&all.map(|name| (name, Delete)));
    assert_eq!(stored_code().unwrap_err(), "ResourceNotFoundException");
    assert_eq!(stored_md5("assets", "page").unwrap_err(), "404");
}

#[test]
fn a_secret_asset_stays_secret() {
    let project = project("secret-assets");
    for (text, op, md5) in [
        ("hunter2-one", Create, "3f56e8fd498c457e35da50b905820289"),
        ("hunter2-two", Update, "cafda38892edace595e2e99fe1304b63"),
    ] {
        project.write("project/key", text);
        let secret = json!({ "fn::secret": { "fn::fileAsset": "key" } });
        project.program(json!({ "resources": {
            "file": object("secret-assets", "file", "source", secret.clone()),
            "text": object("secret-assets", "text", "content", secret),
        }}));
        let up = project.up();
        up.assert_changes(&[("file", op), ("text", op)]);
        let export = project.pulumi(&["stack", "export"]).succeeded();
        let state = project.state();
        for hidden in ["hunter2", &state["file"].text("sourceHash")] {
            up.assert_never_says(hidden);
            export.assert_never_says(hidden);
        }
        for (name, key) in [
            ("file", "source"),
            ("file", "sourceHash"),
            ("text", "content"),
        ] {
            assert!(is_secret(&state[name].inputs[key]), "{key}");
            assert!(is_secret(&state[name].outputs[key]), "{key}");
            assert_eq!(stored_md5("secret-assets", name).unwrap(), md5);
        }
    }
    assert_nothing_is_left(&project);
}

#[test]
fn ignored_assets_and_plain_paths() {
    let project = project("ignored-assets");
    let mut ignored = object(
        "ignored-assets",
        "ignored",
        "source",
        json!({ "fn::fileAsset": "page" }),
    );
    ignored["options"] = json!({ "ignoreChanges": ["source"] });
    let plain = object("ignored-assets", "plain", "source", json!("page"));
    let mut program = json!({ "resources": { "ignored": ignored, "plain": plain } });
    project.program(&program);
    project.write("project/page", "one");
    project.up();
    assert_eq!(project.state()["plain"].text("source"), "page");
    assert_eq!(
        stored_md5("ignored-assets", "plain").unwrap(),
        "f97c5d29941bfb1b2fdab0874906ab82"
    );

    project.write("project/page", "two");
    project.up().assert_no_changes();

    // The provider uploads the object again for this, and the old content is nowhere.
    program["resources"]["ignored"]["properties"]["contentType"] = json!("text/html");
    project.program(&program);
    let up = project.try_up().failed();
    up.assert_says("did not give that asset in this run");
    up.assert_never_says("ferrospan-assets");
}
