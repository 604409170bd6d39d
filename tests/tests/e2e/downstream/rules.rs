use std::collections::BTreeSet;

use ferrospan_provider::{Component, Context, Result, async_trait};
use ferrospan_rules::{ResourceType, Schemas, Transforms};

struct AllTakeTags;

#[async_trait]
impl Schemas for AllTakeTags {
    async fn string_maps(&self, _: &Context, _: &ResourceType) -> Result<BTreeSet<String>> {
        Ok(["tags".into()].into())
    }
}

#[test]
fn the_component_takes_any_source_of_schemas() {
    assert_eq!(
        Transforms::new(AllTakeTags).token(),
        "ferrospan:index:Transforms"
    );
}
