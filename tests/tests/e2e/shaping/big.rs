//! aws, whose wafv2 and quicksight types are recursion written out level by level.

use std::path::Path;
use std::time::Instant;

use ferrospan_tests::{Moto, Plugin, Project, is_conformance_run, tools};
use fs_err as fs;
use serde_json::{Value, json};

use super::{schema, tokens};
use crate::sdks::compile_typescript;

const WEB_ACL: &str = "aws:index/wafv2WebAcl:Wafv2WebAcl";

/// `ty` with each reference to an object type replaced by that type, down to `depth`.
fn written_out(schema: &Value, ty: &Value, depth: usize) -> Value {
    let Some(members) = ty.as_object() else {
        return ty.clone();
    };
    let member = |(key, value): (&String, &Value)| {
        let token = value.as_str().and_then(|it| it.strip_prefix("#/types/"));
        let value = match (token, depth) {
            (Some(_), 0) => Value::Null,
            (Some(token), _) => written_out(schema, &schema["types"][token], depth - 1),
            (None, _) => written_out(schema, value, depth),
        };
        (key.clone(), value)
    };
    members.iter().map(member).collect()
}

#[test]
fn equal_types_share_a_definition_whose_name_no_selection_shifts() {
    let mut project = Project::with(Plugin::Ferrospan);
    let group = ["--include", "aws_wafv2_rule_group"];
    let shared = schema(&project, &tools::AWS, &group);
    let [alone, with_rivals] = ["aws_wafv2_web_acl", "aws_wafv2_web_acl*"]
        .map(|names| schema(&project, &tools::AWS, &["--include", names]));
    assert_eq!(
        alone["resources"][WEB_ACL],
        with_rivals["resources"][WEB_ACL]
    );
    for token in tokens(&alone, "types") {
        assert_eq!(
            alone["types"][token], with_rivals["types"][token],
            "{token}"
        );
    }

    project.switch_to(Plugin::DropIn);
    let unshared = schema(&project, &tools::AWS, &group);
    let [few, many] = [&shared, &unshared].map(|it| tokens(it, "types").len());
    assert!(few * 10 < many, "{few} of {many}");
    let [shared, unshared] = [&shared, &unshared].map(|schema| {
        let resource = &schema["resources"]["aws:index/wafv2RuleGroup:Wafv2RuleGroup"];
        written_out(schema, &resource["properties"], 20)
    });
    assert!(shared == unshared, "sharing has changed what a type holds");
}

fn web_acl_project(flags: &[&str], token: &str) -> Project {
    let mut project = Project::with(Plugin::Ferrospan);
    let settings = Moto::shared().attach(&mut project);
    let file = "./bin/terraform-provider-aws";
    project.link(format!("project/{file}"), &tools::AWS.path().unwrap());
    project.write(
        "project/mapping.yaml",
        "resources: { aws_wafv2_web_acl: { module: waf, name: Acl } }",
    );
    project.add_path(
        Path::new(file),
        &[&["--include", "aws_wafv2_web_acl"], flags].concat(),
    );
    project.configure("aws", &settings);
    let visibility = json!({ "cloudwatchMetricsEnabled": false, "metricName": "m", "sampledRequestsEnabled": false });
    let country = |code| json!({ "geoMatchStatement": { "countryCodes": [code] } });
    let statements = json!([country("NO"), { "notStatement": { "statements": [country("SE")] } }]);
    project.program(
        json!({ "resources": { "acl": { "type": token, "properties": {
            "scope": "REGIONAL",
            "defaultAction": { "allow": {} },
            "visibilityConfig": visibility,
            "rules": [{
                "name": "nested",
                "priority": 1,
                "action": { "block": {} },
                "statement": { "andStatement": { "statements": statements } },
                "visibilityConfig": visibility,
            }],
        }}}}),
    );
    project
}

#[test]
fn conformance_of_a_web_acl_of_the_first_release_under_each_form() {
    let forms: [(&[&str], _); 3] = [
        (&["--modules"], "aws:wafv2:WebAcl"),
        (&[], "aws:Wafv2WebAcl"),
        (&["--mapping", "mapping.yaml"], "aws:waf:Acl"),
    ];
    for (flags, token) in forms
        .into_iter()
        .take(if is_conformance_run() { 3 } else { 1 })
    {
        let project = web_acl_project(flags, token);
        project.write(
            "project/state.json",
            include_str!("../../../states/web-acl/0.1.0.json"),
        );
        project
            .pulumi(&["stack", "import", "--file=state.json"])
            .succeeded();
        assert_eq!(project.state().names(), ["acl"]);
        project.preview().assert_no_changes();
    }
}

/// The sample has the names that are hardest on a generator.
#[test]
fn conformance_of_the_aws_sdks() {
    let sample = "--include=aws_s3_bucket,aws_s3_object,aws_vpc,aws_vpc_endpoint,aws_default_vpc,\
                  aws_config_rule*,aws_kendra_index,aws_lambda_function,aws_wafv2_rule_group,arn_*";
    for (form, bucket) in [(None, "S3Bucket"), (Some("--modules"), "s3.Bucket")] {
        let mut project = Project::with(Plugin::Ferrospan);
        let flags = Vec::from_iter(
            form.into_iter()
                .chain((!is_conformance_run()).then_some(sample)),
        );
        let schema = schema(&project, &tools::AWS, &flags).to_string();

        project.add_python_sdk(&schema);
        project.python("import_all.py", &["pulumi_aws"]).succeeded();
        let python = [
            "-c".into(),
            format!("import pulumi_aws as aws; aws.{bucket}"),
        ];
        let python = timed(|| {
            project.run(
                tools::PYTHON.path().unwrap(),
                &python.each_ref().map(String::as_str),
            )
        });

        project.generate_sdk("nodejs", &schema, "aws");
        project.write(
            "project/main.ts",
            format!("import * as aws from './aws';\nconsole.log(aws.{bucket}.name);\n"),
        );
        compile_typescript(&mut project, "main.ts");
        let node = timed(|| project.run("node", &["main.js"]));

        let size = |folder, extension| megabytes(&project.path(folder), extension);
        println!(
            "aws.{bucket}: schema {:.1} MB; Python {:.1} MB, {python:.2} s to import; TypeScript {:.1} MB, {node:.2} s to import",
            schema.len() as f64 / 1e6,
            size("project/site", "py"),
            size("project/aws", "ts"),
        );
    }
}

/// The median of three runs, in seconds. It is printed for the docs, and decides no test.
fn timed(run: impl Fn() -> ferrospan_tests::Run) -> f64 {
    let mut times = [(); 3].map(|()| {
        let start = Instant::now();
        run().succeeded();
        start.elapsed()
    });
    times.sort();
    times[1].as_secs_f64()
}

fn megabytes(path: &Path, extension: &str) -> f64 {
    match fs::read_dir(path) {
        Ok(entries) => entries
            .map(|it| megabytes(&it.unwrap().path(), extension))
            .sum(),
        Err(_) if path.extension().is_some_and(|it| it == extension) => {
            fs::metadata(path).unwrap().len() as f64 / 1e6
        }
        Err(_) => 0.0,
    }
}
