//! The blocks of one module, from all its files. No error quotes a line, which may hold a secret.

use std::collections::BTreeSet;
use std::path::Path;

use ferrospan_provider::{Error, Result};
use hcl::{Attribute, Block, Body, Expression, ObjectKey, Structure, TemplateExpr};
use serde_json::Value as Json;

/// Each of Terraform's endings, and the one of OpenTofu's that takes its place.
const ENDINGS: [(&str, &str); 2] = [(".tf", ".tofu"), (".tf.json", ".tofu.json")];

pub(super) fn read(folder: &Path) -> Result<Vec<Block>> {
    let mut names = BTreeSet::new();
    for entry in fs_err::read_dir(folder)? {
        names.extend(entry?.file_name().into_string());
    }
    let (mut blocks, mut overrides) = (Vec::new(), Vec::new());
    for name in names.iter().filter(|it| !it.starts_with('.')) {
        let stem = ENDINGS.iter().find_map(|(usual, own)| {
            let usual = name
                .strip_suffix(usual)
                .filter(|it| !names.contains(&format!("{it}{own}")));
            usual.or(name.strip_suffix(own))
        });
        match stem {
            Some(stem) if stem == "override" || stem.ends_with("_override") => {
                overrides.extend(read_file(&folder.join(name))?.into_blocks());
            }
            Some(_) => blocks.extend(read_file(&folder.join(name))?.into_blocks()),
            None => {}
        }
    }
    overrides
        .into_iter()
        .for_each(|it| apply_override(&mut blocks, it));
    Ok(blocks)
}

fn read_file(file: &Path) -> Result<Body> {
    let bytes = fs_err::read(file)?;
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    let parsed = match file.extension().is_some_and(|it| it == "json") {
        true => serde_json::from_str(&text)
            .map(|json| body(&json, top_level_labels))
            .map_err(|it| it.line()),
        false => hcl::parse(&text).map_err(|error| match error {
            hcl::Error::Parse(error) => error.location().line(),
            _ => 1,
        }),
    };
    parsed.map_err(|line| {
        Error::invalid_argument(format!(
            "cannot read {}:{line}. Correct it, or leave the configuration out by giving the state as `-`",
            file.display()
        ))
    })
}

/// An override replaces each attribute and each kind of nested block that it has.
fn apply_override(blocks: &mut Vec<Block>, new: Block) {
    let is_same = |it: &&mut Block| {
        (&it.identifier, &it.labels) == (&new.identifier, &new.labels)
            && attribute(&it.body, "alias") == attribute(&new.body, "alias")
    };
    // Of two locals with one name, the later counts anyway.
    let Some(old) = blocks
        .iter_mut()
        .find(is_same)
        .filter(|it| it.identifier() != "locals")
    else {
        return blocks.push(new);
    };
    let name = |structure: &Structure| match structure {
        Structure::Attribute(it) => it.key().to_owned(),
        Structure::Block(it) => member_name(it).to_owned(),
    };
    let replaced = BTreeSet::from_iter(new.body.iter().map(name));
    old.body
        .0
        .retain(|it| name(it) == "lifecycle" || !replaced.contains(&name(it)));
    old.body.extend(new.body);
}

/// The expression of the last attribute called `name`.
pub(super) fn attribute<'a>(body: &'a Body, name: &str) -> Option<&'a Expression> {
    body.attributes()
        .rfind(|it| it.key() == name)
        .map(Attribute::expr)
}

/// The member of the schema that a nested block sets, be it dynamic or not.
pub(super) fn member_name(block: &Block) -> &str {
    match (block.identifier(), block.labels()) {
        ("dynamic", [name]) => name.as_str(),
        (name, _) => name,
    }
}

/// In JSON, only its name tells a block from an attribute. This gives a block's count of labels.
type Labels = fn(&str, &Json) -> Option<usize>;

fn top_level_labels(name: &str, _: &Json) -> Option<usize> {
    match name {
        "resource" => Some(2),
        "module" | "variable" | "provider" => Some(1),
        "locals" | "terraform" => Some(0),
        _ => None,
    }
}

/// Any other block reads as an attribute, which says as much unless a dynamic block is inside it.
fn nested_labels(name: &str, json: &Json) -> Option<usize> {
    match name {
        "dynamic" | "provisioner" if !json.is_string() => Some(1),
        "lifecycle" | "required_providers" if !json.is_string() => Some(0),
        _ => has_dynamic_block(json).then_some(0),
    }
}

fn has_dynamic_block(json: &Json) -> bool {
    match json {
        Json::Array(items) => items.iter().any(has_dynamic_block),
        Json::Object(members) => {
            members
                .get("dynamic")
                .is_some_and(|it| it.is_object() || it.is_array())
                || members.values().any(has_dynamic_block)
        }
        _ => false,
    }
}

fn body(json: &Json, labels: Labels) -> Body {
    let mut body = Body::default();
    for (name, json) in json
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(name, _)| *name != "//")
    {
        match labels(name, json) {
            Some(count) => add_blocks(&mut body, Block::new(&**name), count, json),
            None => body
                .0
                .push(Attribute::new(&**name, expression(json)).into()),
        }
    }
    body
}

fn add_blocks(outer: &mut Body, mut block: Block, labels: usize, json: &Json) {
    match json {
        Json::Array(items) => items
            .iter()
            .for_each(|it| add_blocks(outer, block.clone(), labels, it)),
        Json::Object(members) if labels > 0 => {
            for (label, json) in members {
                let mut block = block.clone();
                block.labels.push(label.clone().into());
                add_blocks(outer, block, labels - 1, json);
            }
        }
        _ => {
            block.body = body(json, nested_labels);
            outer.0.push(block.into());
        }
    }
}

fn expression(json: &Json) -> Expression {
    match json {
        Json::String(text) => template(text),
        Json::Array(items) => items.iter().map(expression).collect(),
        Json::Object(members) => {
            let member =
                |(key, it): (&String, _)| (ObjectKey::Expression(template(key)), expression(it));
            Expression::Object(members.iter().map(member).collect())
        }
        plain => hcl::to_expression(plain).unwrap_or(Expression::Null),
    }
}

fn template(text: &str) -> Expression {
    match text.contains("${") || text.contains("%{") {
        true => TemplateExpr::QuotedString(text.to_owned()).into(),
        false => text.into(),
    }
}
