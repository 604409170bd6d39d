//! The inputs for an imported object. They describe it: in an empty stack they make an equal one.
//!
//! A schema gives neither defaults nor conflicts, so we start from all that a program could set, and
//! ask the provider what can go. That its plan for the existing object shows no change is not
//! enough, since leaving out an optional and computed input never shows one.

mod candidate;
pub(super) mod configured;
mod conflicts;
mod dynamic;
mod prune;
mod setting;
mod trial;

use std::time::Duration;

use ferrospan_property::{Map, Path};
use ferrospan_terraform as tf;

use self::candidate::Candidate;
use self::setting::{missing, settable};
use self::trial::{Change, Trials};
use super::{Operation, Outcome};
use crate::convert::mark_sensitive;
use crate::transfer::Arguments;

const MAX_NAMED_PATHS: usize = 20;
/// A provider that cannot reach its server may retry for many minutes, and a state needs no server.
const PLAN_PATIENCE: Duration = Duration::from_secs(20);

impl Operation<'_> {
    /// Leaves a warning if a program with these inputs would still change the object.
    pub(super) async fn smallest_inputs(&self, object: &tf::Object) -> Outcome<Map> {
        let fields = &self.ty.fields;
        let mut trials = Trials::new(self.ty, object);
        let inputs = settable(fields, &object.state);
        let inputs = dynamic::recover_required(&mut trials, inputs).await?;
        let inputs = conflicts::resolve(&mut trials, inputs).await?;
        let (mut inputs, change) = prune::prune(&mut trials, inputs, |_| true).await?;

        let warning = shortfall(&missing(fields, &inputs), change.as_ref());
        self.handover(|handover| handover.import_warning = warning);
        mark_sensitive(fields, &mut inputs);
        self.session.secrets.mark_copies(&Map::new(), &mut inputs);
        Ok(inputs)
    }

    /// The inputs for an object from a Terraform state, which has all that its configuration set
    /// but the write-only values. Those are unknown. Changes at the `ignored` paths draw no warning.
    pub(super) async fn adopted_inputs(
        &self,
        object: &tf::Object,
        arguments: Option<&Arguments>,
        ignored: &[Path],
    ) -> Outcome<Map> {
        let fields = &self.ty.fields;
        let mut untainted = object.clone();
        untainted.tainted = false;
        let mut trials = Trials::new(self.ty, &untainted).with_patience(PLAN_PATIENCE);
        let mut inputs = settable(fields, &object.state);
        arguments.inspect(|it| configured::restrict(fields, it, &mut inputs));
        configured::ask_for_missing(fields, &mut inputs);
        let inputs = configured::drop_derived(&mut trials, inputs).await?;

        // Some plans ask the server, so none is made where the configuration leaves nothing open.
        let is_in_doubt = |candidate: &Candidate| {
            arguments.is_none_or(|it| configured::is_in_doubt(fields, it, candidate))
        };
        if !Candidate::all(fields, &inputs).iter().any(is_in_doubt)
            && trials.validate(&inputs).await?.is_empty()
        {
            return Ok(inputs);
        }
        let inputs = conflicts::resolve(&mut trials, inputs).await?;
        let (inputs, mut change) = prune::prune(&mut trials, inputs, is_in_doubt).await?;

        if let Some(change) = change.as_mut().filter(|_| !ignored.is_empty()) {
            let is_ignored =
                |route: &Path| ignored.iter().any(|it| it.first_key() == route.first_key());
            change.routes.retain(|route| !is_ignored(route));
            if change.routes.is_empty() {
                change.action = tf::Action::NoOp;
            }
        }
        if let Some(warning) = shortfall(&[], change.as_ref()) {
            self.warn(warning).await;
        }
        Ok(inputs)
    }
}

/// What the user must know of inputs that do not leave the object as it is. It holds no value.
fn shortfall(missing: &[Path], change: Option<&Change>) -> Option<String> {
    if !missing.is_empty() {
        return Some(format!(
            "the provider's import does not read {}, which the resource requires. Set that in the \
             program, and check the preview before the next update",
            list(missing)
        ));
    }
    let plan = match change {
        None => "cannot be planned".to_owned(),
        Some(change) if change.action == tf::Action::NoOp => return None,
        Some(change) => {
            let action = match change.action {
                tf::Action::Replace => "a replacement",
                _ => "an update",
            };
            match change.routes.as_slice() {
                [] => format!("still plan {action}"),
                routes => format!("still plan {action}, for {}", list(routes)),
            }
        }
    };
    Some(format!(
        "the imported inputs {plan}. Check the preview before the next update"
    ))
}

fn list(paths: &[Path]) -> String {
    let named = paths.iter().take(MAX_NAMED_PATHS);
    let named = Vec::from_iter(named.map(|path| format!("'{path}'"))).join(", ");
    match paths.len().saturating_sub(MAX_NAMED_PATHS) {
        0 => named,
        more => format!("{named} and {more} more"),
    }
}
