use ferrospan_property::Map;
use ferrospan_provider::{CheckRequest, CheckResponse, Context};
use ferrospan_terraform as tf;

use super::autoname;
use super::{History, Operation, Outcome};
use crate::convert::{Problem, mark_sensitive, to_terraform};
use crate::report::check_failures;
use crate::shape::Field;

impl Operation<'_> {
    pub(crate) async fn check(&mut self, mut request: CheckRequest) -> Outcome<CheckResponse> {
        self.history(History::note_check);
        self.ty.customization.before_check(&mut request)?;
        let fields = &self.ty.fields;
        let mut inputs = request.inputs.clone();
        let mut reasons = Vec::new();

        // An explicit null asks for no name.
        let mut generated = Vec::new();
        for field in fields
            .iter()
            .filter(|field| !request.inputs.contains_key(&field.name))
        {
            let Some(rule) = &field.auto_name else {
                continue;
            };
            match autoname::generate(&request, &field.name, rule) {
                Ok(name) => inputs.extend(name.map(|name| (field.name.clone(), name))),
                Err(reason) => reasons.push(reason),
            }
            generated.push(field);
        }
        mark_sensitive(fields, &mut inputs);
        self.reporter.learn(&inputs);

        let converted = to_terraform(fields, &inputs);
        reasons.extend(judge_strays(self.context, converted.strays, &request.old_inputs).await);
        reasons.extend(converted.problems.iter().map(Problem::to_string));
        // What the provider would add is often the same mistake again: a misspelt input is missing too.
        if reasons.is_empty() {
            let mut validation = self.validate(&converted.value).await;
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

    async fn validate(&mut self, config: &tf::Value) -> Result<(), tf::Error> {
        self.reporter.warnings.clear();
        self.ty
            .terraform
            .validate(config, &mut self.reporter.warnings)
            .await
    }

    /// Withdraws a generated name that conflicts with what the program set, such as `namePrefix`.
    async fn validate_without_name(
        &mut self,
        field: &Field,
        inputs: &mut Map,
        with_name: Result<(), tf::Error>,
    ) -> Result<(), tf::Error> {
        const CONFLICTS: [&str; 3] = [
            "Conflicting configuration arguments",
            "Invalid Attribute Combination",
            "Invalid combination of arguments",
        ];
        let involves_name = |error: &tf::Diagnostic| {
            error.path.steps() == [tf::Step::Attribute(field.terraform_name.clone())]
                || error
                    .detail
                    .contains(&format!("{:?}", field.terraform_name))
        };
        let is_conflict = |error: &tf::Diagnostic| {
            CONFLICTS.contains(&error.summary.as_str()) && involves_name(error)
        };
        match &with_name {
            Err(tf::Error::Diagnostics(errors)) if errors.iter().any(is_conflict) => {
                inputs.remove(&field.name);
                self.validate(&to_terraform(&self.ty.fields, inputs).value)
                    .await
            }
            _ => with_name,
        }
    }
}

/// The reasons to fail for properties that the schema lacks. The Go plugin ignores those, so one
/// that the stack already holds is only a warning, and a stack that is taken over still runs.
pub(crate) async fn judge_strays(
    context: &Context,
    strays: Vec<Problem>,
    old_inputs: &Map,
) -> Vec<String> {
    let (old, new): (Vec<_>, Vec<_>) = strays
        .into_iter()
        .partition(|stray| stray.path.get(old_inputs).is_some());
    for stray in old {
        context.warn(format!("{stray} (it has no effect)")).await;
    }
    new.iter().map(Problem::to_string).collect()
}
