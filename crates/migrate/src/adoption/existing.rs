//! Adopting objects that no state holds, which the provider reads by their IDs or finds by a search.

use std::collections::HashSet;

use ferrospan_bridge::{Bridge, MISSING_ID};
use ferrospan_property::{Map, Token};
use ferrospan_provider::{
    CheckRequest, Context, Error, ListRequest, ListResults, ListedResource, Provider, ReadRequest,
    Result,
};

use super::{Adoption, configure, describe_all};
use crate::program::{Names, Resource, camel_case};
use crate::provider::Instance;
use crate::{Package, Stack};

impl Adoption {
    /// The object of the type `token` that `id` imports. The ID may be its identity, as JSON.
    pub async fn of_id(
        context: &Context,
        stack: &Stack,
        (package, token): (&Package, &str),
        name: &str,
        id: &str,
    ) -> Result<Self> {
        // Pulumi's generators put a name between quotes as it is.
        if name.is_empty() || name.contains(|it: char| it.is_control() || "\"\\$`".contains(it)) {
            let problem = "a resource's name must not be empty, nor hold \", \\, $ or `";
            return Err(Error::invalid_argument(problem));
        }
        let provider = default_provider(context, stack, package).await?;
        let held = Held::by(stack, token, &provider.bridge).await?;
        if held.names.contains(name) {
            let problem = format!("the stack has a {token} called {name}. Choose another name");
            return Err(Error::failed_precondition(problem));
        }
        let found = read(context, stack, &provider.bridge, (token, name), id).await?;
        let found =
            found.ok_or_else(|| Error::failed(format!("there is no {token} with that ID")))?;
        if held.has(&found, &provider.bridge).await? {
            return Err(Error::failed_precondition(
                "the stack has that object already",
            ));
        }
        Self::of_read(stack, provider, vec![found]).await
    }

    /// Each object that the provider lists for `query`, and that the stack lacks.
    pub async fn of_list(
        context: &Context,
        stack: &Stack,
        (package, token): (&Package, &str),
        query: Map,
    ) -> Result<Self> {
        let provider = default_provider(context, stack, package).await?;
        let bridge = &provider.bridge;
        let mut held = Held::by(stack, token, bridge).await?;

        let ((results, mut found), mut listed) = (ListResults::channel(), Vec::new());
        let collecting = async {
            while let Some(ListedResource { id, name, .. }) = found.recv().await {
                listed.extend(held.identities.insert(id.clone()).then_some((name, id)));
                context
                    .status(format!("New objects found: {}", listed.len()))
                    .await;
            }
        };
        tokio::join!(
            bridge.list(context, ListRequest::new(token, query), results),
            collecting
        )
        .0?;
        listed.sort();

        let named = Vec::from_iter(
            listed
                .iter()
                .map(|(name, id)| (held.free_name(token, name), id)),
        );
        let work = named
            .iter()
            .map(|(name, id)| read(context, stack, bridge, (token, name), id));
        // An object may be gone by the time that it is read, or be stored without its identity.
        let found = describe_all(context, work.collect())
            .await?
            .into_iter()
            .flatten();
        let resources = found.filter(|it| !held.ids.contains(&it.id)).collect();
        Self::of_read(stack, provider, resources).await
    }

    async fn of_read(
        stack: &Stack,
        provider: Instance,
        mut resources: Vec<Resource>,
    ) -> Result<Self> {
        let mut names = Names::new([provider.name()]);
        for resource in &mut resources {
            resource.variable = names.take(&camel_case([
                &resource.name,
                Token::parse(&resource.token).name,
            ]));
        }
        Self::new(stack, vec![provider], resources, names).await
    }
}

async fn default_provider(context: &Context, stack: &Stack, package: &Package) -> Result<Instance> {
    let mut provider = Instance::open(context, stack, (package, None), None).await?;
    configure(context, stack, std::slice::from_mut(&mut provider)).await?;
    Ok(provider)
}

async fn read(
    context: &Context,
    stack: &Stack,
    bridge: &Bridge,
    (token, name): (&str, &str),
    id: &str,
) -> Result<Option<Resource>> {
    let urn = stack.urn(token, name);
    let found = bridge
        .read(context, ReadRequest::new(urn.clone(), id))
        .await;
    let Some(found) =
        found.map_err(|error| Error::failed(format!("{name} cannot be imported: {error}")))?
    else {
        return Ok(None);
    };
    let inputs = found.inputs.unwrap_or_default();
    // As in Pulumi's own import, this call shows the warnings about the inputs.
    bridge
        .check(context, CheckRequest::new(urn, inputs.clone()))
        .await?;
    Ok(Some(Resource {
        token: token.to_owned(),
        name: name.to_owned(),
        id: found.id,
        outputs: found.outputs,
        is_new: true,
        inputs,
        ..Resource::default()
    }))
}

/// What the stack has of one type.
#[derive(Default)]
struct Held {
    names: HashSet<String>,
    ids: HashSet<String>,
    identities: HashSet<String>,
}

impl Held {
    async fn by(stack: &Stack, token: &str, bridge: &Bridge) -> Result<Self> {
        let mut held = Self::default();
        for record in stack.managed().filter(|it| it.urn.type_token() == token) {
            held.names.insert(record.urn.name().to_owned());
            match bridge
                .export(token, &record.inputs, &record.outputs)
                .await?
                .stored
                .identity
            {
                Some(identity) => held.identities.insert(identity.json),
                // An ID may recur in another region, so it counts only where there is no identity.
                None => record.id != MISSING_ID && held.ids.insert(record.id.clone()),
            };
        }
        Ok(held)
    }

    async fn has(&self, found: &Resource, bridge: &Bridge) -> Result<bool> {
        let identity = bridge
            .export(&found.token, &found.inputs, &found.outputs)
            .await?
            .stored
            .identity;
        Ok(self.ids.contains(&found.id)
            || identity.is_some_and(|it| self.identities.contains(&it.json)))
    }

    /// A name like the provider's `display_name`, or else the type's.
    fn free_name(&mut self, token: &str, display_name: &str) -> String {
        let words = display_name.split(|it: char| !it.is_alphanumeric() && it != '_');
        let wanted = match Vec::from_iter(words.filter(|it| !it.is_empty())).join("-") {
            none if none.is_empty() => camel_case([Token::parse(token).name]),
            name => name,
        };
        let numbered = (2..).map(|number| format!("{wanted}-{number}"));
        let free = [wanted.clone()]
            .into_iter()
            .chain(numbered)
            .find(|it| self.names.insert(it.clone()));
        free.unwrap_or(wanted)
    }
}
