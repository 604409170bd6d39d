//! Running the Pulumi CLI.

use std::process::Stdio;

use ferrospan_provider::{
    Context, Engine, Error, LogEntry, Package, PackageSpec, Parameterization, Result, async_trait,
};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::Command;

/// Runs `pulumi`, and returns what it printed.
pub(crate) async fn output(arguments: &[&str]) -> Result<String> {
    run(command(arguments)?, "", |_| {}).await
}

pub(crate) fn command(arguments: &[&str]) -> Result<Command> {
    let pulumi = ferrospan_host::pulumi_executable();
    let mut command =
        Command::new(pulumi.ok_or_else(|| Error::failed("there is no `pulumi` on PATH"))?);
    command
        .args(["--non-interactive", "--color=never"])
        .args(arguments);
    Ok(command)
}

/// Runs a [`command`] with `input`, shows `watch` each line that it prints, and returns them all.
pub(crate) async fn run(
    mut command: Command,
    input: &str,
    mut watch: impl FnMut(&str),
) -> Result<String> {
    let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = piped.stderr(Stdio::piped()).kill_on_drop(true).spawn()?;
    let (Some(mut stdin), Some(stdout)) = (child.stdin.take(), child.stdout.take()) else {
        return Err(Error::internal("`pulumi` has no pipes"));
    };
    let mut printed = String::new();
    let reading = async {
        let (mut stdout, mut start) = (BufReader::new(stdout), 0);
        while stdout.read_line(&mut printed).await? > 0 {
            watch(&printed[std::mem::replace(&mut start, printed.len())..]);
        }
        Ok::<_, std::io::Error>(())
    };
    // A command that stops reading has failed, and says why.
    let writing = async move { drop(stdin.write_all(input.as_bytes()).await) };
    let (read, (), ended) = tokio::join!(reading, writing, child.wait_with_output());
    let ended = read.and(ended)?;
    if ended.status.success() {
        return Ok(printed);
    }
    let words = command.as_std().get_args().map(|it| it.to_string_lossy());
    let words = Vec::from_iter(words.skip(2).take(2).filter(|it| !it.starts_with('-')));
    // A command that runs the engine reports among its progress.
    let diagnostics = printed
        .split_once("\nDiagnostics:")
        .map_or("", |(_, it)| it);
    let said = format!("{}{diagnostics}", String::from_utf8_lossy(&ended.stderr));
    // That advice names a file which holds nothing.
    let lines = said.split_inclusive('\n');
    let said = String::from_iter(lines.filter(|it| !it.starts_with("Generated import file")));
    let cause = said.trim().trim_start_matches("error: ");
    Err(Error::failed(format!(
        "`pulumi {}` failed: {cause}",
        words.join(" ")
    )))
}

/// The flag that chooses `stack`, if one is named.
pub(crate) fn stack_flag(stack: Option<&String>) -> Vec<&str> {
    stack.into_iter().flat_map(|it| ["--stack", it]).collect()
}

/// An engine that has the CLI load each schema.
pub(crate) struct SchemaLoader;

#[async_trait]
impl Engine for SchemaLoader {
    async fn log(&self, entry: LogEntry) {
        Context::default().log(entry).await;
    }

    /// The CLI takes a package's words, so they stand for its value.
    async fn resolve_package(&self, spec: PackageSpec) -> Result<Package> {
        let words = serde_json::to_vec(&spec.parameters).map_err(Error::internal)?;
        let mut package = Package::new(spec.source);
        package.version = spec.version;
        package.parameterization = Some(Parameterization::new("", "", words));
        Ok(package)
    }

    async fn load_schema(&self, package: Package) -> Result<String> {
        let words = package
            .parameterization
            .map(|it| serde_json::from_slice(&it.value));
        let words: Vec<String> = words
            .transpose()
            .map_err(Error::internal)?
            .unwrap_or_default();
        let source = Vec::from_iter([package.plugin].into_iter().chain(package.version)).join("@");
        let command = ["package", "get-schema", "--", &source].into_iter();
        output(&Vec::from_iter(
            command.chain(words.iter().map(String::as_str)),
        ))
        .await
    }
}
