//! Terraform's random provider as the plugin `pulumi-resource-random`.

mod wrapper;

static BUILT: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/index"));

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    Ok(ferrospan_provider::serve(wrapper::random().into_bridge(BUILT)?).await?)
}
