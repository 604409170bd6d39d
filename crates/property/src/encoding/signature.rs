//! How Pulumi spells its own kinds: magic strings for unknowns, and objects with a magic key.

use std::borrow::Cow;
use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::{
    Archive, ArchiveEntry, ArchiveSource, Asset, AssetSource, Error, Map, Output, ResourceId,
    ResourceReference, Secret, Urn, Value,
};

/// The key whose presence makes an object special, and whose value says what it is.
pub(super) const KEY: &str = "4dabf18193072939515e22adb298388d";

const SECRET: &str = "1b47061264138c4ac30d75fd1eb44270";
const ASSET: &str = "c44067f5952c0a294b673a41bacd8c17";
const ARCHIVE: &str = "0def7320c3a5731c473e5ecbe6d01bc7";
const RESOURCE: &str = "5cf8f73096256a8f31e491e813e4eb8e";
const OUTPUT: &str = "d0e6a833031e9bbcd3f4e8bde6ca49a4";
const BYTES: &str = "803fd3297a5875dc03ca845dda5d2a98";

/// How Pulumi spells an unknown string. The engine accepts it for an unknown of any type.
pub const UNKNOWN: &str = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";

const UNKNOWNS: [&str; 7] = [
    UNKNOWN,
    "1c4a061d-8072-4f0a-a4cb-0ff528b18fe7", // boolean
    "3eeb2bf0-c639-47a8-9e75-3b44932eb421", // number
    "6a19a0b0-7e62-4c92-b797-7f8e31da9cc2", // array
    "dd056dcd-154b-4c76-9bd3-c8f88648b5ff", // object
    "030794c1-ac77-496b-92df-f27374a8bd58", // asset
    "e48ece36-62e2-4504-bad9-02848725956a", // archive
];

pub(super) fn is_unknown(text: &str) -> bool {
    UNKNOWNS.contains(&text)
}

/// `text`, unless the reader would take it for an unknown. The encoding has no escapes.
pub(super) fn plain_text(text: &str) -> Result<String, Error> {
    if is_unknown(text) {
        let reason = "Pulumi reserves this string to mean an unknown value";
        return Err(Error::new(reason));
    }
    Ok(text.to_owned())
}

/// Fails if the reader would take `map` for a special value.
pub(crate) fn refuse_signature_key(map: &Map) -> Result<(), Error> {
    if map.contains_key(KEY) {
        return Err(Error::new(format_args!("Pulumi reserves the key {KEY}")));
    }
    Ok(())
}

/// The members of the object that stands for `value`, which is of one of the special kinds.
pub(super) fn write(value: &Value) -> BTreeMap<&'static str, Cow<'_, Value>> {
    let (signature, members) = match value {
        Value::Secret(_) => (SECRET, vec![]),
        Value::Bytes(bytes) => (BYTES, vec![("value", BASE64_STANDARD.encode(bytes).into())]),
        Value::Output(output) => (OUTPUT, output_members(output)),
        Value::Asset(asset) => (ASSET, asset_members(asset)),
        Value::Archive(archive) => (ARCHIVE, archive_members(archive)),
        Value::Resource(reference) => (RESOURCE, reference_members(reference)),
        _ => return BTreeMap::new(),
    };
    let wrapped = match value {
        Value::Secret(secret) => Some(secret.expose()),
        Value::Output(output) => Some(output.expose()).filter(|value| **value != Value::Unknown),
        _ => None,
    };
    let members = members.into_iter().chain([(KEY, signature.into())]);
    members
        .filter(|(_, member)| !member.is_null())
        .map(|(key, member)| (key, Cow::Owned(member)))
        .chain(wrapped.map(|value| ("value", Cow::Borrowed(value))))
        .collect()
}

