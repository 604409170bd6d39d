//! `Delete`, which must erase no object that the run keeps.
//!
//! The process that deletes asks every process of the run, itself included, over one channel each:
//!
//! | It sends | The keeper answers |
//! |---|---|
//! | A [`DeleteQuery`] of the old object's keys | Whether it keeps objects that may be affected |
//! | The [`DeleteTarget`] object, if so | Its [`Claim`]s that one of those is the same thing, once it has read them all |
//! | Whether the delete ran | Whether its objects are whole, once it has repaired them |

mod guard;
mod leaves;
mod likeness;
mod repair;

use std::io;

use ferrospan_provider::{DeleteRequest, Error};
use ferrospan_terraform as tf;
use serde::{Deserialize, Serialize};

pub(crate) use self::guard::guard_kept_objects;
use self::leaves::Leaves;
use self::likeness::Likeness;
use super::{Attempt, Operation, Outcome};
use crate::ledger::{Channel, DeleteQuery, Key, Keys, Record, RecordId};

const CURE: &str = "Run `pulumi refresh`, and then `pulumi up`.";

#[derive(Serialize, Deserialize)]
struct QueryReply {
    /// The object is deleted before its replacement is created.
    is_early: bool,
    has_affected: bool,
}

/// The object to delete. Its [`Record`] follows in a message of its own.
#[derive(Serialize, Deserialize)]
struct DeleteTarget {
    name: String,
    id: String,
    terraform_type: String,
    /// Stands for the names of the type's attributes.
    attributes: Key,
    /// Stands for the settings of its provider.
    settings: Key,
    /// A create follows that needs the object gone, so the delete cannot be skipped.
    is_early: bool,
}

/// That the object to delete may be the very one that the resource `name` keeps.
#[derive(Serialize, Deserialize)]
struct Claim {
    name: String,
    is_successor: bool,
    likeness: Likeness,
}

/// A keeper words its own errors, since only it knows its secrets.
type Reply<T> = Result<T, String>;

