//! `cargo xtask bench server`: events from 50,000 participants, on PostgreSQL, with a replica killed under load.

use std::collections::HashMap;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};
use reqwest::blocking::Client;
use serde_json::{Value, json};

use crate::postgres::Postgres;
use crate::shell::{self, command, step};

const PARTICIPANTS: u64 = 50_000;
const BATCH: u64 = 50;
/// Events a second at the steady rate, which is the target.
const OFFERED: u64 = 20_000;
const STEADY: Duration = Duration::from_secs(30);
/// The rate then rises by this much for each stretch, until a replica no longer keeps up.
const RISE: u64 = 5_000;
const STRETCH: Duration = Duration::from_secs(8);
/// Keeping up means answering 99% of batches within this.
const SLOWEST_MS: f64 = 250.0;
const FLAT_OUT: Duration = Duration::from_secs(16);
const SENDERS: usize = 32;

struct Replica {
    process: Child,
    url: String,
}

impl Replica {
    fn start(program: &Path, database: &str) -> Result<Self> {
        let process =
            Command::new(program).env("CRUCIBLE_DATABASE", database).stdout(Stdio::piped()).spawn()?;
        let mut replica = Self { process, url: String::new() };
        let said = replica.process.stdout.take().and_then(|out| BufReader::new(out).lines().next());
        replica.url = said.context("A replica did not start")??;
        Ok(replica)
    }

    /// The most that it has held, where Linux tells.
    fn peak_mib(&self) -> Option<f64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.process.id())).ok()?;
        let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
        Some((line.split_whitespace().next()?.parse::<f64>().ok()? / 1024.0).round())
    }
}

