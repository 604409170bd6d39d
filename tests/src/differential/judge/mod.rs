//! Compares a plugin's answer with OpenTofu's.

mod causes;
mod claim;
mod elements;
mod place;
mod quotation;
#[cfg(test)]
mod tests;
mod values;
mod verdict;

use ferrospan_property::Path;
use serde_json::Value;

use self::claim::{Claim, empty_brackets};
use self::place::{Pair, Place, Plan};
use self::values::Rules;
pub(super) use self::verdict::{Check, Coarse, Verdict};
use super::case::Case;
use super::outcome::{Action, Actual, Diff, Expected};
use super::schema::{DYNAMIC, Field, Kind, child, elements, keys};

const NO_ANSWER: &str = "no answer";

/// A plugin that failed before it could answer fails each check that needs the answer.
pub(super) fn judge(case: &Case, expected: &Expected, actual: &Actual) -> Verdict {
    let equal = |actual: &Option<Value>, expected: &Value| {
        actual
            .as_ref()
            .is_some_and(|it| case.schema.canonical(it) == *expected)
    };
    let outcome = [
        (
            equal(&actual.planned, &expected.planned),
            Check::Planned,
            "planned",
        ),
        (equal(&actual.prior, &expected.prior), Check::State, "prior"),
        (
            equal(&actual.applied, &expected.applied),
            Check::State,
            "applied",
        ),
        (actual.next == Some(expected.next), Check::Next, "next"),
    ];
    let outcome = outcome.map(|(holds, check, subject)| Verdict::unless(holds, check, subject));
    let preview = match &actual.preview {
        Some(diff) => judge_preview(case, expected, diff),
        None => Check::OF_A_PREVIEW
            .map(|it| Verdict::fault(it, NO_ANSWER))
            .into_iter()
            .sum(),
    };
    let refresh = match (&case.drift, &actual.refresh) {
        (None, _) => Verdict::default(),
        (Some(_), None) => Verdict::fault(Check::Drift, NO_ANSWER),
        (Some(_), Some(diff)) => judge_refresh(case, expected, diff),
    };
    outcome.into_iter().sum::<Verdict>() + preview + refresh
}

fn judge_preview(case: &Case, expected: &Expected, diff: &Diff) -> Verdict {
    let plan = [&expected.prior, &expected.planned];
    let mut verdict = judge_diff(case, plan, &expected.replace_paths, diff);
    let is_withheld = |path: &Path| {
        let [written, sent] =
            [&case.after, &diff.inputs[1]].map(|it| path.segments().iter().fold(it, child));
        DYNAMIC.tidy(written) != DYNAMIC.tidy(sent)
    };
    match expected.action {
        // The SDK may overlook an unknown input, and there is then no step in which to show it.
        Action::Same => verdict.faults.retain(|fault| fault.0 != Check::Complete),
        // OpenTofu has no plan for the inputs that the plugin was sent.
        Action::Replace if case.ignored.as_ref().is_some_and(is_withheld) => {
            verdict
                .faults
                .retain(|fault| fault.0 == Check::ReplacePaths);
            verdict.coarse = [Coarse::Ignored].into();
        }
        _ => {}
    }
    verdict + Verdict::unless(diff.action == expected.action, Check::Action, "action")
}

/// A plugin describes drift as the change that would undo it, which the engine prints backwards.
fn judge_refresh(case: &Case, expected: &Expected, diff: &Diff) -> Verdict {
    let mut verdict = judge_diff(case, [&expected.prior, &expected.created], &[], diff);
    verdict
        .faults
        .retain(|fault| fault.0 != Check::ReplacePaths);
    for (check, subject) in &mut verdict.faults {
        *subject += " in the refresh";
        if *check == Check::Complete {
            *check = Check::Drift;
        }
    }
    verdict
}

fn judge_diff(case: &Case, values: Pair<'_>, causes: &[Path], diff: &Diff) -> Verdict {
    let schema = &case.schema;
    let rules = Rules::new(case.is_on_the_sdk());
    let [inputs, outputs] =
        [&diff.inputs, &diff.outputs].map(|view| view.each_ref().map(|it| schema.tidy(it)));
    let plan = Plan {
        causes,
        programs: [&case.before, &case.after],
        secret: case.secret.as_ref(),
        secret_texts: values
            .iter()
            .flat_map(|it| secret_texts(case, (schema, Path::root()), it, false))
            .collect(),
        is_noise: rules.is_untouched(schema, values[0], values[1]),
    };
    let resource = Place {
        plan: &plan,
        rules,
        path: Path::root(),
        field: schema,
        values,
        exists: [true; 2],
        inputs: inputs.each_ref(),
        outputs: outputs.each_ref(),
        source: None,
        in_set: false,
    };
    let claims = Claim::all(diff);
    // A cause that prints nothing has no entry to mark.
    let noted = diff
        .note
        .lines
        .iter()
        .map(|line| &line.path)
        .chain(&diff.note.causes);
    let noted = noted.filter(|_| diff.action == Action::Replace);
    let blamed = Vec::from_iter(diff.replace_paths.iter().chain(noted).cloned());
    let blames_rightly =
        resource.are_causes(&diff.replace_paths) && resource.are_all_causes(&blamed);
    let says_something =
        diff.action == Action::Same || !claims.is_empty() || !diff.note.causes.is_empty();
    resource.judge(&claims)
        + empty_brackets(&claims)
        + Verdict::unless(says_something, Check::Complete, "an empty diff")
        + Verdict::unless(blames_rightly, Check::ReplacePaths, "causes")
        + Verdict::unless(
            resource.are_causes(&diff.note.causes),
            Check::TrueNotes,
            "causes",
        )
}

/// The texts and map keys in `value` that are secret. `is_secret` says whether what holds it is.
fn secret_texts(
    case: &Case,
    (field, path): (&Field, Path),
    value: &Value,
    is_secret: bool,
) -> Vec<String> {
    let is_secret = is_secret
        || field.is_sensitive()
        || case.secret.as_ref().is_some_and(|it| it.contains(&path));
    let mut texts = Vec::from_iter(value.as_str().filter(|_| is_secret).map(str::to_owned));
    for key in keys(value, value) {
        let member = (field.child(key).unwrap_or(&DYNAMIC), path.join(key));
        texts.extend((is_secret && field.shown().kind != Kind::Object).then(|| key.to_owned()));
        texts.extend(secret_texts(case, member, &value[key], is_secret));
    }
    for (index, element) in elements(value).iter().enumerate() {
        texts.extend(secret_texts(
            case,
            (field.element(), path.join(index)),
            element,
            is_secret,
        ));
    }
    texts
}
