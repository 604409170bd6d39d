//! Whether the result of an apply is what was planned: unknowns may become anything, and all else
//! must stay.

use std::collections::HashSet;

use crate::{Diagnostic, Path, Step, Value};

pub(super) fn violations(planned: &Value, actual: &Value) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    collect(planned, actual, &Path::default(), &mut found);
    found
}

/// Reports each mismatch at the deepest place that both values have.
fn collect(planned: &Value, actual: &Value, path: &Path, found: &mut Vec<Diagnostic>) {
    if fulfils(planned, actual) {
        return;
    }
    match (planned, actual) {
        (Value::Object(plans), Value::Object(_)) => {
            for (name, planned) in plans {
                let path = path.join(Step::Attribute(name.clone()));
                collect(planned, actual.member(name), &path, found);
            }
        }
        (Value::List(plans), Value::List(actuals)) if plans.len() == actuals.len() => {
            for (index, (planned, actual)) in plans.iter().zip(actuals).enumerate() {
                collect(planned, actual, &path.join(Step::Index(index)), found);
            }
        }
        _ => {
            let problem = if planned.is_null() || actual.is_null() {
                format!(
                    "It planned {}, but returned {}",
                    planned.kind(),
                    actual.kind()
                )
            } else {
                "It returned another value than it had planned".into()
            };
            let summary = "Provider produced an inconsistent result after apply";
            found.push(Diagnostic::provider_fault(summary, &problem, path.clone()));
        }
    }
}

fn fulfils(planned: &Value, actual: &Value) -> bool {
    match (planned, actual) {
        (Value::Unknown, _) => true,
        (Value::List(plans), Value::List(actuals))
        | (Value::Tuple(plans), Value::Tuple(actuals)) => {
            plans.len() == actuals.len() && plans.iter().zip(actuals).all(|(p, a)| fulfils(p, a))
        }
        (Value::Map(plans), Value::Map(actuals))
        | (Value::Object(plans), Value::Object(actuals)) => {
            plans.keys().eq(actuals.keys())
                && plans
                    .values()
                    .zip(actuals.values())
                    .all(|(p, a)| fulfils(p, a))
        }
        (Value::Set(plans), Value::Set(actuals)) => set_fulfils(plans, actuals),
        (Value::Dynamic(_, planned), Value::Dynamic(_, actual)) => fulfils(planned, actual),
        _ => planned == actual,
    }
}

/// Each element needs a counterpart on the other side. Elements may merge, but none may appear.
fn set_fulfils(plans: &[Value], actuals: &[Value]) -> bool {
    let (known, open): (HashSet<_>, HashSet<_>) =
        plans.iter().partition(|plan| plan.is_wholly_known());
    let was_planned =
        |actual| known.contains(actual) || open.iter().any(|plan| fulfils(plan, actual));
    actuals.len() <= plans.len()
        && known.is_subset(&actuals.iter().collect())
        && open
            .iter()
            .all(|plan| actuals.iter().any(|actual| fulfils(plan, actual)))
        && actuals.iter().all(was_planned)
}
