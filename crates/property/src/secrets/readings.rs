//! Where to look: a text as it stands, and as it reads with its escapes or encodings undone.

use std::ops::Range;

use base64::Engine;
use base64::alphabet::STANDARD;
use base64::engine::GeneralPurpose;
use base64::engine::general_purpose::NO_PAD;

use super::MIN_DISTINCTIVE_LENGTH;

/// A log line is JSON, whose message may quote a URL with Go's `%q`.
const MAX_LAYERS: usize = 3;
/// Fewer bytes come out of too many ordinary words.
const MIN_ENCODED_BYTES: usize = 4;
/// PEM wraps base64 at 64 columns, and MIME at 76.
const MIN_WRAPPED_LINE: usize = 60;

type Ranges = Vec<Range<usize>>;
/// Reads the escape at the start of a text, as its length and the character that it stands for.
type ReadEscape = fn(&str) -> Option<(usize, char)>;

const ESCAPES: [(char, ReadEscape); 3] = [
    ('%', read_percent),
    ('\\', read_backslash),
    ('&', read_entity),
];

/// A way to write bytes as digits.
struct Encoding {
    is_digit: fn(u8) -> bool,
    bits_per_digit: usize,
    /// How many digits make whole bytes. A run of them may be out of step by any fewer.
    step: usize,
    decode: fn(&[u8]) -> Option<Vec<u8>>,
}

const ENCODINGS: [Encoding; 2] = [
    Encoding {
        is_digit: |byte| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'-' | b'_'),
        bits_per_digit: 6,
        step: 4,
        decode: decode_base64,
    },
    Encoding {
        is_digit: |byte| byte.is_ascii_hexdigit(),
        bits_per_digit: 4,
        step: 2,
        decode: decode_hex,
    },
];

/// Calls `find` with each reading of `text`, and returns the places in `text` of what it found.
pub(super) fn search(text: &str, find: &mut dyn FnMut(&str) -> Ranges) -> Ranges {
    search_layers(text, MAX_LAYERS, find)
}

fn search_layers(text: &str, layers: usize, find: &mut dyn FnMut(&str) -> Ranges) -> Ranges {
    let mut found = find(text);
    let Some(layers) = layers.checked_sub(1) else {
        return found;
    };
    for (marker, read) in ESCAPES {
        if let Some(reading) = Unescaped::of(text, marker, read) {
            let inside = search_layers(&reading.text, layers, find).into_iter();
            found.extend(inside.map(|it| reading.source(it.start)..reading.source(it.end)));
        }
    }
    for encoding in &ENCODINGS {
        for run in encoding.runs(text) {
            let mut holds_any = false;
            encoding.read(&text[run.clone()], |reading| {
                holds_any |= !search_layers(reading, layers, find).is_empty();
            });
            if holds_any {
                let padding = text[run.end..].bytes().take(2).take_while(|it| *it == b'=');
                found.push(run.start..run.end + padding.count());
            }
        }
    }
    found
}

struct Unescaped {
    text: String,
    /// Where each escape ends, here and in the source.
    ends: Vec<(usize, usize)>,
}

impl Unescaped {
    /// Nothing if `source` has no such escape. A marker that starts none stands for itself.
    fn of(source: &str, marker: char, read: ReadEscape) -> Option<Self> {
        let (mut text, mut ends, mut done) = (String::new(), Vec::new(), 0);
        for (start, _) in source.match_indices(marker) {
            if start >= done
                && let Some((length, character)) = read(&source[start..])
            {
                text.push_str(&source[done..start]);
                text.push(character);
                done = start + length;
                ends.push((text.len(), done));
            }
        }
        (done > 0).then(|| Self {
            text: text + &source[done..],
            ends,
        })
    }

    fn source(&self, offset: usize) -> usize {
        let passed = &self.ends[..self.ends.partition_point(|(end, _)| *end <= offset)];
        let (end, source_end) = passed.last().unwrap_or(&(0, 0));
        source_end + (offset - end)
    }
}

fn read_percent(text: &str) -> Option<(usize, char)> {
    let byte = |index: usize| hex(text.get(index * 3..index * 3 + 3)?.strip_prefix('%')?);
    let first = u8::try_from(byte(0)?).ok()?;
    let count = (first.leading_ones() as usize).max(1);
    let bytes = (0..count).map(|index| u8::try_from(byte(index)?).ok());
    let decoded = String::from_utf8(bytes.collect::<Option<_>>()?).ok()?;
    Some((count * 3, decoded.chars().next()?))
}

