//! What `pulumi package add` settles once, so that no later run has to: the provider's version, the
//! names that globs stand for, and that the mapping fits.

use std::collections::BTreeSet;

use ferrospan_property::{Token, matches_glob, nearest};
use ferrospan_provider::{Context, Error, Result, SubPackage};

use super::{Package, Parameter, Plugin, SchemaSource, locate};
use crate::mapping::MappingError;

impl Plugin {
    /// Chooses and installs the version that `parameter` allows, as `pulumi package add` does.
    pub async fn resolve(&self, context: &Context, mut parameter: Parameter) -> Result<SubPackage> {
        if self.is_drop_in() && parameter.mapping.is_some() {
            return Err(Error::invalid_argument(
                "in the Go plugin's place, a package keeps the Go plugin's names. For --modules or \
                 --mapping, add it with `pulumi package add ferrospan`",
            ));
        }
        let located = locate(context, self.source.as_deref(), &mut parameter).await?;
        let name = parameter
            .provider_name
            .as_ref()
            .unwrap_or(&located.provider_type);
        if !Token::is_name(name) || name == "pulumi" {
            return Err(Error::invalid_argument(format!(
                "'{name}' cannot name a Pulumi package. Use --provider-name to give one that starts \
                 with a letter and holds only letters, digits, - and _"
            )));
        }
        let described = SubPackage::new(name, located.version, parameter.to_value());
        let has_globs = parameter.filter_names().any(|name| name.contains('*'));
        if !has_globs && parameter.mapping_file.is_none() {
            return Ok(described);
        }

        let package = Package::open(context, self, &described, SchemaSource::Cache).await?;
        let errors = package.mapping_errors().await;
        package.provider.shut_down().await;
        if let Some(file) = &parameter.mapping_file {
            file.check(errors)?;
        }
        parameter.expand_globs(&package.offered_names());
        Ok(SubPackage::new(
            described.name,
            described.version,
            parameter.to_value(),
        ))
    }
}

impl Package {
    /// Every part of the mapping that does not fit the provider.
    pub(crate) async fn mapping_errors(&self) -> Vec<MappingError> {
        let mut errors = self.token_errors();
        for name in self.mapping.resources.keys() {
            // A type that is missing or unusable is reported as that.
            if let Ok(resource) = self.provider.resource(name).await {
                errors.extend(self.resource_fields(&resource).1);
            }
        }
        errors
    }

    /// The Go plugin ignores a name that matches nothing, so that is no error unless nothing is left.
    pub(super) async fn check_selection(&self, context: &Context) -> Result<()> {
        let offered = self.offered_names();
        let filters = Vec::from_iter(self.parameter.filter_names());
        let unmatched = filters
            .iter()
            .filter(|glob| !offered.iter().any(|it| matches_glob(glob, it)));
        let problems = Vec::from_iter(unmatched.map(|name| {
            let advice = match nearest(name, offered.iter().copied()) {
                Some(nearest) => format!("Did you mean {nearest}?"),
                None => "These flags take Terraform names".into(),
            };
            format!(
                "--include or --exclude names {name}, which the provider does not have. {advice}"
            )
        }));
        if !filters.is_empty() && self.tokens.iter().next().is_none() {
            return Err(Error::invalid_argument(format!(
                "--include and --exclude leave none of the provider's {} types. Widen the selection{}",
                offered.len(),
                String::from_iter(problems.iter().map(|it| format!("\n  {it}")))
            )));
        }
        for problem in problems {
            context.warn(problem).await;
        }
        Ok(())
    }

    fn offered_names(&self) -> BTreeSet<&str> {
        self.offered
            .values()
            .flatten()
            .map(String::as_str)
            .collect()
    }
}
