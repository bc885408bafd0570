//! `cargo xtask bench first-build`: a newcomer's wait, from a fresh clone to the browser, beside the release's.

use std::fs;
use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::process::Stdio;
use std::time::Instant;

use anyhow::{Context, Result};
use serde_json::json;

use crate::interface::RELEASE;
use crate::shell::{command, run, step};
use crate::{bench, compile};

/// The clone stays, so that its `dist/chrome` can be the baseline of `bench check`.
fn seconds_to_browser(revision: &str) -> Result<f64> {
    let clone = compile::target_folder()?.join("first-build").join(revision);
    if clone.exists() {
        fs::remove_dir_all(&clone)?;
    }
    step(&format!("Building {revision} from nothing, in {}", clone.display()));
    run(command("git", "clone --quiet --no-checkout .").arg(&clone))?;
    run(command("git", "checkout --quiet --detach").arg(revision).current_dir(&clone))?;
    // No model answers here, so the run ends by itself once the browser has opened.
    let endpoint = format!("http://{}", TcpListener::bind("127.0.0.1:0")?.local_addr()?);
    let (target, start) = (tempfile::tempdir_in(compile::target_folder()?)?, Instant::now());
    let mut child = command("cargo", "xtask run --headless --no-search --model none --endpoint")
        .arg(endpoint)
        .current_dir(&clone)
        .env("CARGO_TARGET_DIR", target.path())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()?;
    let (mut seconds, mut last) = (None, String::new());
    for line in BufReader::new(child.stderr.take().context("no output")?).lines() {
        last = line?;
        if last.starts_with("== Opening the browser") {
            seconds = Some(start.elapsed().as_secs_f64());
        }
    }
    child.wait()?;
    seconds.with_context(|| format!("{revision} opened no browser: {last}"))
}

pub fn measure(as_json: bool) -> Result<()> {
    compile::fetch_models(false)?;
    let (now, release) = (seconds_to_browser("HEAD")?, seconds_to_browser(RELEASE)?);
    let figures = json!({
        "benchmark": "first-build", "seconds": now.round(), "release_seconds": release.round(),
        "percent_less": (100.0 * (1.0 - now / release)).round(),
    });
    bench::print(&figures, as_json);
    Ok(())
}
