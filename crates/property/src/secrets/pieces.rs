//! What to look for: each secret whole if it is short, and its lines, cut to a bounded length.
//!
//! The automaton holds only the first bytes of each piece, and a hash table confirms the rest. So it
//! stays small beside the secrets, however long they are.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::OnceLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use foldhash::{HashMap, HashSet};
use serde_json::Value as Json;
use unicode_normalization::{UnicodeNormalization, is_nfc};

const MAX_PIECE_LENGTH: usize = 128;
const MIN_LINE_LENGTH: usize = 4;
const PREFIX_LENGTH: usize = 8;

/// Secrets that were learnt together, and are searched for together.
pub(super) struct Group {
    texts: HashSet<Box<str>>,
    pieces: OnceLock<Pieces>,
    prefixes: OnceLock<Prefixes>,
}

/// One piece of a secret in a text.
pub(super) struct Hit {
    pub range: Range<usize>,
    /// The piece is all of a secret.
    pub is_whole: bool,
    /// Tells the piece from the others of its secret.
    pub number: usize,
    pub secret: Owner,
}

/// The secret that a piece counts towards. A piece that several share counts towards the shortest.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Owner {
    group: usize,
    number: usize,
    /// The bytes in its pieces.
    pub size: usize,
}

impl Group {
    pub(super) fn new(texts: HashSet<Box<str>>) -> Option<Self> {
        (!texts.is_empty()).then(|| Self {
            texts,
            pieces: OnceLock::new(),
            prefixes: OnceLock::new(),
        })
    }

    pub(super) fn holds(&self, text: &str) -> bool {
        self.texts.contains(text)
    }

    pub(super) fn texts(&self) -> impl Iterator<Item = &str> {
        self.texts.iter().map(|text| &**text)
    }

    /// Whether `text` is long enough to hold any piece.
    pub(super) fn may_fit(&self, text: &str) -> bool {
        text.len() >= self.pieces().shortest
    }

    /// Every piece in `text`, with those that overlap. `group` tells this group from others.
    pub(super) fn hits<'g>(&'g self, group: usize, text: &'g str) -> impl Iterator<Item = Hit> {
        let pieces = self.pieces();
        let prefixes = self
            .may_fit(text)
            .then(|| self.prefixes.get_or_init(|| Prefixes::of(pieces)));
        let candidates = prefixes.into_iter().flat_map(|it| it.candidates(text));
        candidates.filter_map(move |range| {
            let piece = pieces.by_text.get(text.get(range.clone())?)?;
            let secret = Owner {
                group,
                number: piece.secret,
                size: pieces.sizes[piece.secret],
            };
            Some(Hit {
                range,
                is_whole: piece.is_whole,
                number: piece.number,
                secret,
            })
        })
    }

    fn pieces(&self) -> &Pieces {
        self.pieces.get_or_init(|| Pieces::of(&self.texts))
    }
}

struct Piece {
    number: usize,
    secret: usize,
    is_whole: bool,
}

#[derive(Default)]
struct Pieces {
    by_text: HashMap<Box<str>, Piece>,
    /// For each secret, the bytes in the pieces that count towards it.
    sizes: Vec<usize>,
    shortest: usize,
}

