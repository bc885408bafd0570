//! `cargo xtask test`.

use std::net::TcpListener;

use anyhow::{Context, Result};

use crate::ollama::{Ollama, TEST_MODEL};
use crate::shell::{self, command, npm_tool, step};
use crate::{compile, package, tools};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Part {
    Lint,
    /// Only the linters of the layers and of the public interface
    Design,
    Native,
    Browser,
}

fn design() -> Result<()> {
    crate::layers::check()?;
    crate::interface::check()
}

fn lint() -> Result<()> {
    tools::ensure_linters()?;
    tools::ensure_target(tools::WASM)?;
    tools::ensure_node_packages()?;
    step("Linters");
    shell::run(&mut command("cargo", "fmt --all --check"))?;
    shell::run(&mut npm_tool("biome", "ci --error-on-warnings"))?;
    shell::run(&mut npm_tool("tsc", ""))?;
    shell::run(&mut command("cargo", "clippy --locked --workspace --all-targets -- -D warnings"))?;
    shell::run(command("cargo", "clippy --locked -p engine -p inference -p kernels -p ui --target").args([
        tools::WASM,
        "--features",
        compile::RELAXED_SIMD,
        "--lib",
        "--examples",
        "--",
        "-D",
        "warnings",
    ]))?;
    design()
}

/// Rust brings its own linker and C library for this target, so it needs no cross compiler.
fn kernels_on_arm() -> Result<()> {
    const ARM: &str = "aarch64-unknown-linux-musl";
    tools::ensure_target(ARM)?;
    let qemu = tools::QEMU.ensure()?;
    step("The kernels on ARM, under qemu");
    let cargo = |arguments: &str| {
        let mut cargo = command("cargo", arguments);
        cargo.env("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_MUSL_LINKER", "rust-lld");
        shell::run(cargo.env("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_MUSL_RUNNER", &qemu).env("QEMU_CPU", "max"))
    };
    cargo(&format!("clippy --locked -p kernels --all-targets --target {ARM} -- -D warnings"))?;
    cargo(&format!("test --locked -p kernels --test properties --target {ARM}"))
}

fn native() -> Result<()> {
    if cfg!(all(target_os = "linux", target_arch = "x86_64")) {
        kernels_on_arm()?;
    }
    compile::fetch_models(true)?;
    let postgres = crate::postgres::Postgres::start()?;
    step("Native tests");
    let mut tests = command("cargo", "test --locked --workspace --no-fail-fast");
    shell::run(tests.env("CRUCIBLE_TEST_POSTGRES", &postgres.url).env("RSCRIPT", tools::R.ensure()?))
}

/// The kernels' property tests as a wasm module, with every path in it, for the browsers to run.
fn kernel_tests() -> Result<String> {
    let build = "test --locked --no-run --profile wasm -p kernels --test properties --features relaxed-simd \
                 --message-format json-render-diagnostics --target";
    let messages = shell::output(command("cargo", build).arg(tools::WASM))?;
    let executable =
        |line| Some(serde_json::from_str::<serde_json::Value>(line).ok()?["executable"].as_str()?.to_owned());
    messages.lines().find_map(executable).context("Cargo built no tests of the kernels")
}

/// The command, for the studies' server. The native tests have built it already.
fn debug_command() -> Result<String> {
    let messages = shell::output(&mut command(
        "cargo",
        "build --locked --workspace --tests --message-format json-render-diagnostics",
    ))?;
    let is_it = |built: &serde_json::Value| {
        built["target"]["name"] == "crucible" && built["profile"]["test"] == false
    };
    let built = messages.lines().flat_map(serde_json::from_str).find(is_it);
    built.and_then(|built| Some(built["executable"].as_str()?.to_owned())).context("Cargo built no command")
}

fn browser() -> Result<()> {
    let (chromium, firefox) = (tools::CHROMIUM.ensure()?, tools::FIREFOX.ensure()?);
    package::extensions()?;
    compile::fetch_models(false)?;
    let crucible = debug_command()?;
    let free_address = TcpListener::bind("127.0.0.1:0")?.local_addr()?.to_string();
    let ollama = Ollama::at(&free_address, Some(&models::cache_dir()?.join("test-models")))?;
    let model = ollama.provide(&TEST_MODEL)?;
    step("Browser tests");
    let mut files: Vec<_> = std::fs::read_dir("tests")?.flatten().map(|entry| entry.path()).collect();
    files.retain(|path| path.to_string_lossy().ends_with(".test.ts"));
    files.sort();
    let mut tests = npm_tool("tsx", "--test --test-concurrency=1 --test-reporter=spec");
    tests
        .env("CHROMIUM", chromium)
        .env("FIREFOX", firefox)
        .env("CRUCIBLE", crucible)
        .env("KERNEL_TESTS", kernel_tests()?)
        .env("OLLAMA_URL", &ollama.address)
        .env("OLLAMA_MODEL", model);
    shell::run(tests.args(files))
}

pub fn run(only: Option<Part>) -> Result<()> {
    if only == Some(Part::Design) {
        return design();
    }
    let parts = [(Part::Lint, lint as fn() -> Result<()>), (Part::Native, native), (Part::Browser, browser)];
    parts.iter().filter(|(part, _)| only.is_none_or(|only| only == *part)).try_for_each(|(_, run)| run())?;
    step("All passed");
    Ok(())
}
