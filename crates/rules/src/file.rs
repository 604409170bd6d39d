//! The YAML of a rule file. A problem gives its place and its kind, and nothing of the text.

use std::io::{self, Read};

use serde_json::Value as Json;
use serde_saphyr::budget::BudgetBreach;
use serde_saphyr::{Error, ExternalMessageSource, Spanned};

/// Room for tens of thousands of imports.
const MAX_BYTES: u64 = 4 << 20;

/// These two count what an alias stands for each time that it is used.
const MAX_VALUES: usize = 500_000;
const MAX_TEXT_BYTES: usize = 64 << 20;

const MAX_DEPTH: usize = 64;

/// The items of the list that the file holds, each with its place.
pub(crate) fn items(reader: impl io::Read) -> Result<Vec<Spanned<Json>>, String> {
    let mut bytes = Vec::new();
    let read = reader.take(MAX_BYTES + 1).read_to_end(&mut bytes);
    if read.map_err(|error| error.to_string())? as u64 > MAX_BYTES {
        return Err("a rule file can have 4 MiB at most".into());
    }
    let has_empty_list = bytes
        .split(|it| *it == b'\n')
        .any(|line| line.trim_ascii_end() == b"[]");
    let advise = |problem| match has_empty_list {
        true => format!("{problem}. Remove the `[]`, which stands for no rules"),
        false => problem,
    };
    match parse(&bytes).map_err(advise)? {
        Json::Array(_) => parse(&bytes),
        Json::Null => Err("the file is empty. For no rules, write `[]`".into()),
        _ => Err("the file must hold the list of rules alone, with a `-` before each rule and no key above them".into()),
    }
}

fn parse<T: serde::de::DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    let options = serde_saphyr::options! {
        // `no` is Norway and `012345678901` is an account, as they are meant.
        strict_booleans: true,
        leading_zero_numbers_as_strings: true,
        with_snippet: false,
        // The parser's other limits are set where ours come first.
        budget: serde_saphyr::budget! {
            max_nodes: MAX_VALUES,
            max_total_scalar_bytes: MAX_TEXT_BYTES,
            max_depth: MAX_DEPTH,
            max_events: 3 * MAX_VALUES,
            max_recorded_anchor_events: 3 * MAX_VALUES,
            max_aliases: MAX_VALUES,
            max_anchors: MAX_VALUES,
            max_merge_keys: MAX_VALUES,
            enforce_alias_anchor_ratio: false,
        },
        alias_limits: serde_saphyr::alias_limits! { max_total_replayed_events: 3 * MAX_VALUES },
    };
    serde_saphyr::from_reader_with_options(bytes, options).map_err(|error| {
        let place = error.location().map(|at| (at.line(), at.column()));
        match place {
            Some((line, column)) => format!("line {line}, column {column}: {}", cause(&error)),
            None => cause(&error),
        }
    })
}

fn cause(error: &Error) -> String {
    let cause = match error {
        Error::AliasError { error, .. } | Error::WithSnippet { error, .. } => return cause(error),
        Error::ExternalMessage { source, .. } => match &**source {
            ExternalMessageSource::Parser(error) => {
                return format!("this is not valid YAML: {}", error.info());
            }
            _ => "this is not valid YAML",
        },
        Error::UnknownAnchor { .. } => {
            "there is no such anchor. A glob that starts with `*` needs quotes"
        }
        Error::DuplicateMappingKey { .. } => "this key is repeated",
        Error::MultipleDocuments { .. } => {
            "a rule file has one document. Remove the `---` or `...`"
        }
        Error::MergeValueNotMapOrSeqOfMaps { .. } => "`<<` takes a map, or a list of maps",
        Error::NonFiniteFloat { .. } => {
            "this reads as a number that is out of range. Put it in quotes"
        }
        Error::InvalidUtf8Input | Error::IOError { .. } => "the file is neither UTF-8 nor UTF-16",
        Error::Budget {
            breach: BudgetBreach::Depth { .. },
            ..
        } => {
            return format!("a rule file can nest {MAX_DEPTH} levels at most");
        }
        Error::Budget { .. } | Error::AliasReplayLimitExceeded { .. } => {
            "with its aliases written out, a rule file can have 500,000 values and 64 MiB of text at most"
        }
        _ => "this is not a value that a rule can hold. If it is text, put it in quotes",
    };
    cause.to_owned()
}
