//! Holds `proto/` to the descriptors that are compiled into upstream's Go bindings.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use protox::prost_reflect::prost::Message;
use protox::prost_reflect::prost_types::{
    DescriptorProto, EnumDescriptorProto, FieldDescriptorProto, FileDescriptorProto,
    FileDescriptorSet, MethodDescriptorProto,
};
use xtask::workspace_root;

use super::{SOURCES, descriptors};

/// Terraform's calls for actions and state stores, which Ferrospan never makes.
const OMITTED_CALLS: &[&str] = &[
    "ConfigureStateStore",
    "DeleteState",
    "GetStates",
    "InvokeAction",
    "LockState",
    "PlanAction",
    "ReadStateBytes",
    "UnlockState",
    "ValidateActionConfig",
    "ValidateStateStoreConfig",
    "WriteStateBytes",
];

/// Messages, enums and services by full name, each with one line of text per member.
type Declarations = BTreeMap<String, BTreeSet<String>>;

#[test]
fn our_protocols_match_upstream() {
    let ours = descriptors(&workspace_root().join(SOURCES)).expect("proto/ compiles");
    let theirs = upstream();
    let mut problems = differences(&declarations(&ours.file), &declarations(&theirs.file));

    // No call refers to Pulumi's error details and callback payloads, so only a whole file shows
    // that one is missing.
    let mirrored = theirs.file.iter().filter(|file| {
        file.name().starts_with("pulumi/") && ours.file.iter().any(|it| it.name == file.name)
    });
    let declared = declarations(&ours.file);
    let required = declarations(mirrored);
    assert!(required.contains_key("message pulumirpc.ErrorResourceInitFailed"));
    let missing = required.keys().filter(|name| !declared.contains_key(*name));
    problems.extend(missing.map(|name| format!("{name}: only upstream has it")));

    assert!(problems.is_empty(), "{}", problems.join("\n"));
}

#[test]
fn every_kind_of_difference_is_noticed() {
    const ORIGINAL: &str = r#"
        syntax = "proto3";
        package example;
        service Service {
          rpc Get(Outer) returns (Outer);
          rpc Put(Outer.Inner) returns (Outer.Inner);
        }
        message Outer {
          string name = 1;
          optional bool flag = 2;
          repeated int64 counts = 3;
          map<string, bytes> sums = 4;
          oneof choice { Inner inner = 5; Kind kind = 6; }
          message Inner { double size = 1; }
          enum Kind { FIRST = 0; SECOND = 1; }
        }"#;
    let original = compile(ORIGINAL);
    assert_eq!(differences(&original, &original), [""; 0]);

    for (from, to) in [
        ("package example", "package sample"),
        ("string name", "string title"),
        ("string name", "bytes name"),
        ("name = 1", "name = 9"),
        ("string name = 1;", ""),
        ("string name = 1;", "string name = 1; string extra = 9;"),
        ("optional bool", "bool"),
        ("repeated int64", "int64"),
        ("<string, bytes>", "<string, string>"),
        ("oneof choice", "oneof pick"),
        ("Kind kind = 6; }", "} Kind kind = 6;"),
        ("Inner inner", "Outer inner"),
        ("double size", "float size"),
        ("SECOND = 1", "SECOND = 2"),
        ("SECOND = 1;", ""),
        ("rpc Get(Outer) returns (Outer);", ""),
        ("Get(Outer)", "Get(Outer.Inner)"),
        ("Get(Outer)", "Get(stream Outer)"),
        ("returns (Outer)", "returns (stream Outer)"),
    ] {
        let edited = compile(&ORIGINAL.replace(from, to));
        assert!(
            !differences(&edited, &original).is_empty(),
            "changing `{from}` to `{to}` went unnoticed",
        );
    }
}

fn upstream() -> FileDescriptorSet {
    let output = Command::new("go")
        .args(["run", "."])
        .current_dir(workspace_root().join("tests/descriptors"))
        .output()
        .expect("this test needs Go on PATH");
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "tests/descriptors: {stderr}");
    FileDescriptorSet::decode(&*output.stdout).expect("tests/descriptors prints descriptors")
}

fn compile(source: &str) -> Declarations {
    let folder = tempfile::tempdir().unwrap();
    fs_err::write(folder.path().join("example.proto"), source).unwrap();
    declarations(&descriptors(folder.path()).unwrap().file)
}

/// Lists how each of our declarations departs from upstream's of the same name.
fn differences(ours: &Declarations, theirs: &Declarations) -> Vec<String> {
    let mut problems = Vec::new();
    for (name, our_members) in ours {
        let Some(their_members) = theirs.get(name) else {
            problems.push(format!("{name}: only we have it"));
            continue;
        };
        for member in our_members.difference(their_members) {
            problems.push(format!("{name}: only we have `{member}`"));
        }
        for member in their_members.difference(our_members) {
            problems.push(format!("{name}: only upstream has `{member}`"));
        }
    }
    problems
}

fn declarations<'a>(files: impl IntoIterator<Item = &'a FileDescriptorProto>) -> Declarations {
    let mut all = Declarations::new();
    for file in files {
        let package = file.package();
        add_types(&mut all, package, &file.message_type, &file.enum_type);
        for service in &file.service {
            let calls = service.method.iter().filter(|call| {
                !(package.starts_with("tfplugin") && OMITTED_CALLS.contains(&call.name()))
            });
            let name = format!("service {package}.{}", service.name());
            all.insert(name, calls.map(describe_call).collect());
        }
    }
    all
}

/// A map's key and value are the fields of a nested message, and so are covered too.
fn add_types(
    all: &mut Declarations,
    scope: &str,
    messages: &[DescriptorProto],
    enums: &[EnumDescriptorProto],
) {
    for message in messages {
        let name = format!("{scope}.{}", message.name());
        let fields = message.field.iter().map(|it| describe_field(message, it));
        all.insert(format!("message {name}"), fields.collect());
        add_types(all, &name, &message.nested_type, &message.enum_type);
    }
    for enumeration in enums {
        let values = enumeration.value.iter();
        let values = values.map(|it| format!("{} = {}", it.name(), it.number()));
        all.insert(
            format!("enum {scope}.{}", enumeration.name()),
            values.collect(),
        );
    }
}

fn describe_field(message: &DescriptorProto, field: &FieldDescriptorProto) -> String {
    let presence = match field.oneof_index {
        _ if field.proto3_optional() => ", with presence".to_owned(),
        Some(index) => format!(", in oneof {}", message.oneof_decl[index as usize].name()),
        None => String::new(),
    };
    format!(
        "{} = {}: {:?} {:?}{}{presence}",
        field.name(),
        field.number(),
        field.label(),
        field.r#type(),
        field.type_name(),
    )
}

fn describe_call(call: &MethodDescriptorProto) -> String {
    let stream = |streaming| if streaming { "stream " } else { "" };
    format!(
        "{}({}{}) returns ({}{})",
        call.name(),
        stream(call.client_streaming()),
        call.input_type(),
        stream(call.server_streaming()),
        call.output_type(),
    )
}
