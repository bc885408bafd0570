//! Participants: joining, being found again, and leaving.

use std::collections::BTreeMap;
use std::sync::Arc;

use analysis::Record;
use jiff::Timestamp;
use study::terms::Terms;
use study::wire::Prolific;
use study::{Arm, assign, sha256};

use super::{Db, Published};
use crate::app::new_token;
use crate::error::{Error, Result};

const MAX_JOINS_A_MINUTE: i64 = 6_000;

pub struct Applicant<'a> {
    pub token: &'a str,
    pub answers: &'a BTreeMap<String, String>,
    pub prolific: Option<&'a Prolific>,
}

pub struct Participant {
    pub id: String,
    pub arm: Arm,
    pub joined: Timestamp,
    pub current: Arc<Published>,
    pub agreed: Arc<Published>,
    /// What both of those versions allow.
    pub terms: Terms,
}

pub(super) fn moment(milliseconds: i64) -> Result<Timestamp> {
    Timestamp::from_millisecond(milliseconds).map_err(Error::internal)
}

impl Db {
    /// The study's row is locked first, so that places in a stratum are given out one at a time.
    pub(crate) async fn enrol(
        &self,
        published: &Published,
        applicant: &Applicant<'_>,
        now: Timestamp,
    ) -> Result<()> {
        let (study, id) = (&published.study, format!("p_{}", &new_token()?[..20]));
        let mut transaction = self.pool.begin().await?;
        let seat = sqlx::query(
            "UPDATE studies SET enrolled = enrolled + 1 WHERE id = $1 AND hash = $2
             AND enrolled < $3 + (SELECT COALESCE(SUM(count), 0) FROM withdrawals WHERE study = $1)",
        );
        let seat = seat.bind(&study.id).bind(&published.version.hash).bind(i64::from(study.capacity()));
        if seat.execute(&mut *transaction).await?.rows_affected() == 0 {
            return Err(Error::new(
                409,
                "closed",
                "The study has just filled up or changed. Open its link again.",
            ));
        }
        let recent = sqlx::query_scalar("SELECT COUNT(*) FROM participants WHERE study = $1 AND joined > $2");
        let recent: i64 =
            recent.bind(&study.id).bind(now.as_millisecond() - 60_000).fetch_one(&mut *transaction).await?;
        if recent >= MAX_JOINS_A_MINUTE {
            return Err(Error::new(
                429,
                "busy",
                "Too many people are joining at once. Try again in a minute.",
            ));
        }
        let stratum = study.stratum(applicant.answers);
        let place = sqlx::query_scalar(
            "INSERT INTO strata VALUES ($1, $2, 1) ON CONFLICT (study, stratum) DO UPDATE SET enrolled = strata.enrolled + 1 RETURNING enrolled",
        );
        let place: i64 = place.bind(&study.id).bind(&stratum).fetch_one(&mut *transaction).await?;
        let arm = assign::arm(study, &stratum, place as u64 - 1)
            .ok_or_else(|| Error::internal("A study has no arms"))?;
        let inserted = sqlx::query(
            "INSERT INTO participants VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING",
        )
        .bind(&id)
        .bind(&study.id)
        .bind(sha256(applicant.token))
        .bind(&arm.id)
        .bind(serde_json::to_string(applicant.answers)?)
        .bind(&published.version.hash)
        .bind(now.as_millisecond())
        .execute(&mut *transaction)
        .await?;
        if inserted.rows_affected() == 0 {
            // The same request got here first. Rolling back frees this place.
            return Ok(());
        }
        if let Some(prolific) = applicant.prolific {
            let inserted =
                sqlx::query("INSERT INTO recruits VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING")
                    .bind(&id)
                    .bind(&study.id)
                    .bind(&prolific.participant)
                    .bind(prolific.study.clone().unwrap_or_default())
                    .bind(prolific.session.clone().unwrap_or_default())
                    .execute(&mut *transaction)
                    .await?;
            if inserted.rows_affected() == 0 {
                let message = "This Prolific id has already joined the study. Use your personal link, or write to the study's team.";
                return Err(Error::new(409, "already_joined", message));
            }
        }
        Ok(transaction.commit().await?)
    }

    pub(crate) async fn by_token(&self, token: &str) -> Result<Option<Participant>> {
        let statement = "SELECT p.id, p.study, p.arm, p.hash, p.joined, s.hash FROM participants p JOIN studies s ON s.id = p.study WHERE p.token_hash = $1";
        let row: Option<(String, String, String, String, i64, String)> =
            sqlx::query_as(statement).bind(sha256(token)).fetch_optional(&self.pool).await?;
        let Some((id, study, arm, agreed, joined, current)) = row else { return Ok(None) };
        let version = async |hash| self.version(&study, hash).await?.ok_or_else(Error::no_study);
        let (agreed, current) = (version(&agreed).await?, version(&current).await?);
        let arm =
            current.study.arm(&arm).cloned().ok_or_else(|| Error::internal("A participant's arm is gone"))?;
        Ok(Some(Participant {
            id,
            arm,
            joined: moment(joined)?,
            terms: current.terms.clone().within(&agreed.terms),
            current,
            agreed,
        }))
    }

