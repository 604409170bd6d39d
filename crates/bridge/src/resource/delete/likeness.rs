//! Whether an object to delete and a kept one are one remote thing.
//!
//! A repair restores settings and never contents, so where they are one the delete is skipped. But a
//! delete that is skipped wrongly leaks an object, so resemblance is not enough.

use ferrospan_terraform as tf;
use serde::{Deserialize, Serialize};

use super::DeleteTarget;
use super::leaves::{Leaves, visit_chosen};
use crate::ledger::{Key, Record};
use crate::report::Failure;
use crate::resource::{Operation, Outcome, timeouts};
use crate::shape::{Field, Fields, Mode, Shape};
use crate::state::{self, MISSING_ID, Provenance};

/// What providers put in `id` when they have none to give.
const PLACEHOLDER_IDS: [&str; 7] = [
    "",
    "-",
    "id",
    "none",
    "placeholder",
    "id-attribute-not-set",
    MISSING_ID,
];

/// Text this long that a server chose, such as an ARN or a UUID, names one object.
const MIN_DISTINCTIVE_LENGTH: usize = 16;

#[derive(Serialize, Deserialize)]
pub(super) enum Likeness {
    Distinct,
    Same,
    Unsure,
    /// They are alike, but their providers' settings differ and may lead to two servers. The keeper
    /// reads the old object as this; if the deleter reads anything else, they are two.
    SameIfReadAs(Leaves),
}

pub(super) struct Kept<'a> {
    pub(super) record: &'a Record,
    pub(super) stored: &'a tf::Object,
    pub(super) live: &'a tf::Object,
    pub(super) is_successor: bool,
}

