//! What a provider says reaches the user in Pulumi's names throughout.

use ferrospan_tests::{Client, Fixture, Package, Plugin, Project, tools};
use serde_json::json;

use crate::aws;

#[test]
fn aws_speaks_of_nested_properties_plurals_and_other_types() {
    let types =
        "aws_s3_bucket,aws_s3_bucket_acl,aws_s3_bucket_lifecycle_configuration,aws_dynamodb_table";
    let project = aws::project(types);
    let preview = |ty: &str, properties| {
        let it = json!({ "type": ty, "properties": properties });
        project.program(json!({ "resources": { "it": it } }));
        project.pulumi(&["preview"])
    };

    preview("aws:S3Bucket", json!({ "acl": "private" }))
        .assert_says("Use the aws:index:S3BucketAcl resource instead");

    let filter = json!({ "prefix": "logs", "objectSizeLessThan": 1 });
    let rule = json!({ "id": "old", "status": "On", "filters": [filter] });
    preview(
        "aws:S3BucketLifecycleConfiguration",
        json!({ "bucket": "logs", "rules": [rule] }),
    )
    .assert_says("Attribute rules[0].status value must be one of")
    .assert_says("rules[0].filters[0].objectSizeLessThan")
    .assert_never_says("object_size");

    preview("aws:DynamodbTable", json!({ "ttl": { "enabled": true } }))
        .assert_says(r#""ttl.attributeName" must be specified when "ttl.enabled" is"#);
}

/// Such an error has no path, which leaves only its text to go by.
#[test]
fn an_error_from_a_change_is_renamed_but_for_what_the_user_wrote() {
    let mut project = Project::new();
    let mount = json!({ "type": "set", "nesting": "block", "fields": { "host_path": {}, "read_only": {} } });
    let fields = json!({ "mount": mount, "labels": { "type": "map", "of": { "type": "string" } } });
    let types = json!({ "resources": { "pod": { "fields": fields } } });
    let types = project.write("types.json", types.to_string());
    project.set_env("FIXTURE_TYPES", types);
    project.add(&tools::SDK_FIXTURE, &[]);
    project
        .program("resources: { it: { type: sdk:Pod, properties: { labels: { read_only: x } } } }");
    let message = "cannot mount it: mount.0.host_path conflicts with mount. Give the mount block another host_path, \
        drop the label read_only, or use the sdk_thing data source";
    Fixture::of(&project)
        .inject(&json!([{ "call": "Create", "action": "error", "message": message }]));
    project.try_up().failed().assert_says(
        "cannot mount it: mounts[*].hostPath conflicts with mounts. Give the mounts block another hostPath, \
         drop the label read_only, or use the sdk:index:getThing data source",
    );
}

#[test]
fn a_name_whose_only_fault_is_its_plural_says_so() {
    let mut project = Project::new();
    let block = |max_items| json!({ "type": "list", "nesting": "block", "max_items": max_items, "fields": { "text": {} } });
    let fields = json!({ "inline_policy": block(9), "dead_letter_policy": block(1) });
    let types = json!({ "resources": { "role": { "fields": fields } } });
    let types = project.write("types.json", types.to_string());
    project.set_env("FIXTURE_TYPES", types);
    project.add(&tools::SDK_FIXTURE, &[]);
    let plural = "Did you mean 'inlinePolicies'? It takes an array, so its name is plural";
    let singular = "Did you mean 'deadLetterPolicy'? It takes one object, so its name is singular";

    project.program(
        "resources: { it: { type: sdk:Role, options: { ignoreChanges: [inlinePolicy] } } }",
    );
    project.up();
    project.preview().assert_says(plural);

    // Over gRPC, since the YAML host refuses an unknown input before any plugin sees it.
    let package = Package::local(&tools::SDK_FIXTURE.path().unwrap(), &[]);
    let plugin = Client::configured(Plugin::under_test(), &project, &package, &json!({}));
    for (typed, advice) in [
        ("inlinePolicy", plural),
        ("inline_policy", plural),
        ("deadLetterPolicies", singular),
    ] {
        let checked = plugin.check("sdk:index/role:Role", "it", &json!({ typed: [] }));
        let expected = format!("'{typed}' is not a known property. {advice}");
        assert_eq!(checked.unwrap().failures[0].reason, expected);
    }
}