impl Operation<'_> {
    pub(crate) async fn delete(&mut self, request: DeleteRequest) -> Outcome<()> {
        self.show_note().await;
        self.begin(Attempt::Delete(RecordId::of(&request.outputs)))
            .await;
        self.reporter.learn(&request.inputs);
        let object = self.load(&request.id, &request.outputs).await?.object;
        match &self.session.run_folder {
            Some(place) => {
                let keepers = place.call_all().await.map_err(keepers_unreachable)?;
                self.delete_watched(request, object, keepers).await?;
            }
            None => {
                let (near, far) = Channel::pair().map_err(keepers_unreachable)?;
                let keeper = guard_kept_objects(self.session, self.context, far);
                let deleter = self.delete_watched(request, object, vec![near]);
                tokio::join!(keeper, deleter).1?;
            }
        }
        self.handover(|handover| handover.replaced_name = None);
        Ok(())
    }

    async fn delete_watched(
        &mut self,
        request: DeleteRequest,
        mut object: tf::Object,
        keepers: Vec<Channel>,
    ) -> Outcome<()> {
        let timeout = request.timeout;
        let (keepers, is_early) = self.query(&request, &object, keepers).await?;
        let mut watchers = Vec::new();
        let may_delete = self
            .consult_keepers(request, &object, (keepers, is_early), &mut watchers)
            .await;
        if !matches!(may_delete, Ok(true)) {
            for watcher in &mut watchers {
                // One that misses this only reads its objects once more.
                let _ = watcher.send(&false).await;
            }
            return may_delete.map(drop);
        }

        self.limit(&mut object, "delete", timeout).await;
        let deleted = self.destroy(&object).await;
        // Even a delete that failed may have done damage.
        let mut damage = Vec::new();
        for watcher in &mut watchers {
            let checked = async {
                watcher.send(&true).await?;
                watcher.receive::<Reply<()>>().await
            };
            let lost = |error| {
                Err(format!(
                    "What the stack keeps could not be checked: {error}"
                ))
            };
            damage.extend(checked.await.unwrap_or_else(lost).err());
        }
        if damage.is_empty() {
            return deleted;
        }
        let outcome = match deleted {
            Ok(()) => "the old object was deleted".into(),
            Err(failure) => self.reporter.error(failure).to_string(),
        };
        Err(Error::failed(format!("{outcome}\n{}\n{CURE}", damage.join("\n"))).into())
    }

    /// The keepers whose objects may be affected, and whether any of all knows the delete to be early.
    async fn query(
        &self,
        request: &DeleteRequest,
        object: &tf::Object,
        keepers: Vec<Channel>,
    ) -> Outcome<(Vec<Channel>, bool)> {
        let query = DeleteQuery {
            urn: self.urn.to_string(),
            id: RecordId::of(&request.outputs),
            keys: Keys::of_object(self.ty.terraform.name(), object, &request.inputs),
        };
        let (mut concerned, mut is_early) = (Vec::new(), false);
        for mut keeper in keepers {
            keeper.send(&query).await.map_err(keepers_unreachable)?;
            let reply: QueryReply = keeper.receive().await.map_err(keepers_unreachable)?;
            is_early |= reply.is_early;
            concerned.extend(reply.has_affected.then_some(keeper));
        }
        Ok((concerned, is_early))
    }

    /// Has each keeper read its objects and join `watchers`, and says whether to delete.
    async fn consult_keepers(
        &mut self,
        request: DeleteRequest,
        object: &tf::Object,
        (keepers, is_early): (Vec<Channel>, bool),
        watchers: &mut Vec<Channel>,
    ) -> Outcome<bool> {
        if keepers.is_empty() {
            tracing::debug!("the ledger keeps no object that this may affect, so it is deleted");
            return Ok(true);
        }
        let target = DeleteTarget {
            name: self.urn.name().to_owned(),
            id: request.id.clone(),
            terraform_type: self.ty.terraform.name().to_owned(),
            attributes: self.attributes_key(),
            settings: self.settings_key(),
            is_early,
        };
        let record = Record {
            id: request.id,
            inputs: request.inputs,
            outputs: request.outputs,
        };
        let record = record.into_bytes().map_err(keepers_unreachable)?;
        for mut keeper in keepers {
            let claims = async {
                keeper.send(&target).await?;
                keeper.send_bytes(&record).await?;
                keeper.receive::<Reply<Vec<Claim>>>().await
            };
            let claims = claims.await.map_err(keepers_unreachable)?;
            watchers.push(keeper);
            for claim in claims.map_err(Error::failed)? {
                let name = claim.name.clone();
                if self.accepts_claim(claim, object).await? {
                    tracing::debug!(
                        "the ledger keeps this very object as '{name}', so it is not deleted"
                    );
                    return Ok(false);
                }
                tracing::debug!("the ledger keeps '{name}', which this may affect");
            }
        }
        tracing::debug!("no kept object is this very one, so it is deleted");
        Ok(true)
    }

    /// Whether `claim` holds, so that the delete is skipped. One that cannot be settled is an error.
    async fn accepts_claim(&mut self, claim: Claim, object: &tf::Object) -> Outcome<bool> {
        let name = claim.name;
        match claim.likeness {
            Likeness::Distinct => return Ok(false),
            Likeness::Same => {
                let note = match claim.is_successor {
                    true => "The old object is its own replacement, so nothing was deleted.".into(),
                    false => {
                        format!("The stack keeps this object as '{name}', so it was not deleted.")
                    }
                };
                self.context.info(note).await;
                return Ok(true);
            }
            Likeness::SameIfReadAs(theirs) => {
                let ours = self.read_quietly(object).await?;
                if ours.is_none_or(|ours| Leaves::of(&ours.state).contradict(&theirs)) {
                    return Ok(false);
                }
            }
            Likeness::Unsure => {}
        }
        Err(Error::failed(format!(
            "the old object was not deleted, since it may be the very one that '{name}' imported. \
             If it is, drop its entry with `pulumi state delete`. If it is not, delete it by hand \
             and run `pulumi refresh`"
        ))
        .into())
    }

    async fn destroy(&mut self, object: &tf::Object) -> Outcome<()> {
        self.prepare_change().await?;
        let warnings = &mut self.reporter.warnings;
        Ok(self.ty.terraform.destroy(object, warnings).await?)
    }
}

fn keepers_unreachable(error: io::Error) -> Error {
    Error::failed(format!(
        "the object was not deleted, since the plugin could not learn which objects this run keeps: \
         {error}. Run the update again"
    ))
}