impl Operation<'_> {
    pub(super) fn settings_key(&self) -> Key {
        Leaves::of(&self.session.config).key()
    }

    pub(super) fn attributes_key(&self) -> Key {
        Key::of(self.ty.fields.iter().map(|field| &*field.terraform_name))
    }

    /// The old object in this provider's schema, unless it cannot be the kept one or must go anyway.
    pub(super) async fn load_comparable(
        &mut self,
        target: &DeleteTarget,
        record: &Record,
        kept: &Record,
    ) -> Outcome<Option<tf::Object>> {
        let is_within_reach = target.settings == self.settings_key() || is_imported(kept);
        if target.is_early || target.terraform_type != self.ty.terraform.name() || !is_within_reach
        {
            return Ok(None);
        }
        self.reporter.learn(&record.inputs);
        match self.load_kept(record).await {
            Err(Failure::Terraform(tf::Error::NewerState { .. })) => Ok(None),
            loaded => loaded.map(Some),
        }
    }

    /// Whether the provider would get the very call that deletes the kept object.
    pub(super) fn is_stored_alike(
        &self,
        old: &tf::Object,
        target: &DeleteTarget,
        kept: &tf::Object,
    ) -> bool {
        target.settings == self.settings_key() && are_alike(old, kept)
    }

    /// `old` is what [`Operation::load_comparable`] gave.
    pub(super) async fn likeness(
        &mut self,
        kept: &Kept<'_>,
        old: Option<tf::Object>,
        (target, record): (&DeleteTarget, &Record),
    ) -> Outcome<Likeness> {
        let has_same_settings = target.settings == self.settings_key();
        let Some(old) = old else {
            let may_be_same = is_imported(kept.record) && !target.is_early;
            return Ok(
                match may_be_same && self.is_imported_twin(kept, target, record) {
                    true if has_same_settings => Likeness::Same,
                    true => Likeness::Unsure,
                    false => Likeness::Distinct,
                },
            );
        };
        if !is_imported(kept.record) {
            let is_same = old.state.member("id") == kept.live.state.member("id")
                && (self.read_quietly(&old).await?).is_some_and(|read| {
                    are_alike(&read, kept.live) || self.was_overwritten(&old, &read, kept)
                })
                // A narrowed grant reads as the union on both sides, and must lose what it gave up.
                && self.plan_kept(kept, kept.live).await?.action == tf::Action::NoOp;
            return Ok(if is_same {
                Likeness::Same
            } else {
                Likeness::Distinct
            });
        }

        let old = match self.read_quietly(&old).await {
            // These credentials cannot even see it.
            Err(tf::Error::Diagnostics(_)) if !has_same_settings => None,
            read => read?,
        };
        let Some(old) = old else {
            return Ok(Likeness::Distinct);
        };
        let volatile = match self.read_quietly(kept.live).await? {
            Some(again) => Leaves::of(&again.state).differences(&Leaves::of(&kept.live.state)),
            None => Vec::new(),
        };
        Ok(
            match self.compare_with_imported(kept, &old, &volatile).await? {
                Likeness::Distinct => Likeness::Distinct,
                _ if !has_same_settings => {
                    Likeness::SameIfReadAs(Leaves::of(&old.state).without(&volatile))
                }
                Likeness::Same if !kept.is_successor => {
                    match self.plan_kept(kept, kept.live).await?.action {
                        tf::Action::NoOp => Likeness::Same,
                        _ => Likeness::Unsure,
                    }
                }
                likeness => likeness,
            },
        )
    }

    /// Whether the old object reads as the kept one in all that the provider reads back. It may not
    /// read back a secret's text, say. That counts only if the server shows that the kept object was
    /// written over the old one, and never for a collection, of which each may own a part.
    fn was_overwritten(&self, stored: &tf::Object, read: &tf::Object, kept: &Kept) -> bool {
        let versions = |field: &Field| {
            [stored, read, kept.stored, kept.live].map(|it| it.state.member(&field.terraform_name))
        };
        let follows_kept = |field: &Field| {
            let [stored, read, kept_stored, _] = versions(field);
            field.mode == Mode::Computed && read != stored && read == kept_stored
        };
        let agrees_or_is_unread = |field: &Field| {
            let [stored, read, kept_stored, live] = versions(field);
            let is_scalar = matches!(field.shape, Shape::Bool | Shape::Number | Shape::String);
            read == live || (is_scalar && read == stored && live == kept_stored)
        };
        meaningful_id(read).is_some_and(|id| share_an_id(kept.live, id))
            && own_private_data(read) == own_private_data(kept.live)
            && self.ty.fields.iter().any(follows_kept)
            && self.ty.fields.iter().all(agrees_or_is_unread)
    }

    /// An import reads nothing of what lives only in the configuration, such as `force_destroy`, and
    /// may spell the ID its own way. So only what names or locates an object counts.
    async fn compare_with_imported(
        &mut self,
        kept: &Kept<'_>,
        old: &tf::Object,
        volatile: &[String],
    ) -> Outcome<Likeness> {
        let (fields, live) = (&self.ty.fields, kept.live);
        if let (Some(old), Some(live)) = (&old.identity, &live.identity) {
            return Ok(if old == live {
                Likeness::Same
            } else {
                Likeness::Distinct
            });
        }
        let chosen =
            |object: &tf::Object| Leaves::chosen_by_server(fields, &object.state).without(volatile);
        let server_tells_apart = chosen(old).contradict(&chosen(live));
        let ids = meaningful_id(old).zip(meaningful_id(live));
        if ids.is_some_and(|(one, other)| one == other) {
            return Ok(if server_tells_apart {
                Likeness::Unsure
            } else {
                Likeness::Same
            });
        }
        if server_tells_apart || self.is_located_elsewhere(kept, old).await? {
            return Ok(Likeness::Distinct);
        }
        let differ =
            || Leaves::of(&old.state).contradict(&Leaves::of(&live.state).without(volatile));
        Ok(match ids {
            None if kept.is_successor || !differ() => Likeness::Same,
            None => Likeness::Unsure,
            // One ID is the other object's name or ARN too.
            Some((one, other))
                if [one, other]
                    .iter()
                    .any(|id| both_hold(fields, old, live, id)) =>
            {
                Likeness::Same
            }
            Some((one, other)) if kept.is_successor || one.eq_ignore_ascii_case(other) => {
                Likeness::Unsure
            }
            Some(_) => Likeness::Distinct,
        })
    }

    /// Whether the two differ in a required name, or in a value that the provider cannot change in place.
    async fn is_located_elsewhere(&mut self, kept: &Kept<'_>, old: &tf::Object) -> Outcome<bool> {
        let (old_state, live) = (&old.state, &kept.live.state);
        let mut required = self
            .ty
            .fields
            .iter()
            .filter(|it| it.mode == Mode::Required && !it.secret);
        let is_renamed = required.any(|field| {
            let name = &field.terraform_name;
            matches!((text(old_state.member(name)), text(live.member(name))), (Some(one), Some(other)) if one != other)
        });
        if is_renamed {
            return Ok(true);
        }
        let tells_apart = |path: &tf::Path| match (old_state.at(path), live.at(path)) {
            (Some(one), Some(other)) => {
                path.steps() != [tf::Step::Attribute("id".into())]
                    && Leaves::of(one).contradict(&Leaves::of(other))
            }
            _ => false,
        };
        let plan = self.plan_kept(kept, old).await?;
        Ok(plan.requires_replace.iter().any(tells_apart))
    }

    /// Whether the kept object is the old one, imported under a type that differs only in its name
    /// (as `config_map` and `config_map_v1` do) or by a provider too old to load the old state.
    fn is_imported_twin(&self, kept: &Kept, target: &DeleteTarget, record: &Record) -> bool {
        if !share_an_id(kept.live, &target.id) {
            return false;
        }
        let fields = &self.ty.fields;
        let shares_a_distinctive_value = |old: tf::StoredObject| {
            let mut live = Vec::new();
            visit_chosen(fields, &kept.live.state, "", &mut |path, value| {
                live.push((path.to_owned(), value))
            });
            let mut shares = false;
            visit_chosen(fields, &old.state, "", &mut |path, value| {
                shares |= text(value).is_some_and(|it| it.len() >= MIN_DISTINCTIVE_LENGTH)
                    && live.iter().any(|(at, other)| at == path && *other == value);
            });
            shares
        };
        target.terraform_type == self.ty.terraform.name()
            || (target.attributes == self.attributes_key()
                && state::load(fields, &record.outputs).is_ok_and(shares_a_distinctive_value))
    }

    /// Plans the kept resource's configuration on `prior`.
    async fn plan_kept(&mut self, kept: &Kept<'_>, prior: &tf::Object) -> Outcome<tf::Plan> {
        let config = self.config(&kept.record.inputs)?;
        let plan = self
            .ty
            .terraform
            .plan_to_apply(Some(prior.clone()), config, &mut Vec::new())
            .await;
        Ok(plan?)
    }
}

