//! Checks that run while the schema is generated, so that each type is decoded once.

use ferrospan_terraform::{self as tf, Body};

use super::{Finding, Severity};
use crate::mapping::MappingError;
use crate::shape::{Field, Fields, Shape};

/// The findings so far, and the place that is being looked at.
#[derive(Default)]
pub(super) struct Audit {
    pub(super) findings: Vec<Finding>,
    /// Terraform's and Pulumi's name at each level.
    trail: Vec<(String, String)>,
}

impl Audit {
    pub(super) fn begin(&mut self, terraform_name: &str, token: &str) {
        self.trail = vec![(terraform_name.to_owned(), token.to_owned())];
    }

    pub(super) fn enter(&mut self, field: &Field) {
        self.trail
            .push((field.terraform_name.clone(), field.name.clone()));
    }

    pub(super) fn leave(&mut self) {
        self.trail.pop();
    }

    pub(super) fn report(&mut self, severity: Severity, message: impl Into<String>) {
        let (terraform, pulumi): (Vec<_>, Vec<_>) =
            self.trail.iter().map(|(a, b)| (&**a, &**b)).unzip();
        self.findings.push(Finding {
            severity,
            terraform_path: terraform.join("."),
            pulumi_path: pulumi.join("."),
            message: message.into(),
        });
    }

    pub(super) fn mapping_errors(&mut self, errors: &[MappingError]) {
        let owner = self
            .trail
            .first()
            .map(|(_, token)| token.clone())
            .unwrap_or_default();
        self.findings
            .extend(errors.iter().map(|(path, problem)| Finding {
                severity: Severity::Error,
                terraform_path: path.clone(),
                pulumi_path: owner.clone(),
                message: problem.clone(),
            }));
    }

    /// Checks each member of a block and of the blocks and nested attributes in it.
    pub(super) fn members(&mut self, block: &tf::Block, fields: &Fields) {
        for (member, field) in block.members.values().zip(fields.iter()) {
            self.enter(field);
            for contradiction in contradictions(member) {
                self.report(Severity::Error, contradiction);
            }
            if let Some((nested, fields)) = member.nested().zip(field.shape.fields()) {
                self.members(&nested.block, fields);
            }
            self.leave();
        }
    }

    /// Checks how the field that was last entered is named and typed.
    pub(super) fn mapping(&mut self, field: &Field) {
        let is_reserved = matches!(&*field.terraform_name, "urn" | "pulumi");
        if field.is_suffixed {
            self.report(
                Severity::Note,
                "its usual name is taken, so it has a suffix",
            );
        } else if is_reserved
            && field.name != field.terraform_name
            && !matches!(field.shape, Shape::Array(..))
        {
            self.report(
                Severity::Note,
                "Pulumi reserves its name, so it has another",
            );
        }
        if holds_tuple(&field.shape) {
            self.report(
                Severity::Note,
                "Pulumi has no tuple type, so it is an array of any values",
            );
        }
    }
}

fn contradictions(member: &tf::Member) -> impl Iterator<Item = &'static str> {
    let tf::Member {
        required,
        optional,
        computed,
        write_only,
        ..
    } = *member;
    let limits = match &member.body {
        Body::Blocks(nested) => nested.max_items.map(|max| (nested.min_items, max)),
        _ => None,
    };
    let rules = [
        (required && optional, "it is both required and optional"),
        (required && computed, "it is both required and computed"),
        (
            !(required || optional || computed),
            "it is neither required, optional nor computed",
        ),
        (write_only && computed, "it is both write-only and computed"),
        (
            limits.is_some_and(|(min, max)| min > max),
            "its minimum count is above its maximum",
        ),
    ];
    rules
        .into_iter()
        .filter_map(|(is_broken, rule)| is_broken.then_some(rule))
}

fn holds_tuple(shape: &Shape) -> bool {
    match shape {
        Shape::Tuple(_) => true,
        Shape::Array(_, inner) | Shape::Map(inner) => holds_tuple(inner),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use ferrospan_terraform::{Block, Member, Nested, Nesting, Type};

    use super::*;

    #[test]
    fn every_contradiction_is_reported_with_both_paths() {
        let mut odd = Member::new(Body::Leaf(Type::Bool));
        (odd.required, odd.computed, odd.write_only) = (true, true, true);
        let mut nested = Nested::new(Nesting::List, Block::from_iter([("is_odd".into(), odd)]));
        (nested.min_items, nested.max_items) = (3, Some(2));
        let mut rule = Member::new(Body::Blocks(nested));
        rule.required = true;
        let block = Block::from_iter([("rule".into(), rule)]);

        let mut audit = Audit::default();
        audit.begin("x_a", "x:index/a:A");
        audit.members(&block, &Fields::of(&block));
        assert_eq!(
            Vec::from_iter(audit.findings.iter().map(Finding::to_string)),
            [
                "x_a.rule (x:index/a:A.rules): its minimum count is above its maximum",
                "x_a.rule.is_odd (x:index/a:A.rules.isOdd): it is both required and computed",
                "x_a.rule.is_odd (x:index/a:A.rules.isOdd): it is both write-only and computed",
            ]
        );
    }
}
