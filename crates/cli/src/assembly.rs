//! `crucible assembly`: the packet, and the draw of members.

use std::collections::{BTreeMap, HashMap};
use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};

use analysis::packet::Packet;
use anyhow::{Context, Result, anyhow, bail, ensure};
use check::{Options, Request};
use serde_json::{Value, json};
use sheet::rows;
use study::sortition::{MAX_POOL, MAX_SEATS, Target, draw_panel};
use table::{Row, Table};
use unicode_normalization::UnicodeNormalization;

use crate::batch::Batch;
use crate::home::write_whole;
use crate::output;
use crate::progress::Progress;
use crate::studies::file::read_study;
use crate::toolkit::{EndpointArgs, Toolkit};

const MAX_CLAIMS: usize = 200;
const MAX_QUESTIONS: usize = 20;
const MAX_ANSWERS: usize = 100;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Check policy claims, and write a packet to print, in the order of their CRI
    Packet(PacketArgs),
    /// Draw members from a pool by lot, to quotas
    Draw(DrawArgs),
}

#[derive(clap::Args)]
pub struct PacketArgs {
    /// An assembly's study file, or CSV or JSONL as for `crucible check --file`
    file: PathBuf,
    #[arg(long, value_name = "FILE", default_value = "packet.html")]
    out: PathBuf,
    /// Replace that file if it exists, without asking
    #[arg(long, visible_alias = "force")]
    yes: bool,
    /// The packet's heading [default: the study's title]
    #[arg(long)]
    title: Option<String>,
    /// A pair's id (see `crucible camps`) [default: a pair that fits each claim]
    #[arg(long, value_name = "PAIR")]
    camps: Option<String>,
    /// Make no request except to the endpoint
    #[arg(long)]
    no_search: bool,
    #[command(flatten)]
    endpoint: EndpointArgs,
}

#[derive(clap::Args)]
pub struct DrawArgs {
    /// CSV or JSONL, with a row for each volunteer: an `id`, and a column for each question
    pool: PathBuf,
    /// The assembly's study file, for its seats, its seed and the shares in its [weights]
    #[arg(long, value_name = "FILE", required_unless_present_all = ["seats", "by", "seed"])]
    study: Option<PathBuf>,
    #[arg(long, value_name = "N")]
    seats: Option<usize>,
    /// Match the pool's own shares in these columns
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    by: Vec<String>,
    /// Any text. The same pool and seed give the same members
    #[arg(long)]
    seed: Option<String>,
}

/// Each claim's id and request.
type Claims = Vec<(Value, Request)>;

/// They come with the file's title, if it has one.
fn claims(path: &Path, options: &Options) -> Result<(Option<String>, Claims)> {
    if path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("toml")) {
        let study = read_study(path)?;
        let request = |claim: &study::Claim| {
            let expert = Some(claim.expert).filter(|expert| *expert != 0.5);
            (json!(claim.id), Request { expert, options: options.clone(), ..Request::new(&claim.text) })
        };
        return Ok((Some(study.title.clone()), study.claims.iter().map(request).collect()));
    }
    let request = |row: &Row| {
        Ok((row.id(), rows::request(row, options).with_context(|| format!("line {}", row.line))?))
    };
    Ok((None, Table::read(path, &["claim"])?.rows.iter().map(request).collect::<Result<_>>()?))
}

/// A packet may have been edited by hand. With no terminal to ask at, the answer is no.
fn may_replace(path: &Path) -> Result<bool> {
    let mut answer = String::new();
    if std::io::stdin().is_terminal() {
        output::complain(&format!("{} already exists. Replace it? [y/N]", path.display()));
        std::io::stdin().read_line(&mut answer)?;
    }
    Ok(["y", "yes"].contains(&&*answer.trim().to_lowercase()))
}

async fn packet(args: PacketArgs, as_json: bool) -> Result<bool> {
    ensure!(
        args.yes || !args.out.exists() || may_replace(&args.out)?,
        "{} already exists. Give another name with --out, or add --yes to replace it.",
        args.out.display()
    );
    let toolkit = Toolkit::open(&args.endpoint, !args.no_search, None)?;
    let own_camps = toolkit.home.camps()?;
    let camps = args.camps.as_ref().map(|id| check::camps::named(id, &own_camps)).transpose()?;
    let (title, claims) = claims(&args.file, &Options { camps, ..toolkit.options() })?;
    let count = claims.len();
    ensure!(
        (1..=MAX_CLAIMS).contains(&count),
        "A packet takes 1 to {MAX_CLAIMS} claims, and the file has {count}."
    );
    let name = format!("packet {:?} {}", args.file.canonicalize().ok(), args.no_search);
    let (batch, mut checks) = (Batch::open(&toolkit, Some(&name)), Vec::new());
    for (place, (id, request)) in claims.into_iter().enumerate() {
        let report = batch.check(request, check::Plan::default(), true, &Progress::start(place, count)).await;
        if let Some(failure) = report.failure() {
            // A packet that lacks a claim would mislead.
            return Err(anyhow!(
                "Claim {id}: {failure} No packet was written. The same command does only what is left."
            ));
        }
        checks.push((id, report));
    }
    let (packet, today) =
        (Packet::new(&checks), jiff::tz::Offset::UTC.to_datetime(jiff::Timestamp::now()).date());
    let title = args.title.or(title).unwrap_or_else(|| "Claims before the assembly".into());
    write_whole(&args.out, &packet.html(&title, today))?;
    batch.forget();
    let file = args.out.display().to_string();
    let said = format!("Wrote {file}. Read it through, and then print it from a browser.");
    output::either(as_json, &json!({ "file": file, "claims": packet.json() }), &said)?;
    Ok(true)
}

