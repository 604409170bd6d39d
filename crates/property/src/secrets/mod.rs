//! Following secrets by their text, to wherever a provider copies or quotes them.
//!
//! [`pieces`] cuts the secrets into what is looked for, and [`readings`] decodes the text in which
//! to look. Decoding the text, where one could encode the secrets, keeps the search small and finds
//! a secret under several layers, such as base64 in a URL in JSON.

mod pieces;
mod readings;

use std::borrow::Cow;
use std::cell::LazyCell;
use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashSet};

use self::pieces::{Group, Hit};
use crate::{Map, Value};

/// Shorter text turns up inside other text by chance.
const MIN_DISTINCTIVE_LENGTH: usize = 8;
/// Shorter numbers equal each other by chance.
const MIN_DIGITS: usize = 4;
/// Longer texts are not worth a copy in memory.
const MAX_ALLOWED_LENGTH: usize = 1024;
const MASK: &str = "[secret]";

/// The texts of some secrets, to find in other values and to take out of messages.
///
/// A secret is found as it is, trimmed, in Unicode's composed form and line by line, and under up to
/// three layers of URL, JSON, Go, Rust or XML escapes, base64 and hexadecimal. Cloning is cheap, and
/// nothing is prepared until there is text to search.
///
/// ```
/// use ferrospan_property::{Secrets, Value};
///
/// let secrets = Secrets::of([&Value::secret("p@ss/w#rd")]);
/// assert!(secrets.is_in("Basic dXNlcjpwQHNzL3cjcmQ="));
/// assert_eq!(secrets.mask("db://me:p%40ss%2Fw%23rd@host"), "db://me:[secret]@host");
/// ```
#[derive(Clone, Default)]
pub struct Secrets {
    groups: Vec<Arc<Group>>,
    allowed: Vec<Arc<HashSet<Box<str>>>>,
    /// The pieces of secrets that the allowed texts give away.
    public: OnceLock<HashSet<Box<str>>>,
}

