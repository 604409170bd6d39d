//! Objects made through AWS's API, on moto.

use std::collections::BTreeMap;

use ferrospan_tests::{is_conformance_run, without_members};
use serde_json::{Value, json};

use super::Imported;
use crate::aws::{TRUST, aws, project};

const TYPES: &str = "aws_vpc,aws_subnet,aws_security_group,aws_route_table,aws_nat_gateway,\
    aws_dynamodb_table,aws_s3_bucket,aws_s3_bucket_lifecycle_configuration,aws_iam_role,aws_ssm_parameter";

/// The name of every object, or its `Name` tag.
const NAME: &str = "found-by-import";

/// Members that differ between two equal objects.
const INCIDENTAL: [&str; 20] = [
    "ResponseMetadata",
    "VpcId",
    "AssociationId",
    "SubnetId",
    "SubnetArn",
    "GroupId",
    "SecurityGroupArn",
    "RouteTableId",
    "NatGatewayId",
    "NetworkInterfaceId",
    "RoleId",
    "TableId",
    "CreateTime",
    "CreateDate",
    "CreationDateTime",
    "LastModifiedDate",
    "LastUpdateToPayPerRequestDateTime",
    "PublicIp",
    "PrivateIp",
    "AllocationId",
];

/// Creating an object waits for AWS to settle, for a minute or more, so only a conformance run does.
#[test]
fn conformance_of_imported_code() {
    let [vpc, subnet, group, nat, routes] = network();
    storage();
    let project = project(TYPES);
    let imported = Imported::new(
        &project,
        &[
            ("aws:Vpc", "vpc", &vpc),
            ("aws:Subnet", "subnet", &subnet),
            ("aws:SecurityGroup", "group", &group),
            ("aws:NatGateway", "nat", &nat),
            ("aws:RouteTable", "routes", &routes),
            ("aws:DynamodbTable", "table", NAME),
            ("aws:S3Bucket", "bucket", NAME),
            ("aws:S3BucketLifecycleConfiguration", "expiry", NAME),
            ("aws:IamRole", "role", NAME),
            ("aws:SsmParameter", "parameter", NAME),
        ],
    );
    for (name, pointer, expected) in [
        ("vpc", "/cidrBlock", json!("10.7.0.0/16")),
        ("subnet", "/cidrBlock", json!("10.7.1.0/24")),
        ("group", "/ingresses/0/fromPort", json!(22)),
        ("routes", "/routes/0/cidrBlock", json!("0.0.0.0/0")),
        ("nat", "/subnetId", json!("${subnet.id}")),
        ("table", "/hashKey", json!("user")),
        ("expiry", "/rules/0/expirations/0/days", json!(60)),
    ] {
        let found = imported.properties(name).pointer(pointer);
        assert_eq!(found, Some(&expected), "{name}");
    }
    assert_eq!(imported.filler(), [""; 0]);
    imported.assert_secret("parameter", "value");
    imported.assert_previews(&[]);
    if is_conformance_run() {
        imported.assert_makes_equal(objects);
    }
}

/// Makes a tagged EC2 object, and returns its ID.
fn create(operation: &str, parameters: Value, pointer: &str) -> String {
    let reply = aws("ec2", operation, parameters).unwrap();
    let id = reply.pointer(pointer).unwrap().as_str().unwrap();
    let tags = json!({ "Resources": [id], "Tags": [{ "Key": "Name", "Value": NAME }] });
    aws("ec2", "create_tags", tags).unwrap();
    id.to_owned()
}

fn network() -> [String; 5] {
    let vpc = create(
        "create_vpc",
        json!({ "CidrBlock": "10.7.0.0/16" }),
        "/Vpc/VpcId",
    );
    let subnet =
        json!({ "VpcId": vpc, "CidrBlock": "10.7.1.0/24", "AvailabilityZone": "us-east-1c" });
    let subnet = create("create_subnet", subnet, "/Subnet/SubnetId");
    let group = json!({ "VpcId": vpc, "GroupName": NAME, "Description": "Found" });
    let group = create("create_security_group", group, "/GroupId");
    let rule = json!({ "GroupId": group, "IpProtocol": "tcp", "FromPort": 22, "ToPort": 22, "CidrIp": "10.0.0.0/8" });
    aws("ec2", "authorize_security_group_ingress", rule).unwrap();
    let nat = json!({ "SubnetId": subnet, "ConnectivityType": "private" });
    let nat = create("create_nat_gateway", nat, "/NatGateway/NatGatewayId");
    let routes = create(
        "create_route_table",
        json!({ "VpcId": vpc }),
        "/RouteTable/RouteTableId",
    );
    let route =
        json!({ "RouteTableId": routes, "DestinationCidrBlock": "0.0.0.0/0", "NatGatewayId": nat });
    aws("ec2", "create_route", route).unwrap();
    [vpc, subnet, group, nat, routes]
}

fn storage() {
    let table = json!({
        "TableName": NAME,
        "BillingMode": "PAY_PER_REQUEST",
        "AttributeDefinitions": [{ "AttributeName": "user", "AttributeType": "S" }],
        "KeySchema": [{ "AttributeName": "user", "KeyType": "HASH" }],
    });
    let rule = json!({ "ID": "old", "Status": "Enabled", "Filter": { "Prefix": "logs/" }, "Expiration": { "Days": 60 } });
    let expiry = json!({ "Bucket": NAME, "LifecycleConfiguration": { "Rules": [rule] } });
    let role =
        json!({ "RoleName": NAME, "AssumeRolePolicyDocument": TRUST, "Description": "Found" });
    let parameter = json!({ "Name": NAME, "Type": "SecureString", "Value": "hunter2" });
    for (service, operation, parameters) in [
        ("dynamodb", "create_table", table),
        ("s3", "create_bucket", json!({ "Bucket": NAME })),
        ("s3", "put_bucket_lifecycle_configuration", expiry),
        ("iam", "create_role", role),
        ("ssm", "put_parameter", parameter),
    ] {
        aws(service, operation, parameters).unwrap();
    }
}

fn objects() -> BTreeMap<String, Value> {
    let tagged = json!({ "Name": "tag:Name", "Values": [NAME] });
    let available = json!({ "Name": "state", "Values": ["available"] });
    let (filters, bucket) = (json!({ "Filters": [tagged] }), json!({ "Bucket": NAME }));
    let questions = [
        ("ec2", "describe_vpcs", filters.clone()),
        ("ec2", "describe_subnets", filters.clone()),
        ("ec2", "describe_security_groups", filters.clone()),
        ("ec2", "describe_route_tables", filters),
        (
            "ec2",
            "describe_nat_gateways",
            json!({ "Filters": [tagged, available] }),
        ),
        ("dynamodb", "describe_table", json!({ "TableName": NAME })),
        ("s3", "get_bucket_acl", bucket.clone()),
        ("s3", "get_bucket_lifecycle_configuration", bucket),
        ("iam", "get_role", json!({ "RoleName": NAME })),
        (
            "ssm",
            "get_parameter",
            json!({ "Name": NAME, "WithDecryption": true }),
        ),
    ];
    let answer = |(service, operation, parameters): (&str, &str, Value)| {
        let reply = aws(service, operation, parameters).ok()?;
        Some((operation.to_owned(), without_members(reply, &INCIDENTAL)))
    };
    questions.into_iter().filter_map(answer).collect()
}
