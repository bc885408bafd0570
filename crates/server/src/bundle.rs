//! A study's results, and the one download that holds its data, its plan and its script.

use std::fs::File;
use std::io::{Read, Seek, Write};

use analysis::supplement::Supplement;
use analysis::{Options, analyze};
use axum::body::Body;
use futures::TryStreamExt;
use serde_json::json;
use study::freeze::Record;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::app::App;
use crate::error::{Error, Result};
use crate::exports::{self, COMPANIONS, DATA_FILES};

pub const BUNDLE: &str = "study.zip";
pub const REPORT: &str = "report.html";
const GUIDE: &str = "\
participants.csv, ratings.csv, events.csv  The data, under pseudonyms. codebook.csv explains each column.
study.toml, export.json                    The study as it is now, and every version that was served.
plan/                                      Each frozen version with its library, and the record of their hashes.
analysis.R                                 `Rscript analysis.R` gives the primary outcome from the data alone.
camps.jsonl                                The camps' real beliefs, for `crucible eval camps`.

`crucible study analyze . --out .` writes the whole report.
The study file has the seed, so share it only when enrolment is over.
";

/// Each result's name and text, with the report among them.
pub async fn results(
    app: &App,
    id: &str,
    [weighted, attentive_only]: [bool; 2],
) -> Result<Vec<(&'static str, String)>> {
    let turn = app.analyses.clone().acquire_owned().await.map_err(Error::internal)?;
    let ((published, _), now) = (app.db.study(id).await?, app.now());
    let data = exports::dataset(&app.db, &published, now).await?;
    let (provenance, mut sheets) = (study::freeze::provenance(&app.db.history(id).await?), Vec::new());
    for sheet in ["ratings.csv", "events.csv"].into_iter().filter(|_| Supplement::is_needed(&published.study))
    {
        sheets.push(exports::file(&app.db, id, sheet, now).await?.try_collect::<String>().await?);
    }
    let work = move || {
        let (_turn, study) = (turn, &published.study);
        let options = Options { weighted, attentive_only, ..Options::of(study) };
        let mut results = analyze(&data, &options).map_err(|error| Error::invalid(error.to_string()))?;
        if let [ratings, events] = &sheets[..] {
            results.supplement = Supplement::of(study, ratings, events, &options).map_err(Error::internal)?;
        }
        results.supplement.validate(&data, study, None).map_err(Error::internal)?;
        results.notes.extend((now < study.closes()).then(|| "The study is still running.".into()));
        results.notes.extend(provenance);
        let source = format!(
            "Data as of {}. Study hash {}.",
            now.strftime("%-d %b %Y, %H:%M UTC"),
            published.version.hash
        );
        let report = (REPORT, results.html(&study.title, &source));
        Ok(results.files().into_iter().chain(results.supplement.files).chain([report]).collect())
    };
    tokio::task::spawn_blocking(work).await.map_err(Error::internal)?
}

/// The frozen versions as they were served, with a record that `crucible study freeze` reads.
async fn plan(app: &App, id: &str) -> Result<Vec<(String, String)>> {
    let versions: Vec<_> = app
        .db
        .history(id)
        .await?
        .into_iter()
        .filter_map(|(version, frozen)| frozen.then_some(version))
        .collect();
    let mut files = Vec::new();
    for (version, number) in versions.iter().zip(1..) {
        let published = app.db.version(id, &version.hash).await?.ok_or_else(Error::no_study)?;
        files.push((format!("plan/{number}/study.toml"), published.source.clone()));
        if published.study.library.is_some() {
            files.push((format!("plan/{number}/library.jsonl"), app.db.library(&published).await?));
        }
    }
    let record = json!(Record { format: study::FORMAT, study: id.into(), versions });
    files.push(("plan/study.freeze.json".into(), format!("{record:#}\n")));
    Ok(files)
}

fn streamed(file: File) -> Body {
    Body::from_stream(futures::stream::try_unfold(file, async |mut file| {
        let mut piece = Vec::new();
        let read = Read::by_ref(&mut file).take(1 << 16).read_to_end(&mut piece)?;
        std::io::Result::Ok((read > 0).then_some((piece, file)))
    }))
}

/// It is built in a file with no name, because the events may outgrow the memory.
pub async fn archive(app: &App, id: &str) -> Result<Body> {
    let (now, options) = (app.now(), SimpleFileOptions::default().large_file(true));
    let mut archive = ZipWriter::new(tempfile::tempfile().map_err(Error::internal)?);
    for name in DATA_FILES.into_iter().chain(COMPANIONS) {
        let mut pieces = exports::file(&app.db, id, name, now).await?;
        archive.start_file(name, options).map_err(Error::internal)?;
        while let Some(piece) = pieces.try_next().await? {
            archive.write_all(piece.as_bytes()).map_err(Error::internal)?;
        }
    }
    for (name, text) in plan(app, id).await?.into_iter().chain([("README.txt".into(), GUIDE.into())]) {
        archive.start_file(name, options).map_err(Error::internal)?;
        archive.write_all(text.as_bytes()).map_err(Error::internal)?;
    }
    let mut file = archive.finish().map_err(Error::internal)?;
    file.rewind().map_err(Error::internal)?;
    Ok(streamed(file))
}
