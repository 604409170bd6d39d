//! The engine's steps for one resource.

use ferrospan_property::{Map, Urn};
use serde::Serialize;

use super::{Harness, accepted, properties, rules};
use crate::message::*;
use crate::{Context, Error, ErrorKind, Provider, Result};

/// What the engine does to a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Op {
    /// It leaves it alone.
    Same,
    /// It creates it.
    Create,
    /// It changes it in place.
    Update,
    /// It creates another, and deletes this one.
    Replace,
}

/// A change, or its preview.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Step {
    /// What is done.
    pub op: Op,
    /// The paths that the diff shows, such as `rules[1].port`.
    pub changes: Vec<String>,
    /// The outputs afterwards, with unknowns in a preview.
    pub outputs: Map,
}

/// One resource, and what the state would hold of it.
#[derive(Clone, Debug)]
pub struct TestResource {
    harness: Harness,
    urn: Urn,
    stored: Option<Stored>,
}

#[derive(Clone, Debug)]
struct Stored {
    id: String,
    inputs: Map,
    outputs: Map,
    /// Its last change failed partway, so the next run has a step whatever the diff says.
    is_partial: bool,
}

struct Plan {
    op: Op,
    changes: Vec<String>,
    inputs: Map,
    delete_first: bool,
}

impl TestResource {
    pub(super) fn new(mut harness: Harness, urn: Urn) -> Self {
        harness.context = harness.context.with_urn(urn.clone());
        Self {
            harness,
            urn,
            stored: None,
        }
    }

    /// Its ID, if it is in the state.
    pub fn id(&self) -> Option<&str> {
        self.stored.as_ref().map(|stored| stored.id.as_str())
    }

    /// Its stored inputs, if it is in the state.
    pub fn inputs(&self) -> Option<&Map> {
        self.stored.as_ref().map(|stored| &stored.inputs)
    }

    /// Its stored outputs, if it is in the state.
    pub fn outputs(&self) -> Option<&Map> {
        self.stored.as_ref().map(|stored| &stored.outputs)
    }

    /// `pulumi preview`. Any of `inputs` may be unknown.
    pub async fn preview(&self, inputs: impl Serialize) -> Result<Step> {
        self.predict(&self.plan(&properties(&inputs)?).await?).await
    }

    /// `pulumi up`, with its preview. After a partial failure the state has what was left.
    pub async fn up(&mut self, inputs: impl Serialize) -> Result<Step> {
        let inputs = properties(&inputs)?;
        let plan = self.plan(&inputs).await?;
        let predicted = self.predict(&plan).await?;
        let outputs = match (plan.op, self.stored.clone()) {
            (Op::Same, Some(old)) => self.store(old.id, &plan.inputs, old.outputs)?,
            (Op::Update, Some(old)) => self.update(&old, &plan.inputs).await?,
            (_, Some(old)) => self.replace(&old, &plan).await?,
            (_, None) => self.create(&plan.inputs).await?,
        };
        rules::is_as_predicted(&predicted.outputs, &outputs)?;
        rules::is_settled("a change", &self.preview(&inputs).await?)?;
        Ok(Step {
            outputs,
            ..predicted
        })
    }

    /// `pulumi refresh`. A resource that is gone leaves the state.
    pub async fn refresh(&mut self) -> Result<()> {
        let Some(old) = self.stored.clone() else {
            return Ok(());
        };
        let Some(found) = self.read(&old).await? else {
            self.stored = None;
            return Ok(());
        };
        let inputs = found.inputs.unwrap_or(old.inputs);
        self.store(found.id, &inputs, found.outputs).map(drop)
    }

    /// `pulumi import`.
    pub async fn import(&mut self, id: &str) -> Result<()> {
        let request = ReadRequest::new(self.urn.clone(), id);
        let found = self.provider().read(self.context(), request).await?;
        let found = found.ok_or_else(|| Error::failed(format!("there is no object '{id}'")))?;
        let inputs = (found.inputs).ok_or_else(|| rules::broken("an import gave no inputs"))?;
        self.store(found.id, &inputs, found.outputs)?;
        rules::is_settled("an import", &self.preview(&inputs).await?)
    }

    /// `pulumi destroy`.
    pub async fn destroy(&mut self) -> Result<()> {
        if let Some(old) = &self.stored {
            self.delete(old).await?;
        }
        self.stored = None;
        Ok(())
    }

    fn provider(&self) -> &dyn Provider {
        &*self.harness.provider
    }

    fn context(&self) -> &Context {
        &self.harness.context
    }

