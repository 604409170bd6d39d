use std::fmt::Display;
use std::time::Duration;

use ferrospan_property::{Map, Path, Urn, proto};
use ferrospan_proto::{pulumirpc as pb, raw};
use pb::check_request::{AutonamingOptions, autonaming_options::Mode};
use prost::Message;
use prost::bytes::Bytes;
use semver::Version;

use crate::message::*;
use crate::{Error, Handshake, Result};

pub(super) fn malformed(reason: impl Display) -> Error {
    Error::invalid_argument(format!("cannot read the engine's request: {reason}"))
}

/// Decodes a message that holds no properties.
pub(crate) fn plain<M: Message + Default>(body: Bytes) -> Result<M> {
    M::decode(body).map_err(malformed)
}

/// Decodes a message, and apart from it the bags in the fields numbered `tags`, which may be
/// nested too deep for prost.
pub(crate) fn with_bags<M: Message + Default, const N: usize>(
    body: Bytes,
    tags: [u32; N],
) -> Result<(M, [Option<Map>; N])> {
    let (message, encoded) = raw::decode_except(body, tags).map_err(malformed)?;
    let mut bags = [const { None }; N];
    for (bag, encoded) in bags.iter_mut().zip(encoded) {
        let decoded = encoded.map(proto::from_bytes).transpose();
        *bag = decoded.map_err(Error::invalid_argument)?;
    }
    Ok((message, bags))
}

pub(crate) fn present(text: String) -> Option<String> {
    Some(text).filter(|text| !text.is_empty())
}

pub(super) fn urn(text: String) -> Result<Urn> {
    text.try_into().map_err(malformed)
}

fn version(text: &str) -> Result<Version> {
    let invalid = |error| malformed(format_args!("{text:?} is not a version: {error}"));
    text.parse().map_err(invalid)
}

/// Zero means none, and so does a time too long to represent.
fn timeout(seconds: f64) -> Option<Duration> {
    let timeout = Duration::try_from_secs_f64(seconds).ok();
    timeout.filter(|timeout| !timeout.is_zero())
}

fn ignore_changes(paths: &[String]) -> Result<Vec<Path>> {
    let invalid = |error| Error::invalid_argument(format!("in ignoreChanges, {error}"));
    // An empty entry would be the root, which contains every path.
    let paths = paths.iter().filter(|path| !path.is_empty());
    paths.map(|path| path.parse().map_err(invalid)).collect()
}

fn autonaming(options: AutonamingOptions) -> Autonaming {
    match options.mode() {
        Mode::Propose => Autonaming::Propose(options.proposed_name),
        Mode::Enforce => Autonaming::Enforce(options.proposed_name),
        Mode::Disable => Autonaming::Disable,
    }
}

/// The engine's address, and the rest of what it said.
pub(crate) fn handshake(body: Bytes) -> Result<(String, Handshake)> {
    let message: pb::ProviderHandshakeRequest = plain(body)?;
    let handshake = Handshake {
        engine_address: present(message.engine_address.clone()),
        root_directory: message.root_directory.and_then(present).map(Into::into),
        program_directory: message.program_directory.and_then(present).map(Into::into),
        loader_address: message.loader_target.and_then(present),
        resolver_address: message.resolver_target.and_then(present),
        accepts_bytes: message.accepts_byte_string,
        sends_preview_to_invoke: message.invoke_with_preview,
        sends_old_outputs_to_check: message.sends_old_outputs_to_check,
    };
    Ok((message.engine_address, handshake))
}

pub(crate) fn parameterize(body: Bytes) -> Result<ParameterizeRequest> {
    use pb::parameterize_request::Parameters::{Args, Value};

    match plain::<pb::ParameterizeRequest>(body)?.parameters {
        Some(Args(words)) => Ok(ParameterizeRequest::args(words.args)),
        Some(Value(saved)) => {
            let version = version(&saved.version)?;
            Ok(ParameterizeRequest::value(saved.name, version, saved.value))
        }
        None => Err(malformed("it has neither arguments nor a value")),
    }
}