/// The escapes of JSON, of Go's `%q` and of Rust's `{:?}`.
fn read_backslash(text: &str) -> Option<(usize, char)> {
    let coded = |digits: usize| Some((2 + digits, char::from_u32(hex(text.get(2..2 + digits)?)?)?));
    let character = match text.as_bytes().get(1)? {
        b'a' => '\x07',
        b'b' => '\x08',
        b'f' => '\x0c',
        b'n' => '\n',
        b'r' => '\r',
        b't' => '\t',
        b'v' => '\x0b',
        b'0' => '\0',
        itself @ (b'\\' | b'"' | b'\'' | b'/') => char::from(*itself),
        b'x' => return coded(2),
        b'U' => return coded(8),
        b'u' if text[2..].starts_with('{') => {
            let digits = until(&text[3..], b'}')?;
            return Some((digits.len() + 4, char::from_u32(hex(digits)?)?));
        }
        b'u' => return coded(4).or_else(|| read_surrogates(text)),
        _ => return None,
    };
    Some((2, character))
}

fn read_surrogates(text: &str) -> Option<(usize, char)> {
    let unit = |start: usize| {
        let digits = text.get(start..start + 6)?.strip_prefix("\\u")?;
        u16::try_from(hex(digits)?).ok()
    };
    Some((12, char::decode_utf16([unit(0)?, unit(6)?]).next()?.ok()?))
}

/// The escapes of XML and HTML, in which some services word their replies.
fn read_entity(text: &str) -> Option<(usize, char)> {
    let name = until(&text[1..], b';')?;
    let character = match name {
        "amp" => '&',
        "apos" => '\'',
        "gt" => '>',
        "lt" => '<',
        "quot" => '"',
        _ => char::from_u32(match name.strip_prefix("#x") {
            Some(digits) => hex(digits)?,
            None => name.strip_prefix('#')?.parse().ok()?,
        })?,
    };
    Some((name.len() + 2, character))
}

/// What comes before `end`, if that is near enough to close an escape.
fn until(text: &str, end: u8) -> Option<&str> {
    const REACH: usize = 10;
    Some(&text[..text.bytes().take(REACH).position(|byte| byte == end)?])
}

fn hex(digits: &str) -> Option<u32> {
    u32::from_str_radix(digits, 16).ok()
}

impl Encoding {
    /// The runs of digits that are long enough to hold a secret. A run goes on after a long line.
    fn runs<'t>(&'t self, text: &'t str) -> impl Iterator<Item = Range<usize>> {
        let bytes = text.as_bytes();
        let digits_at = |start: usize| {
            let digits = bytes[start..].iter();
            digits.take_while(|byte| (self.is_digit)(**byte)).count()
        };
        let mut end = 0;
        let runs = std::iter::from_fn(move || {
            let start = end + bytes[end..].iter().position(|it| (self.is_digit)(*it))?;
            let mut line = digits_at(start);
            end = start + line;
            while line >= MIN_WRAPPED_LINE && text[end..].starts_with(['\n', '\r']) {
                let next = text.len() - text[end..].trim_ascii_start().len();
                line = digits_at(next);
                end = if line > 0 { next + line } else { end };
            }
            Some(start..end)
        });
        runs.filter(|run| run.len() * self.bits_per_digit >= MIN_ENCODED_BYTES * 8)
    }

    /// Calls `visit` with each stretch of text that a run holds. Out of step, it decodes to noise, in
    /// which only short stretches are text by chance.
    fn read(&self, run: &str, mut visit: impl FnMut(&str)) {
        let digits: Vec<_> = run.bytes().filter(|byte| (self.is_digit)(*byte)).collect();
        for skipped in 0..self.step {
            let digits = digits.get(skipped..).unwrap_or_default();
            if skipped > 0 && digits.len() * self.bits_per_digit < MIN_DISTINCTIVE_LENGTH * 8 {
                break;
            }
            let bytes = (self.decode)(digits).unwrap_or_default();
            let least = MIN_DISTINCTIVE_LENGTH.min(bytes.len());
            let stretches = bytes.utf8_chunks().map(|chunk| chunk.valid());
            stretches
                .filter(|stretch| stretch.len() >= least)
                .for_each(&mut visit);
        }
    }
}

/// Takes either alphabet, and a last digit that completes no byte.
fn decode_base64(digits: &[u8]) -> Option<Vec<u8>> {
    const LENIENT: GeneralPurpose =
        GeneralPurpose::new(&STANDARD, NO_PAD.with_decode_allow_trailing_bits(true));
    let standard = |digit: &u8| match digit {
        b'-' => b'+',
        b'_' => b'/',
        other => *other,
    };
    let whole = &digits[..digits.len() - usize::from(digits.len() % 4 == 1)];
    LENIENT
        .decode(whole.iter().map(standard).collect::<Vec<_>>())
        .ok()
}

fn decode_hex(digits: &[u8]) -> Option<Vec<u8>> {
    let byte = |pair| u8::from_str_radix(str::from_utf8(pair).ok()?, 16).ok();
    digits.chunks_exact(2).map(byte).collect()
}
