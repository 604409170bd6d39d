//! `Read`, which serves a refresh, an import and a program's `get`.

use ferrospan_diff::{carry_secrets, refresh_inputs};
use ferrospan_property::Map;
use ferrospan_provider::{ReadRequest, ReadResponse};
use ferrospan_terraform as tf;

use super::drift::Drift;
use super::{Operation, Outcome, timeouts};
use crate::report::Failure;
use crate::state::RESERVED_KEYS;

impl Operation<'_> {
    pub(crate) async fn read(&mut self, request: ReadRequest) -> Outcome<Option<ReadResponse>> {
        self.history(|history| history.current = None);
        let Some(outputs) = request
            .outputs
            .as_ref()
            .filter(|outputs| !outputs.is_empty())
        else {
            return self.import(&request.id).await;
        };
        // A `get` may bring some properties along, for resources that an ID alone cannot find.
        let is_stored =
            request.inputs.is_some() || RESERVED_KEYS.iter().any(|key| outputs.contains_key(*key));
        if !is_stored {
            match self.import(&request.id).await {
                Ok(None) | Err(Failure::Terraform(tf::Error::Diagnostics(_))) => {}
                settled => return settled,
            }
        }
        self.refresh(&request, outputs).await
    }

    async fn refresh(
        &mut self,
        request: &ReadRequest,
        old_outputs: &Map,
    ) -> Outcome<Option<ReadResponse>> {
        let no_inputs = Map::new();
        let old_inputs = request.inputs.as_ref().unwrap_or(&no_inputs);
        self.reporter.learn(old_inputs);
        let prior = self.load(old_outputs).await?;
        let mut limited = prior.clone();
        self.limit(&mut limited, "read", request.timeout).await;
        let Some(mut object) = self
            .ty
            .terraform
            .read(&limited, &mut self.reporter.warnings)
            .await?
        else {
            return Ok(None);
        };
        if request.timeout.is_some() {
            timeouts::restore(&mut object.state, &prior.state);
        }

        // The upgraded state has today's shape, which the stored outputs may not.
        let before = self.outputs(&prior.state, old_inputs, old_outputs);
        let mut outputs = self.outputs(&object.state, old_inputs, old_outputs);
        // A refresh knows nothing of the program, so what was secret for any reason stays so.
        carry_secrets(&self.ty.diff_shape, old_outputs, &mut outputs);
        let inputs = refresh_inputs(&self.ty.diff_shape, old_inputs, &before, &outputs);

        let drift = Drift::new(&self.ty.fields, old_inputs, &prior.state, &object.state);
        self.history(|history| history.drift = Some(drift));
        let id = self
            .id(&object, old_inputs, &outputs)
            .unwrap_or_else(|| request.id.clone());
        Ok(Some(
            ReadResponse::new(id, self.with_bookkeeping(&object, outputs)).with_inputs(inputs),
        ))
    }

    async fn import(&mut self, id: &str) -> Outcome<Option<ReadResponse>> {
        let Some(object) = self
            .ty
            .terraform
            .import(id, &mut self.reporter.warnings)
            .await?
        else {
            return Ok(None);
        };
        let inputs = self.smallest_inputs(&object).await?;
        let outputs = self.outputs(&object.state, &inputs, &Map::new());
        let outputs = self.with_bookkeeping(&object, outputs);
        let id = self
            .id(&object, &inputs, &outputs)
            .unwrap_or_else(|| id.to_owned());
        Ok(Some(ReadResponse::new(id, outputs).with_inputs(inputs)))
    }
}
