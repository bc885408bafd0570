//! An arm as its participants meet it, for the researcher. Nothing is read from the answers, or stored.

use axum::body::Body;
use axum::extract::{Path, State};
use axum::response::Response;
use library::Entry;
use maud::{Markup, html};
use study::event::Event;
use study::lab::Sitting;
use study::{Arm, Setting, Study, Treatment};

use super::access::Researcher;
use super::library::badge;
use super::{Form, Page, join, personal, question, sections, show};
use crate::app::App;
use crate::error::{Error, Result};

const SHOWN_LABELS: usize = 10;

fn arm_of<'a>(study: &'a Study, id: &str) -> Result<&'a Arm> {
    study
        .arm(id)
        .ok_or_else(|| Error::new(404, "no_arm", "The study has no such arm. The dashboard lists them."))
}

fn framed(study: &Study, arm: &Arm, body: &Markup) -> Response {
    let notice = html! { p.notice { "A preview of the arm " b { (arm.id) } ". Nothing is stored. " a href={ "/dashboard/" (study.id) } { "Leave it" } } };
    show(&study.title, &html! { (notice) (body) })
}

/// A form that leads to this page of this wave.
fn leading_to(wave: usize, page: usize, body: &Markup) -> Markup {
    html! { form method="post" autocomplete="off" {
        input type="hidden" name="wave" value=(wave); input type="hidden" name="page" value=(page); (body)
    } }
}

/// The first claims of the library, as a post that repeats each would be labelled.
fn feed(arm: &Arm, entries: Vec<Entry>, today: jiff::civil::Date) -> Markup {
    html! {
        h2 { "In the feed" }
        p { "Participants " @if arm.manual_checks { "can" } @else { "cannot" } " ask for checks. A post that repeats one of these claims gets:" }
        @for entry in entries.into_iter().take(SHOWN_LABELS) { div.card {
            p dir="auto" { (entry.claim) }
            @match arm.treatment {
                Treatment::CriBadges => { (badge(Some(&entry.badge(today)))) @if let (Some(cri), None) = (entry.cri, &entry.badge) { (format!(" · CRI {cri:.2}")) } }
                Treatment::Labels => { (badge(Some(&Entry { badge: None, ..entry.clone() }.badge(today)))) " " span.quiet { (entry.credit()) } }
                _ => span.quiet { "No label" },
            }
        } }
    }
}

pub async fn consent(
    State(app): State<App>,
    researcher: Result<Researcher>,
    Path((id, arm)): Path<(String, String)>,
) -> Page {
    researcher?;
    let ((published, _), offer) = (app.db.study(&id).await?, app.offer(&id).await?);
    Ok(framed(
        &published.study,
        arm_of(&published.study, &arm)?,
        &join::consent_form(&offer, "", &Form::default()),
    ))
}

pub async fn step(
    State(app): State<App>,
    researcher: Result<Researcher>,
    Path((id, arm)): Path<(String, String)>,
    body: Body,
) -> Page {
    researcher?;
    let ((published, _), form) = (app.db.study(&id).await?, Form::read(body).await?);
    let (study, arm) = (&published.study, arm_of(&published.study, &arm)?);
    let [wave, page] = ["wave", "page"].map(|name| usize::from(form.get(name).parse::<u16>().unwrap_or(0)));
    if study.kind == Setting::Field && form.get("wave").is_empty() {
        let entries = library::import::read("", &app.db.library(&published).await?)
            .map(|found| found.entries)
            .unwrap_or_default();
        let today = jiff::tz::Offset::UTC.to_datetime(app.now()).date();
        return Ok(framed(
            study,
            arm,
            &leading_to(0, 0, &html! { (feed(arm, entries, today)) button { "Next" } }),
        ));
    }
    let Some(own) = study.waves.get(wave) else {
        return Ok(framed(study, arm, &sections(&study::consent::debriefing(study))));
    };
    let (sitting, mut answered) = (Sitting::new(study, "preview", arm.treatment, wave), Vec::<Event>::new());
    while let Some(earlier) = sitting.page(&answered).filter(|_| answered.len() < page) {
        answered.push(earlier.blank);
    }
    let body = match sitting.page(&answered) {
        Some(next) => html! {
            p.quiet { "Session " (wave + 1) ", question " (page + 1) " of " (sitting.steps()) }
            (leading_to(wave, page + 1, &html! { (question::question(&next, &Form::default())) button.plain formnovalidate { "Skip" } }))
        },
        None => html! {
            @if let Some(survey) = &own.survey { p { "They are first sent to the survey at " code { (survey) } } }
            (personal::completion(study, wave, false))
            (leading_to(wave + 1, 0, &html! { button { "Next" } }))
        },
    };
    Ok(framed(study, arm, &body))
}
