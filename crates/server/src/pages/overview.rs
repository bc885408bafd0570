//! One study on the dashboard.

use maud::html;
use study::Setting;
use study::invitation::Invitation;

use super::dashboard::RESULT_FILES;
use super::{progress, time};
use crate::app::App;
use crate::bundle::{BUNDLE, REPORT};
use crate::error::Result;
use crate::exports::{COMPANIONS, DATA_FILES, PAYMENTS};

const PROLIFIC_QUERY: &str =
    "?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}";

pub async fn page(app: &App, id: &str, origin: &str) -> Result<String> {
    let ((published, _), taken) = (app.db.study(id).await?, app.db.taken(id).await?);
    let (study, history, closed) = (&published.study, app.db.history(id).await?, app.offer(id).await?.closed);
    let (progress, files) = (progress::sections(app, study).await?, format!("/dashboard/{id}/files/"));
    let links = |names: &[&str]| html! { p { @for name in names { a.button.plain href={ (files) (name) } { (name) } } } };
    let body = html! {
        p.quiet { a href="/dashboard" { "All studies" } }
        h1 dir="auto" { (study.title) }
        p { (study.starts) " to " (study.ends) ". " (taken) " of " (study.capacity()) " places are taken. " (closed.unwrap_or_default()) }
        @if history.last().is_some_and(|(_, frozen)| !frozen) {
            p.notice { "This study is not frozen. Before you recruit, run " code { "crucible study freeze" } " and serve it again." }
        }
        @if app.now() >= study.expires() {
            p.notice { "The participants' records were deleted after " (study.keep_until) ", as they were told. Delete your own exports and backups too." }
        } @else if study::days_after(app.now(), 60) >= study.expires() {
            p.problem { "The participants' records will be deleted after " (study.keep_until) ". Download what you need before then." }
        }
        h2 { "Invite" }
        p { "Link: " code { (origin) "/join/" (id) } }
        p { "For Prolific: " code { (origin) "/join/" (id) (PROLIFIC_QUERY) } }
        @if study.kind == Setting::Field { p { "Code: " code { (Invitation { server: origin.into(), study: id.into(), prolific: None }.code()) } } }
        p { "Preview as a participant, with nothing stored: " @for arm in &study.arms { a.button.plain href={ "/dashboard/" (id) "/preview/" (arm.id) } { (arm.id) } } }
        (progress)
        h2 { "Data and results" }
        p.quiet { "Nothing above shows the outcome. These do, so leave them until the study ends." }
        p {
            a.button href={ (files) (BUNDLE) } { "Download the study" }
            a.button.plain href={ (files) (REPORT) } { "Open the report" }
        }
        p.quiet { "The download holds the data under pseudonyms, the codebook, the frozen plan, and an R script that reproduces the primary outcome." }
        details.card {
            summary { "Other reports, and single files" }
            @if !study.weights.is_empty() { a.button.plain href={ (files) (REPORT) "?weighted=1" } { "With weights" } }
            @if study.lab.attention_checks > 0 { a.button.plain href={ (files) (REPORT) "?attentive_only=1" } { "Attentive participants only" } }
            (links(&RESULT_FILES))
            @if study.has(study::Treatment::TruthSerum) { (links(&[analysis::supplement::TRUTH_SCORES])) }
            (links(&[&DATA_FILES[..], &COMPANIONS].concat()))
        }
        h2 { "Payment" }
        p.quiet { "Each Prolific id with the sessions that it finished, and no answers." }
        (links(&[PAYMENTS]))
        h2 { "Versions" }
        div.scroll { table { @for (place, (version, frozen)) in history.iter().enumerate() { tr {
            @let changed = place.checked_sub(1).map(|before| version.parts.changed_since(&history[before].0.parts)).unwrap_or_default();
            td { (time(version.at)) }
            td { code title=(version.hash) { (version.hash.chars().take(16).collect::<String>()) } }
            td { @if *frozen { "Frozen" } @else { "Draft" } }
            td dir="auto" { (version.reason) @if !changed.is_empty() { " (changed: " (changed.join(", ")) ")" } }
        } } } }
        h2 { "One participant" }
        form method="post" action={ "/dashboard/" (id) "/withdraw" } {
            label { "Their pseudonym or Prolific id" input type="text" name="participant" required; }
            button.plain { "Delete their data" }
            button.plain formaction={ "/dashboard/" (id) "/link" } { "Replace a lost link" }
        }
    };
    Ok(analysis::report::page(&study.title, true, &body))
}