/// Members of a special object. Those that are null are left out.
type Members = Vec<(&'static str, Value)>;

fn output_members(output: &Output) -> Members {
    let urns: Vec<_> = output.dependencies().iter().map(Urn::as_str).collect();
    vec![
        ("secret", output.is_secret().then_some(true).into()),
        ("dependencies", (!urns.is_empty()).then_some(urns).into()),
    ]
}

fn asset_members(asset: &Asset) -> Members {
    let mut members = vec![("hash", asset.hash.clone().into())];
    members.extend(asset.source.clone().map(|source| match source {
        AssetSource::Text(text) => ("text", text.into()),
        AssetSource::Path(path) => ("path", path.into()),
        AssetSource::Uri(uri) => ("uri", uri.into()),
    }));
    members
}

fn archive_members(archive: &Archive) -> Members {
    let entry = |(name, entry)| match entry {
        ArchiveEntry::Asset(asset) => (name, Value::Asset(asset)),
        ArchiveEntry::Archive(archive) => (name, Value::Archive(archive)),
    };
    let source = archive.source.clone().map(|source| match source {
        ArchiveSource::Assets(all) => ("assets", Map::from_iter(all.into_iter().map(entry)).into()),
        ArchiveSource::Path(path) => ("path", path.into()),
        ArchiveSource::Uri(uri) => ("uri", uri.into()),
    });
    let hash = ("hash", archive.hash.clone().into());
    source.into_iter().chain([hash]).collect()
}

fn reference_members(reference: &ResourceReference) -> Members {
    let id = match &reference.id {
        ResourceId::Component => None,
        ResourceId::Unknown => Some(""),
        ResourceId::Known(id) => Some(id.as_str()),
    };
    vec![
        ("urn", reference.urn.as_str().into()),
        ("id", id.into()),
        ("packageVersion", reference.package_version.clone().into()),
    ]
}

/// The value that an object with the signature [`KEY`] stands for. Its members are decoded.
pub(super) fn read(mut map: Map) -> Result<Value, Error> {
    let signature = map.remove(KEY).unwrap_or_default();
    let (kind, value) = match signature.as_str() {
        Some(SECRET) => ("secret", map.remove("value").map(|v| Secret::new(v).into())),
        Some(BYTES) => ("byte string", read_bytes(&map)),
        Some(OUTPUT) => ("output", read_output(map)),
        Some(ASSET) => ("asset", read_asset(map)),
        Some(ARCHIVE) => ("archive", read_archive(map)),
        Some(RESOURCE) => ("resource reference", read_reference(map)),
        _ => {
            let reason = format_args!("the reserved key {KEY} names no known kind of value");
            return Err(Error::new(reason));
        }
    };
    value.ok_or_else(|| Error::new(format_args!("the encoding of this {kind} is malformed")))
}

/// Takes an optional string, an empty one counting as absent. The outer `None` is another kind.
fn take_text(map: &mut Map, key: &str) -> Option<Option<String>> {
    match map.remove(key).unwrap_or_default() {
        Value::Null => Some(None),
        Value::String(text) => Some(Some(text).filter(|text| !text.is_empty())),
        _ => None,
    }
}

/// The only source that is present, if any. The outer `None` is more than one.
fn at_most_one<T>(sources: [Option<T>; 3]) -> Option<Option<T>> {
    let mut present = sources.into_iter().flatten();
    let first = present.next();
    present.next().is_none().then_some(first)
}

fn read_bytes(map: &Map) -> Option<Value> {
    let encoded = map.get("value")?.as_str()?;
    BASE64_STANDARD.decode(encoded).ok().map(Value::Bytes)
}

fn read_output(mut map: Map) -> Option<Value> {
    let secret = map.get("secret").map_or(Some(false), Value::as_bool)?;
    let urns = map
        .get("dependencies")
        .map_or(Some(&[][..]), Value::as_array)?;
    let urns = urns.iter().map(|urn| urn.as_str()?.parse().ok());
    let urns: Vec<Urn> = urns.collect::<Option<_>>()?;
    let output = Output::new(map.remove("value").unwrap_or(Value::Unknown));
    Some(output.with_secret(secret).with_dependencies(urns).into())
}

fn read_asset(mut map: Map) -> Option<Value> {
    let has_text = map.get("text").and_then(Value::as_str).is_some();
    let source = at_most_one([
        take_text(&mut map, "text")?.map(AssetSource::Text),
        take_text(&mut map, "path")?.map(AssetSource::Path),
        take_text(&mut map, "uri")?.map(AssetSource::Uri),
    ])?;
    Some(Value::Asset(Asset {
        hash: take_text(&mut map, "hash")?,
        source: source.or(has_text.then(|| AssetSource::Text(String::new()))),
    }))
}

fn read_archive(mut map: Map) -> Option<Value> {
    let entry = |(name, value)| match value {
        Value::Asset(asset) => Some((name, ArchiveEntry::Asset(asset))),
        Value::Archive(archive) => Some((name, ArchiveEntry::Archive(archive))),
        _ => None,
    };
    let assets = match map.remove("assets").unwrap_or_default() {
        Value::Null => None,
        assets => Some(
            assets
                .into_object()?
                .into_iter()
                .map(entry)
                .collect::<Option<_>>()?,
        ),
    };
    let source = at_most_one([
        assets.map(ArchiveSource::Assets),
        take_text(&mut map, "path")?.map(ArchiveSource::Path),
        take_text(&mut map, "uri")?.map(ArchiveSource::Uri),
    ])?;
    let hash = take_text(&mut map, "hash")?;
    Some(Value::Archive(Archive { hash, source }))
}

fn read_reference(mut map: Map) -> Option<Value> {
    let id = match map.remove("id").unwrap_or_default() {
        Value::Null => ResourceId::Component,
        Value::String(id) if !id.is_empty() => ResourceId::Known(id),
        id if id.is_unknown() || id.as_str().is_some() => ResourceId::Unknown,
        _ => return None,
    };
    Some(Value::Resource(ResourceReference {
        urn: take_text(&mut map, "urn")??.try_into().ok()?,
        id,
        package_version: take_text(&mut map, "packageVersion")?,
    }))
}
