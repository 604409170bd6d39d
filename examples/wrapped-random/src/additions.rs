//! What the Terraform provider lacks.

use ferrospan_provider::native::{Component, Created, Outcome, Output, Resource, Secret};
use ferrospan_provider::{ComponentContext, Context, Declaration, Result, async_trait};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) struct CoinToss;

#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct Toss {
    /// Whether the coin showed heads.
    heads: bool,
}

#[async_trait]
impl Resource for CoinToss {
    type Inputs = ();
    type Outputs = Toss;

    async fn create(&self, _: &Context, (): ()) -> Outcome<Created<Toss>> {
        let heads = fastrand::bool();
        Ok(Created::new("toss", Toss { heads }))
    }
}

pub(crate) struct Login;

/// A user name and a password.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct Strength {
    /// The password's length.
    length: Output<u32>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct Credentials {
    user: Output<String>,
    password: Secret<Output<String>>,
}

#[async_trait]
impl Component for Login {
    type Inputs = Strength;
    type Outputs = Credentials;

    async fn construct(&self, context: &ComponentContext, inputs: Strength) -> Result<Credentials> {
        let name = context.urn().name();
        let user = Declaration::custom("random:index/randomPet:RandomPet", name);
        let password = Declaration::custom("random:index/randomPassword:RandomPassword", name)
            .with_property("length", inputs.length);
        let (user, password) =
            tokio::try_join!(context.register(user), context.register(password))?;
        Ok(Credentials {
            user: user.id_output().into(),
            password: Secret::new(password.output("result").into()),
        })
    }
}
