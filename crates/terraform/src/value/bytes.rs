//! Strings that are not UTF-8.
//!
//! Go's strings are bytes, so a provider may return any, such as the gzip that it decoded from
//! base64. JSON and Pulumi's state hold only text. So each stray byte is spelt as two of the
//! noncharacters that Unicode keeps for a program's own use, and is a byte again on the wire.

use std::borrow::Cow;

/// Added to a byte's upper four bits, which are at least 8, and to its lower four. The upper ones
/// come first and have the later code points, so a table of noncharacters holds no such pair.
const UPPER: u32 = 0xFDE0;
const LOWER: u32 = 0xFDD0;
/// How all of those start in UTF-8.
const LEAD_BYTE: u8 = 0xEF;

pub(crate) fn to_text(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(bytes) {
        return text.into();
    }
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        for byte in chunk.invalid().iter().copied().map(u32::from) {
            let pair = [UPPER + (byte >> 4), LOWER + (byte & 0xF)];
            text.extend(pair.into_iter().filter_map(char::from_u32));
        }
    }
    text.into()
}

/// The bytes that [`to_text`] made `text` from, if those were not UTF-8.
pub(super) fn spelt_by(text: &str) -> Option<Vec<u8>> {
    if !text.as_bytes().contains(&LEAD_BYTE) {
        return None;
    }
    let half = |letter: &char, base| u8::try_from(u32::from(*letter).checked_sub(base)?).ok();
    let mut bytes = Vec::with_capacity(text.len());
    let mut letters = text.chars().peekable();
    while let Some(letter) = letters.next() {
        let lower = letters.peek().and_then(|next| half(next, LOWER));
        if let (Some(upper @ 8..16), Some(lower @ 0..16)) = (half(&letter, UPPER), lower) {
            bytes.push(upper << 4 | lower);
            letters.next();
        } else {
            bytes.extend(letter.encode_utf8(&mut [0; 4]).bytes());
        }
    }
    (bytes.len() < text.len() && to_text(&bytes) == text).then_some(bytes)
}

/// The name of an attribute, as Go writes it in the JSON of the object's type. No stray byte
/// survives there, and a name that differs from its type's is of no use to a provider.
pub(super) fn to_name(bytes: &[u8]) -> String {
    let mut name = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        name.push_str(chunk.valid());
        name.extend(chunk.invalid().iter().map(|_| char::REPLACEMENT_CHARACTER));
    }
    name
}