impl Secrets {
    /// The strings and numbers inside the secrets that `values` hold.
    pub fn of<'v>(values: impl IntoIterator<Item = &'v Value>) -> Self {
        Self::default().learn(values)
    }

    /// Adds the strings and numbers inside the secrets that `values` hold. Returns the new ones.
    pub fn learn<'v>(&mut self, values: impl IntoIterator<Item = &'v Value>) -> Self {
        let secret_parts = parts(values).filter(|(_, is_secret)| *is_secret);
        let texts = secret_parts.flat_map(|(part, _)| {
            let exponent_form = part.as_f64().and_then(go_exponent_form).map(Cow::from);
            text_of(part).into_iter().chain(exponent_form)
        });
        self.learn_texts(texts)
    }

    /// As [`learn`](Self::learn), for texts that are secret without being wrapped.
    pub fn learn_texts(&mut self, texts: impl IntoIterator<Item: AsRef<str>>) -> Self {
        let is_new =
            |text: &str| !text.is_empty() && !self.groups.iter().any(|group| group.holds(text));
        let texts = texts.into_iter().filter(|it| is_new(it.as_ref().trim()));
        let group = Group::new(texts.map(|it| it.as_ref().trim().into()).collect());
        let new = Self {
            groups: group.into_iter().map(Arc::new).collect(),
            ..Self::default()
        };
        self.include(&new);
        new
    }

    /// Adds the secrets of `other`, but not what it [allows](Self::allow).
    pub fn include(&mut self, other: &Self) {
        self.groups.extend_from_slice(&other.groups);
        self.public.take();
    }

    /// Only the secrets of eight bytes or more, which no other text holds by chance.
    #[must_use]
    pub fn distinctive(&self) -> Self {
        let long = self.texts().filter(|it| it.len() >= MIN_DISTINCTIVE_LENGTH);
        Self::default().learn_texts(long)
    }

    /// Notes the strings and numbers, of up to 1 KiB, that a program gave in the clear.
    ///
    /// A secret that they give away is then left alone, except as the password in a URL. To hide a
    /// name because it equals a password would tell the password.
    pub fn allow<'v>(&mut self, values: impl IntoIterator<Item = &'v Value>) {
        self.allow_texts(clear_parts(values).filter_map(text_of));
    }

    /// As [`allow`](Self::allow), for bare texts.
    pub fn allow_texts(&mut self, texts: impl IntoIterator<Item: AsRef<str>>) {
        let texts = texts.into_iter();
        let short = texts.filter(|text| text.as_ref().len() <= MAX_ALLOWED_LENGTH);
        self.allowed
            .push(Arc::new(short.map(|text| text.as_ref().into()).collect()));
        self.public.take();
    }

    /// Whether exactly this text was [allowed](Self::allow).
    pub fn allows(&self, text: &str) -> bool {
        self.allowed.iter().any(|texts| texts.contains(text))
    }

    /// Whether there is no secret to look for.
    pub fn is_empty(&self) -> bool {
        self.groups.is_empty()
    }

    /// The bytes of secret text that this holds.
    pub fn size(&self) -> usize {
        self.texts().map(str::len).sum()
    }

    /// Whether `text` is or holds a copy of a secret.
    ///
    /// A secret of under eight bytes counts only as all of the text, or as the password beside a
    /// user's name. Of a long one, `text` must be one line or hold more than half, since a public key
    /// shares some lines with its private key.
    pub fn is_in(&self, text: &str) -> bool {
        let mut found = false;
        let mut seen = HashSet::default();
        let mut tallies = HashMap::<_, (usize, bool)>::default();
        self.search(text, |reading| {
            let is_decoded = !std::ptr::eq(reading, text);
            let trimmed = reading.trim();
            let mut completes_copy = |hit: Hit| {
                let piece = &reading[hit.range.clone()];
                let is_distinctive = piece.len() >= MIN_DISTINCTIVE_LENGTH;
                if hit.is_whole && is_password(reading, &hit.range, is_decoded) {
                    return true;
                }
                let is_all = piece == trimmed;
                if (hit.is_whole && is_all) || (is_distinctive && (hit.is_whole || is_all)) {
                    return !self.is_public(piece);
                }
                let (bytes, is_private) = tallies.entry(hit.secret).or_default();
                if seen.insert((hit.secret, hit.number)) {
                    *bytes += piece.len();
                    *is_private |= !self.is_public(piece);
                }
                *is_private && *bytes >= MIN_DISTINCTIVE_LENGTH && *bytes * 2 > hit.secret.size
            };
            found = found || self.hits(reading).any(&mut completes_copy);
            Vec::new()
        });
        found
    }

    /// Whether [`mask`](Self::mask) would hide any of `text`. This finds more than
    /// [`is_in`](Self::is_in), and more by chance.
    pub fn is_quoted_in(&self, text: &str) -> bool {
        !self.quotations(text).is_empty()
    }

    /// `text` with `[secret]` in place of each secret, and of each line of one. What has under eight
    /// bytes is hidden only as a whole word.
    pub fn mask(&self, text: &str) -> String {
        let mut quotations = self.quotations(text);
        quotations.sort_unstable_by_key(|range| range.start);
        let mut masked = String::new();
        let mut hidden_to = None;
        for Range { start, end } in quotations {
            let gap = text.get(hidden_to.unwrap_or(0)..start).unwrap_or_default();
            let is_next_line = gap.contains('\n') && gap.trim().is_empty();
            if hidden_to.is_none() || !(gap.is_empty() || is_next_line) {
                masked.extend([gap, MASK]);
            }
            hidden_to = hidden_to.max(Some(end));
        }
        masked + &text[hidden_to.unwrap_or(0)..]
    }

    /// Whether any part of `value` that is not secret holds a [copy](Self::is_in).
    pub fn occur_in(&self, value: &Value) -> bool {
        match value.exposed() {
            _ if self.is_empty() || value.is_secret() => false,
            plain if self.is_copy(plain, &|_| false) => true,
            plain => plain.children().any(|it| self.occur_in(it)),
        }
    }

    /// Makes each part of `outputs` secret that holds a [copy](Self::is_in), unless `inputs` have the
    /// very same text in the clear. A copy in a key makes its whole map secret.
    pub fn mark_copies<'v>(&self, inputs: &Map, outputs: impl IntoIterator<Item = &'v mut Value>) {
        let given = LazyCell::new(|| {
            let mut texts = HashSet::default();
            for part in clear_parts(inputs.values()) {
                let keys = part.as_object().into_iter().flat_map(Map::keys);
                texts.extend(keys.map(Cow::from).chain(text_of(part)));
            }
            texts
        });
        for output in outputs.into_iter().filter(|_| !self.is_empty()) {
            self.mark(output, &|text| given.contains(text));
        }
    }

    fn mark(&self, value: &mut Value, is_given: &dyn Fn(&str) -> bool) {
        if value.is_secret() {
            return;
        }
        match value.exposed_mut() {
            plain if self.is_copy(plain, is_given) => *value = Value::secret(std::mem::take(value)),
            Value::Array(elements) => elements.iter_mut().for_each(|it| self.mark(it, is_given)),
            Value::Object(entries) => entries.values_mut().for_each(|it| self.mark(it, is_given)),
            _ => {}
        }
    }

    /// Whether a scalar is a copy, or a map has one among its keys.
    fn is_copy(&self, value: &Value, is_given: &dyn Fn(&str) -> bool) -> bool {
        let holds_copy =
            |text: &str, least| text.len() >= least && !is_given(text) && self.is_in(text);
        let least = match value {
            Value::Object(entries) => {
                let mut keys = entries.keys();
                return keys.any(|key| holds_copy(key, MIN_DISTINCTIVE_LENGTH));
            }
            Value::Number(_) => MIN_DIGITS,
            _ => 1,
        };
        text_of(value).is_some_and(|text| holds_copy(&text, least))
    }

    fn quotations(&self, text: &str) -> Vec<Range<usize>> {
        self.search(text, |reading| {
            let is_decoded = !std::ptr::eq(reading, text);
            let counts = |range: &Range<usize>| {
                let stands_out = range.len() >= MIN_DISTINCTIVE_LENGTH || is_word(reading, range);
                is_password(reading, range, is_decoded)
                    || (stands_out && !self.is_public(&reading[range.clone()]))
            };
            let ranges = self.hits(reading).map(|hit| hit.range);
            ranges.filter(counts).collect()
        })
    }

    fn search(
        &self,
        text: &str,
        mut find: impl FnMut(&str) -> Vec<Range<usize>>,
    ) -> Vec<Range<usize>> {
        // No reading is longer than the text.
        match self.groups.iter().any(|group| group.may_fit(text)) {
            true => readings::search(text, &mut find),
            false => Vec::new(),
        }
    }

    fn texts(&self) -> impl Iterator<Item = &str> {
        self.groups.iter().flat_map(|group| group.texts())
    }

    fn hits<'s>(&'s self, text: &'s str) -> impl Iterator<Item = Hit> + 's {
        let groups = self.groups.iter().enumerate();
        groups.flat_map(move |(number, group)| group.hits(number, text))
    }

    fn is_public(&self, piece: &str) -> bool {
        if piece.len() < MIN_DISTINCTIVE_LENGTH {
            return self.allows(piece);
        }
        let public = self.public.get_or_init(|| {
            let texts = self.allowed.iter().flat_map(|texts| texts.iter());
            texts
                .flat_map(|text| self.hits(text).map(|hit| text[hit.range].into()))
                .collect()
        });
        public.contains(piece)
    }
}

