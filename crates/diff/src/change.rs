//! The full call: a provider's plan in, a diff out.

use std::cell::LazyCell;
use std::fmt;

use ferrospan_property::{Map, Path, Secrets};

use crate::node::Node;
use crate::note::{Note, Values};
use crate::unknowns::UnknownClassifier;
use crate::walk::{LazySecrets, Role, Site, Status, View, Walk};
use crate::{Action, Diff, Shape, replace};

/// Compares two property maps, with no schema.
///
/// Arrays are lists, a null member is the same as a missing one, and an unknown is always a
/// change. No entry forces replacement. For sets, defaults and replacement, use [`Change`].
///
/// ```
/// use ferrospan_property::{Map, Value};
///
/// let ports = |ports: Vec<i32>| Map::from([("ports".to_owned(), Value::from(ports))]);
/// let diff = ferrospan_diff::diff(&ports(vec![80, 443]), &ports(vec![22, 80, 443]));
/// assert_eq!(diff.to_string(), "ports[0] ADD\n");
/// ```
pub fn diff(old: &Map, new: &Map) -> Diff {
    Change {
        nulls_matter: false,
        ..Change::new(&Shape::Dynamic, old, new)
    }
    .diff()
}

/// A provider's plan for one resource, with what the engine holds of that resource.
///
/// The prior and planned values decide *what* changes. The old inputs, old outputs and new inputs
/// are where the engine will look each path up, so they decide only how a change is addressed.
///
/// # Exact numbers
/// Pass a number that an `f64` cannot hold as a string of its decimal digits. Where the shape is
/// [`Shape::Number`] it is compared by its exact value. Under [`Shape::Dynamic`] it is compared as
/// text, so spell it the same way on both sides.
#[derive(Clone)]
#[must_use]
pub struct Change<'a> {
    pub(crate) shape: &'a Shape,
    prior: &'a Map,
    pub(crate) planned: &'a Map,
    pub(crate) old_inputs: &'a Map,
    pub(crate) old_outputs: &'a Map,
    pub(crate) new_inputs: &'a Map,
    pub(crate) requires_replace: Vec<Path>,
    pub(crate) changed_at: Vec<Path>,
    pub(crate) action: Option<Action>,
    legacy_type_system: bool,
    pub(crate) is_drift: bool,
    pub(crate) secrets: Option<&'a Secrets>,
    hide_values: bool,
    reveal_values: bool,
    nulls_matter: bool,
}

impl<'a> Change<'a> {
    /// A change from `prior` to `planned`, whose secrets may be wrapped or only marked in `shape`.
    /// Until told otherwise, it takes the engine to hold those same two values.
    pub fn new(shape: &'a Shape, prior: &'a Map, planned: &'a Map) -> Self {
        Self {
            shape,
            prior,
            planned,
            old_inputs: prior,
            old_outputs: prior,
            new_inputs: planned,
            requires_replace: Vec::new(),
            changed_at: Vec::new(),
            action: None,
            legacy_type_system: false,
            is_drift: false,
            secrets: None,
            hide_values: false,
            reveal_values: false,
            nulls_matter: true,
        }
    }

    /// The drift that a refresh found, as the answer to the `Diff` that ends the refresh.
    ///
    /// The engine asks that from `after` back to `before`, and prints the answer backwards. So give
    /// [`inputs`](Self::inputs) in that order too. With [`Action::Same`] the diff has no entries, and
    /// its note tells all of the drift.
    pub fn drift(shape: &'a Shape, before: &'a Map, after: &'a Map) -> Self {
        Self {
            is_drift: true,
            ..Self::new(shape, after, before)
        }
    }

    /// The old and the new inputs, as the engine sent them. Under `ignoreChanges`, the new ones are
    /// those that [`ignore_changes`](crate::ignore_changes) returned.
    pub fn inputs(self, old: &'a Map, new: &'a Map) -> Self {
        Self {
            old_inputs: old,
            new_inputs: new,
            ..self
        }
    }

    /// The old outputs, as the engine sent them.
    pub fn old_outputs(self, old_outputs: &'a Map) -> Self {
        Self {
            old_outputs,
            ..self
        }
    }

    /// The paths that force replacement if their value differs or is unknown. A path that enters a
    /// set stands for the whole set.
    pub fn requires_replace(self, paths: impl IntoIterator<Item = Path>) -> Self {
        Self {
            requires_replace: paths.into_iter().collect(),
            ..self
        }
    }

