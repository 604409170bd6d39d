//! Validates the provider's schema and our customizations, and saves the index for `main` to embed.

#[path = "src/wrapper.rs"]
mod wrapper;

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let built = match wrapper::PROVIDER {
        Some(executable) => {
            println!("cargo::rerun-if-changed={executable}");
            wrapper::random().build().await?
        }
        // The workspace must build on a machine that lacks the provider.
        None => Vec::new(),
    };
    Ok(std::fs::write(std::env::var("OUT_DIR")? + "/index", built)?)
}