impl fmt::Debug for Secrets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Secrets").finish_non_exhaustive()
    }
}

fn is_word(text: &str, range: &Range<usize>) -> bool {
    !text[..range.start].ends_with(char::is_alphanumeric)
        && !text[range.end..].starts_with(char::is_alphanumeric)
}

/// Whether `range` stands as in `user:password@host`, or in the decoded `user:password` of HTTP.
fn is_password(text: &str, range: &Range<usize>, is_decoded: bool) -> bool {
    let rest = &text[range.end..];
    text[..range.start].ends_with(':') && (rest.starts_with('@') || (is_decoded && rest.is_empty()))
}

/// Each of `values` and all that it holds, unwrapped, with whether it is inside a secret.
fn parts<'v>(
    values: impl IntoIterator<Item = &'v Value>,
) -> impl Iterator<Item = (&'v Value, bool)> {
    let mut waiting: Vec<_> = values.into_iter().map(|value| (value, false)).collect();
    std::iter::from_fn(move || {
        let (value, enclosed) = waiting.pop()?;
        let (part, is_secret) = (value.exposed(), enclosed || value.is_secret());
        let elements = part.as_array().into_iter().flatten();
        let children = elements.chain(part.as_object().into_iter().flat_map(Map::values));
        waiting.extend(children.map(|child| (child, is_secret)));
        Some((part, is_secret))
    })
}

fn clear_parts<'v>(values: impl IntoIterator<Item = &'v Value>) -> impl Iterator<Item = &'v Value> {
    parts(values).filter_map(|(part, is_secret)| (!is_secret).then_some(part))
}

fn text_of(value: &Value) -> Option<Cow<'_, str>> {
    match value {
        Value::String(text) => Some(text.into()),
        Value::Bytes(bytes) => Some(String::from_utf8_lossy(bytes)),
        Value::Number(number) => Some(number.to_string().into()),
        _ => None,
    }
}

/// How Go's `%v` writes a very large or very small float: 12345678 is `1.2345678e+07`.
fn go_exponent_form(number: f64) -> Option<String> {
    let text = format!("{number:e}");
    let (digits, exponent) = text.split_once('e')?;
    let exponent: i32 = exponent.parse().ok()?;
    (!(-4..6).contains(&exponent)).then(|| format!("{digits}e{exponent:+03}"))
}
