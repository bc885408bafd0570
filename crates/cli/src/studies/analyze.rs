//! `crucible study analyze`.

use std::path::{Path, PathBuf};

use analysis::pilot::Pilot;
use analysis::supplement::Supplement;
use analysis::{Dataset, Options, Reader, Scale, analyze};
use anyhow::{Context, Result, anyhow, ensure};
use serde_json::Value;
use study::{CAMP, Study};

use super::file::read_study;
use crate::home::write_whole;
use crate::output;

const MAX_FILE_BYTES: usize = 2_000_000_000;

#[derive(clap::Args)]
pub struct Args {
    /// Rows of `participant arm camp claim rating` as CSV or JSONL (`-` is stdin), or an exported folder
    file: PathBuf,
    /// Write report.html and tidy CSV to this folder
    #[arg(long, value_name = "FOLDER")]
    out: Option<PathBuf>,
    /// The study file, for its scale, claims, camps, control arm, waves and weights
    #[arg(long, value_name = "FILE")]
    study: Option<PathBuf>,
    /// The lines of `crucible check --only baseline --json`, to set beside the real camps [default: simulated.jsonl in the folder]
    #[arg(long, value_name = "FILE")]
    simulated: Option<PathBuf>,
    /// The lowest and highest rating [default: 0-1, or 1-7 with a study file]
    #[arg(long, value_name = "1-7", allow_hyphen_values = true)]
    scale: Option<Scale>,
    /// The two camps to compare [default: the two largest]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    camps: Vec<String>,
    /// The arm that the others are set against
    #[arg(long, value_name = "ARM")]
    control: Option<String>,
    /// The waves in the order of time, where their names do not show it
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    waves: Vec<String>,
    /// Give results for each group in these columns [default: camp, or the study's questions]
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    by: Vec<String>,
    /// Weight by a `weight` column, or to the study file's population shares
    #[arg(long)]
    weighted: bool,
    /// Leave out those who failed an attention check
    #[arg(long)]
    attentive_only: bool,
    #[arg(long, default_value_t = 1_000, value_parser = clap::value_parser!(u32).range(100..=100_000))]
    resamples: u32,
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

impl Args {
    fn options(&self, study: Option<&Study>) -> Result<Options> {
        let usual = study.map(Options::of).unwrap_or_default();
        let camps = (!self.camps.is_empty()).then(|| <[String; 2]>::try_from(self.camps.clone())).transpose();
        let by: Vec<_> =
            self.by.iter().map(|name| name.trim().to_lowercase().replace([' ', '-'], "_")).collect();
        Ok(Options {
            camps: camps
                .map_err(|_| anyhow!("--camps takes two names, with a comma between."))?
                .or(usual.camps),
            control: self.control.clone().or(usual.control),
            waves: if self.waves.is_empty() { usual.waves } else { self.waves.clone() },
            by: if by.is_empty() { usual.by } else { by },
            weighted: self.weighted,
            attentive_only: self.attentive_only,
            resamples: self.resamples as usize,
            seed: self.seed,
            ..usual
        })
    }

    /// A file of the exported folder, if it is one and has it.
    fn exported(&self, name: &str) -> Option<PathBuf> {
        Some(self.file.join(name)).filter(|path| path.is_file())
    }

