//! The aws provider against moto.

use std::collections::BTreeSet;

use ferrospan_tests::Op::{Create, Delete, Import, Replace, Update};
use ferrospan_tests::{Moto, Project, is_secret, tools};
use fs_err as fs;
use serde_json::{Value, json};

pub(crate) const TRUST: &str = r#"{"Version": "2012-10-17", "Statement": [
    {"Effect": "Allow", "Principal": {"Service": "ec2.amazonaws.com"}, "Action": "sts:AssumeRole"}]}"#;

pub(crate) fn project(types: &str) -> Project {
    let mut project = Project::new();
    let settings = Moto::shared().attach(&mut project);
    project.add(&tools::AWS, &["--include", types]);
    project.configure("aws", &settings);
    project
}

pub(crate) fn aws(service: &str, operation: &str, parameters: Value) -> Result<Value, String> {
    Moto::shared().call(service, operation, parameters)
}

fn bucket(name: &str) -> Result<Value, String> {
    aws("s3", "get_bucket_location", json!({ "Bucket": name }))
}

fn role(name: &str) -> Result<Value, String> {
    Ok(aws("iam", "get_role", json!({ "RoleName": name }))?["Role"].take())
}

fn parameter(name: &str) -> Result<Value, String> {
    let request = json!({ "Name": name, "WithDecryption": true });
    Ok(aws("ssm", "get_parameter", request)?["Parameter"]["Value"].take())
}

fn open_ports(group: &str) -> Result<Vec<u64>, String> {
    let groups = aws(
        "ec2",
        "describe_security_groups",
        json!({ "GroupIds": [group] }),
    )?;
    let rules = groups["SecurityGroups"][0]["IpPermissions"]
        .as_array()
        .unwrap();
    let mut ports: Vec<_> = rules
        .iter()
        .map(|rule| rule["FromPort"].as_u64().unwrap())
        .collect();
    ports.sort_unstable();
    Ok(ports)
}

fn program(bucket: &str, description: &str, port: u16, secret: &str) -> Value {
    let rule = |port| json!({ "protocol": "tcp", "fromPort": port, "toPort": port, "cidrBlocks": ["10.0.0.0/8"] });
    json!({ "resources": {
        "bucket": { "type": "aws:S3Bucket", "properties": { "bucket": bucket } },
        "role": { "type": "aws:IamRole", "properties": { "assumeRolePolicy": TRUST, "description": description } },
        "group": { "type": "aws:SecurityGroup", "properties": { "ingresses": [rule(443), rule(port)] } },
        "parameter": {
            "type": "aws:SsmParameter",
            "properties": { "name": "/app/secret", "type": "SecureString", "value": secret },
        },
    }})
}

#[test]
fn life_cycle() {
    let project = project("aws_s3_bucket,aws_iam_role,aws_security_group,aws_ssm_parameter");
    project.program(program("first-bucket", "first", 80, "hunter2"));
    let up = project.up();
    up.assert_changes(&["bucket", "role", "group", "parameter"].map(|name| (name, Create)));
    up.assert_never_says("hunter2");
    let state = project.state();
    let (role_name, group) = (&state["role"].id, &state["group"].id);
    bucket("first-bucket").unwrap();
    assert_eq!(
        role(role_name).unwrap()["Arn"],
        state["role"].outputs["arn"]
    );
    assert_eq!(open_ports(group).unwrap(), [80, 443]);
    assert_eq!(parameter("/app/secret").unwrap(), "hunter2");
    assert!(is_secret(&state["parameter"].outputs["value"]));
    project.preview().assert_no_changes();

    let mut changed = program("second-bucket", "second", 8080, "hunter3");
    project.program(&changed);
    project.up().assert_changes(&[
        ("bucket", Replace),
        ("role", Update),
        ("group", Update),
        ("parameter", Update),
    ]);
    assert_eq!(bucket("first-bucket").unwrap_err(), "NoSuchBucket");
    assert_eq!(role(role_name).unwrap()["Description"], "second");
    assert_eq!(open_ports(group).unwrap(), [443, 8080]);
    assert_eq!(parameter("/app/secret").unwrap(), "hunter3");

    aws(
        "iam",
        "update_role",
        json!({ "RoleName": role_name, "Description": "drifted" }),
    )
    .unwrap();
    aws("s3", "delete_bucket", json!({ "Bucket": "second-bucket" })).unwrap();
    project
        .refresh()
        .assert_changes(&[("role", Update), ("bucket", Delete)]);

    aws(
        "iam",
        "create_role",
        json!({ "RoleName": "legacy", "AssumeRolePolicyDocument": TRUST }),
    )
    .unwrap();
    changed["resources"]["legacy"] = json!({
        "type": "aws:IamRole",
        "properties": { "name": "legacy", "assumeRolePolicy": TRUST },
        "options": { "import": "legacy" },
    });
    project.program(&changed);
    project
        .up()
        .assert_changes(&[("bucket", Create), ("role", Update), ("legacy", Import)]);
    assert_eq!(role(role_name).unwrap()["Description"], "second");

    project.destroy();
    assert_eq!(bucket("second-bucket").unwrap_err(), "NoSuchBucket");
    assert_eq!(role(role_name).unwrap_err(), "NoSuchEntity");
    assert_eq!(role("legacy").unwrap_err(), "NoSuchEntity");
    assert_eq!(open_ports(group).unwrap_err(), "InvalidGroup.NotFound");
    assert_eq!(parameter("/app/secret").unwrap_err(), "ParameterNotFound");
}

