//! `cargo xtask bench`. Each benchmark prints a table, or one line of JSON.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use clap::ValueEnum;
use models::{Model, Name};

use crate::shell::{self, npm_tool, step};
use crate::{compile, tools};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Benchmark {
    /// The embedder beside onnxruntime-web, and the entailment model
    Encoder,
    /// The ranker and the verifier, on one thread and on two
    Pairs,
    /// A search of 10,000 and of 100,000 claims
    Library,
    /// Badges, scrolling, the card and the popup
    Feed,
    /// Processor time and memory for a feed of ordinary posts, in Chromium on Linux
    Matching,
    /// Characters misread in 50 screenshots of posts, and the time for each
    Pictures,
    /// The time and the calls of a check, beside CRUX's chain
    Check,
    /// From a fresh install to a source and to a reading, with search and the models' files on loopback
    FirstRun,
    /// Events from 50,000 participants, on PostgreSQL, with a replica killed under load
    Server,
    /// `cargo xtask run` from an empty build folder, for the last commit and the release. It runs only when named
    FirstBuild,
}

#[derive(Clone, Copy, ValueEnum)]
enum Browser {
    Chrome,
    Firefox,
}

#[derive(clap::Args)]
pub struct Args {
    /// Run only this one
    benchmark: Option<Benchmark>,
    /// Print one line of JSON for each benchmark
    #[arg(long)]
    json: bool,
    #[arg(long, default_value = "chrome")]
    browser: Browser,
    /// JSON lines with a `text` or a `claim`. The first 200 are used
    #[arg(long, value_name = "FILE", value_parser = |path: &str| std::fs::canonicalize(path))]
    posts: Option<PathBuf>,
    /// Measure the path of a browser that lacks relaxed SIMD
    #[arg(long)]
    without_relaxed_simd: bool,
    /// For `pairs`: a folder with the peer's exports, made as docs/speed.md says
    #[arg(long, value_name = "FOLDER", value_parser = |path: &str| std::fs::canonicalize(path))]
    peers: Option<PathBuf>,
    /// For `matching`: a library's export, in place of 10,000 invented claims
    #[arg(long, value_name = "FILE", value_parser = |path: &str| std::fs::canonicalize(path))]
    library: Option<PathBuf>,
    /// For `matching`: a reader who has not downloaded the ranker and the verifier
    #[arg(long)]
    small: bool,
    /// For `check`: a local model server's address, in place of a scripted one with a hosted model's pace
    #[arg(long, value_name = "URL", requires = "model")]
    endpoint: Option<String>,
    #[arg(long, value_name = "NAME", requires = "endpoint")]
    model: Option<String>,
    /// For `check`: an earlier release's `dist/chrome`, to race in place of CRUX's chain, with brief debates
    #[arg(long, value_name = "FOLDER", value_parser = |path: &str| std::fs::canonicalize(path))]
    baseline: Option<PathBuf>,
    /// For `server`: a build of the server's `replica` example, in place of an optimised one made now
    #[arg(long, value_name = "FILE", value_parser = |path: &str| std::fs::canonicalize(path))]
    replica: Option<PathBuf>,
}

/// Builds the extension, and gives the command that runs a script of `bench/` against it.
fn in_browser(script: &str, args: &Args) -> Result<Command> {
    let (kind, variable, tool) = match args.browser {
        Browser::Chrome => ("chrome", "CHROMIUM", tools::CHROMIUM),
        Browser::Firefox => ("firefox", "FIREFOX", tools::FIREFOX),
    };
    compile::build(false)?;
    let mut command = npm_tool("tsx", script);
    command.env(variable, tool.ensure()?).args(["--browser", kind]).args(args.json.then_some("--json"));
    if let Some(posts) = &args.posts {
        command.arg("--posts").arg(posts);
    }
    Ok(command)
}

fn peer_embedder() -> Result<PathBuf> {
    Ok(Model::named(Name::PeerEmbedder)?.fetch()?.join(models::EMBEDDER_INT8))
}

fn pairs(args: &Args) -> Result<()> {
    compile::fetch_models(false)?;
    let mut command = in_browser("bench/pairs.ts", args)?;
    if let Some(peers) = &args.peers {
        command.arg("--peers").arg(peers);
    }
    shell::run(&mut command)
}

fn encoder(args: &Args) -> Result<()> {
    let mut command = in_browser("bench/encoder/main.ts", args)?;
    command.arg("--float32").arg(Model::named(Name::Embedder)?.fetch()?.join(models::EMBEDDER_FLOAT32));
    command.arg("--int8").arg(peer_embedder()?);
    command.args(args.without_relaxed_simd.then_some("--without-relaxed-simd"));
    step("Timing the models (about two minutes)");
    shell::run(&mut command)
}

fn check(args: &Args) -> Result<()> {
    let mut command = in_browser("bench/check.ts", args)?;
    if let (Some(endpoint), Some(model)) = (&args.endpoint, &args.model) {
        command.args(["--endpoint", endpoint, "--model", model]);
    }
    if let Some(baseline) = &args.baseline {
        command.arg("--baseline").arg(baseline);
    }
    shell::run(&mut command)
}

fn matching(args: &Args) -> Result<()> {
    compile::fetch_models(false)?;
    let mut command = in_browser("bench/matching.ts", args)?;
    command.arg("--int8").arg(peer_embedder()?);
    if let Some(library) = &args.library {
        command.arg("--library").arg(library);
    }
    shell::run(command.args(args.small.then_some("--small")))
}

pub fn print(figures: &serde_json::Value, as_json: bool) {
    match figures.as_object().filter(|_| !as_json) {
        Some(rows) => {
            rows.iter().skip(1).for_each(|(name, value)| println!("{:<28}{value}", name.replace('_', " ")))
        }
        None => println!("{figures}"),
    }
}

pub fn run(args: &Args) -> Result<()> {
    let is_chosen =
        |one: &&Benchmark| args.benchmark.map_or(**one != Benchmark::FirstBuild, |named| named == **one);
    Benchmark::value_variants().iter().filter(is_chosen).try_for_each(|benchmark| match benchmark {
        Benchmark::Encoder => encoder(args),
        Benchmark::Pairs => pairs(args),
        Benchmark::Library => shell::run(&mut in_browser("bench/library.ts", args)?),
        Benchmark::Feed => shell::run(&mut in_browser("bench/feed.ts", args)?),
        Benchmark::Matching => matching(args),
        Benchmark::Pictures => {
            crate::rapidocr::fetch()?;
            shell::run(&mut in_browser("bench/pictures.ts", args)?)
        }
        Benchmark::Check => check(args),
        Benchmark::FirstRun => compile::fetch_models(false)
            .and_then(|_| shell::run(&mut in_browser("bench/first-run.ts", args)?)),
        Benchmark::Server => crate::bench_server::run(args.replica.clone(), args.json),
        Benchmark::FirstBuild => crate::bench_build::measure(args.json),
    })
}
