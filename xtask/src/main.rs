//! Development tasks, run as `cargo xtask <task>`.

mod codegen;

use clap::Parser;

/// Ferrospan's development tasks.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Regenerate the committed gRPC bindings from proto/.
    Codegen {
        /// Change nothing, and fail if the bindings are stale.
        #[arg(long)]
        check: bool,
    },
    /// Install the pinned tools that tests run, and print where they are.
    Tools(xtask::tools::Args),
    /// Run a Pulumi program over three real providers, in a scratch folder.
    Demo,
    /// Run the unit, documentation and end-to-end tests.
    Test(xtask::test::Args),
    /// Run the whole of each matrix and comparison that `test` only samples.
    Conformance(xtask::test::Args),
    /// Measure the plugin beside Pulumi's Go plugin.
    Bench(xtask::test::BenchArgs),
    /// Build the plugin's archive for this platform, with its checksum.
    Dist(xtask::dist::Args),
    /// Check the versions, and package every crate.
    Release(xtask::release::Args),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Codegen { check } => codegen::run(check),
        Task::Tools(args) => xtask::tools::run(&args),
        Task::Demo => xtask::demo::run(),
        Task::Test(args) => xtask::test::test(&args),
        Task::Conformance(args) => xtask::test::conformance(&args),
        Task::Bench(args) => xtask::test::bench(&args),
        Task::Dist(args) => xtask::dist::run(&args),
        Task::Release(args) => xtask::release::run(&args),
    }
}
