//! `cargo xtask`: builds, tests and runs Crucible, and fetches whatever that needs.

mod bench;
mod bench_build;
mod bench_server;
mod compile;
mod interface;
mod layers;
mod locales;
mod notices;
mod ollama;
mod package;
mod postgres;
mod rapidocr;
mod run;
mod shell;
mod test;
mod tools;

use anyhow::Result;
use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about)]
enum Task {
    /// Time the built extension beside its baselines
    Bench(bench::Args),
    /// Build dist/chrome, dist/firefox and dist/bin/crucible
    Build {
        /// Leave out the command
        #[arg(long)]
        extension_only: bool,
    },
    /// Build the stores' two packages into dist, and lint Firefox's
    Package {
        /// Zip the command for this system instead
        #[arg(long)]
        command: bool,
    },
    /// Build, start a local model if none is running, and open a browser on a sample feed
    Run(run::Args),
    /// Run the linters, the native tests and the browser tests
    Test {
        /// Run only this part
        part: Option<test::Part>,
    },
}

fn main() -> Result<()> {
    if let Some(folder) = std::env::var_os(interface::AS_RUSTDOC) {
        return interface::rustdoc(folder.as_ref());
    }
    let task = Task::parse();
    std::env::set_current_dir(shell::root()?)?;
    match task {
        Task::Bench(args) => bench::run(&args),
        Task::Build { extension_only } => compile::build(!extension_only),
        Task::Package { command: false } => package::extensions(),
        Task::Package { command: true } => package::the_command(),
        Task::Run(args) => run::run(&args),
        Task::Test { part } => test::run(part),
    }
}
