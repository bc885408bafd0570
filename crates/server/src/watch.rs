//! Health and metrics. The counters are this process's own, and start again with it.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use axum::Json;
use axum::extract::State;
use serde_json::{Value, json};

use crate::app::App;
use crate::error::Result;
use crate::pages::access::Researcher;

#[derive(Default)]
pub struct Counters {
    /// By the route's pattern, which holds no token or id, and the status.
    requests: Mutex<BTreeMap<(String, u16), (u64, Duration)>>,
    events: AtomicU64,
}

impl Counters {
    pub fn answered(&self, route: String, status: u16, took: Duration) {
        let mut requests = self.requests.lock().unwrap_or_else(PoisonError::into_inner);
        let (count, time) = requests.entry((route, status)).or_default();
        (*count, *time) = (*count + 1, *time + took);
    }

    pub fn stored(&self, events: u64) {
        self.events.fetch_add(events, Ordering::Relaxed);
    }
}

pub async fn health(State(app): State<App>) -> Result<Json<Value>> {
    app.db.ping().await?;
    Ok(Json(json!({ "status": "ok", "version": study::VERSION })))
}

/// In Prometheus's text format.
pub async fn metrics(State(app): State<App>, researcher: Result<Researcher>) -> Result<String> {
    researcher?;
    let mut lines = vec!["# TYPE crucible_enrolled gauge".to_owned()];
    for id in app.db.study_ids().await? {
        lines.push(format!("crucible_enrolled{{study=\"{id}\"}} {}", app.db.study(&id).await?.1));
    }
    lines.push("# TYPE crucible_events_stored_total counter".into());
    lines.push(format!("crucible_events_stored_total {}", app.counters.events.load(Ordering::Relaxed)));
    lines.push("# TYPE crucible_request_seconds summary".into());
    for ((route, status), (count, time)) in
        &*app.counters.requests.lock().unwrap_or_else(PoisonError::into_inner)
    {
        let labels = format!("{{route=\"{route}\",status=\"{status}\"}}");
        lines.push(format!("crucible_request_seconds_count{labels} {count}"));
        lines.push(format!("crucible_request_seconds_sum{labels} {}", time.as_secs_f64()));
    }
    Ok(lines.join("\n") + "\n")
}
