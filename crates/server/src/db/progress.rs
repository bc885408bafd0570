//! Counts of a study's events, for the dashboard. None is a rating, a like or a share by arm.

use super::Db;
use crate::error::Result;

/// For each arm and each name, how many events there are and how many participants have one.
pub struct Counts(Vec<(String, String, i64, i64)>);

impl Counts {
    fn of(&self, arm: &str, name: &str) -> Option<&(String, String, i64, i64)> {
        self.0.iter().find(|(own, kind, ..)| own == arm && kind == name)
    }

    pub fn events(&self, arm: &str, name: &str) -> usize {
        self.of(arm, name).map_or(0, |row| row.2 as usize)
    }

    pub fn people(&self, arm: &str, name: &str) -> usize {
        self.of(arm, name).map_or(0, |row| row.3 as usize)
    }
}

impl Db {
    /// By kind, with `attention_failed` besides. A post counts at its first second only.
    pub(crate) async fn counts(&self, study: &str) -> Result<Counts> {
        let query = sqlx::query_as(
            r#"SELECT p.arm, e.kind, COUNT(*), COUNT(DISTINCT p.id) FROM events e JOIN participants p ON p.id = e.participant
               WHERE p.study = $1 AND e.kind IN ('rating', 'attention', 'post_seen', 'would_badge', 'badge_seen')
               AND e.body NOT LIKE '%"seconds":3%' GROUP BY p.arm, e.kind
               UNION ALL
               SELECT p.arm, 'attention_failed', COUNT(*), COUNT(DISTINCT p.id) FROM events e JOIN participants p ON p.id = e.participant
               WHERE p.study = $1 AND e.kind = 'attention' AND e.body LIKE '%"passed":false%' GROUP BY p.arm"#,
        );
        Ok(Counts(query.bind(study).fetch_all(&self.pool).await?))
    }

    /// Each day since 1970 on which events arrived, with how many and from how many participants.
    pub(crate) async fn days(&self, study: &str) -> Result<Vec<(i64, i64, i64)>> {
        let query = sqlx::query_as(
            "SELECT e.received / 86400000, COUNT(*), COUNT(DISTINCT p.id) FROM events e JOIN participants p ON p.id = e.participant
             WHERE p.study = $1 GROUP BY 1 ORDER BY 1",
        );
        Ok(query.bind(study).fetch_all(&self.pool).await?)
    }
}
