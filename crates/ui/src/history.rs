//! The popup's first page: type a claim, see this page's badges, search the history.

use std::time::Duration;

use check::Status;
use leptos::prelude::*;
use leptos::task::spawn_local;
use messages::app::{History, Store};
use messages::record::Summary;
use messages::sent::app::asks;
use messages::t;

use crate::form::{Bound, input};
use crate::host::{self, ask};
use crate::widgets::{Feedback, action, badge, destructive};

/// So many of a page's checks show their breakdown in the popup.
const IN_FULL: usize = 3;
const RUNNING_POLL: Duration = Duration::from_secs(1);

#[component]
fn ClaimForm(typed: String) -> impl IntoView {
    let (text, feedback) = (RwSignal::new(typed), Feedback::new());
    let start = move || {
        if feedback.busy.get_untracked() {
            return;
        }
        feedback.run(async move {
            let id: String = host::start(text.get_untracked()).await?;
            crate::go(&format!("report/{id}"));
            Ok(())
        });
    };
    let on_key = move |event: leptos::ev::KeyboardEvent| {
        if event.key() == "Enter" && !event.shift_key() && !event.is_composing() {
            event.prevent_default();
            start();
        }
    };
    view! {
        <section>
            <textarea rows="2" dir="auto" aria-label=t!("history_claim") placeholder=t!("history_type") bind:value=text on:keydown=on_key />
            <div class="actions beside">
                <button class="action primary" disabled=feedback.busy on:click=move |_| start()>{t!("common_check")}</button>
                <span class="quiet">{crate::widgets::how_to_check()}</span>
            </div>
            {feedback.view()}
        </section>
    }
}

fn entry(summary: Summary, in_full: bool, delete: impl Fn(String) + 'static) -> impl IntoView {
    let breakdown = (in_full && summary.status == Status::Done)
        .then(|| view! { <crate::report::Breakdown id=summary.id.clone() /> });
    let site = summary.origin.as_ref().and_then(|origin| check::evidence::host(&origin.page));
    let when = host::local_time(&summary.created.to_string());
    view! {
        <li>
            <a href=format!("#/report/{}", summary.id)>
                <span dir="auto">{summary.badge.claim.clone()}</span>
                {badge(&summary.badge)}
                <span class="quiet">{site.map_or(when.clone(), |site| format!("{when} · {site}"))}</span>
            </a>
            <button class="link quiet" aria-label=t!("history_delete_one", claim = summary.badge.claim) on:click=move |_| delete(summary.id.clone())>{t!("common_delete")}</button>
            {breakdown}
        </li>
    }
}

#[component]
pub fn Home(typed: String, popup: bool) -> impl IntoView {
    let (query, loaded, feedback) =
        (RwSignal::new(String::new()), RwSignal::new(None::<History>), Feedback::new());
    let history = Memo::new(move |_| loaded.get());
    let stale = Trigger::new();
    Effect::new(move || {
        stale.track();
        let asked = query.get();
        spawn_local(async move {
            let (page, shown) = if popup {
                host::settle(host::open_tab()).await.unwrap_or_default()
            } else {
                Default::default()
            };
            match ask(asks::History { query: asked.clone(), page, shown }).await {
                Ok(found) if query.try_get_untracked() == Some(asked) => loaded.set(Some(found)),
                Ok(_) => {}
                Err(problem) => feedback.say(Err(problem)),
            }
        });
    });
    let any_running = move || {
        history
            .get_untracked()
            .is_some_and(|all| all.found.iter().any(|summary| summary.status == Status::Running))
    };
    let poll = set_interval_with_handle(
        move || {
            if any_running() {
                stale.notify();
            }
        },
        RUNNING_POLL,
    );
    on_cleanup(move || poll.iter().for_each(IntervalHandle::clear));

    host::on_change(move || stale.notify());
    let deleted = RwSignal::new(None::<String>);
    let changed = move |last: Option<String>| {
        deleted.try_set(last);
        stale.notify();
        crate::navigation::focus("#undo button");
    };
    let delete = move |id: String| feedback.ask(asks::Delete { id: id.clone() }, move |()| changed(Some(id)));
    let undo = move |id: String| {
        let back = move || {
            feedback.ask(messages::sent::reader::asks::Undelete { id: id.clone() }, move |()| changed(None))
        };
        view! { <span>{t!("history_deleted")}</span>{action(t!("history_undo"), back)} }
    };
    let list = move |summaries: Vec<Summary>, in_full: usize| {
        let entries =
            summaries.into_iter().enumerate().map(|(at, summary)| entry(summary, at < in_full, delete));
        view! { <ul class="checks">{entries.collect_view()}</ul> }
    };
    let remark = move || {
        history.get().map(|all| match all {
            History { unreadable: count @ 1.., .. } => {
                t!("history_unreadable", count = count)
            }
            History { matching: 0, .. } if query.read().is_empty() => t!("history_empty").into(),
            History { matching: 0, .. } => t!("common_no_match").into(),
            _ if all.matching > all.found.len() => {
                t!("history_newest", shown = all.found.len(), all = all.matching)
            }
            _ => String::new(),
        })
    };
    view! {
        <h1 class="spoken">{t!("history_title")}</h1>
        <ClaimForm typed />
        <Show when=move || history.get().is_some_and(|all| !all.has_model)>
            <p class="banner">{t!("history_needs_model")}" "<a href="app.html#/welcome" target=popup.then_some("_blank")>{t!("history_set_up")}</a></p>
        </Show>
        {popup.then(|| view! { <crate::this_page::ThisPage /> })}
        {move || history.get().filter(|all| !all.on_page.is_empty()).map(|all| view! { <section id="on-page"><h2>{t!("history_on_page")}</h2>{list(all.on_page, IN_FULL)}</section> })}
        <section id="history">
            <h2>{t!("nav_history")}</h2>
            {input("search", t!("common_search"), "", Bound::to(query))}
            {move || history.get().map(|all| list(all.found, 0))}
            <p class="quiet" role="status">{remark}</p>
            <div class="actions">
                {action(t!("common_export"), move || feedback.run(host::export(Store::Checks, "crucible-history.jsonl")))}
                {destructive(t!("history_delete_all"), move || feedback.ask(asks::Clear { store: Store::Checks }, move |()| changed(None)))}
            </div>
            {feedback.view()}
        </section>
        <div id="undo" class="actions save" role="status">{move || deleted.get().map(undo)}</div>
    }
}
