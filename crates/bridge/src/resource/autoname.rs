//! Physical names for resources that the program leaves unnamed.

use chacha20::ChaCha8Rng;
use chacha20::rand_core::{Rng, SeedableRng};
use ferrospan_property::Value;
use ferrospan_provider::{Autonaming, CheckRequest};
use sha2::{Digest, Sha256};

use crate::AutoName;
use crate::shape::Field;

pub(super) const NAME: &str = "name";

/// Whether this top-level field of a resource gets a generated value.
pub(crate) fn is_auto_named(field: &Field) -> bool {
    field.auto_name.is_some()
}

/// The value for `property`, if any. The error says why none can be had.
pub(super) fn generate(
    request: &CheckRequest,
    property: &str,
    rule: &AutoName,
) -> Result<Option<Value>, String> {
    if let Some(old) = request
        .old_inputs
        .get(property)
        .filter(|old| old.exposed().as_str().is_some())
    {
        return Ok(Some(old.clone()));
    }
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

    fn name(edit: impl FnOnce(&mut CheckRequest)) -> Result<Option<Value>, String> {
        let mut request = CheckRequest::new(Urn::new("s", "p", "x:index/a:A", "web"), Map::new());
        request.random_seed = BASE64_STANDARD
            .decode("wqZZaHWVfsS1ozo3bdauTfZmjslvWcZpUjn7BzpS79c=")
            .unwrap();
        edit(&mut request);
        generate(&request, NAME, &AutoName::new(NAME))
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