    /// What the export says of where its data came from.
    fn provenance(&self) -> Result<Vec<String>> {
        let Some(path) = self.exported("export.json") else { return Ok(Vec::new()) };
        let about: Value = serde_json::from_str(&table::read_text(&path)?)
            .with_context(|| format!("{} is damaged", path.display()))?;
        ensure!(
            about["format"].as_u64() <= Some(study::FORMAT.into()),
            "This export is from a newer version of Crucible. Update Crucible."
        );
        if about["simulated"] == true {
            return Ok(vec!["These participants are simulated. Nothing here is a finding.".into()]);
        }
        let version = |served: &Value| {
            Ok((serde_json::from_value(served["version"].clone())?, served["frozen"] == true))
        };
        let served: Result<Vec<_>> =
            about["versions"].as_array().into_iter().flatten().map(version).collect();
        Ok(study::freeze::provenance(&served.with_context(|| format!("{} is damaged", path.display()))?))
    }
}

/// From a file of ratings, or an exported folder.
fn fill(reader: &mut Reader, from: &Path) -> Result<()> {
    let mut read = |path: &Path, into: fn(&mut Reader, &str, &str) -> Result<()>| {
        into(reader, &path.display().to_string(), &table::read_text_up_to(path, MAX_FILE_BYTES)?)
    };
    if !from.is_dir() {
        return read(from, Reader::ratings);
    }
    let exported = |name| Some(from.join(name)).filter(|path| path.is_file());
    read(&from.join("participants.csv"), Reader::participants)?;
    exported("ratings.csv").map(|path| read(&path, Reader::ratings)).transpose()?;
    exported("events.csv").map(|path| read(&path, Reader::events)).transpose().map(drop)
}

pub fn pilot(folder: &Path, days: Option<u16>, as_json: bool) -> Result<()> {
    let study = read_study(&folder.join("study.toml"))?;
    let mut reader = Reader { data: Dataset::of(&study), scale: Scale::STUDY, traits: Vec::new() };
    fill(&mut reader, folder)?;
    let pilot = Pilot::of(&reader.data, &study, days)?;
    Ok(output::either(as_json, &serde_json::json!(pilot), &pilot.lines().join("\n"))?)
}

pub fn run(args: &Args, as_json: bool) -> Result<()> {
    let provenance = args.provenance()?;
    let study =
        args.study.clone().or_else(|| args.exported("study.toml")).as_deref().map(read_study).transpose()?;
    let options = args.options(study.as_ref())?;
    let mut reader = Reader {
        data: study.as_ref().map(Dataset::of).unwrap_or_default(),
        scale: args.scale.unwrap_or(if study.is_some() { Scale::STUDY } else { Scale::UNIT }),
        traits: options
            .by
            .iter()
            .chain(options.targets.keys())
            .filter(|name| *name != CAMP)
            .cloned()
            .chain([CAMP.into()])
            .collect(),
    };
    fill(&mut reader, &args.file)?;
    ensure!(!reader.data.is_empty(), "There are no participants in {}.", args.file.display());
    for (column, named) in options.by.iter().zip(&args.by) {
        ensure!(
            reader.data.has(column, None),
            "No participant has a `{named}`. Check the name given to --by."
        );
    }
    for camp in &args.camps {
        ensure!(
            reader.data.has(CAMP, Some(camp)),
            "Nobody is in the camp \"{camp}\". Check the names given to --camps."
        );
    }

    let mut results = analyze(&reader.data, &options)?;
    if let Some(study) = study.as_ref().filter(|study| Supplement::is_needed(study) && args.file.is_dir()) {
        let text = |name| {
            let text = args.exported(name).map(|path| table::read_text_up_to(&path, MAX_FILE_BYTES));
            text.transpose().map(Option::unwrap_or_default)
        };
        results.supplement = Supplement::of(study, &text("ratings.csv")?, &text("events.csv")?, &options)?;
    }
    let simulated = args.simulated.clone().or_else(|| args.exported("simulated.jsonl"));
    let simulated = simulated
        .map(|path| anyhow::Ok((path.display().to_string(), table::read_text(&path)?)))
        .transpose()?;
    match &study {
        Some(study) => results.supplement.validate(
            &reader.data,
            study,
            simulated.as_ref().map(|(name, text)| (&**name, &**text)),
        )?,
        None => ensure!(simulated.is_none(), "--simulated needs the study's claims and camps. Add --study."),
    }
    results.notes.extend(provenance);
    if let Some(folder) = &args.out {
        let title = study.as_ref().map_or("Study results", |study| &study.title);
        let report =
            results.html(title, &format!("From {}.", args.file.file_name().unwrap_or_default().display()));
        for (name, text) in results
            .files()
            .into_iter()
            .chain(results.supplement.files.clone())
            .chain([("report.html", report)])
        {
            write_whole(&folder.join(name), &text)?;
        }
        output::complain(&format!("The report is {}", folder.join("report.html").display()));
    }
    Ok(output::either(as_json, &results.json(), &results.text())?)
}
