//! The extension's routes, under `/api/v1`.

use std::collections::BTreeSet;

use axum::Json;
use axum::body::Body;
use axum::extract::{FromRequestParts, Path, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, header};
use axum::response::IntoResponse;
use study::event::{Event, Kind};
use study::wire::{
    Batch, Farewell, GRACE_DAYS, MAX_BATCH_BYTES, MAX_BATCH_EVENTS, Membership, Offer, Receipt,
};

use crate::app::{App, bearer, read_json};
use crate::db::Participant;
use crate::error::{Error, Result};

const MAX_JOIN_BYTES: usize = 64_000;
pub const JSON_LINES: [(header::HeaderName, &str); 1] =
    [(header::CONTENT_TYPE, "application/x-ndjson; charset=utf-8")];

/// The participant that the path names, who has shown their own token.
pub struct Own(pub Participant);

impl FromRequestParts<App> for Own {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let token = bearer(&parts.headers).ok_or_else(Error::wrong_token)?;
        let participant = app.db.by_token(&token).await?.ok_or_else(Error::wrong_token)?;
        match Path::<String>::from_request_parts(parts, app).await {
            Ok(Path(id)) if id == participant.id => Ok(Self(participant)),
            _ => Err(Error::new(403, "not_yours", "A token opens only its own participant's data.")),
        }
    }
}

pub async fn offer(State(app): State<App>, Path(study): Path<String>) -> Result<Json<Offer>> {
    app.offer(&study).await.map(Json)
}

pub async fn join(State(app): State<App>, Path(study): Path<String>, body: Body) -> Result<Json<Membership>> {
    let participant = app.join(&study, &read_json(body, MAX_JOIN_BYTES).await?).await?;
    app.membership(&participant).await.map(Json)
}

pub async fn membership(State(app): State<App>, Own(participant): Own) -> Result<Json<Membership>> {
    app.membership(&participant).await.map(Json)
}

/// For a new device, which has only the personal link.
pub async fn resume(State(app): State<App>, headers: HeaderMap) -> Result<Json<Membership>> {
    let participant = app.db.by_token(&bearer(&headers).unwrap_or_default()).await?;
    app.membership(&participant.ok_or_else(Error::wrong_token)?).await.map(Json)
}

pub async fn withdraw(State(app): State<App>, Own(participant): Own) -> Result<Json<Farewell>> {
    let study = &participant.current.study;
    app.db.withdraw(&study.id, &participant.id).await?;
    Ok(Json(Farewell { debriefing: study::consent::debriefing(study) }))
}

pub async fn log(State(app): State<App>, Own(participant): Own) -> Result<impl IntoResponse> {
    Ok((JSON_LINES, app.own_log(&participant).await?))
}

pub async fn library(State(app): State<App>, Own(participant): Own) -> Result<impl IntoResponse> {
    Ok((JSON_LINES, app.db.library(&participant.current).await?))
}

fn objection(participant: &Participant, event: &Event) -> Option<String> {
    if !Kind::FIELD.contains(&event.kind) {
        Some("only the server's own pages record that kind".into())
    } else if event.id.starts_with('w') {
        Some("ids that begin with `w` are kept for the waves".into())
    } else {
        participant.terms.objection(event)
    }
}

pub async fn upload(State(app): State<App>, Own(participant): Own, body: Body) -> Result<Json<Receipt>> {
    let (batch, now): (Batch, _) = (read_json(body, MAX_BATCH_BYTES).await?, app.now());
    let refused =
        |why: String| Error::new(422, "invalid", format!("{why}. Nothing in this batch was stored."));
    if batch.events.len() > MAX_BATCH_EVENTS {
        return Err(Error::new(
            413,
            "too_large",
            format!("A batch holds at most {MAX_BATCH_EVENTS} events. Split it."),
        ));
    }
    if batch.format != study::FORMAT {
        return Err(refused("This server reads only `format` 1".into()));
    }
    if now >= study::days_after(participant.terms.closes, GRACE_DAYS) {
        return Err(Error::new(410, "ended", "The study has ended, and takes no more events."));
    }
    for (event, number) in batch.events.iter().zip(1..) {
        objection(&participant, event)
            .map_or(Ok(()), |why| Err(refused(format!("Event {number}: {why}"))))?;
    }
    for hash in batch.events.iter().map(|event| &event.hash).collect::<BTreeSet<_>>() {
        let version = app.db.version(&participant.current.study.id, hash).await?;
        version.ok_or_else(|| refused("An event's `hash` is no version of this study".into()))?;
    }
    let receipt = app.db.store(&participant.id, &batch.events, now).await?;
    app.counters.stored(receipt.stored);
    Ok(Json(receipt))
}
