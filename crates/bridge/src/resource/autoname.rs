//! Physical names for resources that the program leaves unnamed.

use chacha20::ChaCha8Rng;
use chacha20::rand_core::{Rng, SeedableRng};
use ferrospan_property::Value;
use ferrospan_provider::{Autonaming, CheckRequest};
use ferrospan_terraform as tf;
use sha2::{Digest, Sha256};

use crate::mapping::{AutoName, RESERVED_KEYS};
use crate::shape::{Field, Fields};
use crate::state::{self, Provenance};

pub(super) const NAME: &str = "name";

/// The value for `field`, which the program leaves out, if any. The error says why none can be had.
///
/// A new name would replace a live object. So one that was imported without a name, or made under
/// another mapping, keeps what it has.
pub(super) fn choose(
    request: &CheckRequest,
    fields: &Fields,
    field: &Field,
    rule: &AutoName,
) -> Result<Option<Value>, String> {
    let (old_inputs, old_outputs) = (&request.old_inputs, request.old_outputs.as_ref());
    match old_inputs.get(&field.name) {
        Some(old) if old.exposed().as_str().is_some() => return Ok(Some(old.clone())),
        Some(_) => return generate(request, &field.name, rule),
        None => {}
    }
    let is_renamed = |name: &str| fields.by_name(name).is_none() && !RESERVED_KEYS.contains(&name);
    let renamed = Vec::from_iter(old_inputs.iter().filter(|(name, _)| is_renamed(name)));
    let stored = old_outputs
        .filter(|_| !renamed.is_empty())
        .and_then(|it| state::load(fields, it).ok());
    let present = stored
        .as_ref()
        .map(|it| it.state.member(&field.terraform_name));
    let holds_it = |old: &&Value| {
        old.exposed()
            .as_str()
            .is_some_and(|it| Some(&tf::Value::string(it)) == present)
    };
    if let Some(old) = renamed.iter().map(|(_, old)| *old).find(holds_it) {
        return Ok(Some(old.clone()));
    }
    let is_live = !old_inputs.is_empty() || old_outputs.is_some_and(|it| !it.is_empty());
    let is_usual = field.name == NAME && renamed.is_empty();
    let is_imported = old_outputs.is_some_and(|it| Provenance::of(it).imported);
    match is_imported || (is_live && !is_usual) {
        true => Ok(None),
        false => generate(request, &field.name, rule),
    }
}

fn generate(
    request: &CheckRequest,
    property: &str,
    rule: &AutoName,
) -> Result<Option<Value>, String> {
    let name = match &request.autonaming {
        Some(Autonaming::Enforce(name)) => return Ok(Some(name.as_str().into())),
        Some(Autonaming::Propose(name)) => name.clone(),
        Some(_) => return Ok(None),
        None => [
            request.urn.name(),
            &rule.separator,
            &suffix(&request.random_seed, rule.random_digits)?,
        ]
        .concat(),
    };
    let limit = rule.max_length;
    if name.len() > limit {
        return Err(format!(
            "the generated name would be longer than {limit} bytes. Set '{property}', or shorten the resource's own name"
        ));
    }
    Ok(Some(name.into()))
}

/// The digits that Pulumi's Go SDK draws from this seed, so that a saved plan suits either plugin.
fn suffix(seed: &[u8], digits: usize) -> Result<String, String> {
    let mut key: [u8; 32] = Sha256::digest(seed).into();
    if seed.is_empty() {
        getrandom::fill(&mut key).map_err(|error| format!("no name can be generated: {error}"))?;
    }
    Ok(go_random(key)
        .take(digits)
        .map(|word| format!("{:x}", word % 16))
        .collect())
}

/// The low half of each number from Go's `ChaCha8` generator. That interleaves four ChaCha blocks
/// word by word, and adds back to each block only its key, not its constants or its counter.
fn go_random(key: [u8; 32]) -> impl Iterator<Item = u32> {
    const CONSTANTS: [u32; 4] = [0x6170_7865, 0x3320_646e, 0x7962_2d32, 0x6b20_6574];
    const COUNTER_WORD: usize = 12;

    let mut stream = ChaCha8Rng::from_seed(key);
    let mut block = move |counter: u32| {
        std::array::from_fn::<_, 16, _>(|word| {
            let added = if word == COUNTER_WORD {
                counter
            } else {
                CONSTANTS.get(word).copied().unwrap_or(0)
            };
            stream.next_u32().wrapping_sub(added)
        })
    };
    (0..).step_by(4).flat_map(move |first| {
        let [low, _, next_low, _] = [0, 1, 2, 3].map(|offset| block(first + offset));
        low.into_iter().zip(next_low).flat_map(<[u32; 2]>::from)
    })
}

#[cfg(test)]
mod tests {
    use base64::prelude::{BASE64_STANDARD, Engine};
    use ferrospan_property::{Map, Urn};

    use super::*;
    use crate::shape::{Mode, Shape};
    use crate::testing::bucket;

    fn name(edit: impl FnOnce(&mut CheckRequest)) -> Result<Option<Value>, String> {
        let mut request = CheckRequest::new(Urn::new("s", "p", "x:index/a:A", "web"), Map::new());
        request.random_seed = BASE64_STANDARD
            .decode("wqZZaHWVfsS1ozo3bdauTfZmjslvWcZpUjn7BzpS79c=")
            .unwrap();
        edit(&mut request);
        let (fields, field) = (bucket().0, Field::new(NAME, Shape::String, Mode::Optional));
        choose(&request, &fields, &field, &AutoName::new(NAME))
    }

    #[test]
    fn the_seed_decides_the_suffix() {
        assert_eq!(name(|_| {}), Ok(Some("web-da79f1b".into())));
        assert_ne!(
            name(|request| request.random_seed.clear()),
            name(|request| request.random_seed.clear())
        );
    }

    #[test]
    fn an_earlier_name_and_the_stacks_setting_come_first() {
        let with = |setting| name(|request| request.autonaming = Some(setting));
        assert_eq!(with(Autonaming::Propose("p".into())), Ok(Some("p".into())));
        assert!(with(Autonaming::Propose("p".repeat(256))).is_err());
        assert_eq!(with(Autonaming::Disable), Ok(None));
        let earlier = name(|request| request.old_inputs = Map::from([(NAME.into(), "old".into())]));
        assert_eq!(earlier, Ok(Some("old".into())));
    }
}