impl Drop for Replica {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

struct Load {
    client: Client,
    hash: String,
    /// The next batch's number. Batch `n` holds the events from `n * BATCH`.
    next: AtomicU64,
    resent: AtomicU64,
}

/// A batch that was acknowledged, and how long after it was due.
struct Sent {
    number: u64,
    took: Duration,
}

impl Load {
    /// As a device does, it sends the same batch again until a replica acknowledges it.
    fn send(&self, number: u64, replicas: &[&str]) -> Result<()> {
        // This step shares no factor with their number, so it visits them all, out of order.
        let (participant, hash) = (number * 7_919 % PARTICIPANTS + 1, &self.hash);
        let event = |event: u64| {
            format!(
                r#"{{"id":"e{event:012}","at":"2026-01-01T00:00:00Z","kind":"post_seen","hash":"{hash}","version":"0.1.0","site":"x.com","post":"h_{event:032x}","seconds":1}}"#
            )
        };
        let events: Vec<_> = (number * BATCH..(number + 1) * BATCH).map(event).collect();
        let body = format!(r#"{{"format":1,"events":[{}]}}"#, events.join(","));
        for url in replicas.iter().cycle().skip(number as usize % replicas.len()).take(6) {
            let request = self.client.post(format!("{url}/api/v1/participants/p_{participant}/events"));
            let reply = request.bearer_auth(format!("{participant:064x}")).body(body.clone()).send();
            match reply.and_then(|reply| Ok((reply.status(), reply.text()?))) {
                Ok((status, _)) if status.is_success() => return Ok(()),
                Ok((status, text)) if status.is_client_error() => bail!("A batch was refused: {text}"),
                Err(error) if error.is_connect() => {}
                _ => drop(self.resent.fetch_add(1, Ordering::Relaxed)),
            }
        }
        bail!("No replica acknowledged a batch")
    }

    /// With a `rate`, each batch is due at its own moment, and a late start counts against the server.
    fn run(&self, replicas: &[&str], rate: Option<u64>, length: Duration) -> Result<(Vec<Sent>, f64)> {
        let (began, first) = (Instant::now(), self.next.load(Ordering::Relaxed));
        let sender = || {
            let mut sent = Vec::new();
            loop {
                let number = self.next.fetch_add(1, Ordering::Relaxed);
                let paced = |rate| Duration::from_secs_f64(((number - first) * BATCH) as f64 / rate as f64);
                let due = rate.map_or_else(|| began.elapsed(), paced);
                if due >= length {
                    return anyhow::Ok(sent);
                }
                thread::sleep(due.saturating_sub(began.elapsed()));
                self.send(number, replicas)?;
                sent.push(Sent { number, took: began.elapsed().saturating_sub(due) });
            }
        };
        let sent = thread::scope(|scope| {
            let senders: Vec<_> = (0..SENDERS).map(|_| scope.spawn(sender)).collect();
            senders
                .into_iter()
                .map(|s| s.join().map_err(|_| anyhow!("A sender stopped"))?)
                .collect::<Result<Vec<_>>>()
        })?;
        let sent: Vec<_> = sent.into_iter().flatten().collect();
        let rate = (sent.len() as u64 * BATCH) as f64 / began.elapsed().as_secs_f64();
        Ok((sent, rate.round()))
    }
}

fn percentile_ms(sent: &[Sent], rank: usize) -> f64 {
    let mut times: Vec<_> = sent.iter().map(|batch| batch.took).collect();
    times.sort();
    let time = times.get((times.len() * rank).div_ceil(100).saturating_sub(1));
    time.map_or(f64::INFINITY, |time| (time.as_secs_f64() * 1e4).round() / 10.0)
}

fn build() -> Result<PathBuf> {
    step("Building the server");
    let build =
        "build --locked --release -p server --example replica --message-format json-render-diagnostics";
    let messages = shell::output(command("cargo", build).stderr(Stdio::inherit()))?;
    let executable = |line| Some(serde_json::from_str::<Value>(line).ok()?["executable"].as_str()?.into());
    messages.lines().find_map(executable).context("Cargo built no replica")
}

/// Acknowledged events that the database lacks, and further copies of any. Each is known by its content.
fn audit(postgres: &Postgres, sent: &[Sent]) -> Result<(usize, u64)> {
    let mut copies = HashMap::<u64, u64>::new();
    for post in postgres
        .query("SELECT substring(body, position('\"post\":\"h_' IN body) + 10, 32) FROM events")?
        .lines()
    {
        *copies.entry(u64::from_str_radix(post, 16)?).or_default() += 1;
    }
    let acknowledged = sent.iter().flat_map(|batch| batch.number * BATCH..(batch.number + 1) * BATCH);
    Ok((
        acknowledged.filter(|event| !copies.contains_key(event)).count(),
        copies.values().map(|count| count - 1).sum(),
    ))
}

pub fn run(built: Option<PathBuf>, as_json: bool) -> Result<()> {
    let (program, postgres) = (built.map_or_else(build, Ok)?, Postgres::start()?);
    let first = Replica::start(&program, &postgres.url)?;
    // Joining is limited to 6,000 a minute, so the participants are written straight in.
    postgres.query(&format!(
        "INSERT INTO participants SELECT 'p_' || n, id, encode(sha256(lpad(to_hex(n), 64, '0')::bytea), 'hex'), 'control', '{{}}', hash, 1 \
         FROM studies, generate_series(1, {PARTICIPANTS}) n; UPDATE studies SET enrolled = {PARTICIPANTS}; ANALYZE participants"
    ))?;
    let (client, hash) = (Client::builder().no_proxy().build()?, postgres.query("SELECT hash FROM studies")?);
    let load = Load { client, hash, next: 0.into(), resent: 0.into() };

    step("One replica, at a steady rate");
    let (mut sent, steady) = load.run(&[&first.url], Some(OFFERED), STEADY)?;
    let [median, slow] = [50, 99].map(|rank| percentile_ms(&sent, rank));

    step("One replica, at a rising rate");
    let mut ceiling = Some(OFFERED).filter(|_| slow <= SLOWEST_MS);
    while let Some(rate) = ceiling.map(|held| held + RISE) {
        let (more, _) = load.run(&[&first.url], Some(rate), STRETCH)?;
        let kept_up = percentile_ms(&more, 99) <= SLOWEST_MS;
        sent.extend(more);
        if !kept_up {
            break;
        }
        ceiling = Some(rate);
    }

    step("Two replicas, flat out, and one killed");
    let second = Replica::start(&program, &postgres.url)?;
    let urls = [first.url.clone(), second.url.clone()];
    let (flat_out, second_peak) = thread::scope(|scope| {
        let killer = scope.spawn(move || {
            thread::sleep(FLAT_OUT / 2);
            let peak = second.peak_mib();
            drop(second);
            peak
        });
        (load.run(&[&urls[0], &urls[1]], None, FLAT_OUT), killer.join().ok().flatten())
    });
    let (more, most) = flat_out?;
    sent.extend(more);
    let ((lost, doubled), resent) = (audit(&postgres, &sent)?, load.resent.into_inner());
    let memory = first.peak_mib().into_iter().chain(second_peak).reduce(f64::max);
    let figures = json!({
        "benchmark": "server", "participants": PARTICIPANTS, "batch": BATCH, "offered_per_second": OFFERED,
        "events_per_second": steady, "p50_ms": median, "p99_ms": slow, "ceiling_events_per_second": ceiling,
        "flat_out_events_per_second": most,
        "peak_mib": memory, "acknowledged": sent.len() as u64 * BATCH, "batches_cut_off": resent, "lost": lost, "doubled": doubled,
    });
    crate::bench::print(&figures, as_json);
    ensure!(lost == 0 && doubled == 0, "Events were lost or doubled");
    Ok(())
}
