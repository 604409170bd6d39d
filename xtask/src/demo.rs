//! `cargo xtask demo`: `examples/certificate` from its first `up` to `destroy`.

mod stage;

use std::path::Path;

use anyhow::{Context, Result};
use fs_err as fs;

use self::stage::Stage;
use crate::tools::{self, Tool};
use crate::{cargo, workspace_root};

const PROVIDERS: [&Tool; 3] = [&tools::RANDOM, &tools::TLS, &tools::LOCAL];
/// The change that the demo makes: this line goes in before that one.
const NEW_LINE: &str = "        - api.${service.id}.test";
const NEXT_LINE: &str = "        - www.${service.id}.test";

/// Sets up all that the demo needs, and plays it.
pub fn run() -> Result<()> {
    let ferrospan = cargo::plugin()?;
    let mut stage = Stage::new(&ferrospan)?;
    let providers = PROVIDERS.map(|provider| link(provider, stage.project()));
    let providers = providers.into_iter().collect::<Result<Vec<_>>>()?;
    let program = fs::read_to_string(workspace_root().join("examples/certificate/Pulumi.yaml"))?;
    fs::write(stage.project().join("Pulumi.yaml"), &program)?;

    stage.scene("A Pulumi program over three Terraform providers");
    stage.quote(&program);

    stage.scene("Install the plugin, and make each provider a Pulumi package");
    stage.play("ferrospan install")?;
    for provider in providers {
        stage.play(&format!("pulumi package add ferrospan {provider}"))?;
    }

    stage.scene("Create it all");
    stage.play("pulumi stack init demo")?;
    stage.play("pulumi up --yes --skip-preview")?;
    stage.play("ls -l out")?;

    stage.scene(
        "Add a name to the certificate. The diff shows that one element, and what it replaces",
    );
    add_name(&stage)?;
    stage.play("pulumi preview --diff")?;
    stage.play("pulumi up --yes --skip-preview")?;

    stage.scene("Nothing is left to do");
    stage.play("pulumi preview --expect-no-changes")?;

    stage.scene("Destroy it all");
    stage.play("pulumi destroy --yes --skip-preview")?;

    println!(
        "\nAll of that ran in a scratch folder, now removed. The program is in examples/certificate."
    );
    Ok(())
}

/// Links a provider into the project under the name of its release, and returns the relative path.
fn link(provider: &Tool, project: &Path) -> Result<String> {
    let version = provider
        .version()
        .context("a released provider has a version")?;
    let path = format!("./terraform-provider-{}_v{version}", provider.name());
    fs::os::unix::fs::symlink(provider.path()?, project.join(&path))?;
    Ok(path)
}

fn add_name(stage: &Stage) -> Result<()> {
    let file = stage.project().join("Pulumi.yaml");
    let program = fs::read_to_string(&file)?;
    let (before, after) = program
        .split_once(NEXT_LINE)
        .context("the example lacks the line to edit")?;
    fs::write(file, format!("{before}{NEW_LINE}\n{NEXT_LINE}{after}"))?;

    let context: Vec<_> = before.lines().collect();
    let context = context[context.len().saturating_sub(2)..].join("\n");
    stage.quote(&context);
    stage.quote_added(NEW_LINE);
    stage.quote(NEXT_LINE);
    Ok(())
}
