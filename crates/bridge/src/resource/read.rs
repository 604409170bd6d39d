//! `Read`, which serves a refresh, an import and a program's `get`.

use ferrospan_diff::{carry_secrets, refresh_inputs};
use ferrospan_property::Map;
use ferrospan_provider::{ReadRequest, ReadResponse};
use ferrospan_terraform as tf;

use super::drift::Drift;
use super::{Operation, Outcome, timeouts};
use crate::convert::to_terraform;
use crate::ledger::Event;
use crate::mapping::RESERVED_KEYS;
use crate::state::Provenance;

impl Operation<'_> {
    pub(crate) async fn read(&mut self, request: ReadRequest) -> Outcome<Option<ReadResponse>> {
        let Some(outputs) = request.outputs.as_ref().filter(|it| !it.is_empty()) else {
            self.session.ledger.advance(&self.urn, Event::Imported);
            return self.import(&request.id).await;
        };
        self.reporter
            .learn(request.inputs.as_ref().unwrap_or(outputs));
        // The engine sends the properties of a `get` as its inputs and as its state.
        let is_get = !RESERVED_KEYS.iter().any(|key| outputs.contains_key(*key))
            && request
                .inputs
                .as_ref()
                .is_none_or(|inputs| inputs == outputs);
        let found = match is_get {
            true => self.find(&request.id, outputs).await?,
            false => None,
        };
        let prior = match found {
            Some(object) => object,
            None => self.load(&request.id, outputs).await?.object,
        };
        self.refresh(&request, outputs, prior).await
    }

    /// The object that `id` imports, with the `given` properties wherever that leaves a gap. Those
    /// must do alone for a type that an ID cannot find.
    async fn find(&mut self, id: &str, given: &Map) -> Outcome<Option<tf::Object>> {
        let mut object = match self.ty.terraform.import(id, &mut Vec::new()).await {
            Ok(Some(object)) => object,
            Ok(None) | Err(tf::Error::Diagnostics(_)) => return Ok(None),
            Err(error) => return Err(error.into()),
        };
        let given = to_terraform(&self.ty.fields, given).value;
        if let tf::Value::Object(attributes) = &mut object.state {
            for (name, value) in attributes {
                let is_stored = self
                    .ty
                    .fields
                    .by_terraform_name(name)
                    .is_some_and(|it| !it.write_only);
                if is_stored && value.is_null() && given.member(name).is_wholly_known() {
                    *value = given.member(name).clone();
                }
            }
        }
        Ok(Some(object))
    }

    async fn refresh(
        &mut self,
        request: &ReadRequest,
        old_outputs: &Map,
        prior: tf::Object,
    ) -> Outcome<Option<ReadResponse>> {
        let no_inputs = Map::new();
        let old_inputs = request.inputs.as_ref().unwrap_or(&no_inputs);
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

        let drift = Drift::new(prior.state, &object.state, old_inputs);
        self.handover(|handover| handover.drift = Some(drift));
        let id = self
            .id(&object, old_inputs, &outputs)
            .unwrap_or_else(|| request.id.clone());
        let outputs =
            self.with_bookkeeping(&object, Provenance::of(old_outputs), old_inputs, outputs);
        Ok(Some(ReadResponse::new(id, outputs).with_inputs(inputs)))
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
        let provenance = Provenance {
            imported: true,
            ..Provenance::default()
        };
        let outputs = self.with_bookkeeping(&object, provenance, &inputs, outputs);
        let id = self
            .id(&object, &inputs, &outputs)
            .unwrap_or_else(|| id.to_owned());
        Ok(Some(ReadResponse::new(id, outputs).with_inputs(inputs)))
    }
}