/// The same for two spellings that a person would take for one.
fn fold(text: &str) -> String {
    check::text::words::squeeze(text).trim_end_matches('.').to_lowercase().nfc().collect()
}

fn ensure_listed_once(pool: &Table) -> Result<()> {
    let mut lines = HashMap::new();
    for row in &pool.rows {
        let id =
            row.readable().and_then(|()| row.text("id")).with_context(|| format!("line {}", row.line))?;
        let id = id.with_context(|| {
            format!(
                "line {}: `id` is missing. Give that name to the column that tells volunteers apart",
                row.line
            )
        })?;
        if let Some(first) = lines.insert(fold(&id), row.line) {
            bail!("Lines {first} and {} have the same `id`, which doubles a chance. Remove one.", row.line);
        }
    }
    Ok(())
}

/// Each volunteer's answer to `target`'s question, in the spelling of its shares or of the first to give it.
fn column(pool: &Table, target: &Target) -> Result<Vec<String>> {
    let (question, is_given) = (&target.question, !target.shares.is_empty());
    let mut known: HashMap<_, _> =
        target.shares.keys().map(|answer| (fold(answer), answer.clone())).collect();
    let mut answer = |row: &Row| {
        let answer = row
            .text(question)?
            .with_context(|| format!("`{question}` is missing. Every volunteer needs an answer"))?;
        let listed = || target.shares.keys().cloned().collect::<Vec<_>>().join(", ");
        ensure!(
            !is_given || known.contains_key(&fold(&answer)),
            "`{question}` is \"{answer}\". It must be one of {}, or be given a share in [weights]",
            listed()
        );
        ensure!(
            known.len() <= MAX_ANSWERS,
            "`{question}` has over {MAX_ANSWERS} different answers. Group them"
        );
        Ok(known.entry(fold(&answer)).or_insert(answer).clone())
    };
    pool.rows.iter().map(|row| answer(row).with_context(|| format!("line {}", row.line))).collect()
}

fn draw(args: &DrawArgs, as_json: bool) -> Result<bool> {
    let study = args.study.as_deref().map(read_study).transpose()?;
    let seats = args.seats.or(study.as_ref().and_then(|study| Some(study.assembly.as_ref()?.seats as usize)));
    let seats = seats.context("The study file has no [assembly]. Add it, or give --seats.")?;
    let seed = args.seed.clone().or(study.as_ref().map(|study| study.seed.clone())).unwrap_or_default();
    let mut shares = study.map(|study| study.weights).unwrap_or_default();
    for name in &args.by {
        shares.entry(name.trim().to_lowercase().replace([' ', '-'], "_")).or_default();
    }
    ensure!(
        (1..=MAX_QUESTIONS).contains(&shares.len()),
        "Give 1 to {MAX_QUESTIONS} questions, in [weights] or with --by."
    );
    let pool = Table::read(&args.pool, &shares.keys().map(String::as_str).chain(["id"]).collect::<Vec<_>>())?;
    let size = pool.rows.len();
    ensure!((1..=MAX_SEATS).contains(&seats), "An assembly has 1 to {MAX_SEATS} seats.");
    ensure!(
        (seats..=MAX_POOL).contains(&size),
        "The pool has {size} people. It needs from {seats} to {MAX_POOL}."
    );
    ensure_listed_once(&pool)?;

    let (mut targets, mut answers) = (Vec::new(), vec![Vec::new(); size]);
    for (question, shares) in shares {
        let mut target = Target { question, shares };
        let column = column(&pool, &target)?;
        if target.shares.is_empty() {
            target.shares = column.iter().fold(BTreeMap::new(), |mut counts, answer| {
                *counts.entry(answer.clone()).or_default() += 1.0;
                counts
            });
        }
        answers.iter_mut().zip(column).for_each(|(own, answer)| own.push(answer));
        targets.push(target);
    }
    let panel = draw_panel(&answers, &targets, seats, &seed);
    let (members, is_met) =
        (panel.members.iter().map(|at| &pool.rows[*at]), panel.quotas.iter().all(|q| q.wanted == q.drawn));
    if as_json {
        let ids: Vec<_> = members.map(Row::id).collect();
        output::either(true, &json!({ "members": ids, "quotas": panel.quotas, "quotas_met": is_met }), "")?;
    } else {
        if pool.rows.iter().flat_map(|row| pool.cells(row)).any(|cell| !cell.is_ascii()) {
            write!(std::io::stdout(), "{}", sheet::BYTE_ORDER_MARK)?;
        }
        output::cells(pool.delimiter, &pool.columns, sheet::LongIds::Guarded)?;
        members
            .into_iter()
            .try_for_each(|row| output::cells(pool.delimiter, &pool.cells(row), sheet::LongIds::Guarded))?;
        for quota in &panel.quotas {
            let study::sortition::Quota { question, answer, in_pool, wanted, drawn } = quota;
            output::complain(&format!(
                "{question}, {answer}: {drawn} drawn of {wanted} wanted, from {in_pool}"
            ));
        }
    }
    for quota in panel.quotas.iter().filter(|quota| quota.wanted == 0 && quota.in_pool > 0) {
        output::complain(&format!(
            "\"{}\" is too rare an answer to `{}` for a seat, so those who gave it have no chance. Merge it with another.",
            quota.answer, quota.question
        ));
    }
    if !is_met {
        output::complain(
            "No draw was found that meets every quota, and this is the nearest. Recruit more of those who fall short.",
        );
    }
    Ok(is_met)
}

/// Whether it succeeded.
pub async fn run(command: Command, as_json: bool) -> Result<bool> {
    match command {
        Command::Packet(args) => packet(args, as_json).await,
        Command::Draw(args) => draw(&args, as_json),
    }
}