    /// Whether the provider confuses null with `false`, `0`, `""` and empty collections, as
    /// Terraform's legacy SDK does. Such flips are then noise, unless the program made them.
    pub fn legacy_type_system(self, legacy_type_system: bool) -> Self {
        Self {
            legacy_type_system,
            ..self
        }
    }

    /// Fixes the action, for a caller who compared more exact values than it can pass.
    ///
    /// If the values show no change, the diff names a path given to [`changed_at`](Self::changed_at)
    /// or else the inputs that differ, and failing both has no entry. If they show no cause for a
    /// replacement, it names one of the paths that require it, and failing that `id`.
    pub fn action(self, action: Action) -> Self {
        Self {
            action: Some(action),
            ..self
        }
    }

    /// Where the caller knows of a change. It is used only if the values show none.
    pub fn changed_at(self, paths: impl IntoIterator<Item = Path>) -> Self {
        Self {
            changed_at: paths.into_iter().collect(),
            ..self
        }
    }

    /// What the provider knows from elsewhere, such as its own settings. No path or note shows these
    /// secrets, and a note may show the texts that they [allow](Secrets::allow).
    pub fn secrets(self, secrets: &'a Secrets) -> Self {
        Self {
            secrets: Some(secrets),
            ..self
        }
    }

    /// Lets the note give every old and new value that is no secret.
    ///
    /// Otherwise it gives only a new value that is a boolean, or that the new inputs have in the
    /// clear: the engine does not tell a provider of `additionalSecretOutputs` or `hideDiffs`.
    pub fn reveal_values(self, reveal_values: bool) -> Self {
        Self {
            reveal_values,
            ..self
        }
    }

    /// Keeps all values out of the note, whatever [`reveal_values`](Self::reveal_values) says.
    pub fn hide_values(self, hide_values: bool) -> Self {
        Self {
            hide_values,
            ..self
        }
    }

    /// Works out the diff.
    pub fn diff(&self) -> Diff {
        if self.action == Some(Action::Same) && !self.is_drift {
            return Diff::new();
        }
        let versions = [
            self.prior,
            self.planned,
            self.old_inputs,
            self.old_outputs,
            self.new_inputs,
        ];
        let read = |map| Node::read_map(self.shape, map);
        let [prior, mut planned, mut new_input] =
            [self.prior, self.planned, self.new_inputs].map(read);
        // Unless told otherwise, these two are the prior value itself.
        let [mut old_input, old_output] = [self.old_inputs, self.old_outputs]
            .map(|map| (!std::ptr::eq(map, self.prior)).then(|| read(map)));
        if self.legacy_type_system {
            for input in old_input.iter_mut().chain([&mut new_input]) {
                input.defer_blanks();
            }
        }
        let classifier = UnknownClassifier {
            legacy_type_system: self.legacy_type_system,
        };
        classifier.classify(self.shape, &mut planned, Some(&new_input));

        let find_secrets = || self.all_secrets(versions);
        let secrets: LazySecrets = LazyCell::new(&find_secrets);
        let mut findings = Walk::new(self.legacy_type_system, self.is_drift, &secrets).run(Site {
            prior: Some(&prior),
            planned: Some(&planned),
            old_input: old_input.as_ref().or(Some(&prior)),
            old_output: old_output.as_ref().or(Some(&prior)),
            new_input: Some(&new_input),
            view: View::Either,
            role: Role::Member,
        });
        findings.retain(|finding| self.nulls_matter || finding.status == Status::Shown);

        let (mut diff, causes) = match self.action {
            _ if self.is_drift => (self.conclude_drift(&mut findings), Vec::new()),
            Some(Action::Update) => self.conclude(&mut findings, &[]),
            _ => {
                let causes = replace::effective(&self.requires_replace, &prior, &planned);
                self.conclude(&mut findings, &causes)
            }
        };
        let note = Note {
            change: self,
            secrets: &secrets,
            values: match (self.hide_values, self.reveal_values) {
                (true, _) => Values::None,
                (false, false) => Values::Given,
                (false, true) => Values::All,
            },
        };
        diff.note = note.write(&diff, &causes, &findings);
        self.list_noted_properties(&mut diff, &findings);
        diff
    }
}

/// Shows no values, since the shape may mark secrets that are not wrapped.
impl fmt::Debug for Change<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Change")
            .field("action", &self.action)
            .finish_non_exhaustive()
    }
}
