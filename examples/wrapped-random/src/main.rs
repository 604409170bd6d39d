//! Terraform's random provider as the plugin `pulumi-resource-random`.

mod additions;
mod wrapper;

use ferrospan_provider::native::Native;

static BUILT: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/index"));

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let provider = Native::beside("random", wrapper::random().into_bridge(BUILT)?)
        .with_resource("CoinToss", additions::CoinToss)
        .with_component("Login", additions::Login);
    Ok(ferrospan_provider::serve(provider).await?)
}
