//! What a resource keeps secret, so that no path, entry or note gives it away.

use std::borrow::Cow;

use ferrospan_property::{Map, Path, Secrets, Value};

use crate::{Change, Entry, Kind, Shape};

impl Change<'_> {
    /// The secrets in any version of the resource, with what the new inputs give in the clear. Unlike
    /// a value's wrappers, the shape also tells which keys are data, and so may be secret.
    pub(crate) fn all_secrets(&self, versions: [&Map; 5]) -> Secrets {
        let mut secrets = self.secrets.cloned().unwrap_or_default();
        let texts = |map, wanted| {
            let mut found = Vec::new();
            let mut keep = |text, is_secret| found.extend((is_secret == wanted).then_some(text));
            visit_map(self.shape, map, false, &mut keep);
            found
        };
        secrets.learn_texts(versions.into_iter().flat_map(|map| texts(map, true)));
        secrets.allow_texts(texts(self.new_inputs, false));
        secrets
    }

    /// `entry`, or an addition if the engine would print the old value, in the clear, beside the
    /// secret that it has become.
    pub(crate) fn discreet(&self, path: &Path, entry: Entry) -> Entry {
        let [olds, _] = self.looked_up_in(entry);
        let gives_away = |(old, new): (&Value, &Value)| {
            let bare = |value: &Value| value.clone().strip_secrets();
            new.contains_secret()
                && (Secrets::of([new]).occur_in(old)
                    || (!old.contains_secret() && *old == bare(new)))
        };
        let is_update = entry.kind.in_place() == Kind::Update;
        let values = path.get(olds).zip(path.get(self.new_inputs));
        let kind = match entry.kind {
            kind if !is_update || !values.is_some_and(gives_away) => kind,
            kind if kind.is_replace() => Kind::AddReplace,
            _ => Kind::Add,
        };
        Entry { kind, ..entry }
    }
}

/// Takes a text, and whether it is secret.
type Visitor<'v, 'a> = &'v mut dyn FnMut(Cow<'a, str>, bool);

fn visit_map<'a>(shape: &Shape, map: &'a Map, secret: bool, visit: Visitor<'_, 'a>) {
    for (key, value) in map {
        let (child, traits) = shape.child(key);
        if !shape.is_object() {
            visit(key.into(), secret);
        }
        let bookkeeping = traits.unstored && !traits.secret;
        if !bookkeeping {
            visit_value(child, value, secret || traits.secret, visit);
        }
    }
}

fn visit_value<'a>(shape: &Shape, value: &'a Value, secret: bool, visit: Visitor<'_, 'a>) {
    let secret = secret || value.is_secret();
    match value.exposed() {
        Value::Object(map) => visit_map(shape, map, secret, visit),
        Value::Array(items) => items
            .iter()
            .for_each(|item| visit_value(shape.element(), item, secret, visit)),
        Value::String(text) => visit(text.into(), secret),
        Value::Number(number) => visit(number.to_string().into(), secret),
        _ => {}
    }
}
