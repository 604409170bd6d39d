//! Previews and refreshes of real providers: aws against moto, kubernetes and postgresql.

use ferrospan_tests::Op::{Replace, Update};
use ferrospan_tests::{Kubernetes, Moto, Postgres, Project, tools};
use serde_json::{Map, Value, json};

use super::screen::{changes, messages};

#[test]
fn default_tags_and_a_rule_added_by_hand() {
    let mut project = Project::new();
    let mut settings = Moto::shared().attach(&mut project);
    project.add(&tools::AWS, &["--include", "aws_security_group"]);
    settings["defaultTags"] = json!([{ "tags": { "a": "1" } }]);
    project.configure("aws", &settings);
    project.program(
        "resources:
          group:
            type: aws:SecurityGroup
            properties:
              ingresses: [{ protocol: tcp, fromPort: 443, toPort: 443, cidrBlocks: [10.0.0.0/8] }]",
    );
    project.up();

    let group = &project.state()["group"].id;
    let rule = json!({ "GroupId": group, "IpProtocol": "tcp", "FromPort": 22, "ToPort": 22, "CidrIp": "0.0.0.0/0" });
    let added = Moto::shared().call("ec2", "authorize_security_group_ingress", rule);
    added.unwrap();
    let rule = |sign: &str| {
        r#"~ ingresses: [ ± [1]: { ± cidrBlocks: [ ± [0]: "0.0.0.0/0" ] ± description: "" ± fromPort: 22
           ± ipv6CidrBlocks: [] ± prefixListIds: [] ± protocol: "tcp" ± securityGroups: [] ± self: false
           ± toPort: 22 } ]"#
            .replace("\n           ", " ")
            .replace('±', sign)
    };
    assert_eq!(changes(&project.refresh(), "group"), rule("+"));

    settings["defaultTags"][0]["tags"]["b"] = json!("2");
    project.configure("aws", &settings);
    let up = project.up();
    let tag = "~ tagsAll: { + b: [unknown] }";
    assert_eq!(changes(&up, "group"), format!("{} {tag}", rule("-")));
    assert_eq!(
        messages(&up, "group", "info"),
        r#"planned by the provider: tagsAll.b: added "2""#
    );
    assert_eq!(up.step("group").op, Update);
    project.preview().assert_no_changes();
}

#[test]
fn a_privilege_granted_by_hand() {
    let server = Postgres::start();
    let project = Project::new();
    project.add(&tools::POSTGRESQL, &[]);
    project.configure("postgresql", &server.settings());
    project.program("resources: { role: { type: postgresql:Role, properties: { name: app } } }");
    project.up();

    server.query("ALTER ROLE app CREATEDB");
    let refresh = project.refresh();
    assert_eq!(changes(&refresh, "role"), "~ createDatabase: false => true");
    let up = project.up();
    assert_eq!(changes(&up, "role"), "- createDatabase: true");
    assert_eq!(
        messages(&up, "role", "info"),
        "planned by the provider: createDatabase: changed to false"
    );
    let granted = server.query("SELECT rolcreatedb FROM pg_roles WHERE rolname = 'app'");
    assert_eq!(granted, ["f"]);
}

/// One stack, since aws is slow to start.
#[test]
fn notes_on_aws_say_only_what_the_diff_cannot() {
    let mut project = Project::new();
    let settings = Moto::shared().attach(&mut project);
    project.add(
        &tools::AWS,
        &["--include", "aws_security_group,aws_iam_policy"],
    );
    project.configure("aws", &settings);
    let program = |tags: Value, description: &str, actions: &[String]| {
        let statement = json!({ "Effect": "Allow", "Action": actions, "Resource": "*" });
        let document = format!(
            "{:#}",
            json!({ "Version": "2012-10-17", "Statement": [statement] })
        );
        let group = |properties| json!({ "type": "aws:SecurityGroup", "properties": properties });
        let tagged = (0..13).map(|n| (format!("tagged{n}"), group(json!({ "tags": tags }))));
        let mut resources = Map::from_iter(tagged);
        resources.insert(
            "replaced".into(),
            group(json!({ "tags": tags, "description": description })),
        );
        let policy = json!({ "type": "aws:IamPolicy", "properties": { "policy": document } });
        resources.insert("policy".into(), policy);
        json!({ "resources": resources })
    };
    let mut actions = Vec::from_iter((0..12).map(|n| format!("s3:GetKind{n}")));
    project.program(program(
        json!({ "team": "data", "old": "1" }),
        "first",
        &actions,
    ));
    project.up();

    actions.push("s3:PutObject".into());
    project.program(program(json!({ "team": "data" }), "second", &actions));
    let preview = project.preview();
    assert_eq!(changes(&preview, "tagged0"), r#"~ tags: { - old: "1" }"#);
    assert_eq!(preview.step("replaced").op, Replace);
    let mut notes = preview.messages("info");
    notes.sort_unstable();
    assert_eq!(
        notes,
        [
            "policy: planned by the provider:\n  policy.Statement[0].Action[12]: added \"s3:PutObject\"",
            "replaced: replacement is forced by description",
        ]
    );

    let group = &project.state()["tagged0"].id;
    let rule = json!({ "GroupId": group, "IpProtocol": "tcp", "FromPort": 22, "ToPort": 22, "CidrIp": "0.0.0.0/0" });
    let added = Moto::shared().call("ec2", "authorize_security_group_ingress", rule);
    added.unwrap();
    let refresh = project.refresh();
    assert_eq!(
        refresh.messages("info"),
        ["tagged0: changed outside Pulumi:\n  ingresses[0]: added"]
    );
}

#[test]
fn a_manifest_that_drifts_names_the_path() {
    let cluster = Kubernetes::start();
    let project = Project::new();
    project.add(&tools::KUBERNETES, &["--include", "kubernetes_manifest"]);
    project.configure("kubernetes", &cluster.settings());
    project.program(
        "resources:
          it:
            type: kubernetes:Manifest
            properties:
              fieldManager: { forceConflicts: true }
              manifest:
                apiVersion: v1
                kind: ConfigMap
                metadata: { name: settings, namespace: default }
                data: { mode: mine }",
    );
    project.up();

    cluster.kubectl(&[
        "patch",
        "configmap/settings",
        "--patch",
        r#"{"data": {"mode": "theirs"}}"#,
    ]);
    let drift = r#"~ object: { ~ data: { ~ mode: "mine" => "theirs" } }"#;
    assert_eq!(changes(&project.refresh(), "it"), drift);
    let up = project.up();
    assert_eq!(changes(&up, "it"), "");
    let note = r#"planned by the provider: object.data.mode: changed to "mine""#;
    assert_eq!(messages(&up, "it", "info"), note);
    assert_eq!(
        cluster.get(&["configmap/settings"]).unwrap()["data"]["mode"],
        "mine"
    );
}
