//! From stored outputs to an object of the resource's type, in the provider's current schema.
//!
//! The outputs may come from an earlier release of the provider, from a person's import file, or,
//! through an alias, from another type.

use ferrospan_property::Map;
use ferrospan_provider::Error;
use ferrospan_terraform::source::Address;
use ferrospan_terraform::{self as tf, Kind};

use super::{Operation, Outcome};
use crate::report::Failure;
use crate::shape::{Mode, Shape};
use crate::state::{self, Fit, MISSING_ID, Provenance};

pub(super) struct Loaded {
    pub(super) object: tf::Object,
    pub(super) outdated: Option<Outdated>,
}

/// Why the stack's record must be written again, which only an update can do.
pub(super) enum Outdated {
    /// The provider has converted the state of this other type.
    MovedFrom(String),
    /// A mapping has renamed some of its properties.
    Renamed,
}

impl From<tf::Object> for Loaded {
    fn from(object: tf::Object) -> Self {
        Self {
            object,
            outdated: None,
        }
    }
}

impl Operation<'_> {
    /// The object that the stack records under `id` with these `outputs`.
    pub(super) async fn load(&mut self, id: &str, outputs: &Map) -> Outcome<Loaded> {
        self.reporter.secrets.learn(outputs);
        let mut stored = state::load(&self.ty.fields, outputs).map_err(unreadable)?;
        let is_bare = state::is_bare(outputs);
        let is_renamed = state::has_former_names(&self.ty.fields, &stored.state, outputs);
        // No plugin leaves out the `id`, so a person wrote these outputs, for today's schema.
        if is_bare && self.supply_id(&mut stored.state, id) {
            stored.schema_version = self.ty.terraform.schema_version();
        }
        self.ty.customization.before_upgrade(&mut stored)?;

        let source_type = match Provenance::of(outputs).terraform_type {
            Some(name) => Some(name).filter(|name| name != self.ty.terraform.name()),
            None => self.guess_source_type(&stored).await,
        };
        let mut loaded = match source_type {
            Some(source_type) => self.take_over(source_type, stored).await?,
            None if is_bare => self.upgrade_unversioned(stored).await?.into(),
            None => self.upgrade(stored).await?.into(),
        };
        if is_renamed {
            loaded.outdated.get_or_insert(Outdated::Renamed);
        }
        self.ty.customization.after_upgrade(&mut loaded.object)?;
        Ok(loaded)
    }

    async fn upgrade(&mut self, stored: tf::StoredObject) -> Result<tf::Object, tf::Error> {
        let warnings = &mut self.reporter.warnings;
        self.ty.terraform.upgrade(stored, warnings).await
    }

    /// Gives `state` the resource's ID if it lacks one, and says whether it did.
    fn supply_id(&self, state: &mut tf::Value, id: &str) -> bool {
        let field = self.ty.fields.by_terraform_name("id");
        let is_lacking = state.member("id").is_null()
            && field
                .is_some_and(|id| matches!(id.shape, Shape::String) && id.mode != Mode::Optional);
        match state {
            tf::Value::Object(attributes) if is_lacking && !id.is_empty() && id != MISSING_ID => {
                attributes.insert("id".into(), tf::Value::string(id));
                true
            }
            _ => false,
        }
    }

    /// Outputs with no bookkeeping have version 0 if an early Go plugin wrote them, and the current
    /// version if a person did. Then the upgrader for version 0 fails, or drops what it does not know.
    async fn upgrade_unversioned(&mut self, stored: tf::StoredObject) -> Outcome<tf::Object> {
        let mut as_current = stored.clone();
        as_current.schema_version = self.ty.terraform.schema_version();
        let may_be_current = stored.schema_version < as_current.schema_version
            && Fit::of(&stored.state, self.ty.terraform.block()).is_whole();
        let drops_a_value = |upgraded: &tf::Object| {
            let mut given = as_current.state.entries().into_iter().flatten();
            given.any(|(name, value)| !value.is_null() && upgraded.state.member(name).is_null())
        };
        match self.upgrade(stored).await {
            Ok(upgraded) if may_be_current && drops_a_value(&upgraded) => {}
            Err(tf::Error::Diagnostics(_)) if may_be_current => {}
            upgraded => return Ok(upgraded?),
        }
        Ok(self.upgrade(as_current).await?)
    }

    /// For state that does not name its type and cannot be of this one: the type that it fits best.
    async fn guess_source_type(&self, stored: &tf::StoredObject) -> Option<String> {
        let own = &self.ty.terraform;
        if stored.schema_version <= own.schema_version()
            && !Fit::of(&stored.state, own.block()).is_poor()
        {
            return None;
        }
        let mut best = None;
        for name in self.ty.provider.names(Kind::Resource).await {
            // One odd type costs only that type.
            if let Ok(other) = self.ty.provider.resource(&name).await
                && other.schema_version() == stored.schema_version
                && Fit::of(&stored.state, other.block()).is_whole()
            {
                let candidate = (other.block().members.len(), name);
                best = best.into_iter().chain([candidate]).min();
            }
        }
        best.map(|(_, name)| name)
    }

    /// Makes another type's state this one's: by the provider's own move, or else as it is if it fits.
    async fn take_over(
        &mut self,
        source_type: String,
        mut stored: tf::StoredObject,
    ) -> Outcome<Loaded> {
        let mut providers_reason = String::new();
        if self.ty.provider.moves_state() {
            match self.move_state(&source_type, stored.clone()).await {
                Ok(object) => {
                    let outdated = Some(Outdated::MovedFrom(source_type));
                    return Ok(Loaded { object, outdated });
                }
                Err(MoveError::Refused(refusal)) => {
                    providers_reason = format!(
                        "\nThe provider says: {}",
                        self.reporter.in_terraform_names(&refusal)
                    );
                }
                Err(MoveError::Failed(failure)) => return Err(failure),
            }
        }
        let own = &self.ty.terraform;
        if Fit::of(&stored.state, own.block()).is_whole() {
            stored.schema_version = stored.schema_version.min(own.schema_version());
        } else if !self.has_schema_of(&source_type).await {
            return Err(Error::failed_precondition(format!(
                "the stored state is of the type {source_type}, and cannot be moved to {}, so \
                 nothing was changed. Remove the alias, so that one is deleted and the other \
                 created; or keep the object with `pulumi state delete` and an import under the \
                 new type{providers_reason}",
                own.name()
            ))
            .into());
        }
        Ok(self.upgrade(stored).await?.into())
    }

    async fn move_state(
        &mut self,
        source_type: &str,
        stored: tf::StoredObject,
    ) -> Result<tf::Object, MoveError> {
        let (own, warnings) = (&self.ty.terraform, &mut self.reporter.warnings);
        let address = source_address(source_type, own.name(), &self.ty.provider_address);
        let moved = match own.move_from(&address, source_type, stored, warnings).await {
            Err(refusal @ tf::Error::Diagnostics(_)) => return Err(MoveError::Refused(refusal)),
            moved => moved?,
        };
        // A move may leave to the next read all that the old state does not tell.
        Ok(own.read(&moved, warnings).await?.unwrap_or(moved))
    }

    /// Whether `other` is this type under another name, so that one upgrader serves both.
    async fn has_schema_of(&self, other: &str) -> bool {
        let own = &self.ty.terraform;
        self.ty.provider.resource(other).await.is_ok_and(|other| {
            other.schema_version() == own.schema_version()
                && other.block().implied_type() == own.block().implied_type()
        })
    }
}

pub(super) fn unreadable(problem: String) -> Error {
    Error::failed(format!(
        "the stored state cannot be read, and was left as it is: {problem}. If it was edited, \
         restore it with `pulumi stack import`"
    ))
}

enum MoveError {
    /// The provider offers no move between these types.
    Refused(tf::Error),
    Failed(Failure),
}

impl From<tf::Error> for MoveError {
    fn from(error: tf::Error) -> Self {
        Self::Failed(error.into())
    }
}

/// The address of the provider that has `source_type`. As in Terraform, a type's prefix implies it.
fn source_address(source_type: &str, own_type: &str, own_address: &str) -> String {
    let prefix = source_type.split('_').next().unwrap_or_default();
    let is_own = own_type.split('_').next() == Some(prefix);
    let written = if is_own { own_address } else { prefix };
    let parsed = written.parse::<Address>();
    parsed.map_or_else(|_| written.to_owned(), |address| address.to_string())
}