    async fn plan(&self, inputs: &Map) -> Result<Plan> {
        let mut plan = Plan {
            op: Op::Create,
            changes: Vec::new(),
            inputs: self.check(inputs, self.stored.as_ref()).await?,
            delete_first: false,
        };
        let Some(old) = &self.stored else {
            return Ok(plan);
        };
        let (outputs, checked) = (old.outputs.clone(), plan.inputs.clone());
        let mut request = DiffRequest::new(self.urn.clone(), &old.id, outputs, checked);
        request.old_inputs.clone_from(&old.inputs);
        let mut diff = self.provider().diff(self.context(), request).await?;
        if diff.changes == Changes::Undecided {
            diff = ferrospan_diff::diff(&old.inputs, &plan.inputs).into();
        }
        plan.op = match diff.changes {
            Changes::None if !old.is_partial => Op::Same,
            Changes::Some if !diff.replaces().is_empty() => Op::Replace,
            _ => Op::Update,
        };
        if plan.op == Op::Replace {
            plan.inputs = self.check(inputs, None).await?;
        }
        let entries = diff.detailed_diff.iter().flatten();
        plan.changes = entries.map(|(path, _)| path.to_string()).collect();
        plan.delete_first = diff.delete_before_replace;
        Ok(plan)
    }

    async fn check(&self, inputs: &Map, old: Option<&Stored>) -> Result<Map> {
        let mut request = CheckRequest::new(self.urn.clone(), inputs.clone());
        request.old_inputs = old.map(|old| old.inputs.clone()).unwrap_or_default();
        request.old_outputs = old.map(|old| old.outputs.clone());
        let checked = self.provider().check(self.context(), request).await?;
        accepted("the inputs are", checked)
    }

    async fn predict(&self, plan: &Plan) -> Result<Step> {
        let (provider, context) = (self.provider(), self.context());
        let outputs = match (plan.op, &self.stored) {
            (Op::Same, Some(old)) => old.outputs.clone(),
            (Op::Update, Some(old)) => {
                let mut request = self.update_request(old, &plan.inputs);
                request.preview = true;
                provider.update(context, request).await?.outputs
            }
            _ => {
                let mut request = CreateRequest::new(self.urn.clone(), plan.inputs.clone());
                request.preview = true;
                provider.create(context, request).await?.outputs
            }
        };
        rules::keeps_secrets(&outputs, &plan.inputs)?;
        Ok(Step {
            op: plan.op,
            changes: plan.changes.clone(),
            outputs,
        })
    }

    async fn create(&mut self, inputs: &Map) -> Result<Map> {
        let request = CreateRequest::new(self.urn.clone(), inputs.clone());
        match self.provider().create(self.context(), request).await {
            Ok(created) => self.store(created.id, inputs, created.outputs),
            Err(error) => Err(self.salvage(error, inputs)),
        }
    }

    async fn update(&mut self, old: &Stored, inputs: &Map) -> Result<Map> {
        let request = self.update_request(old, inputs);
        match self.provider().update(self.context(), request).await {
            Ok(updated) => self.store(old.id.clone(), inputs, updated.outputs),
            Err(error) => Err(self.salvage(error, &old.inputs)),
        }
    }

    async fn replace(&mut self, old: &Stored, plan: &Plan) -> Result<Map> {
        if plan.delete_first {
            self.destroy().await?;
            return self.create(&plan.inputs).await;
        }
        let outputs = self.create(&plan.inputs).await?;
        self.delete(old).await?;
        if let Some(new) = &self.stored
            && self.read(new).await?.is_none()
        {
            return Err(rules::broken(
                "deleting the replaced object erased its successor. Have it delete first",
            ));
        }
        Ok(outputs)
    }

    fn update_request(&self, old: &Stored, inputs: &Map) -> UpdateRequest {
        let (urn, outputs) = (self.urn.clone(), old.outputs.clone());
        let mut request = UpdateRequest::new(urn, &old.id, outputs, inputs.clone());
        request.old_inputs.clone_from(&old.inputs);
        request
    }

    async fn read(&self, old: &Stored) -> Result<Option<ReadResponse>> {
        let mut request = ReadRequest::new(self.urn.clone(), &old.id);
        (request.inputs, request.outputs) = (Some(old.inputs.clone()), Some(old.outputs.clone()));
        self.provider().read(self.context(), request).await
    }

    async fn delete(&self, old: &Stored) -> Result<()> {
        let mut request = DeleteRequest::new(self.urn.clone(), &old.id, old.outputs.clone());
        request.inputs.clone_from(&old.inputs);
        self.provider().delete(self.context(), request).await
    }

    /// Stores the object before judging it, so that a failed test can still destroy it.
    fn store(&mut self, id: String, inputs: &Map, outputs: Map) -> Result<Map> {
        let stored = self.stored.insert(Stored {
            id,
            inputs: inputs.clone(),
            outputs,
            is_partial: false,
        });
        rules::is_an_id(&stored.id, inputs)?;
        rules::is_storable(&stored.outputs, inputs)?;
        Ok(stored.outputs.clone())
    }

    fn salvage(&mut self, error: Error, inputs: &Map) -> Error {
        let ErrorKind::Partial(left) = error.kind() else {
            return error;
        };
        let judged = self.store(left.id.clone(), inputs, left.outputs.clone());
        if let Some(stored) = &mut self.stored {
            stored.is_partial = true;
        }
        judged.err().unwrap_or(error)
    }
}
