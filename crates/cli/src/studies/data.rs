//! Writes a folder of tidy data, real or simulated, and deletes the real.

use std::io::Write;
use std::path::{Path, PathBuf};

use analysis::export::{self, DataFile};
use analysis::simulate::{self, MAX_EFFECT};
use anyhow::{Result, ensure};
use futures::TryStreamExt;
use jiff::Timestamp;
use serde_json::json;
use server::exports::{self, COMPANIONS, DATA_FILES};

use super::file::Loaded;
use crate::files::{Draft, write_whole};
use crate::output;
use crate::serve::Database;

#[derive(clap::Args)]
pub struct SimulateArgs {
    file: PathBuf,
    /// The folder to write
    #[arg(long)]
    out: PathBuf,
    #[arg(long, default_value_t = 600, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    participants: u32,
    /// How much each treatment raises discernment, and lowers the liking and sharing of false posts
    #[arg(long, default_value_t = 0.0, allow_negative_numbers = true)]
    effect: f64,
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

#[derive(clap::Args)]
pub struct ExportArgs {
    /// The study's id
    study: String,
    /// The folder to write
    #[arg(long)]
    out: PathBuf,
    #[command(flatten)]
    database: Database,
}

#[derive(clap::Args)]
pub struct PurgeArgs {
    /// The study's id
    study: String,
    /// Really delete it. This cannot be undone
    #[arg(long)]
    yes: bool,
    #[command(flatten)]
    database: Database,
}

/// An earlier export may hold the only copy of something.
fn ensure_unused(folder: &Path) -> Result<()> {
    let taken = DATA_FILES.iter().any(|name| folder.join(name).exists());
    ensure!(!taken, "{} already holds a study's files. Give a new folder.", folder.display());
    Ok(())
}

fn written(folder: &Path, as_json: bool) -> Result<()> {
    let folder = folder.display().to_string();
    let said =
        format!("Wrote {folder}. To analyse it, run:\n\n    crucible study analyze {folder} --out {folder}");
    Ok(output::either(as_json, &json!({ "folder": folder, "files": DATA_FILES }), &said)?)
}

pub fn simulate(args: &SimulateArgs, as_json: bool) -> Result<()> {
    ensure!(args.effect.abs() <= MAX_EFFECT, "--effect must be from -{MAX_EFFECT} to {MAX_EFFECT}.");
    let Loaded { study, source, .. } = Loaded::read(&args.file)?;
    ensure!(
        args.effect == 0.0 || study.arms.iter().any(|arm| arm.treatment != study::Treatment::None),
        "No arm has a treatment, so --effect would change nothing. Leave it out."
    );
    ensure_unused(&args.out)?;
    let mut drafts = Vec::new();
    for file in DataFile::ALL {
        let mut draft = Draft::at(&args.out.join(file.name()))?;
        draft.0.write_all(file.opening(&study, &[]).as_bytes())?;
        drafts.push((file, draft));
    }
    for record in simulate::participants(&study, args.participants as usize, args.effect, args.seed) {
        for (file, draft) in &mut drafts {
            draft.0.write_all(file.rows(&study, &record, study.closes()).as_bytes())?;
        }
    }
    drafts.into_iter().try_for_each(|(_, draft)| draft.finish())?;
    let about = json!({ "format": study::FORMAT, "study": study.id, "simulated": true, "effect": args.effect, "seed": args.seed });
    for (name, text) in [
        ("codebook.csv", export::codebook(&study)),
        (analysis::script::NAME, analysis::script::r(&study)),
        ("study.toml", source),
        ("export.json", format!("{about:#}\n")),
    ] {
        write_whole(&args.out.join(name), &text)?;
    }
    written(&args.out, as_json)
}

pub async fn export(args: &ExportArgs, as_json: bool) -> Result<()> {
    ensure_unused(&args.out)?;
    let (db, now, mut drafts) = (args.database.open_existing().await?, Timestamp::now(), Vec::new());
    let ids = db.study_ids().await?;
    ensure!(
        ids.contains(&args.study),
        "The database has no study `{}`. Give one of its ids: {}.",
        args.study,
        if ids.is_empty() { "it has none yet".into() } else { ids.join(", ") }
    );
    for name in DATA_FILES.into_iter().chain(COMPANIONS) {
        let mut pieces = exports::file(&db, &args.study, name, now).await?;
        let mut draft = Draft::at(&args.out.join(name))?;
        while let Some(piece) = pieces.try_next().await? {
            draft.0.write_all(piece.as_bytes())?;
        }
        drafts.push(draft);
    }
    drafts.into_iter().try_for_each(Draft::finish)?;
    written(&args.out, as_json)
}

pub async fn purge(args: &PurgeArgs, as_json: bool) -> Result<()> {
    ensure!(
        args.yes,
        "This deletes `{}` and all of its participants' data for good. If you mean it, add --yes.",
        args.study
    );
    let count = args.database.open_existing().await?.purge(&args.study).await?;
    let said =
        format!("Deleted the study and {count} participants. Backups and exports are yours to delete.");
    Ok(output::either(as_json, &json!({ "study": args.study, "participants": count }), &said)?)
}