    /// The pseudonym behind a Prolific id.
    pub(crate) async fn recruit(&self, study: &str, prolific_pid: &str) -> Result<Option<String>> {
        let query =
            sqlx::query_scalar("SELECT participant FROM recruits WHERE study = $1 AND prolific_pid = $2");
        Ok(query.bind(study).bind(prolific_pid).fetch_optional(&self.pool).await?)
    }

    /// Each participant from Prolific, or only this one.
    pub(crate) async fn recruits(&self, study: &str, only: Option<&str>) -> Result<Vec<(String, Prolific)>> {
        let query = sqlx::query_as(
            "SELECT participant, prolific_pid, prolific_study, prolific_session FROM recruits WHERE study = $1 AND ($2 = '' OR participant = $2) ORDER BY prolific_pid",
        );
        let rows: Vec<(String, String, String, String)> =
            query.bind(study).bind(only.unwrap_or("")).fetch_all(&self.pool).await?;
        let given = |id: String| Some(id).filter(|id| !id.is_empty());
        let recruit = |(id, participant, study, session)| {
            (id, Prolific { participant, study: given(study), session: given(session) })
        };
        Ok(rows.into_iter().map(recruit).collect())
    }

    /// The start of the hash of a participant's token, which tells whether it has been replaced.
    pub(crate) async fn token_mark(&self, study: &str, participant: &str) -> Result<Option<String>> {
        let query = sqlx::query_scalar(
            "SELECT SUBSTR(token_hash, 1, 12) FROM participants WHERE study = $1 AND id = $2",
        );
        Ok(query.bind(study).bind(participant).fetch_optional(&self.pool).await?)
    }

    /// Their earlier link stops working.
    pub(crate) async fn replace_token(&self, participant: &str) -> Result<String> {
        let (token, query) =
            (new_token()?, sqlx::query("UPDATE participants SET token_hash = $2 WHERE id = $1"));
        query.bind(participant).bind(sha256(&token)).execute(&self.pool).await?;
        Ok(token)
    }

    /// The places that are taken. A withdrawal frees one.
    pub(crate) async fn taken(&self, study: &str) -> Result<i64> {
        let left: u64 = self.withdrawals(study).await?.iter().map(|(_, count)| count).sum();
        Ok(self.study(study).await?.1 - left as i64)
    }

    /// Deletes those whose records have been kept as long as they were told, and gives their number.
    pub async fn expire(&self, now: Timestamp) -> Result<u64> {
        let mut count = 0;
        for id in self.study_ids().await? {
            let is_over = now >= self.study(&id).await?.0.study.expires();
            for (version, _) in self.history(&id).await? {
                if is_over
                    || self
                        .version(&id, &version.hash)
                        .await?
                        .is_some_and(|agreed| now >= agreed.study.expires())
                {
                    let query = sqlx::query("DELETE FROM participants WHERE study = $1 AND hash = $2");
                    count += query.bind(&id).bind(&version.hash).execute(&self.pool).await?.rows_affected();
                }
            }
        }
        if count > 0 {
            self.forget_deleted().await;
        }
        Ok(count)
    }

    /// Whether there was such a participant.
    pub(crate) async fn withdraw(&self, study: &str, participant: &str) -> Result<bool> {
        let mut transaction = self.pool.begin().await?;
        let query = sqlx::query_scalar("DELETE FROM participants WHERE study = $1 AND id = $2 RETURNING arm");
        let arm: Option<String> =
            query.bind(study).bind(participant).fetch_optional(&mut *transaction).await?;
        let Some(arm) = arm else { return Ok(false) };
        let count = sqlx::query(
            "INSERT INTO withdrawals VALUES ($1, $2, 1) ON CONFLICT (study, arm) DO UPDATE SET count = withdrawals.count + 1",
        );
        count.bind(study).bind(arm).execute(&mut *transaction).await?;
        transaction.commit().await?;
        self.forget_deleted().await;
        Ok(true)
    }

    /// How many have left each arm.
    pub(crate) async fn withdrawals(&self, study: &str) -> Result<Vec<(String, u64)>> {
        let query = sqlx::query_as("SELECT arm, count FROM withdrawals WHERE study = $1 ORDER BY arm");
        let rows: Vec<(String, i64)> = query.bind(study).fetch_all(&self.pool).await?;
        Ok(rows.into_iter().map(|(arm, count)| (arm, count as u64)).collect())
    }

    /// Everyone in a study, or only this one, without their events.
    pub(crate) async fn roster(&self, study: &str, only: Option<&str>) -> Result<Vec<Record>> {
        let query = sqlx::query_as(
            "SELECT id, arm, joined, hash, answers FROM participants WHERE study = $1 AND ($2 = '' OR id = $2) ORDER BY joined, id",
        );
        let rows: Vec<(String, String, i64, String, String)> =
            query.bind(study).bind(only.unwrap_or("")).fetch_all(&self.pool).await?;
        let record = |(id, arm, joined, hash, answers): (_, _, _, _, String)| {
            Ok(Record {
                id,
                arm,
                joined: moment(joined)?,
                hash,
                answers: serde_json::from_str(&answers)?,
                events: Vec::new(),
            })
        };
        rows.into_iter().map(record).collect()
    }
}
