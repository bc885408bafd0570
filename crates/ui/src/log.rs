//! The interaction log: turn it on, read it, export it, delete it.

use leptos::prelude::*;
use messages::app::{AppRequest, Store};
use messages::log::LogEntry;
use messages::settings::Settings;

use crate::form::{Bound, switch};
use crate::host::{self, ask};
use crate::widgets::{Feedback, action, destructive, table};

const SHOWN: usize = 500;

#[component]
pub fn LogPage() -> impl IntoView {
    let (on, entries, feedback) =
        (RwSignal::new(false), RwSignal::new(Vec::<LogEntry>::new()), Feedback::new());
    let load = move || async move {
        on.try_set(ask::<Settings>(AppRequest::Settings).await?.log);
        entries.try_set(host::read_all(Store::Log).await?);
        Ok(())
    };
    feedback.run(load());
    let turn = Callback::new(move |log| {
        feedback.run(async move {
            let settings = Box::new(Settings { log, ..ask(AppRequest::Settings).await? });
            ask::<()>(AppRequest::SaveSettings { settings }).await?;
            load().await
        });
    });
    let clear = move || {
        feedback.run(async move {
            ask::<()>(AppRequest::Clear { store: Store::Log }).await?;
            load().await
        });
    };
    let row = |entry: &LogEntry| {
        vec![
            host::local_time(&entry.at.to_string()),
            entry.happening.description(),
            entry.site.clone().unwrap_or_default(),
        ]
    };
    view! {
        <section>
            <h1>"Interaction log"</h1>
            <p>"It records when you start a check and when you see or open a badge, with the site's name and no text. It stays on this device."</p>
            {switch("Keep a log", Bound { value: on.into(), set: turn })}
            <div class="actions">
                {action("Export", move || feedback.run(host::export(Store::Log, "crucible-log.jsonl")))}
                {destructive("Delete the log", clear)}
            </div>
            {feedback.view()}
            <p class="quiet">{move || format!("Events: {}. The newest {SHOWN} are shown.", entries.read().len())}</p>
            {move || table(["When", "What", "Site"].map(String::from).into(), entries.read().iter().rev().take(SHOWN).map(row).collect())}
        </section>
    }
}
