//! `crucible study`: from a study file to analysed results.

mod analyze;
mod data;
pub mod file;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use jiff::Timestamp;
use serde_json::json;
use study::freeze::{Record, Version};
use study::{Setting, Study, starters};

use self::file::Loaded;
use crate::home::write_whole;
use crate::output;
use crate::serve::Database;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write a working lab study, a field study and an assembly to start from
    Init {
        #[arg(default_value = ".")]
        folder: PathBuf,
    },
    /// Name each mistake in a study file, by line
    Validate { file: PathBuf },
    /// Print the ethics board's packet, in Markdown
    Ethics { file: PathBuf },
    /// Hash the file, library, wording, method, models and seed, for preregistration
    Freeze {
        file: PathBuf,
        /// Log a change to a frozen study, with this reason
        #[arg(long, value_name = "REASON")]
        amend: Option<String>,
        /// Let the amendment change the design, where the server's database is not at hand to show that it may
        #[arg(long, requires = "amend")]
        nobody_has_joined: bool,
        #[command(flatten)]
        database: Database,
    },
    /// Invent participants for a study, to try its design and its analysis
    Simulate(data::SimulateArgs),
    /// Write a study's data from the server's database as tidy CSV
    Export(data::ExportArgs),
    /// Analyse a file of ratings, or an exported folder
    Analyze(analyze::Args),
    /// Give a field pilot's badge-eligible posts a day, and the sample size that follows
    Pilot {
        /// A folder from `study export` or `study simulate`
        folder: PathBuf,
        /// How long each participant will stay [default: until the last wave]
        #[arg(long, value_parser = clap::value_parser!(u16).range(1..=3_650))]
        days: Option<u16>,
    },
    /// Delete a study and all of its participants' data from the server's database
    Purge(data::PurgeArgs),
}

fn init(folder: &Path, as_json: bool) -> Result<()> {
    let today = jiff::tz::Offset::UTC.to_datetime(Timestamp::now()).date();
    let starter = |kind| anyhow::Ok(starters::study(kind, today, &server::new_token()?[..32]));
    let files = [
        ("lab.toml", starter(Setting::Lab)?),
        ("field.toml", starter(Setting::Field)?),
        ("library.jsonl", starters::LIBRARY.into()),
        ("assembly.toml", starters::assembly(today, &server::new_token()?[..32])),
        ("pool.csv", starters::pool()),
    ];
    let files = files.map(|(name, text)| (folder.join(name), text));
    for (path, _) in &files {
        ensure!(!path.exists(), "{} already exists. Give another folder.", path.display());
    }
    files.iter().try_for_each(|(path, text)| write_whole(path, text))?;
    let [lab, field, library, assembly, pool] = files.map(|(path, _)| path.display().to_string());
    let said = format!(
        "Wrote {lab}, {field}, {library}, {assembly} and {pool}. To try one, run:\n\n    crucible serve {lab}"
    );
    Ok(output::either(
        as_json,
        &json!({ "lab": lab, "field": field, "library": library, "assembly": assembly, "pool": pool }),
        &said,
    )?)
}

fn validate(path: &Path, as_json: bool) -> Result<bool> {
    let (mistakes, warnings) = match Loaded::check(path)? {
        Ok(loaded) => (Vec::new(), loaded.warnings()),
        Err(mistakes) => (mistakes, Vec::new()),
    };
    let said = if mistakes.is_empty() {
        format!("{} is valid.", path.display())
    } else {
        file::list(path, &mistakes)
    };
    output::either(
        as_json,
        &json!({ "valid": mistakes.is_empty(), "mistakes": mistakes, "warnings": warnings }),
        &said,
    )?;
    warnings.iter().filter(|_| !as_json).for_each(|warning| output::complain(warning));
    Ok(mistakes.is_empty())
}

/// Refuses an amendment that `serve` would.
async fn vet(study: &Study, last: &Version, database: &Database, nobody_has_joined: bool) -> Result<()> {
    let is_served_here = match database.open_if_any().await {
        Ok(Some(db)) => db.vet(study).await?,
        Err(error) if last.broken_by(study).is_some() && !nobody_has_joined => return Err(error),
        _ => false,
    };
    match last.broken_by(study).filter(|_| !is_served_here && !nobody_has_joined) {
        Some(what) => bail!(
            "This changes {what}, which `serve` refuses once anyone has joined. Undo that, or give the study a new `id`. If nobody has joined, show it with --database, or add --nobody-has-joined."
        ),
        None => Ok(()),
    }
}

async fn freeze(
    path: &Path,
    amend: Option<&str>,
    database: &Database,
    nobody_has_joined: bool,
    as_json: bool,
) -> Result<()> {
    let (loaded, record) = Loaded::frozen(path)?;
    let Study { id, .. } = &loaded.study;
    let mut record =
        record.unwrap_or(Record { format: study::FORMAT, study: id.clone(), versions: Vec::new() });
    if let Err(changed) = record.current(&loaded.parts) {
        let reason = amend.map(str::trim).filter(|reason| !reason.is_empty());
        let reason = reason.or(record.versions.is_empty().then_some("Frozen for preregistration"));
        let reason = reason.with_context(|| loaded.unlogged(&changed))?;
        if let Some(last) = record.versions.last() {
            vet(&loaded.study, last, database, nobody_has_joined).await?;
        }
        record
            .versions
            .push(Version::new(loaded.parts.clone(), Timestamp::now(), reason).with_design(&loaded.study));
        write_whole(&loaded.record_path(), &format!("{:#}\n", json!(record)))?;
    }
    loaded.warnings().iter().for_each(|warning| output::complain(warning));
    let (hash, amendments, kept) = (loaded.parts.hash(), record.versions.len() - 1, loaded.record_path());
    let said = format!("{hash}\nAmendments: {amendments}. Keep {} beside the study file.", kept.display());
    let frozen = json!({ "study": id, "hash": hash, "parts": loaded.parts, "amendments": amendments, "record": kept.display().to_string() });
    Ok(output::either(as_json, &frozen, &said)?)
}

/// Whether it succeeded.
pub async fn run(command: Command, as_json: bool) -> Result<bool> {
    match command {
        Command::Init { folder } => init(&folder, as_json)?,
        Command::Validate { file } => return validate(&file, as_json),
        Command::Ethics { file } => {
            let (loaded, _) = Loaded::frozen(&file)?;
            let packet = study::ethics::packet(&loaded.study, &loaded.parts.hash());
            output::either(as_json, &json!({ "markdown": packet }), packet.trim_end())?;
        }
        Command::Freeze { file, amend, nobody_has_joined, database } => {
            freeze(&file, amend.as_deref(), &database, nobody_has_joined, as_json).await?
        }
        Command::Pilot { folder, days } => analyze::pilot(&folder, days, as_json)?,
        Command::Simulate(args) => data::simulate(&args, as_json)?,
        Command::Export(args) => data::export(&args, as_json).await?,
        Command::Analyze(args) => analyze::run(&args, as_json)?,
        Command::Purge(args) => data::purge(&args, as_json).await?,
    }
    Ok(true)
}
