//! Pulumi's assets and archives, as the strings that a provider takes.
//!
//! `Check` reads each one, and leaves in its place the content or a token that names the content. So
//! no other call meets an asset, and nothing that is stored names a file.

mod archive;
mod content;
mod problem;
mod store;
#[cfg(test)]
mod tests;

use std::io::{Read, Seek};
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use ferrospan_property::{Map, Value};

use self::content::{Content, Digests};
use self::problem::Problem;
pub(crate) use self::store::Store;
use crate::mapping::{AssetForm, AssetInput, HashFormat};
use crate::shape::{Field, Fields};

/// In base64, this is all that the inputs of a resource may hold.
const MAX_INLINE_MIB: usize = 64;

/// Replaces the assets and archives in the `inputs` that take them, and fills their hashes. Returns
/// what is wrong with those that it could not replace, which are then unknown.
pub(crate) async fn resolve(
    store: &Arc<Store>,
    fields: &Fields,
    old_inputs: &Map,
    inputs: &mut Map,
) -> Vec<String> {
    let mut reasons = Vec::new();
    for field in fields.iter() {
        let (Some(rule), Some(input)) = (&field.asset, inputs.get_mut(&field.name)) else {
            continue;
        };
        let is_secret = input.is_secret() || field.secret;
        let hashed = hash_field(fields, rule);
        let hash = match Content::take(input.exposed_mut()) {
            Some(content) => match read_aside(store, content, rule).await {
                Ok((text, hash)) => {
                    *input.exposed_mut() = text.into();
                    hash.map(Value::from)
                }
                Err(problem) => {
                    reasons.push(problem.describe(&field.name, is_secret));
                    None
                }
            },
            None if input.is_unknown() => Some(Value::Unknown),
            None => hashed.and_then(|(hashed, format)| {
                let old = (old_inputs.get(&field.name)?, old_inputs.get(&hashed.name)?);
                kept_hash(input, old, rule.form, format)
            }),
        };
        if let (Some((hashed, _)), Some(hash)) = (hashed, hash) {
            let given = inputs.entry(hashed.name.clone()).or_default();
            if given.exposed().is_null() {
                // A hash gives away content that can be guessed.
                *given = hash.secret_if(is_secret);
            }
        }
    }
    reasons
}

fn hash_field<'a>(fields: &'a Fields, rule: &AssetInput) -> Option<(&'a Field, HashFormat)> {
    let (name, format) = rule.hash.as_ref()?;
    Some((fields.by_terraform_name(name)?, *format))
}

/// Under `ignoreChanges` the engine gives us the stored string in place of the asset. The hash that
/// was filled beside that string must then stay too.
fn kept_hash(
    input: &Value,
    (old_input, old_hash): (&Value, &Value),
    form: AssetForm,
    format: HashFormat,
) -> Option<Value> {
    let text = input.exposed().as_str()?;
    let is_hash_of = |bytes: &[u8]| {
        let hash = Digests::of(bytes, Some(format)).ok().and_then(|it| it.hash);
        hash.as_deref() == old_hash.exposed().as_str()
    };
    let was_filled = old_input.exposed() == input.exposed()
        && match form {
            AssetForm::Path => store::file_name(text).is_some(),
            AssetForm::Text => is_hash_of(text.as_bytes()),
            AssetForm::Base64 => BASE64_STANDARD.decode(text).is_ok_and(|it| is_hash_of(&it)),
        };
    was_filled.then(|| old_hash.clone())
}

/// The string that stands for `content`, and its hash if `rule` wants one.
async fn read_aside(
    store: &Arc<Store>,
    content: Content,
    rule: &AssetInput,
) -> Result<(String, Option<String>), Problem> {
    let (store, form) = (Arc::clone(store), rule.form);
    let format = rule.hash.as_ref().map(|(_, format)| *format);
    let read = move || match form {
        AssetForm::Path => store.keep(&content, format),
        AssetForm::Text | AssetForm::Base64 => inline(&content, form, format),
    };
    let finished = tokio::task::spawn_blocking(read).await;
    finished.map_err(|_| Problem::new("could not be read to its end", "Run the command again"))?
}

fn inline(
    content: &Content,
    form: AssetForm,
    format: Option<HashFormat>,
) -> Result<(String, Option<String>), Problem> {
    // Content that proves too large must not have filled the memory first.
    let mut file = tempfile::spooled_tempfile(MAX_INLINE_MIB << 20);
    content.write(&mut file)?;
    if file.is_rolled() {
        return Err(Problem::new(
            format!("has more than {MAX_INLINE_MIB} MiB, which is the limit for content"),
            "Give it to an input that takes a path",
        ));
    }
    let mut bytes = Vec::new();
    let read = file.rewind().and_then(|()| file.read_to_end(&mut bytes));
    let digests = read.and_then(|_| Digests::of(&*bytes, format));
    let hash = digests.map_err(Problem::unwritable)?.hash;
    if form == AssetForm::Base64 {
        return Ok((BASE64_STANDARD.encode(bytes), hash));
    }
    let text = String::from_utf8(bytes).ok();
    let text = text.filter(|_| matches!(content, Content::Asset(_)));
    let text = text.ok_or_else(|| {
        Problem::new(
            "takes text, but was given an archive or content that is not UTF-8",
            "Give it to an input that takes a path or base64",
        )
    })?;
    Ok((text, hash))
}
