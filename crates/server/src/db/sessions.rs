//! Signed-in browsers. A cookie holds a session and never the token, so signing out can revoke it.

use jiff::Timestamp;
use study::sha256;

use super::Db;
use crate::app::new_token;
use crate::error::Result;

const DAYS: u16 = 7;

impl Db {
    pub(crate) async fn open_session(&self, token_hash: &str, now: Timestamp) -> Result<String> {
        sqlx::query("DELETE FROM sessions WHERE expires <= $1")
            .bind(now.as_millisecond())
            .execute(&self.pool)
            .await?;
        let (id, expires) = (new_token()?, study::days_after(now, DAYS).as_millisecond());
        let query = sqlx::query("INSERT INTO sessions VALUES ($1, $2, $3)");
        query.bind(sha256(&id)).bind(token_hash).bind(expires).execute(&self.pool).await?;
        Ok(id)
    }

    /// The hash of the token that opened it.
    pub(crate) async fn session(&self, id: &str, now: Timestamp) -> Result<Option<String>> {
        let query = sqlx::query_scalar("SELECT token_hash FROM sessions WHERE id_hash = $1 AND expires > $2");
        Ok(query.bind(sha256(id)).bind(now.as_millisecond()).fetch_optional(&self.pool).await?)
    }

    pub(crate) async fn close_session(&self, id: &str) -> Result<()> {
        Ok(sqlx::query("DELETE FROM sessions WHERE id_hash = $1")
            .bind(sha256(id))
            .execute(&self.pool)
            .await
            .map(drop)?)
    }
}
