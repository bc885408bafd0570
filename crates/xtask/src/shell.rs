//! Runs programs.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};

/// Read at run time, because a build folder can be shared between checkouts.
pub fn root() -> Result<PathBuf> {
    let manifest = std::env::var_os("CARGO_MANIFEST_DIR").context("Run this as `cargo xtask`.")?;
    Ok(PathBuf::from(manifest).ancestors().nth(2).context("no workspace")?.to_owned())
}

pub fn step(title: &str) {
    eprintln!("\n== {title}");
}

/// A program with arguments that hold no spaces.
pub fn command(program: impl AsRef<OsStr>, arguments: &str) -> Command {
    // On Windows, npm and its tools are scripts that only a search finds.
    let mut command = Command::new(which::which(&program).unwrap_or_else(|_| program.as_ref().into()));
    command.args(arguments.split_whitespace());
    // Build scripts watch these, so passing on xtask's own would rebuild them every time.
    let inherited = std::env::vars_os().map(|(name, _)| name);
    for name in inherited.filter(|name| {
        name.to_str().is_some_and(|n| n.starts_with("CARGO_PKG_") || n.starts_with("CARGO_MANIFEST_"))
    }) {
        command.env_remove(name);
    }
    command
}

pub fn npm_tool(name: &str, arguments: &str) -> Command {
    command(PathBuf::from("node_modules/.bin").join(name), arguments)
}

pub fn run(command: &mut Command) -> Result<()> {
    let words: Vec<_> = [command.get_program()]
        .into_iter()
        .chain(command.get_args())
        .map(|word| word.to_string_lossy())
        .collect();
    let line = words.join(" ");
    let status = command.status().with_context(|| format!("Could not start `{line}`"))?;
    ensure!(status.success(), "`{line}` failed");
    Ok(())
}

pub fn output(command: &mut Command) -> Result<String> {
    let output = command.output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
