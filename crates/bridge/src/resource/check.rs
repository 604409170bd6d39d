use ferrospan_property::Map;
use ferrospan_provider::{CheckRequest, CheckResponse};
use ferrospan_terraform as tf;

use super::{Operation, Outcome, autoname, size};
use crate::asset;
use crate::convert::{mark_sensitive, to_terraform};
use crate::ledger::Event;
use crate::report::{check_failures, reasons_to_refuse};
use crate::shape::Field;

impl Operation<'_> {
    pub(crate) async fn check(&mut self, mut request: CheckRequest) -> Outcome<CheckResponse> {
        self.session.ledger.advance(&self.urn, Event::Checked);
        self.handover(|handover| {
            (handover.drift, handover.failure, handover.partial_outputs) = (None, None, None);
        });
        if let Some(warning) = self.handover(|handover| handover.import_warning.take()) {
            self.warn(warning).await;
        }
        self.ty.customization.before_check(&mut request)?;
        let fields = &self.ty.fields;
        let mut inputs = request.inputs.clone();
        let assets = &self.session.assets;
        let mut reasons = asset::resolve(assets, fields, &request.old_inputs, &mut inputs).await;
        size::refuse_too_large(&inputs)?;

        // An explicit null asks for no name.
        let mut generated = Vec::new();
        for field in fields
            .iter()
            .filter(|field| !request.inputs.contains_key(&field.name))
        {
            let Some(rule) = &field.auto_name else {
                continue;
            };
            match autoname::choose(&request, fields, field, rule) {
                Ok(None) => {}
                Ok(Some(name)) => {
                    inputs.insert(field.name.clone(), name);
                    generated.push(field);
                }
                Err(reason) => reasons.push(reason),
            }
        }
        mark_sensitive(fields, &mut inputs);
        self.reporter.learn(&inputs);

        let converted = to_terraform(fields, &inputs);
        reasons.extend(reasons_to_refuse(self.context, &converted, &request.old_inputs).await);
        // What the provider would add is often the same mistake again: a misspelt input is missing too.
        if reasons.is_empty() {
            let mut validation = self.validate(converted.value).await;
            for field in generated {
                validation = self
                    .validate_without_name(field, &mut inputs, validation)
                    .await;
            }
            reasons = self.reporter.failures(validation)?;
        }
        let mut response = CheckResponse::new(inputs).with_failures(check_failures(reasons));
        self.ty.customization.after_check(&mut response)?;
        Ok(response)
    }

    /// Withdraws a generated name that conflicts with what the program set, such as `namePrefix`.
    async fn validate_without_name(
        &mut self,
        field: &Field,
        inputs: &mut Map,
        with_name: Result<(), tf::Error>,
    ) -> Result<(), tf::Error> {
        let is_conflict = |error: &tf::Diagnostic| error.is_conflict_of(&field.terraform_name);
        match &with_name {
            Err(tf::Error::Diagnostics(errors)) if errors.iter().any(is_conflict) => {
                inputs.remove(&field.name);
                self.validate(to_terraform(&self.ty.fields, inputs).value)
                    .await
            }
            _ => with_name,
        }
    }
}
