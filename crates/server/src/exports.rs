//! What a researcher takes away. The dashboard and `crucible study export` give the same files.

use analysis::export::{self, DataFile};
use analysis::supplement::{REAL_CAMPS, real_camps};
use analysis::{Dataset, Record, script, sheet};
use futures::stream::{self, BoxStream};
use futures::{StreamExt, TryStreamExt};
use jiff::Timestamp;
use serde_json::json;

use crate::db::{Db, Published};
use crate::error::{Error, Result};

/// The files for analysis. None has a Prolific id.
pub const DATA_FILES: [&str; 6] =
    ["participants.csv", "ratings.csv", "events.csv", "codebook.csv", "study.toml", "export.json"];
/// The script that reproduces the primary outcome, and the ratings that refit the camps.
pub const COMPANIONS: [&str; 2] = [script::NAME, REAL_CAMPS];
pub const PAYMENTS: &str = "payments.csv";

/// One participant's events are in memory at a time.
async fn records(db: &Db, study: &str) -> Result<BoxStream<'static, Result<Record>>> {
    let (roster, db) = (db.roster(study, None).await?, db.clone());
    let fill = move |record: Record| {
        let db = db.clone();
        async move { Ok(Record { events: db.events(&record.id).await?, ..record }) }
    };
    Ok(stream::iter(roster).then(fill).boxed())
}

/// It has no pseudonym, arm or answer, so it cannot be joined to the data.
async fn payments(db: &Db, published: &Published) -> Result<String> {
    let (study, mut rows) = (&published.study, Vec::new());
    let progress = db.progress(&study.id).await?;
    let finished: Vec<_> = study.waves.iter().map(|wave| format!("finished_{}", wave.id)).collect();
    for (participant, ids) in db.recruits(&study.id, None).await? {
        let mut row =
            json!({ "prolific_pid": ids.participant, "study_id": ids.study, "session_id": ids.session });
        if published.terms.logged.contains_key(&study::event::Kind::Heartbeat) {
            row["active_days"] = db.heartbeats(&participant).await?.into();
        }
        for (column, wave) in finished.iter().zip(&study.waves) {
            row[column] = progress.get(&participant).is_some_and(|done| done.contains(&wave.id)).into();
        }
        rows.push(row);
    }
    let columns = ["prolific_pid", "study_id", "session_id", "active_days"]
        .into_iter()
        .chain(finished.iter().map(String::as_str));
    Ok(sheet::whole(&columns.collect::<Vec<_>>(), rows))
}

/// One of [`DATA_FILES`] or [`COMPANIONS`], or [`PAYMENTS`], in pieces.
pub async fn file(
    db: &Db,
    study: &str,
    name: &str,
    now: Timestamp,
) -> Result<BoxStream<'static, Result<String>>> {
    let (published, _) = db.study(study).await?;
    if let Some(file) = DataFile::ALL.into_iter().find(|file| file.name() == name) {
        let opening = file.opening(&published.study, &db.withdrawals(study).await?);
        let rows = records(db, study).await?.map_ok(move |record| file.rows(&published.study, &record, now));
        return Ok(stream::iter([Ok(opening)]).chain(rows).boxed());
    }
    let whole = match name {
        "codebook.csv" => export::codebook(&published.study),
        "study.toml" => published.source.clone(),
        "export.json" => {
            let version = |(version, frozen)| json!({ "frozen": frozen, "version": version });
            let versions: Vec<_> = db.history(study).await?.into_iter().map(version).collect();
            format!(
                "{:#}\n",
                json!({ "format": study::FORMAT, "study": study, "at": now, "simulated": false, "versions": versions })
            )
        }
        script::NAME => script::r(&published.study),
        REAL_CAMPS if published.study.claims.is_empty() => String::new(),
        REAL_CAMPS => real_camps(&dataset(db, &published, now).await?, &published.study),
        PAYMENTS => payments(db, &published).await?,
        _ => return Err(Error::new(404, "no_file", "There is no such file. The dashboard lists them.")),
    };
    Ok(stream::iter([Ok(whole)]).boxed())
}

pub(crate) async fn dataset(db: &Db, published: &Published, now: Timestamp) -> Result<Dataset> {
    let study = &published.study;
    let (mut data, mut records) = (Dataset::of(study), records(db, &study.id).await?);
    while let Some(record) = records.try_next().await? {
        data.add(study, &record, now).map_err(Error::internal)?;
    }
    for (arm, count) in db.withdrawals(&study.id).await? {
        data.add_withdrawn(&arm, count).map_err(Error::internal)?;
    }
    Ok(data)
}