fn is_imported(record: &Record) -> bool {
    Provenance::of(&record.outputs).imported
}

/// Equal in state and in private data, apart from time limits.
fn are_alike(one: &tf::Object, other: &tf::Object) -> bool {
    let mut state = one.state.clone();
    timeouts::restore(&mut state, &other.state);
    state.is_like(&other.state) && own_private_data(one) == own_private_data(other)
}

/// The private data without what the SDKs note there for every type.
fn own_private_data(
    object: &tf::Object,
) -> Result<serde_json::Map<String, serde_json::Value>, &[u8]> {
    if object.private.is_empty() {
        return Ok(Default::default());
    }
    let notes: Option<serde_json::Map<_, _>> =
        serde_json::from_slice(&object.private).map_err(|_| &*object.private)?;
    let mut notes = notes.unwrap_or_default();
    notes.retain(|key, _| key != timeouts::SDK_PRIVATE_KEY && key != "schema_version");
    Ok(notes)
}

pub(super) fn share_an_id(object: &tf::Object, id: &str) -> bool {
    meaningful_id(object) == Some(id)
}

fn meaningful_id(object: &tf::Object) -> Option<&str> {
    text(object.state.member("id")).filter(|id| !PLACEHOLDER_IDS.contains(id))
}

/// Whether some attribute other than `id` is `value` in both.
fn both_hold(fields: &Fields, one: &tf::Object, other: &tf::Object, value: &str) -> bool {
    let mut names = fields.iter().map(|field| &field.terraform_name);
    names.any(|name| {
        [one, other]
            .iter()
            .all(|it| text(it.state.member(name)) == Some(value))
    })
}

fn text(value: &tf::Value) -> Option<&str> {
    match value {
        tf::Value::String(text) if !text.is_empty() => Some(text),
        _ => None,
    }
}
