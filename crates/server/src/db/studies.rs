//! Studies and their versions.

use std::sync::{Arc, PoisonError};

use study::Study;
use study::freeze::Version;
use study::terms::Terms;

use super::Db;
use crate::error::{Error, Result};

/// A study file on its way into the database.
pub struct Publication {
    pub study: Study,
    pub source: String,
    pub library: String,
    pub version: Version,
    pub frozen: bool,
}

/// One version of a study.
pub struct Published {
    pub study: Study,
    pub source: String,
    pub version: Version,
    pub terms: Terms,
}

fn parse(source: &str) -> Result<Study> {
    Study::parse(source)
        .map_err(|mistakes| Error::internal(format!("A stored study cannot be read: {mistakes:?}")))
}

fn conflict(message: String) -> Error {
    Error::new(409, "conflict", message)
}

fn too_late(id: &str, what: &str) -> Error {
    conflict(format!(
        "People have joined `{id}`, so {what} can no longer change. Undo that, or give the study a new `id`."
    ))
}

impl Db {
    /// Refuses what [`Self::publish`] would, for those who have joined. Gives whether the study is here at all.
    pub async fn vet(&self, study: &Study) -> Result<bool> {
        if !self.study_ids().await?.contains(&study.id) {
            return Ok(false);
        }
        let (served, enrolled) = self.study(&study.id).await?;
        study
            .breaks(&served.study)
            .filter(|_| enrolled > 0)
            .map_or(Ok(true), |what| Err(too_late(&study.id, what)))
    }

    /// Whether this is an amendment. Publishing the current version again changes nothing.
    pub async fn publish(&self, new: &Publication) -> Result<bool> {
        let (id, hash) = (&new.study.id, &new.version.hash);
        let mut transaction = self.pool.begin().await?;
        let claim = "INSERT INTO studies VALUES ($1, $2, 0) ON CONFLICT (id) DO UPDATE SET hash = excluded.hash RETURNING enrolled";
        let enrolled: i64 =
            sqlx::query_scalar(claim).bind(id).bind(hash).fetch_one(&mut *transaction).await?;
        let latest = "SELECT number, frozen, record, source FROM versions WHERE study = $1 ORDER BY number DESC LIMIT 1";
        let latest: Option<(i64, i64, String, String)> =
            sqlx::query_as(latest).bind(id).fetch_optional(&mut *transaction).await?;
        let mut is_amendment = false;
        if let Some((_, frozen, record, source)) = &latest {
            let (earlier, was_frozen): (Version, _) = (serde_json::from_str(record)?, *frozen == 1);
            is_amendment = earlier.hash != *hash;
            if !is_amendment && (was_frozen || !new.frozen) {
                return Ok(false);
            }
            if was_frozen && (!new.frozen || new.version.at < earlier.at) {
                return Err(conflict(format!(
                    "The database has a later frozen version of `{id}`. Serve the current study file with its freeze record beside it, or serve no file."
                )));
            }
            if let Some(what) = new.study.breaks(&parse(source)?).filter(|_| enrolled > 0) {
                return Err(too_late(id, what));
            }
        }
        sqlx::query("INSERT INTO versions VALUES ($1, $2, $3, $4, $5, $6, $7)")
            .bind(id)
            .bind(latest.map_or(1, |(number, ..)| number + 1))
            .bind(hash)
            .bind(i64::from(new.frozen))
            .bind(serde_json::to_string(&new.version)?)
            .bind(&new.source)
            .bind(&new.library)
            .execute(&mut *transaction)
            .await?;
        transaction.commit().await?;
        Ok(is_amendment)
    }

    /// `None` if the study never had this hash.
    pub(crate) async fn version(&self, study: &str, hash: &str) -> Result<Option<Arc<Published>>> {
        let known = self.versions.lock().unwrap_or_else(PoisonError::into_inner).get(hash).cloned();
        if known.is_some() || !study::is_id(hash) {
            return Ok(known.filter(|known| known.study.id == study));
        }
        let query = sqlx::query_as(
            "SELECT record, source FROM versions WHERE study = $1 AND hash = $2 ORDER BY number LIMIT 1",
        );
        let row: Option<(String, String)> = query.bind(study).bind(hash).fetch_optional(&self.pool).await?;
        let Some((record, source)) = row else { return Ok(None) };
        let study = parse(&source)?;
        let published = Arc::new(Published {
            terms: Terms::of(&study),
            version: serde_json::from_str(&record)?,
            study,
            source,
        });
        self.versions.lock().unwrap_or_else(PoisonError::into_inner).insert(hash.into(), published.clone());
        Ok(Some(published))
    }

    /// A study's current version, and how many have ever joined it.
    pub(crate) async fn study(&self, id: &str) -> Result<(Arc<Published>, i64)> {
        let query = sqlx::query_as("SELECT hash, enrolled FROM studies WHERE id = $1");
        let id = Some(id).filter(|id| study::is_id(id)).ok_or_else(Error::no_study)?;
        let (hash, enrolled): (String, i64) =
            query.bind(id).fetch_optional(&self.pool).await?.ok_or_else(Error::no_study)?;
        Ok((self.version(id, &hash).await?.ok_or_else(Error::no_study)?, enrolled))
    }

    pub async fn study_ids(&self) -> Result<Vec<String>> {
        Ok(sqlx::query_scalar("SELECT id FROM studies ORDER BY id").fetch_all(&self.pool).await?)
    }

    /// Each version in turn, and whether it was frozen.
    pub(crate) async fn history(&self, study: &str) -> Result<Vec<(Version, bool)>> {
        let query = sqlx::query_as("SELECT record, frozen FROM versions WHERE study = $1 ORDER BY number");
        let rows: Vec<(String, i64)> = query.bind(study).fetch_all(&self.pool).await?;
        rows.iter().map(|(record, frozen)| Ok((serde_json::from_str(record)?, *frozen == 1))).collect()
    }

    pub(crate) async fn library(&self, published: &Published) -> Result<String> {
        let query = sqlx::query_scalar("SELECT library FROM versions WHERE study = $1 AND hash = $2 LIMIT 1");
        Ok(query.bind(&published.study.id).bind(&published.version.hash).fetch_one(&self.pool).await?)
    }

    /// Deletes a study with everything about its participants, and gives their number.
    pub async fn purge(&self, id: &str) -> Result<u64> {
        self.study(id).await?;
        let mut transaction = self.pool.begin().await?;
        let people = sqlx::query("DELETE FROM participants WHERE study = $1")
            .bind(id)
            .execute(&mut *transaction)
            .await?;
        for statement in [
            "DELETE FROM withdrawals WHERE study = $1",
            "DELETE FROM strata WHERE study = $1",
            "DELETE FROM versions WHERE study = $1",
            "DELETE FROM studies WHERE id = $1",
        ] {
            sqlx::query(statement).bind(id).execute(&mut *transaction).await?;
        }
        transaction.commit().await?;
        self.forget_deleted().await;
        Ok(people.rows_affected())
    }
}
