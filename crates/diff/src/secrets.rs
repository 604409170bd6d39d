//! The secrets that a resource holds, so that no path or note gives one away.

use ferrospan_property::{Map, Value};
use foldhash::HashSet;

use crate::Shape;

#[derive(Default)]
pub(crate) struct Secrets<'a> {
    any: bool,
    /// The strings and map keys inside secrets.
    texts: HashSet<&'a str>,
}

impl<'a> Secrets<'a> {
    pub(crate) fn of(shape: &Shape, maps: impl IntoIterator<Item = &'a Map>) -> Self {
        let mut secrets = Self::default();
        for map in maps {
            secrets.search_map(shape, map, false);
        }
        secrets
    }

    /// Whether there is any. A provider may copy or transform a secret into any other value.
    pub(crate) fn any(&self) -> bool {
        self.any
    }

    /// Whether printing this key would show a secret, as when `tagsAll` copies a secret `tags`.
    pub(crate) fn include(&self, key: &str) -> bool {
        self.texts.contains(key)
    }

    fn search_map(&mut self, shape: &Shape, map: &'a Map, secret: bool) {
        for (key, value) in map {
            let (child, traits) = shape.child(key);
            if secret && !shape.is_object() {
                self.add(key);
            }
            let bookkeeping = traits.unstored && !traits.secret;
            if !bookkeeping {
                self.search(child, value, secret || traits.secret);
            }
        }
    }

    fn search(&mut self, shape: &Shape, value: &'a Value, secret: bool) {
        let secret = secret || value.is_secret();
        match value.exposed() {
            Value::Object(map) => self.search_map(shape, map, secret),
            Value::Array(items) => items
                .iter()
                .for_each(|item| self.search(shape.element(), item, secret)),
            Value::String(text) if secret => self.add(text),
            Value::Null | Value::String(_) => {}
            _ => self.any |= secret,
        }
    }

    /// The legacy SDK stores every unset password as `""`, which hides nothing.
    fn add(&mut self, text: &'a str) {
        if !text.is_empty() {
            self.any = true;
            self.texts.insert(text);
        }
    }
}