#[test]
fn a_web_acl_nests_as_deep_as_aws_goes() {
    let project = project("aws_wafv2_web_acl");
    let declare = |search: &str| {
        let matcher = json!({ "byteMatchStatement": {
            "searchString": search,
            "positionalConstraint": "STARTS_WITH",
            "fieldToMatch": { "singleHeader": { "name": "referer" } },
            "textTransformations": [{ "priority": 0, "type": "NONE" }],
        }});
        let country = json!({ "geoMatchStatement": { "countryCodes": ["NZ"] } });
        let negated = json!({ "notStatement": { "statements": [matcher] } });
        let either = json!({ "orStatement": { "statements": [negated, country] } });
        let visibility = json!({ "cloudwatchMetricsEnabled": false, "metricName": "m", "sampledRequestsEnabled": false });
        project.program(
            json!({ "resources": { "acl": { "type": "aws:Wafv2WebAcl", "properties": {
                "scope": "REGIONAL",
                "defaultAction": { "allow": {} },
                "visibilityConfig": visibility,
                "rules": [{
                    "name": "deep",
                    "priority": 1,
                    "action": { "block": {} },
                    "statement": { "andStatement": { "statements": [either, country] } },
                    "visibilityConfig": visibility,
                }],
            }}}}),
        );
    };

    declare("first");
    let up = project.up();
    let created = &up.step("acl").outputs;
    let request =
        json!({ "Name": created["name"], "Id": created["wafv2WebAclId"], "Scope": "REGIONAL" });
    let stored = || aws("wafv2", "get_web_acl", request.clone());
    let path = "/WebACL/Rules/0/Statement/AndStatement/Statements/0/OrStatement/Statements/0\
                /NotStatement/Statement/ByteMatchStatement/FieldToMatch/SingleHeader/Name";
    assert_eq!(stored().unwrap().pointer(path).unwrap(), "referer");

    declare("second");
    project.preview().assert_changes(&[("acl", Update)]);
    project.destroy();
    assert_eq!(stored().unwrap_err(), "WAFNonexistentItemException");
}

#[test]
fn a_warm_start_makes_no_schema_call() {
    let mut project = project("aws_iam_role");
    let role = json!({ "type": "aws:IamRole", "properties": { "assumeRolePolicy": TRUST } });
    project.program(json!({ "resources": { "role": role } }));
    let log = project.path("provider.log");
    project.set_env("TF_LOG", "trace");
    project.set_env("TF_LOG_PATH", &log);
    let calls = || {
        fs::write(&log, "").unwrap();
        project.preview().assert_changes(&[("role", Create)]);
        let text = fs::read_to_string(&log).unwrap();
        let entries = text.lines().filter_map(|line| line.parse::<Value>().ok());
        let calls = entries.filter_map(|entry| entry["tf_rpc"].as_str().map(str::to_owned));
        calls.collect::<BTreeSet<_>>()
    };

    fs::remove_dir_all(project.path("pulumi/ferrospan")).unwrap();
    assert!(calls().contains("GetProviderSchema"));

    let warm = calls();
    assert!(warm.contains("PlanResourceChange"));
    assert!(!warm.iter().any(|call| call.contains("Schema")), "{warm:?}");
}
