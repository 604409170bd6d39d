//! The resource option `customTimeouts`, as the `timeouts` block that providers understand.

use std::time::Duration;

use ferrospan_terraform as tf;

use super::Operation;
use crate::shape::Shape;

const TIMEOUTS: &str = "timeouts";

/// Where SDKv2 keeps an object's timeouts in its private state, in nanoseconds.
pub(super) const SDK_PRIVATE_KEY: &str = "e2bfb730-ecaa-11e6-8f88-34363bc7c4c0";

impl Operation<'_> {
    /// A configuration or state with the limit for `verb` set, if the resource has such a limit.
    pub(super) async fn with_timeout(
        &self,
        object: &tf::Value,
        verb: &str,
        timeout: Duration,
    ) -> Option<tf::Value> {
        let field = self
            .ty
            .fields
            .by_terraform_name(TIMEOUTS)
            .map(|field| &field.shape);
        let (Some(Shape::Object(limits)), Some(attributes)) = (field, object.entries()) else {
            return self.warn_of_no_timeout(verb).await;
        };
        if !limits
            .by_terraform_name(verb)
            .is_some_and(|limit| matches!(limit.shape, Shape::String))
        {
            return self.warn_of_no_timeout(verb).await;
        }
        let limit = |name: &String| match name == verb {
            true => tf::Value::String(format!("{}s", timeout.as_secs_f64())),
            false => object.member(TIMEOUTS).member(name).clone(),
        };
        let limits = limits
            .iter()
            .map(|field| (field.terraform_name.clone(), limit(&field.terraform_name)));
        let mut attributes = attributes.clone();
        attributes.insert(TIMEOUTS.into(), tf::Value::Object(limits.collect()));
        Some(tf::Value::Object(attributes))
    }

    async fn warn_of_no_timeout(&self, verb: &str) -> Option<tf::Value> {
        self.warn(format!("customTimeouts.{verb} has no effect: the provider has no such timeout for this resource")).await;
        None
    }

    /// A delete or read has no configuration, so the provider takes its limit from the object.
    pub(super) async fn limit(
        &self,
        object: &mut tf::Object,
        verb: &str,
        timeout: Option<Duration>,
    ) {
        let Some(timeout) = timeout else { return };
        let Some(state) = self.with_timeout(&object.state, verb, timeout).await else {
            return;
        };
        object.state = state;
        if let Ok(mut private) = serde_json::from_slice::<serde_json::Value>(&object.private)
            && let Some(limits) = private
                .get_mut(SDK_PRIVATE_KEY)
                .and_then(|limits| limits.as_object_mut())
        {
            limits.insert(
                verb.into(),
                u64::try_from(timeout.as_nanos()).unwrap_or(u64::MAX).into(),
            );
            object.private = private.to_string().into_bytes();
        }
    }
}

/// Gives `state` the `timeouts` of `original` again, or the next plan would show a change there.
pub(super) fn restore(state: &mut tf::Value, original: &tf::Value) {
    if let tf::Value::Object(attributes) = state
        && let Some(limits) = attributes.get_mut(TIMEOUTS)
    {
        *limits = original.member(TIMEOUTS).clone();
    }
}
