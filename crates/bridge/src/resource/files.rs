//! The calls in which a provider may open an asset's file. Only these see its path.
//!
//! The prior state gets paths together with the configuration, so the same content is no change.
//! Reads, upgrades and deletes get the token, as they may run where the file never was.

use ferrospan_terraform as tf;

use super::Operation;

impl Operation<'_> {
    pub(super) async fn validate(&mut self, mut config: tf::Value) -> Result<(), tf::Error> {
        self.reporter.warnings.clear();
        self.show_paths(None, &mut config);
        let warnings = &mut self.reporter.warnings;
        let mut validation = self.ty.terraform.validate(&config, warnings).await;
        self.hide_paths(None, validation.as_mut().err());
        validation
    }

    /// A plan that the provider may defer. It cannot be applied, since its state has tokens.
    pub(super) async fn plan_to_show(
        &mut self,
        mut prior: Option<tf::Object>,
        mut config: tf::Value,
    ) -> Result<tf::Plan, tf::Error> {
        self.show_paths(prior.as_mut(), &mut config);
        let warnings = &mut self.reporter.warnings;
        let mut plan = self.ty.terraform.plan(prior, config, warnings).await;
        plan.iter_mut()
            .for_each(|it| it.keep_ignored(&self.ignored));
        match &mut plan {
            Ok(plan) => {
                self.log_plan(plan);
                self.hide_paths(Some(&mut plan.planned), None);
            }
            Err(error) => self.hide_paths(None, Some(error)),
        }
        plan
    }

    /// A plan for [`apply_plan`](Self::apply_plan), which keeps its paths until then.
    pub(super) async fn plan_to_apply(
        &mut self,
        mut prior: Option<tf::Object>,
        mut config: tf::Value,
    ) -> Result<tf::Plan, tf::Error> {
        self.show_paths(prior.as_mut(), &mut config);
        let (terraform, warnings) = (&self.ty.terraform, &mut self.reporter.warnings);
        let mut plan = terraform.plan_to_apply(prior, config, warnings).await;
        plan.iter_mut()
            .for_each(|it| it.keep_ignored(&self.ignored));
        self.hide_paths(None, plan.as_mut().err());
        plan.inspect(|plan| self.log_plan(plan))
    }

    pub(super) async fn apply_plan(
        &mut self,
        plan: tf::Plan,
    ) -> Result<tf::Object, tf::ApplyError> {
        let warnings = &mut self.reporter.warnings;
        let mut applied = self.ty.terraform.apply(plan, warnings).await;
        let (object, error) = match &mut applied {
            Ok(object) => (Some(object), None),
            Err(failure) => (failure.object.as_deref_mut(), Some(&mut failure.error)),
        };
        self.hide_paths(object.map(|it| &mut it.state), error);
        applied
    }

    fn show_paths(&self, prior: Option<&mut tf::Object>, config: &mut tf::Value) {
        if let Some(folder) = self.session.assets.folder().filter(|_| self.takes_assets()) {
            for value in prior.map(|it| &mut it.state).into_iter().chain([config]) {
                folder.show_paths(&self.ty.fields, value);
            }
        }
    }

    fn hide_paths(&mut self, state: Option<&mut tf::Value>, error: Option<&mut tf::Error>) {
        if !self.takes_assets() {
            return;
        }
        let assets = &self.session.assets;
        assets.reword(&mut self.reporter.warnings);
        if let Some(tf::Error::Diagnostics(errors)) = error {
            assets.reword(errors);
        }
        if let (Some(state), Some(folder)) = (state, assets.folder()) {
            folder.hide_paths(state);
        }
    }

    fn takes_assets(&self) -> bool {
        self.ty.fields.iter().any(|field| field.asset.is_some())
    }
}
