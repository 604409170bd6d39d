//! Whether a plan respects the configuration. A provider may fill in computed attributes, and may
//! keep a prior value that it deems equivalent to the configured one. It may do nothing else.
//! The rules are OpenTofu's, but for how a dynamic value is typed.

use super::propose::unknown_members;
use super::violation::Violation;
use crate::{Block, Body, Member, Nested, Path, Step, Value};

/// The prior, configured and planned values at one place.
#[derive(Clone, Copy)]
pub(super) struct Versions<'a> {
    pub(super) prior: &'a Value,
    pub(super) config: &'a Value,
    pub(super) planned: &'a Value,
}

pub(super) fn violations(block: &Block, values: Versions) -> Vec<Violation> {
    let mut checker = Checker::default();
    checker.object(block, values, &Path::default());
    checker.violations
}

#[derive(Default)]
struct Checker {
    violations: Vec<Violation>,
}

impl Checker {
    fn object(&mut self, block: &Block, values: Versions, path: &Path) {
        match (values.config, values.planned) {
            (config, planned) if config.is_like(planned) => {}
            (Value::Object(_), Value::Object(_)) => {
                for (name, member) in &block.members {
                    let path = path.join(Step::Attribute(name.clone()));
                    self.member(member, values.member(name), &path);
                }
            }
            (Value::Unknown, Value::Object(_)) => {
                let config = &unknown_members(block);
                self.object(block, Versions { config, ..values }, path);
            }
            _ => self.report(values, path),
        }
    }

    fn member(&mut self, member: &Member, values: Versions, path: &Path) {
        let Versions {
            prior,
            config,
            planned,
        } = values;
        let keeps_prior = || planned.is_like(prior) && !prior.is_null() && !config.is_null();
        let is_providers_choice = member.computed && (config.is_null() || !member.optional);
        match &member.body {
            _ if planned.is_like(config) => {}
            // Blocks in a set cannot be paired, and OpenTofu does not even count them.
            Body::Blocks(_) if matches!((config, planned), (Value::Set(_), Value::Set(_))) => {
                if planned.elements().is_some_and(has_unknown)
                    && !config.elements().is_some_and(has_unknown)
                {
                    self.report(values, path);
                }
            }
            Body::Blocks(nested) => self.nested(nested, values, path),
            _ if member.write_only || is_providers_choice || keeps_prior() => {}
            Body::Attributes(nested) => self.nested(nested, values, path),
            Body::Leaf(_) => self.report(values, path),
        }
    }

    fn nested(&mut self, Nested { block, .. }: &Nested, values: Versions, path: &Path) {
        match (values.config, values.planned) {
            (Value::List(configs), Value::List(plans)) if configs.len() == plans.len() => {
                for index in 0..configs.len() {
                    self.object(block, values.element(index), &path.join(Step::Index(index)));
                }
            }
            (Value::Map(configs), Value::Map(plans)) if configs.keys().eq(plans.keys()) => {
                for key in configs.keys() {
                    self.object(
                        block,
                        values.member(key),
                        &path.join(Step::Key(key.clone())),
                    );
                }
            }
            (Value::Set(configs), Value::Set(plans))
                if least_count(configs) <= plans.len() && least_count(plans) <= configs.len() => {}
            _ => self.object(block, values, path),
        }
    }

    fn report(&mut self, values: Versions, path: &Path) {
        let problem = if values.config.is_null() {
            "It planned a value that is neither configured nor computed"
        } else {
            "It planned something other than what is configured"
        };
        self.violations.push(Violation::new(path, problem));
    }
}

fn has_unknown(elements: &[Value]) -> bool {
    elements.iter().any(Value::is_unknown)
}

/// The elements of a set that hold unknowns may yet merge.
fn least_count(elements: &[Value]) -> usize {
    if elements.iter().all(Value::is_wholly_known) {
        elements.len()
    } else {
        1
    }
}

impl<'a> Versions<'a> {
    fn member(self, name: &str) -> Self {
        self.map(|value| value.member(name))
    }

    fn element(self, index: usize) -> Self {
        self.map(|value| {
            value
                .elements()
                .and_then(|all| all.get(index))
                .unwrap_or(&Value::Null)
        })
    }

    fn map(self, part: impl Fn(&'a Value) -> &'a Value) -> Self {
        Self {
            prior: part(self.prior),
            config: part(self.config),
            planned: part(self.planned),
        }
    }
}
