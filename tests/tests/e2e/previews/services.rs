//! Previews and refreshes of real providers: aws against moto, and postgresql.

use ferrospan_tests::Op::Update;
use ferrospan_tests::{Moto, Postgres, Project, tools};
use serde_json::json;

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
        "planned by the provider: createDatabase: true => false"
    );
    let granted = server.query("SELECT rolcreatedb FROM pg_roles WHERE rolname = 'app'");
    assert_eq!(granted, ["f"]);
}
