//! The inputs of an object whose Terraform configuration is known, in part or not at all.

use std::collections::BTreeMap;

use ferrospan_property::{Map, Path, Segment, Value};

use super::candidate::Candidate;
use super::setting::{Content, holder, is_required, lacking, settings};
use super::trial::Trials;
use crate::convert::literal_to_pulumi;
use crate::resource::Outcome;
use crate::resource::write_only::trigger_of;
use crate::shape::{Field, Fields, Mode, Shape};
use crate::transfer::{Argument, Arguments, Given};

/// Leaves in `inputs` what `arguments` set, so that an inline block cannot undo the work of a
/// separate resource. A literal takes the place of the state's value, as it would in Terraform's plan.
pub(super) fn restrict(fields: &Fields, arguments: &Arguments, inputs: &mut Map) {
    for field in fields.iter() {
        let Some(Argument { given, members }) = arguments.get(&field.terraform_name) else {
            if !field.is_auto_named() && !is_required(field) {
                inputs.remove(&field.name);
            }
            continue;
        };
        if let Given::Literal(literal) = given {
            inputs.insert(field.name.clone(), literal_to_pulumi(&field.shape, literal));
        } else if field.write_only {
            // A module passes on every argument, used or not, and only the version tells which.
            if trigger_of(fields, field).is_none_or(|it| is_in_use(it, inputs)) {
                inputs.insert(field.name.clone(), Value::Unknown);
            }
        } else if let Some((fields, members)) = members_of(field).zip(members.as_ref()) {
            for object in objects_in(inputs.get_mut(&field.name)) {
                restrict(fields, members, object);
            }
        }
    }
    inputs.retain(|_, value| !value.is_null());
}

/// Makes each input unknown that the object needs and no state holds. A required collection is null
/// only because SDKv2 stores an empty one so.
pub(super) fn ask_for_missing(fields: &Fields, inputs: &mut Map) {
    let known = inputs.clone();
    for setting in lacking(fields, &known) {
        let field = setting.field;
        let value = match field.shape {
            _ if field.write_only || field.block.is_some() => Value::Unknown,
            Shape::Array(..) => Value::Array(Vec::new()),
            Shape::Map(_) => Map::new().into(),
            _ => Value::Unknown,
        };
        if let Some(object) = holder(inputs, &setting.place) {
            object.insert(field.name.clone(), value);
        }
    }
    ask_for_write_only(fields, inputs);
}

/// The type of each unknown in `inputs`, as PCL writes it.
pub(in crate::resource) fn unknown_types(fields: &Fields, inputs: &Map) -> BTreeMap<Path, String> {
    fn name(shape: &Shape) -> String {
        match shape {
            Shape::Bool => "bool".into(),
            Shape::Number => "number".into(),
            Shape::String => "string".into(),
            Shape::Array(_, element) => format!("list({})", name(element)),
            Shape::Map(element) => format!("map({})", name(element)),
            Shape::Tuple(_) => "list(any)".into(),
            Shape::Object(_) | Shape::Flattened(..) | Shape::Dynamic => "any".into(),
        }
    }
    let unknown = settings(fields, inputs)
        .into_iter()
        .filter(|it| it.value.is_unknown());
    unknown
        .map(|it| (it.place, name(&it.field.shape)))
        .collect()
}

fn ask_for_write_only(fields: &Fields, inputs: &mut Map) {
    for field in fields.iter() {
        if field.write_only && trigger_of(fields, field).is_some_and(|it| is_in_use(it, inputs)) {
            inputs.entry(field.name.clone()).or_insert(Value::Unknown);
        } else if let Some(fields) = members_of(field) {
            objects_in(inputs.get_mut(&field.name)).for_each(|it| ask_for_write_only(fields, it));
        }
    }
}

fn is_in_use(trigger: &Field, inputs: &Map) -> bool {
    let version = inputs.get(&trigger.name);
    version.is_some_and(|it| *it != Value::Number(0.0) && it.as_str() != Some(""))
}

/// A map's keys stand where its objects' members would, so its objects are left whole.
fn members_of(field: &Field) -> Option<&Fields> {
    field
        .shape
        .fields()
        .filter(|_| !matches!(field.shape, Shape::Map(_)))
}

fn objects_in(value: Option<&mut Value>) -> impl Iterator<Item = &mut Map> {
    let values = match value {
        Some(Value::Array(elements)) => elements.as_mut_slice(),
        value => value.map(std::slice::from_mut).unwrap_or_default(),
    };
    values.iter_mut().filter_map(|value| match value {
        Value::Object(object) => Some(object),
        _ => None,
    })
}

/// Leaves out a name that the provider made from another input, such as `namePrefix`, which stays.
/// Likewise the server's copy of a document that a required input gives.
pub(super) async fn drop_derived(trials: &mut Trials<'_>, mut inputs: Map) -> Outcome<Map> {
    let fields = trials.fields;
    let computed = || fields.iter().filter(|it| it.mode == Mode::OptionalComputed);
    let is_dynamic = |field: &&Field| matches!(field.shape, Shape::Dynamic);
    if fields.iter().filter(is_dynamic).any(is_required) {
        computed()
            .filter(is_dynamic)
            .for_each(|copy| drop(inputs.remove(&copy.name)));
    }
    let mut filled = inputs.clone();
    for setting in settings(fields, &inputs) {
        if setting.place.segments().len() == 1 && setting.content() != Content::Full {
            filled.remove(&setting.field.name);
        }
    }
    for name in computed().filter(|it| it.is_auto_named() && filled.contains_key(&it.name)) {
        if trials
            .validate(&filled)
            .await?
            .iter()
            .any(|it| it.is_conflict_of(&name.terraform_name))
        {
            inputs.remove(&name.name);
        }
    }
    Ok(inputs)
}

/// Whether `candidate` may be a value that the configuration left null, and SDKv2 stored as blank.
pub(super) fn is_in_doubt(fields: &Fields, arguments: &Arguments, candidate: &Candidate) -> bool {
    let mut place = Some((fields, arguments));
    let mut given = &Given::Expression;
    for segment in candidate.key.route.segments() {
        let (Some((fields, arguments)), Segment::Key(name)) = (place, segment) else {
            break;
        };
        let field = fields.by_name(name);
        let Some((field, argument)) =
            field.and_then(|it| Some((it, arguments.get(&it.terraform_name)?)))
        else {
            break;
        };
        given = &argument.given;
        place = members_of(field).zip(argument.members.as_ref());
        if let Given::Literal(_) = given {
            break;
        }
    }
    candidate.is_blank() && *given == Given::Expression
}

/// The paths, without indexes, of the inputs that follow from no other resource.
pub(in crate::resource) fn constants(
    fields: &Fields,
    arguments: &Arguments,
    route: &Path,
) -> Vec<Path> {
    let mut found = Vec::new();
    for (name, Argument { given, members }) in arguments {
        let Some(field) = fields.by_terraform_name(name) else {
            continue;
        };
        let route = route.join(field.name.as_str());
        if matches!(given, Given::Literal(_) | Given::Constant) {
            found.push(route);
        } else if let Some((fields, members)) = members_of(field).zip(members.as_ref()) {
            found.extend(constants(fields, members, &route));
        }
    }
    found
}