pub(crate) fn get_schema(body: Bytes) -> Result<GetSchemaRequest> {
    let message: pb::GetSchemaRequest = plain(body)?;
    let subpackage_version = present(message.subpackage_version);
    Ok(GetSchemaRequest {
        subpackage_name: present(message.subpackage_name),
        subpackage_version: subpackage_version.as_deref().map(version).transpose()?,
    })
}

pub(crate) fn get_mapping(body: Bytes) -> Result<GetMappingRequest> {
    let pb::GetMappingRequest { key, provider } = plain(body)?;
    let provider = present(provider);
    Ok(GetMappingRequest { key, provider })
}

pub(crate) fn get_mappings(body: Bytes) -> Result<GetMappingsRequest> {
    let pb::GetMappingsRequest { key } = plain(body)?;
    Ok(GetMappingsRequest { key })
}

pub(crate) fn configure(body: Bytes) -> Result<ConfigureRequest> {
    let (message, [args]): (pb::ConfigureRequest, _) = with_bags(body, [2])?;
    Ok(ConfigureRequest {
        config: args.unwrap_or_default(),
        urn: message.urn.and_then(present).map(urn).transpose()?,
    })
}

pub(crate) fn check(body: Bytes) -> Result<CheckRequest> {
    let (message, [olds, news, old_outputs]): (pb::CheckRequest, _) = with_bags(body, [2, 3, 9])?;
    Ok(CheckRequest {
        urn: urn(message.urn)?,
        inputs: news.unwrap_or_default(),
        old_inputs: olds.unwrap_or_default(),
        old_outputs,
        random_seed: message.random_seed,
        autonaming: message.autonaming.map(autonaming),
    })
}

pub(crate) fn diff(body: Bytes) -> Result<DiffRequest> {
    let (message, bags): (pb::DiffRequest, _) = with_bags(body, [3, 4, 6])?;
    let [old_outputs, inputs, old_inputs] = bags.map(Option::unwrap_or_default);
    Ok(DiffRequest {
        urn: urn(message.urn)?,
        id: message.id,
        ignore_changes: ignore_changes(&message.ignore_changes)?,
        old_outputs,
        old_inputs,
        inputs,
    })
}

pub(crate) fn create(body: Bytes) -> Result<CreateRequest> {
    let (message, [properties]): (pb::CreateRequest, _) = with_bags(body, [2])?;
    Ok(CreateRequest {
        urn: urn(message.urn)?,
        inputs: properties.unwrap_or_default(),
        preview: message.preview,
        timeout: timeout(message.timeout),
    })
}

pub(crate) fn read(body: Bytes) -> Result<ReadRequest> {
    let (message, [outputs, inputs]): (pb::ReadRequest, _) = with_bags(body, [3, 4])?;
    Ok(ReadRequest {
        urn: urn(message.urn)?,
        id: message.id,
        outputs,
        inputs,
        timeout: timeout(message.timeout),
    })
}

pub(crate) fn update(body: Bytes) -> Result<UpdateRequest> {
    let (message, bags): (pb::UpdateRequest, _) = with_bags(body, [3, 4, 8])?;
    let [old_outputs, inputs, old_inputs] = bags.map(Option::unwrap_or_default);
    Ok(UpdateRequest {
        urn: urn(message.urn)?,
        id: message.id,
        old_outputs,
        old_inputs,
        inputs,
        ignore_changes: ignore_changes(&message.ignore_changes)?,
        preview: message.preview,
        timeout: timeout(message.timeout),
    })
}

pub(crate) fn delete(body: Bytes) -> Result<DeleteRequest> {
    let (message, bags): (pb::DeleteRequest, _) = with_bags(body, [3, 5])?;
    let [outputs, inputs] = bags.map(Option::unwrap_or_default);
    Ok(DeleteRequest {
        urn: urn(message.urn)?,
        id: message.id,
        outputs,
        inputs,
        timeout: timeout(message.timeout),
    })
}

pub(crate) fn invoke(body: Bytes) -> Result<InvokeRequest> {
    let (message, [args]): (pb::InvokeRequest, _) = with_bags(body, [2])?;
    Ok(InvokeRequest {
        token: message.tok,
        args: args.unwrap_or_default(),
        preview: message.preview,
    })
}
