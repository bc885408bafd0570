//! The page of the reader's data: export it all, import it, delete it all.

pub mod browser;
pub mod diagnostics;
mod transfer;

use leptos::prelude::*;
use messages::backup::Restored;
use messages::sent::data::asks;
use messages::settings::address_permission;
use messages::t;

use crate::host::{Outcome, ask, settle};
use crate::widgets::{Feedback, action, destructive};

fn summary(restored: &Restored) -> String {
    let Restored { added, known, refused, .. } = restored;
    let parts = [
        Some(t!("data_imported", added = added, known = known, refused = refused)),
        restored.has_settings.then(|| t!("data_settings_imported").into()),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

/// The host permissions that the settings and the subscriptions need.
async fn needed_hosts() -> Outcome<Vec<String>> {
    let mut hosts = ask(messages::app::asks::Settings).await?.permissions();
    let library: messages::catalog::Listing =
        ask(messages::app::asks::Library { query: String::new() }).await?;
    hosts.extend(library.subscriptions.iter().filter_map(|known| address_permission(&known.url)));
    Ok(hosts)
}

#[component]
fn Import() -> impl IntoView {
    let (feedback, problems) = (Feedback::new(), RwSignal::new(Vec::<String>::new()));
    let access = RwSignal::new(None::<(Vec<String>, Vec<String>)>);
    let choose = move |event| {
        let Some(file) = browser::chosen_file(&event) else { return };
        problems.set(Vec::new());
        feedback.run_saying(t!("data_importing"), async move {
            let restored = transfer::import(file).await?;
            let hosts = if restored.has_settings { needed_hosts().await? } else { Vec::new() };
            access.try_set((hosts.len() + restored.sites.len() > 0).then(|| (hosts, restored.sites.clone())));
            problems.try_set(restored.problems.clone());
            Ok(summary(&restored))
        });
    };
    let offer = move |(hosts, sites): (Vec<String>, Vec<String>)| {
        let names: std::collections::BTreeSet<_> =
            hosts.iter().chain(&sites).map(|own| own.trim_end_matches("/*")).collect();
        let words = t!("data_access", hosts = Vec::from_iter(names).join(", "));
        let allow = move || {
            let asked = browser::restore_access(hosts.clone(), sites.clone());
            feedback.run_saying("", async {
                if settle(asked).await? {
                    Ok(t!("data_allowed").into())
                } else {
                    Err(t!("data_not_allowed").into())
                }
            });
        };
        view! { <p>{words}</p><div class="actions">{action(t!("data_allow"), allow)}</div> }
    };
    view! {
        <section id="import">
            <h2>{t!("data_import")}</h2>
            <label class="field">
                <span>{t!("data_import_file")}</span>
                <input type="file" on:change=choose />
                <span class="quiet">{t!("data_import_hint")}</span>
            </label>
            {feedback.view()}
            <ul class="quiet">{move || problems.get().into_iter().map(|problem| view! { <li>{problem}</li> }).collect_view()}</ul>
            {move || access.get().map(offer)}
        </section>
    }
}

/// Shown only if the stored settings cannot be used.
#[component]
fn BrokenSettings() -> impl IntoView {
    let (broken, feedback) = (RwSignal::new(false), Feedback::new());
    feedback.run(async move {
        let outcome = ask(messages::app::asks::Settings).await;
        broken.try_set(outcome.is_err());
        outcome.map(drop)
    });
    let reset = move || {
        feedback
            .run_saying("", async { ask(asks::ResetSettings).await.map(|()| t!("data_was_reset").into()) });
    };
    view! {
        {feedback.view()}
        {move || broken.get().then(|| view! { <div class="actions">{destructive(t!("data_reset"), reset)}</div> })}
    }
}

#[component]
pub fn DataPage() -> impl IntoView {
    let (exporting, deleting) = (Feedback::new(), Feedback::new());
    let export = move || {
        exporting.run_saying(t!("data_exporting"), async {
            Ok(t!("data_exported", name = transfer::export().await?))
        });
    };
    let delete = move || {
        deleting.run_saying(t!("data_deleting"), async {
            let in_study = ask(asks::DeleteAll).await?;
            settle::<()>(browser::forget_sites(in_study)).await?;
            Ok(if in_study { t!("data_deleted_but_study") } else { t!("data_deleted") }.into())
        });
    };
    view! {
        <section>
            <h1>{t!("data_title")}</h1>
            <p>{t!("data_intro")}</p>
            <BrokenSettings />
        </section>
        <section id="export">
            <h2>{t!("data_export")}</h2>
            <p>{t!("data_export_hint")}</p>
            <div class="actions">{action(t!("data_export_all"), export)}</div>
            {exporting.view()}
        </section>
        <Import />
        <section id="delete">
            <h2>{t!("data_delete")}</h2>
            <p>{t!("data_delete_hint")}</p>
            <div class="actions">{destructive(t!("data_delete_all"), delete)}</div>
            {deleting.view()}
        </section>
        <footer><a href="#/diagnostics">{t!("data_to_diagnostics")}</a></footer>
    }
}