impl Pieces {
    fn of(texts: &HashSet<Box<str>>) -> Self {
        let mut texts: Vec<_> = texts.iter().map(|text| Cow::from(&**text)).collect();
        // Terraform composes accents before a provider sees them.
        let decomposed = texts.iter().filter(|it| !it.is_ascii() && !is_nfc(it));
        let composed: Vec<String> = decomposed.map(|text| text.nfc().collect()).collect();
        texts.extend(composed.into_iter().map(Cow::from));
        texts.sort_unstable_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));

        let mut pieces = Self::default();
        for text in &texts {
            if pieces.add(text) == 0 && text.len() > MAX_PIECE_LENGTH {
                // Made wholly of other secrets' lines, it needs one that stands for it.
                let longest = cut(text).into_iter().max_by_key(|piece| piece.len());
                pieces.insert(longest.unwrap_or(text)).is_whole = true;
            }
        }
        // A provider may parse a JSON document, and write it again in another order and layout.
        let documents = texts.iter().filter(|text| text.starts_with(['{', '[']));
        for document in documents.filter_map(|text| serde_json::from_str(text).ok()) {
            for separator in [":", ": "] {
                let mut lines = Vec::new();
                write_members(&document, separator, &mut lines);
                if !lines.is_empty() {
                    pieces.add(&lines.join("\n"));
                }
            }
        }
        // A URL's query has `+` for a space, and a reading cannot tell which `+` those are.
        for text in texts.iter().filter(|text| text.contains(' ')) {
            pieces.add(&text.replace(' ', "+"));
        }
        let lengths = pieces.by_text.keys().map(|piece| piece.len());
        pieces.shortest = lengths.min().unwrap_or_default();
        pieces
    }

    /// Adds a secret, and returns how many of its pieces are new.
    fn add(&mut self, text: &str) -> usize {
        let known = self.by_text.len();
        let mut size = 0;
        for piece in cut(text) {
            let number = self.by_text.len();
            if self.insert(piece).number == number {
                size += piece.len();
            }
        }
        if text.len() <= MAX_PIECE_LENGTH {
            self.insert(text).is_whole = true;
        }
        self.sizes.push(size);
        self.by_text.len() - known
    }

    /// Finds a piece, or gives it to the secret that is being added.
    fn insert(&mut self, text: &str) -> &mut Piece {
        let piece = Piece {
            number: self.by_text.len(),
            secret: self.sizes.len(),
            is_whole: false,
        };
        self.by_text.entry(text.into()).or_insert(piece)
    }
}

/// Adds a line for each member that is a string. A value alone, such as the project in a file of
/// credentials, is too often public.
fn write_members(json: &Json, separator: &str, lines: &mut Vec<String>) {
    for (key, member) in json.as_object().into_iter().flatten() {
        if member.as_str().is_some_and(|text| !text.is_empty()) {
            lines.push(format!("{}{separator}{member}", Json::from(key.as_str())));
        }
        write_members(member, separator, lines);
    }
    for element in json.as_array().into_iter().flatten() {
        write_members(element, separator, lines);
    }
}

/// The lines of a secret that tell anything, or all of it if none does, in pieces.
fn cut(text: &str) -> Vec<&str> {
    let is_telling = |line: &&str| {
        let is_pem_boundary = line.starts_with("-----") && line.ends_with("-----");
        line.len() >= MIN_LINE_LENGTH && line.contains(char::is_alphanumeric) && !is_pem_boundary
    };
    let mut lines: Vec<_> = text.lines().map(str::trim).filter(is_telling).collect();
    if lines.is_empty() {
        lines.push(text);
    }
    let mut pieces = Vec::new();
    for line in lines {
        let mut start = 0;
        while line.len() - start > MAX_PIECE_LENGTH {
            let end = line.floor_char_boundary(start + MAX_PIECE_LENGTH);
            pieces.push(&line[start..end]);
            start = end;
        }
        // The last overlaps the one before, or it could be short enough to turn up by chance.
        pieces.push(&line[line.ceil_char_boundary(line.len().saturating_sub(MAX_PIECE_LENGTH))..]);
    }
    pieces
}

struct Prefixes {
    automaton: AhoCorasick,
    /// For each pattern, the lengths of the pieces that start with it.
    lengths: Vec<BTreeSet<usize>>,
}

impl Prefixes {
    fn of(pieces: &Pieces) -> Self {
        let mut lengths = BTreeMap::<_, BTreeSet<_>>::new();
        for piece in pieces.by_text.keys() {
            let prefix = &piece.as_bytes()[..piece.len().min(PREFIX_LENGTH)];
            lengths.entry(prefix).or_default().insert(piece.len());
        }
        // Most automata search a few short texts, so this is the kind that is quickest to build.
        let automaton = AhoCorasick::builder()
            .kind(Some(AhoCorasickKind::NoncontiguousNFA))
            .dense_depth(1)
            .build(lengths.keys())
            .expect(
                "only gigabytes of prefixes exceed an automaton, and no message holds that much",
            );
        Self {
            automaton,
            lengths: lengths.into_values().collect(),
        }
    }

    fn candidates<'p>(&'p self, text: &'p str) -> impl Iterator<Item = Range<usize>> {
        self.automaton
            .find_overlapping_iter(text)
            .flat_map(|found| {
                let lengths = self.lengths[found.pattern()].iter();
                lengths.map(move |length| found.start()..found.start() + length)
            })
    }
}
