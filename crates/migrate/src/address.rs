//! Terraform's addresses, and the Pulumi names that stand for them.
//!
//! A resource's name is its address without the type and the word `module`, such as
//! `vpc.private[0]` or `buckets[logs]`. So it depends on no other resource, no two are alike, and an
//! export finds the address again.

use std::fmt;

use ferrospan_terraform::source;
use hcl::eval::{Context, Evaluate};
use hcl::{Expression, TraversalOperator};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde::{Deserialize, Serialize};

/// Pulumi's generators put a name between quotes as it is, so a key keeps only harmless letters.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'/')
    .remove(b':')
    .remove(b'@');

/// What `count` or `for_each` gives an instance.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum Key {
    Index(u64),
    Text(String),
}

/// One instance of a module, a resource or a provider.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Step {
    pub(crate) name: String,
    pub(crate) key: Option<Key>,
}

/// The address of one object.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Address {
    pub(crate) modules: Vec<Step>,
    pub(crate) type_name: String,
    pub(crate) instance: Step,
}

/// The address of one configured provider.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ProviderAddress {
    pub(crate) source: source::Address,
    pub(crate) modules: Vec<Step>,
    pub(crate) alias: Option<Step>,
}

impl Step {
    /// Any name, with `_` for each letter that Terraform does not take.
    pub(crate) fn named(name: &str) -> Self {
        let name = hcl::Identifier::sanitized(name).into_inner();
        Self { name, key: None }
    }

    /// The steps of `a[0].b["c"]`.
    pub(crate) fn parse_all(text: &str) -> Option<Vec<Self>> {
        let Ok(Expression::Traversal(traversal)) = format!("root.{text}").parse() else {
            return None;
        };
        let mut steps = Vec::<Self>::new();
        for operator in traversal.operators {
            let key = match operator {
                TraversalOperator::GetAttr(name) => {
                    steps.push(Self::named(&name));
                    continue;
                }
                TraversalOperator::Index(key) => match key.evaluate(&Context::new()).ok()? {
                    hcl::Value::String(text) => Key::Text(text),
                    number => Key::Index(number.as_u64()?),
                },
                _ => return None,
            };
            steps.last_mut().filter(|it| it.key.is_none())?.key = Some(key);
        }
        Some(steps)
    }

    /// The steps for which [`pulumi_name`] gives `name`, or else one that resembles it.
    pub(crate) fn of_pulumi_name(name: &str) -> Vec<Self> {
        // Every second piece is a key, which is put back as Terraform spells it.
        let pieces = name.split(['[', ']']).enumerate().map(|(place, piece)| {
            let text = percent_decode_str(piece.trim_matches('\'')).decode_utf8_lossy();
            match place % 2 {
                0 => piece.to_owned(),
                _ if is_number(piece) => format!("[{piece}]"),
                _ => format!("[{}]", quoted(&text)),
            }
        });
        let steps = Self::parse_all(&String::from_iter(pieces));
        let steps = steps.filter(|steps| pulumi_name(steps) == name);
        steps.unwrap_or_else(|| vec![Self::named(name)])
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        match &self.key {
            None => Ok(()),
            Some(Key::Index(index)) => write!(f, "[{index}]"),
            Some(Key::Text(text)) => write!(f, "[{}]", quoted(text)),
        }
    }
}

pub(crate) fn pulumi_name<'a>(steps: impl IntoIterator<Item = &'a Step>) -> String {
    let spell = |step: &Step| match &step.key {
        Some(Key::Text(text)) if is_number(text) => format!("{}['{text}']", step.name),
        Some(Key::Text(text)) => format!("{}[{}]", step.name, utf8_percent_encode(text, ESCAPED)),
        _ => step.to_string(),
    };
    Vec::from_iter(steps.into_iter().map(spell)).join(".")
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|it| it.is_ascii_digit())
}

/// The modules at the start of `steps`, as in `module.a.module.b[0]`, and the steps after them.
pub(crate) fn split_modules(mut steps: &[Step]) -> (Vec<Step>, &[Step]) {
    let mut modules = Vec::new();
    while let [word, module, rest @ ..] = steps
        && word.name == "module"
    {
        modules.push(module.clone());
        steps = rest;
    }
    (modules, steps)
}

/// What stands before the address of anything inside these modules.
pub(crate) fn prefix(modules: impl IntoIterator<Item: fmt::Display>) -> String {
    modules
        .into_iter()
        .map(|it| format!("module.{it}."))
        .collect()
}

impl Address {
    /// The address of its `resource` block, which has no keys. A state's dependencies are of this form.
    pub(crate) fn block(&self) -> String {
        let modules = prefix(self.modules.iter().map(|it| &it.name));
        format!("{modules}{}.{}", self.type_name, self.instance.name)
    }

    pub(crate) fn pulumi_name(&self) -> String {
        pulumi_name(self.modules.iter().chain([&self.instance]))
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}{}.{}",
            prefix(&self.modules),
            self.type_name,
            self.instance
        )
    }
}

