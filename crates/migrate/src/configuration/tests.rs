use ferrospan_bridge::{Arguments, Given};

use super::*;

fn read(files: &[(&str, &str)]) -> Result<Configuration> {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let file = folder.path().join(name);
        fs_err::create_dir_all(file.parent().unwrap()).unwrap();
        fs_err::write(file, text).unwrap();
    }
    Configuration::read(&Folder::new(folder.path()))
}

/// Each argument, with its literal, or `=` for a constant, `?` for an expression.
fn outline(arguments: &Arguments) -> String {
    let each =
        arguments.iter().map(
            |(name, argument)| match (&argument.given, &argument.members) {
                (Given::Literal(value), _) => format!("{name}:{}", value.to_json().unwrap()),
                (Given::Constant, _) => format!("{name}="),
                (Given::Blocks, Some(members)) => format!("{name}{{{}}}", outline(members)),
                (_, Some(members)) => format!("{name}?{{{}}}", outline(members)),
                _ => format!("{name}?"),
            },
        );
    Vec::from_iter(each).join(" ")
}

#[test]
fn a_module_sets_only_what_its_caller_leaves_filled() {
    let module = r#"
        variable "size" { default = null }
        variable "note" { default = null }
        variable "zone" { default = null }
        variable "rules" { default = [] }
        variable "kept" {
          default  = "x"
          nullable = false
        }
        locals {
          late  = local.early
          early = var.size
        }
        resource "a_b" "this" {
          count = 1
          size  = local.late
          note  = var.note
          zone  = var.zone
          kept  = var.kept
          arn   = provider::a::parse(a_c.other.arn)
          dynamic "rule" {
            for_each = var.rules
            content { port = rule.value }
          }
          dynamic "route" {
            for_each = toset(var.rules)
            content { kind = "static" }
          }
          item { name = "one" }
          item { mode = var.zone }
          only { name = "one" }
        }"#;
    let root = "variable \"zone\" { default = null }\nmodule \"m\" {\nsource = \"./m\"\nnote = \"n\"\nzone = var.zone\nkept = null\n}";
    let configuration = read(&[("main.tf", root), ("m/main.tf", module)]).unwrap();
    assert_eq!(
        outline(
            &configuration.resources["module.m.a_b.this"]
                .configured
                .arguments
        ),
        r#"arn? item{mode? name=} kept= note= only:[{"name":"one"}] route?{kind=} zone?"#
    );
}

#[test]
fn every_syntax_and_way_of_saving_says_the_same() {
    let native = r#"resource "a_b" "c" {
      note = "$${kept} \\ é"
      other = "${a_b.d.id}"
      outer {
        dynamic "inner" {
          for_each = a_b.d.list
          content { port = inner.value }
        }
      }
      lifecycle {
        prevent_destroy = true
        ignore_changes  = [tags["a.b"], rule.0.port]
      }
    }"#;
    let json = r#"{"resource": {"a_b": {"c": {"//": "why", "note": "$${kept} \\ é", "other": "${a_b.d.id}",
        "outer": {"dynamic": {"inner": {"for_each": "${a_b.d.list}", "content": {"port": "${inner.value}"}}}},
        "lifecycle": {"prevent_destroy": true, "ignore_changes": ["tags[\"a.b\"]", "rule[0].port"]}}}}}"#;
    let windows = format!("\u{feff}{}", native.replace('\n', "\r\n"));
    let stale = r#"resource "a_b" "c" { note = "old" }"#;
    for files in [
        &[("main.tf", native)][..],
        &[("main.tf.json", json)],
        &[("main.tf", &windows)],
        &[
            ("main.tofu", native),
            ("main.tf", stale),
            (".#main.tf", "{"),
        ],
        &[("main.tf", stale), ("a_override.tf", native)],
    ] {
        let block = &read(files).unwrap().resources["a_b.c"];
        let ignored = Vec::from_iter(
            block
                .configured
                .ignore_changes
                .iter()
                .map(|it| it.to_string()),
        );
        assert_eq!(ignored, [r#"tags["a.b"]"#, "rule[0].port"], "{files:?}");
        assert!(block.prevent_destroy);
        let expected = r#"note:"${kept} \\ é" other? outer{inner?{port?}}"#;
        assert_eq!(outline(&block.configured.arguments), expected, "{files:?}");
    }
}

#[test]
fn a_providers_settings_are_known_as_far_as_they_are_constant() {
    let text = r#"
        terraform {
          required_providers {
            cloud = { source = "acme/aws", configuration_aliases = [cloud.west] }
          }
        }
        variable "profile" { default = "may be overridden" }
        locals { team = "data" }
        provider "cloud" {
          alias   = "west"
          profile = var.profile
          default_tags { tags = { team = local.team } }
        }"#;
    let configuration = read(&[("main.tf", text)]).unwrap();
    let address = ProviderAddress::parse(r#"provider["a.test/acme/aws"].west"#).unwrap();
    let settings = configuration.provider(&address).unwrap().iter();
    let settings = settings
        .map(|(name, it)| format!("{name} {:?}", it.as_ref().map(|it| it.to_json().unwrap())));
    assert_eq!(
        Vec::from_iter(settings),
        [
            r#"default_tags Some("[{\"tags\":{\"team\":\"data\"}}]")"#,
            "profile None"
        ]
    );
}

#[test]
fn an_error_gives_its_place_and_quotes_nothing() {
    let error = read(&[("main.tf", "locals {\n  password = \"hunter2\" oops\n}")])
        .unwrap_err()
        .to_string();
    assert!(
        error.contains("main.tf:2") && !error.contains("hunter2"),
        "{error}"
    );
    let endless = read(&[("main.tf", "module \"m\" { source = \"./\" }")]).unwrap_err();
    assert!(endless.message().contains("without end"), "{endless}");
}
