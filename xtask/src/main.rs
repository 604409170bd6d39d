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
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Codegen { check } => codegen::run(check),
        Task::Tools(args) => xtask::tools::run(&args),
    }
}
