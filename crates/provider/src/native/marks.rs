//! What a JSON Schema says beyond JSON Schema.

use schemars::Schema;
use schemars::transform::{RecursiveTransform, Transform};

pub(super) const IN_PLACE: &str = "x-pulumi-in-place";
pub(super) const OUTPUT: &str = "x-pulumi-output";
pub(super) const RESOURCE: &str = "x-pulumi-resource";
pub(super) const SECRET: &str = "x-pulumi-secret";
pub(super) const STABLE: &str = "x-pulumi-stable";
pub(super) const TYPE: &str = "x-pulumi-type";

/// Marks a top-level input that [`Resource::update`](super::Resource::update) can change. A change
/// to any other replaces the resource.
///
/// Write `#[schemars(transform = in_place)]`, or in a JSON Schema `"x-pulumi-in-place": true`.
pub fn in_place(schema: &mut Schema) {
    schema.insert(IN_PLACE.into(), true.into());
}

/// Marks a top-level output that no update changes. The preview of an update shows any other as
/// unknown, and so as a change to whatever uses it.
///
/// Write `#[schemars(transform = stable)]`, or in a JSON Schema `"x-pulumi-stable": true`.
pub fn stable(schema: &mut Schema) {
    schema.insert(STABLE.into(), true.into());
}

/// Says what type of resource a [`ResourceReference`](super::ResourceReference) must refer to, so
/// that SDKs take and give that class. Without it the property is `Any` in the package schema.
///
/// Write `#[schemars(transform = refers_to("acme:index:Bucket"))]`, with a type of the same package.
pub fn refers_to(token: &str) -> impl Transform {
    RecursiveTransform(move |schema: &mut Schema| {
        if schema.get(TYPE).is_some() {
            schema.insert(RESOURCE.into(), token.into());
        }
    })
}
