//! The bug report, shown in full before it is copied.

use leptos::prelude::*;
use messages::sent::data::asks;
use messages::t;
use serde_json::json;

use super::{ask, browser};
use crate::host::{self, Outcome, settle};
use crate::widgets::{Feedback, action};

async fn report() -> Outcome<String> {
    // An engine that does not start is the bug that most needs a report. Its error holds no stored data.
    let silent = |why| json!({ "format": messages::FORMAT, "version": study::VERSION, "engine_error": why });
    let mut report = ask(asks::Diagnostics).await.map_or_else(silent, |facts| json!(facts));
    report["browser"] = settle(browser::facts()).await?;
    Ok(format!("{report:#}"))
}

#[component]
pub fn DiagnosticsPage() -> impl IntoView {
    let (text, feedback) = (RwSignal::new(String::new()), Feedback::new());
    feedback.run(async move { report().await.map(|report| drop(text.try_set(report))) });
    let copy = move || {
        let copied = host::copy(&text.get());
        feedback.run_saying("", async { settle::<()>(copied).await.map(|()| t!("data_copied").into()) });
    };
    view! {
        <section>
            <h1>{t!("data_diagnostics")}</h1>
            <p>{t!("data_diagnostics_hint")}</p>
            <div class="actions">{action(t!("data_copy"), copy)}</div>
            {feedback.view()}
            <pre id="diagnostics" dir="ltr" lang="en">{text}</pre>
        </section>
    }
}
