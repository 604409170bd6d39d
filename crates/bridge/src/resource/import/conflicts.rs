//! Leaving out what the provider refuses: one of two inputs that exclude each other, a zero that
//! stands for "unset", or a value that only the server may choose.

use std::collections::BTreeSet;

use ferrospan_property::{Map, Path, Value};
use ferrospan_terraform as tf;

use super::candidate::Candidate;
use super::setting::holds_objects;
use super::trial::Trials;
use crate::convert::to_pulumi_path;
use crate::resource::Outcome;
use crate::shape::{Fields, Shape};

/// `inputs` without each input whose removal lessens the provider's objections.
pub(super) async fn resolve(trials: &mut Trials<'_>, inputs: Map) -> Outcome<Map> {
    let (mut inputs, mut objections) = submit(trials, inputs).await?;
    let mut tried = BTreeSet::new();
    while !objections.errors.is_empty() && !trials.are_spent() {
        let mut suspects = Candidate::all(trials.fields, &inputs);
        suspects.retain(|it| !tried.contains(&it.key) && objections.allow_dropping(trials, it));
        let Some(suspect) = suspects.into_iter().min_by_key(|it| {
            let is_named = objections.concern(trials.fields, it);
            (!is_named, it.content, worth(trials, it))
        }) else {
            break;
        };
        let mut fewer = inputs.clone();
        suspect.remove_from(&mut fewer);
        let (fewer, remaining) = submit(trials, fewer).await?;
        if remaining.weight() < objections.weight() {
            (inputs, objections) = (fewer, remaining);
            tried.clear();
        } else {
            tried.insert(suspect.key);
        }
    }
    Ok(inputs)
}

/// The objections to `inputs`, whose null elements are filled if that lessens them. Any other error
/// can hide those about nulls, so each attempt tries it anew.
async fn submit(trials: &mut Trials<'_>, inputs: Map) -> Outcome<(Map, Objections)> {
    let objections = Objections::to(trials, &inputs).await?;
    let mut filled = inputs.clone();
    if !objections.errors.is_empty() && fill_null_elements(trials.fields, &mut filled) {
        let remaining = Objections::to(trials, &filled).await?;
        if remaining.weight() < objections.weight() {
            return Ok((filled, remaining));
        }
    }
    Ok((inputs, objections))
}

/// SDKv2 stores an empty string, collection or block in a list as null, and refuses null there.
/// Says whether there was any such element.
fn fill_null_elements(fields: &Fields, object: &mut Map) -> bool {
    fn fill(shape: &Shape, value: &mut Value, is_element: bool) -> bool {
        match (shape, &mut *value) {
            (Shape::String, Value::Null) if is_element => *value = "".into(),
            (Shape::Array(..), Value::Null) if is_element => *value = Value::Array(Vec::new()),
            (Shape::Object(_) | Shape::Map(_), Value::Null) if is_element => {
                *value = Map::new().into();
            }
            (Shape::Flattened(_, block), _) => return fill(block, value, false),
            (Shape::Object(fields), Value::Object(object)) => {
                return fill_null_elements(fields, object);
            }
            (Shape::Array(_, element), Value::Array(elements)) => {
                return elements
                    .iter_mut()
                    .fold(false, |any, it| fill(element, it, true) | any);
            }
            _ => return false,
        }
        true
    }
    fields.iter().fold(false, |any, field| {
        object
            .get_mut(&field.name)
            .is_some_and(|it| fill(&field.shape, it, false))
            | any
    })
}

/// Of two inputs that exclude each other, the one that is worth less goes, and else the later name.
fn worth(trials: &Trials, candidate: &Candidate) -> impl Ord + use<> {
    let (field, state) = (candidate.field, &trials.object.state);
    let is_id = candidate.key.route.segments().len() == 1
        && state.member(&field.terraform_name) == state.member("id");
    // Leaving out an input that is not computed would plan to remove it from the object.
    let plans_a_change = !candidate.is_computed();
    let is_current = field.docs.deprecation.is_none();
    (is_id, plans_a_change, field.secret, is_current)
}

/// The errors of the first step that fails.
struct Objections {
    step: Step,
    errors: Vec<tf::Diagnostic>,
}

/// The last comes first, since to fail later is to fail less.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Step {
    PlanOfNew,
    PlanOfExisting,
    Validation,
}

impl Objections {
    async fn to(trials: &mut Trials<'_>, inputs: &Map) -> Outcome<Self> {
        let at = |step, errors| Ok(Self { step, errors });
        let errors = trials.validate(inputs).await?;
        if !errors.is_empty() {
            return at(Step::Validation, errors);
        }
        if let Err(errors) = trials.change(inputs).await? {
            return at(Step::PlanOfExisting, errors);
        }
        let errors = trials.create(inputs).await?.err().unwrap_or_default();
        at(Step::PlanOfNew, errors)
    }

    /// With three inputs of which one is allowed, dropping one leaves as many errors, but shorter ones.
    fn weight(&self) -> (Step, usize, usize) {
        let length = self.errors.iter().map(|error| error.detail.len()).sum();
        (self.step, self.errors.len(), length)
    }

    fn allow_dropping(&self, trials: &Trials, candidate: &Candidate) -> bool {
        if candidate.is_blank() {
            return true;
        }
        if holds_objects(candidate.field) {
            // Dropping a block would also silence an error inside it, and lose all that it says.
            return self.errors.iter().any(|error| {
                let place = to_pulumi_path(trials.fields, &error.path);
                error.is_conflict()
                    && (candidate.places.contains(&place) || names(error, candidate))
            });
        }
        // A plan can fail because the object exists, which is no fault of the input that it names.
        let may_be_at_fault = self.step == Step::Validation || candidate.is_computed();
        may_be_at_fault && self.concern(trials.fields, candidate)
    }

    fn concern(&self, fields: &Fields, candidate: &Candidate) -> bool {
        self.errors.iter().any(|error| {
            // An error's path ends at a set, and goes on into a list of strings.
            let path = to_pulumi_path(fields, &error.path);
            let mut places = candidate.places.iter();
            let is_near = |place: &Path| path.contains(place) || place.contains(&path);
            names(error, candidate) || (!path.is_root() && places.any(is_near))
        })
    }
}

fn names(error: &tf::Diagnostic, candidate: &Candidate) -> bool {
    let is_in_name = |letter: char| letter.is_alphanumeric() || letter == '_';
    [&error.summary, &error.detail]
        .into_iter()
        .flat_map(|text| text.split(|letter| !is_in_name(letter)))
        .any(|word| word == candidate.field.terraform_name)
}
