//! The operations that change remote objects. Their futures must be polled to the end: dropping one
//! loses the provider's account of what it did.

use ferrospan_proto::tfplugin6 as wire;

use super::violation::{INVALID_OBJECT, Violation};
use super::{Action, Object, Plan, Resource, consistency};
use crate::diagnostic::triage;
use crate::value::salvage::Salvaged;
use crate::{Diagnostic, Error, Path, Value, deferral};

/// An apply failed, perhaps after changing something.
#[derive(Debug, thiserror::Error)]
#[error("{error}")]
#[non_exhaustive]
pub struct ApplyError {
    /// What went wrong.
    pub error: Error,
    /// The object as the provider left it, which the caller must store. With none, the prior object
    /// stands, or nothing was created, as far as anyone can tell.
    pub object: Option<Box<Object>>,
    /// The provider was told to make the change, and gave no usable account of it.
    pub outcome_unknown: bool,
}

impl From<Error> for ApplyError {
    fn from(error: Error) -> Self {
        Self {
            error,
            object: None,
            outcome_unknown: false,
        }
    }
}

impl ApplyError {
    fn unaccounted(error: Error) -> Self {
        Self {
            outcome_unknown: true,
            ..error.into()
        }
    }
}

impl Resource {
    /// Waits until the provider's configuration is known to be valid in this environment. Applying
    /// and destroying do so themselves, but it can take seconds, after which a caller may want to stop.
    pub async fn prepare_change(&self) -> Result<(), Error> {
        self.provider.verify_configuration().await
    }

    /// Carries out a create or an update whose configuration is wholly known. A no-op returns the
    /// prior object, and a replacement or a deferred plan is refused.
    ///
    /// A result that differs from the plan draws a warning. One that can be read only in part is an
    /// error that has the object, untainted.
    pub async fn apply(
        &self,
        plan: Plan,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Object, ApplyError> {
        plan.refuse_deferred()?;
        let prior_state = match (plan.action, plan.prior) {
            (Action::NoOp, Some(prior)) => return Ok(prior),
            (Action::Update, Some(prior)) => prior.state,
            (Action::Create, _) => Value::Null,
            _ => return Err(refusal("A replacement cannot be applied in place").into()),
        };
        if !plan.config.is_wholly_known() {
            return Err(refusal("The configuration still holds unknown values").into());
        }
        self.prepare_change().await?;
        let request = wire::apply_resource_change::Request {
            type_name: self.name.clone(),
            prior_state: self.encode(&prior_state)?,
            planned_state: self.encode(&plan.planned)?,
            config: self.encode(&plan.config)?,
            planned_private: plan.private,
            provider_meta: self.provider.meta()?,
            planned_identity: plan.identity,
        };
        let reply = self.provider.call_at(&plan.route, request).await;
        let reply = reply.map_err(ApplyError::unaccounted)?;

        let reported = triage(reply.diagnostics, warnings);
        // A failed update may have changed nothing, and must not look as if it were done.
        let (fallback, source) = match reported {
            Err(_) if plan.action == Action::Update => (&prior_state, "old"),
            _ => (&plan.planned, "planned"),
        };
        let Salvaged {
            value: mut state,
            flaws,
        } = match self.decode_in_part(reply.new_state, fallback) {
            Ok(salvaged) if salvaged.value.entries().is_some() => salvaged,
            Ok(_) => {
                reported?;
                let problem = invalid_result("It returned no object");
                return Err(ApplyError::unaccounted(problem));
            }
            Err(malformed) => {
                return Err(ApplyError::unaccounted(reported.err().unwrap_or(malformed)));
            }
        };
        let tainted = reported.is_err() && plan.action == Action::Create;
        let flaws = flaws.into_iter().map(|it| Violation::unusable(it, source));
        let outcome = reported
            .and_then(|()| Error::unless_empty(self.describe(INVALID_OBJECT, flaws.collect())));
        if outcome.is_ok() {
            // SDKv2 cannot keep to its plan, so it is only held to finishing it.
            let promised = match reply.legacy_type_system {
                true => &Value::Unknown,
                false => &plan.planned,
            };
            let violations = consistency::violations(self.block(), &self.ty, promised, &state);
            warnings.extend(self.describe("an inconsistent result after apply", violations));
        }
        state.null_unknowns();
        let object = Object {
            state,
            private: reply.private,
            identity: self.decode_identity(reply.new_identity),
            tainted,
        };
        match outcome {
            Ok(()) => Ok(object),
            Err(error) => Err(ApplyError {
                object: Some(Box::new(object)),
                ..error.into()
            }),
        }
    }

    /// Deletes the object. After an error it must be assumed to exist still.
    pub async fn destroy(
        &self,
        object: &Object,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<(), Error> {
        self.prepare_change().await?;
        let (null, route) = (&Value::Null, &self.route());
        let (planned_private, planned_identity) = if self.provider.0.capabilities.plans_destroy {
            let plan = self
                .request_plan(route, Some(object), null, null, warnings)
                .await?;
            deferral::refuse::<wire::plan_resource_change::Request>(plan.deferred)?;
            if !self.decode(plan.planned_state)?.is_null() {
                return Err(invalid_result(
                    "It planned to keep an object that is to be deleted",
                ));
            }
            (plan.planned_private, plan.planned_identity)
        } else {
            (
                object.private.clone(),
                self.encode_identity(object.identity.as_ref()),
            )
        };
        let request = wire::apply_resource_change::Request {
            type_name: self.name.clone(),
            prior_state: self.encode(&object.state)?,
            planned_state: self.encode(null)?,
            config: self.encode(null)?,
            planned_private,
            provider_meta: self.provider.meta()?,
            planned_identity,
        };
        let reply = self.provider.call_at(route, request).await?;
        triage(reply.diagnostics, warnings)?;
        if !self.decode(reply.new_state)?.is_null() {
            return Err(invalid_result("It returned an object after deleting it"));
        }
        Ok(())
    }
}

fn refusal(summary: &str) -> Error {
    Diagnostic::new(summary, "", Path::default()).into()
}

fn invalid_result(problem: &str) -> Error {
    Diagnostic::provider_fault(
        "Provider produced an invalid result",
        problem,
        Path::default(),
    )
    .into()
}
