//! Strings that are not UTF-8.

use ferrospan_tests::Op::Update;
use ferrospan_tests::{Fixture, Moto, Plugin, Project, tools};
use serde_json::json;

use super::declare_things;

/// The fixture fails any read, update or delete for which it does not get the very same bytes.
#[test]
fn bytes_reach_the_provider_again_from_wherever_it_put_them() {
    let mut project = Project::with(Plugin::DropIn);
    project.add(&tools::RAW_FIXTURE, &[]);
    declare_things(&project, &["binary"], &json!({ "items": [], "rules": [] }));
    assert_eq!(project.up().messages("warning"), [""; 0]);
    project.refresh().assert_no_changes();

    project.switch_to(Plugin::Go);
    project.preview().assert_no_changes();

    project.switch_to(Plugin::DropIn);
    declare_things(&project, &["binary"], &json!({ "note": "new" }));
    project.up().assert_changes(&[("binary", Update)]);
    project.destroy();
    assert_eq!(Fixture::of(&project).ids("raw_thing"), [""; 0]);
}

#[test]
fn an_instance_whose_user_data_is_gzip_goes_through_its_life() {
    const GZIPPED_SCRIPT: &str = "H4sIAAAAAAACA1NW1E/KzNMvzuBKTc7IV8hIzcnJ5wIAedQ/FxUAAAA=";

    let moto = Moto::shared();
    let mut project = Project::new();
    let settings = moto.attach(&mut project);
    project.add(&tools::AWS, &["--include", "aws_instance"]);
    project.configure("aws", &settings);
    let image = json!({ "Name": "gzip", "RootDeviceName": "/dev/sda1" });
    let image = moto.call("ec2", "register_image", image).unwrap();
    let declare = |stage: &str| {
        project.program(
            json!({ "resources": { "web": { "type": "aws:Instance", "properties": {
                "ami": image["ImageId"],
                "instanceType": "t3.micro",
                "userData": GZIPPED_SCRIPT,
                "tags": { "stage": stage },
            }}}}),
        );
    };
    declare("first");
    project.up();
    let id = project.state()["web"].id.clone();
    // No preview is empty, in OpenTofu either: the provider always plans a new public address.
    project.refresh().assert_no_changes();

    declare("second");
    let update = project.up();
    let diff = update.step("web").diff();
    assert_eq!(diff, [("tags.stage", "update")]);
    let query = json!({ "InstanceId": id, "Attribute": "userData" });
    let found = moto.call("ec2", "describe_instance_attribute", query);
    assert_eq!(found.unwrap()["UserData"]["Value"], GZIPPED_SCRIPT);

    project.destroy();
    let found = moto.call("ec2", "describe_instances", json!({ "InstanceIds": [id] }));
    let instance = &found.unwrap()["Reservations"][0]["Instances"][0];
    assert_eq!(instance["State"]["Name"], "terminated");
}