impl ProviderAddress {
    /// Reads `module.a.provider["host/namespace/name"].alias`, or Terraform 0.12's `provider.name.alias`.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let steps = Step::parse_all(text)?;
        let (modules, rest) = split_modules(&steps);
        let (source, alias) = match rest {
            [
                Step {
                    key: Some(Key::Text(source)),
                    ..
                },
                alias @ ..,
            ]
            | [_, Step { name: source, .. }, alias @ ..] => (source, alias),
            _ => return None,
        };
        Some(Self {
            source: source.parse().ok()?,
            alias: alias.first().cloned(),
            modules,
        })
    }

    /// The provider that [`steps`](Self::steps) would give the Pulumi name `name`.
    pub(crate) fn of_pulumi_name(source: source::Address, name: &str) -> Self {
        let steps = Step::of_pulumi_name(name);
        let (modules, alias) = match steps.as_slice() {
            [modules @ .., own, alias] if own.name == source.name() => {
                (modules, Some(alias.clone()))
            }
            [modules @ .., own] if own.name == source.name() && !modules.is_empty() => {
                (modules, None)
            }
            _ => (&[][..], Some(Step::named(name))),
        };
        Self {
            modules: modules.to_vec(),
            source,
            alias,
        }
    }

    /// Whether it is the one that Pulumi calls the default provider.
    pub(crate) fn is_default(&self) -> bool {
        self.modules.is_empty() && self.alias.is_none()
    }

    /// The parts of its Pulumi name, such as `aws.west`.
    pub(crate) fn steps(&self) -> Vec<Step> {
        let own = [Step::named(self.source.name())]
            .into_iter()
            .chain(self.alias.clone());
        self.modules.iter().cloned().chain(own).collect()
    }
}

impl fmt::Display for ProviderAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}provider[\"{}\"]", prefix(&self.modules), self.source)?;
        self.alias
            .iter()
            .try_for_each(|alias| write!(f, ".{alias}"))
    }
}

/// Whether HCL reads `text` as a name.
pub(crate) fn is_word(text: &str) -> bool {
    ferrospan_property::Token::is_name(text) && !["true", "false", "null", "for"].contains(&text)
}

/// `text` as an HCL string that is no template.
pub(crate) fn quoted(text: &str) -> String {
    let mut out = String::from('"');
    let mut letters = text.chars().peekable();
    while let Some(letter) = letters.next() {
        let opens_template = matches!(letter, '$' | '%') && letters.peek() == Some(&'{');
        match letter {
            '"' | '\\' => out.extend(['\\', letter]),
            '\n' => out.push_str("\\n"),
            _ if letter.is_control() || opens_template => {
                out += &format!("\\u{:04x}", u32::from(letter))
            }
            _ => out.push(letter),
        }
    }
    out + "\""
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_gives_its_address_back() {
        for (address, name) in [
            ("x_y.main", "main"),
            ("module.vpc.x_y.private[0]", "vpc.private[0]"),
            (
                r#"module.a["eu-1"].module.b.x_y.c["0"]"#,
                "a[eu-1].b.c['0']",
            ),
            (r#"x_y.null["true"]"#, "null[true]"),
            (r#"x_y.z["a.b \"é\"]\n"]"#, "z[a.b%20%22%C3%A9%22%5D%0A]"),
        ] {
            let steps = Step::parse_all(address).unwrap();
            let (modules, rest) = split_modules(&steps);
            let parsed = Address {
                modules,
                type_name: rest[0].name.clone(),
                instance: rest[1].clone(),
            };
            assert_eq!(
                (&*parsed.to_string(), &*parsed.pulumi_name()),
                (address, name)
            );
            assert_eq!(
                Step::of_pulumi_name(name),
                [parsed.modules, vec![parsed.instance]].concat()
            );
        }
        assert_eq!(
            Step::of_pulumi_name("1 web/site"),
            [Step::named("_1_web_site")]
        );
    }

    #[test]
    fn a_providers_name_gives_its_address_back() {
        for (address, name) in [
            (r#"provider["a.test/b/aws"].west"#, "aws.west"),
            (
                r#"provider["a.test/b/aws"].by_region["eu"]"#,
                "aws.by_region[eu]",
            ),
            (r#"module.net.provider["a.test/b/aws"]"#, "net.aws"),
        ] {
            let parsed = ProviderAddress::parse(address).unwrap();
            assert_eq!(pulumi_name(&parsed.steps()), name);
            assert_eq!(
                ProviderAddress::of_pulumi_name(parsed.source, name).to_string(),
                address
            );
        }
        let legacy = ProviderAddress::parse("provider.aws.west").unwrap();
        assert_eq!(
            (legacy.source.namespace(), &*pulumi_name(&legacy.steps())),
            ("hashicorp", "aws.west")
        );
    }
}
