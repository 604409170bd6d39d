//! `List`, which a provider's list resource answers. Each result's ID is its identity, as JSON.

use ferrospan_provider::{Context, Error, ListRequest, ListResults, Result};
use ferrospan_terraform::Kind;

use super::{ResourceType, Session};
use crate::convert::{mark_sensitive, to_terraform};
use crate::report::{Failure, Reporter, reject};
use crate::shape::Fields;

impl ResourceType {
    pub(crate) async fn list(
        &self,
        context: &Context,
        session: &Session,
        mut request: ListRequest,
        results: ListResults,
    ) -> Result<()> {
        let name = self.terraform.name();
        if !self.provider.has(Kind::List, name).await {
            return Err(Error::unimplemented(format!(
                "the provider cannot list the objects of {name}. Import each by its ID"
            )));
        }
        let block = self.provider.block(Kind::List, name).await;
        let fields = Fields::of(&block.map_err(Error::failed)?);
        mark_sensitive(&fields, &mut request.query);
        let query = to_terraform(&fields, &request.query);
        reject(&query.unknown_properties)?;
        reject(&query.problems)?;

        let mut reporter = Reporter::new(&fields, session.secrets.clone()).with_types(&self.tokens);
        reporter.learn(&request.query);
        let outcome: Result<_, Failure> = async {
            let warnings = &mut reporter.warnings;
            let mut listing = self
                .terraform
                .list(&query.value, request.limit, warnings)
                .await?;
            while let Some(found) = listing.next(warnings).await? {
                let name = reporter.secrets.mask(&found.display_name);
                results.send(found.identity.json, name).await?;
            }
            Ok(())
        }
        .await;
        reporter.conclude(context, outcome).await
    }
}
