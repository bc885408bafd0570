//! A participant's own page: the study's state, their log, and the ways out.

use leptos::prelude::*;
use messages::app::Store;
use messages::participation::{Departure, OwnLog, Standing, Status};
use messages::sent::app::asks;
use messages::sent::models::Role;
use messages::t;
use study::Setting;
use study::wire::Session;

use super::{Current, sections, standing_words};
use crate::host::{self, ask};
use crate::widgets::{Feedback, action, destructive, table};

fn session(place: usize, session: &Session, link: &str) -> impl IntoView + use<> {
    let now = jiff::Timestamp::from_millisecond(js_sys::Date::now() as i64).unwrap_or_default();
    let (words, label) = match session {
        _ if session.done => (t!("study_session_done").into(), Some(t!("study_see"))),
        _ if session.is_open(now) => (
            t!("study_session_open", when = host::local_time(&session.closes.to_string())),
            Some(t!("study_answer")),
        ),
        _ if now < session.opens && session.opens < session.closes => {
            (t!("study_session_opens", when = host::local_time(&session.opens.to_string())), None)
        }
        _ => (t!("study_session_closed").into(), None),
    };
    view! { <li>{t!("study_session", number = place + 1, state = words)}" "{label.map(|label| view! { <a href=link.to_owned() target="_blank" rel="noreferrer">{label}</a> })}</li> }
}

fn own_log() -> impl IntoView {
    let (log, feedback) = (RwSignal::new(None::<OwnLog>), Feedback::new());
    feedback.run(async move { ask(asks::StudyLog).await.map(|found| drop(log.try_set(Some(found)))) });
    let show = |OwnLog { total, unsent, latest }: OwnLog| {
        let row = |event: &study::event::Event| {
            vec![host::local_time(&event.at.to_string()), event.kind.description().into(), event.details()]
        };
        let more = if total > latest.len() { t!("study_log_more") } else { "" };
        view! {
            <p>{t!("study_log_count", total = total, unsent = unsent)}" "{more}</p>
            {table([t!("common_when"), t!("common_what"), t!("study_details")].map(String::from).into(), latest.iter().map(row).collect())}
        }
    };
    view! {
        <section id="study-log">
            <h2>{t!("study_log")}</h2>
            <div class="actions">{action(t!("study_export"), move || feedback.run(host::export(Store::StudyLog, "crucible-study-log.jsonl")))}</div>
            {feedback.view()}
            {move || log.get().map(show)}
        </section>
    }
}

/// Browsers let a reader take a site away again, and the study would then silently see nothing.
fn missing_permission(current: Current, needed: Vec<String>) -> impl IntoView {
    let (held, feedback, needed) = (RwSignal::new(true), Feedback::new(), StoredValue::new(needed));
    feedback.run(async move {
        host::settle(host::is_permitted(needed.try_get_value().unwrap_or_default()))
            .await
            .map(|is| _ = held.try_set(is))
    });
    let allow = move || {
        let asked = host::permit_study(needed.get_value());
        feedback.run(async move {
            host::settle::<()>(asked).await?;
            held.try_set(true);
            current.changed().await
        });
    };
    move || {
        (!held.get()).then(|| view! { <p class="banner">{t!("study_not_permitted")}" "{action(t!("study_allow"), allow)}</p>{feedback.view()} })
    }
}

pub fn page(current: Current, status: Status, farewell: RwSignal<Departure>) -> AnyView {
    let Status { standing, membership, personal_link, permissions, problem } = status;
    let (feedback, is_field) = (Feedback::new(), membership.kind == Setting::Field);
    let withdraw = move || {
        feedback.run_saying(t!("study_withdrawing"), async move {
            farewell.try_set(ask(asks::Withdraw).await?);
            current.changed().await.map(|()| String::new())
        });
    };
    let is_running = matches!(standing, Standing::Active | Standing::Paused);
    let explanation = match standing {
        Standing::Active if is_field => t!(
            "study_records",
            sites = membership.terms.sites.join(", "),
            until = host::local_time(&membership.terms.closes.to_string())
        ),
        Standing::Active => t!("study_records_answers").into(),
        Standing::Paused => t!("study_records_paused").into(),
        Standing::Over => t!("study_records_over").into(),
        Standing::Leaving => t!("study_records_leaving").into(),
        Standing::Unknown => t!("study_records_unknown").into(),
    };
    let paused = standing == Standing::Paused;
    view! {
        <section>
            <h1 dir="auto">{membership.title}</h1>
            <p class="lead" role="status">{standing_words(standing)}"."</p>
            <p>{explanation}</p>
            {problem.filter(|_| standing != Standing::Unknown).map(|problem| view! { <p class="banner">{problem}</p> })}
            {(standing == Standing::Active).then(|| missing_permission(current, permissions))}
            {(is_running && is_field).then(|| crate::models::offer(&[Role::Guard]))}
            <ul>{membership.sessions.iter().enumerate().filter(|_| is_running || standing == Standing::Over).map(|(place, own)| session(place, own, &personal_link)).collect_view()}</ul>
            <div class="actions">
                {(is_running && is_field).then(|| action(if paused { t!("study_resume") } else { t!("study_pause") }, move || feedback.run(async move { ask(asks::PauseStudy { paused: !paused }).await?; current.changed().await })))}
                {(is_running || standing == Standing::Over).then(|| destructive(t!("study_withdraw"), withdraw))}
                {(!is_running).then(|| destructive(t!("study_remove"), move || feedback.run(async move { ask(asks::ForgetStudy).await?; current.changed().await })))}
            </div>
            {feedback.view()}
            <p><a id="personal-link" href=personal_link.clone() target="_blank" rel="noreferrer">{t!("study_personal_link")}</a>". "{t!("study_personal_about")}</p>
            <p class="quiet">{t!("study_id", id = membership.participant, contact = membership.contact)}</p>
        </section>
        {sections(&membership.debriefing)}
        <details><summary>{t!("study_agreed")}</summary>{sections(&membership.consent)}</details>
        {is_field.then(own_log)}
    }
    .into_any()
}
