//! Inputs of no fixed type, such as a Kubernetes manifest.

use ferrospan_property::{Map, Value};

use super::setting::{holder, settings};
use super::trial::Trials;
use crate::convert::{Numbers, to_pulumi};
use crate::resource::Outcome;
use crate::shape::{Field, Fields, Mode, Shape};

/// A type may take a whole document in one required input and report the server's copy in another
/// attribute, which is all that an import can fill. The copy becomes the input if the provider, given
/// that, works the other attribute out from it.
pub(super) async fn recover_required(trials: &mut Trials<'_>, inputs: Map) -> Outcome<Map> {
    let state = &trials.object.state;
    let dynamic = trials.fields.iter();
    let dynamic = dynamic.filter(|field| matches!(field.shape, Shape::Dynamic));
    let (unread, read): (Vec<&Field>, Vec<&Field>) =
        dynamic.partition(|field| state.member(&field.terraform_name).is_null());
    let Some(required) = unread.iter().find(|field| field.mode == Mode::Required) else {
        return Ok(inputs);
    };
    let is_computed =
        |field: &&Field| matches!(field.mode, Mode::Computed | Mode::OptionalComputed);
    for copy in read.into_iter().filter(is_computed) {
        let document = to_pulumi(
            &copy.shape,
            state.member(&copy.terraform_name),
            Numbers::Exact,
        );
        let mut recovered = inputs.clone();
        recovered.remove(&copy.name);
        recovered.insert(required.name.clone(), without_nulls(&document));
        if (required.secret || !copy.secret)
            && trials.validate(&recovered).await?.is_empty()
            && let Ok(plan) = trials.plan(None, &recovered).await?
            && let planned = plan.planned.member(&copy.terraform_name)
            && !planned.is_unknown()
            && !planned.is_null()
        {
            return Ok(recovered);
        }
    }
    Ok(inputs)
}

/// Applies [`without_nulls`] to every input of no fixed type.
pub(super) fn strip_nulls(fields: &Fields, inputs: &mut Map) {
    for setting in settings(fields, &inputs.clone()) {
        if matches!(setting.field.shape, Shape::Dynamic)
            && !setting.value.is_null()
            && let Some(object) = holder(inputs, &setting.place)
        {
            object.insert(setting.field.name.clone(), without_nulls(setting.value));
        }
    }
}

/// `value` without its null members, or the objects that had only those. That is how a provider
/// fills in what a document leaves out. An object that was empty already is the document's own.
pub(super) fn without_nulls(value: &Value) -> Value {
    match value {
        Value::Array(elements) => elements.iter().map(without_nulls).collect(),
        Value::Object(members) => {
            let kept = members.iter().filter(|(_, member)| !is_filler(member));
            let kept = kept.map(|(key, member)| (key.clone(), without_nulls(member)));
            Value::Object(kept.collect())
        }
        _ => value.clone(),
    }
}

fn is_filler(value: &Value) -> bool {
    match value {
        Value::Object(members) => !members.is_empty() && members.values().all(is_filler),
        _ => value.is_null(),
    }
}
