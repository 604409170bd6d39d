//! Transforms over a serde struct.

mod merge;

use std::marker::PhantomData;

use async_trait::async_trait;
use ferrospan_property::{Value, from_exposed, to_value};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, Registration, Result, Transform};

/// Applies `transform` to the resources of type `type_token`, with their properties as a `P`.
///
/// Only what the transform changes is written back, so `P` may name as few properties as it likes,
/// at any depth. Setting a field to `None` removes its property. Properties that do not fit `P`
/// are an error that names the path.
///
/// | A value that is | In a field of type [`Value`] | In any other field |
/// |---|---|---|
/// | secret, or an output | is as it came, and is replaced whole | is exposed; an edit keeps its secrecy and dependencies |
/// | unknown | is as it came | is zero, empty or the first variant; it stays unknown whatever the edit |
///
/// In a list, an element that is unchanged is followed wherever it moves, and one that is changed
/// counts as an edit of the one whose place it has. Doing both kinds of thing to one list is an
/// error if that would lose properties that `P` does not name.
///
/// New text that contains the text of a secret becomes secret. Anything else that is computed from
/// another field inherits nothing from it: use [`Value`] fields for that.
pub fn typed<P>(
    type_token: impl Into<String>,
    transform: impl Transform<Registration<P>>,
) -> impl Transform
where
    P: Serialize + DeserializeOwned + Send + 'static,
{
    Typed {
        type_token: type_token.into(),
        transform,
        properties: PhantomData,
    }
}

struct Typed<P, T> {
    type_token: String,
    transform: T,
    properties: PhantomData<fn(P) -> P>,
}

#[async_trait]
impl<P, T> Transform for Typed<P, T>
where
    P: Serialize + DeserializeOwned + Send + 'static,
    T: Transform<Registration<P>>,
{
    async fn transform(&self, resource: Registration) -> Result<Registration> {
        if resource.type_token() != self.type_token {
            return Ok(resource);
        }
        let (resource, bag) = resource.replace_properties(());
        let original = Value::Object(bag);
        let properties: P = from_exposed(&original).map_err(|error| {
            let shape = std::any::type_name::<P>();
            Error::new(format_args!("its properties do not fit `{shape}`: {error}"))
        })?;
        let before = to_value(&properties)?;
        let (resource, ()) = resource.replace_properties(properties);
        let resource = self.transform.transform(resource).await?;
        let after = to_value(&resource.properties)?;
        let bag = merge::edits(original, &before, after)?.into_object();
        let bag = bag.ok_or_else(|| Error::new("the properties must serialize as an object"))?;
        Ok(resource.replace_properties(bag).0)
    }

    fn name(&self) -> &str {
        self.transform.name()
    }
}
