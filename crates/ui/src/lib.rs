//! The popup, the report, the settings and the log, in Leptos.
#![cfg(target_arch = "wasm32")]

mod allow;
mod batch;
mod data;
mod form;
mod history;
mod host;
mod importing;
mod languages;
mod library;
mod log;
mod method;
mod models;
mod navigation;
mod report;
mod review;
mod settings;
mod sharing;
mod starter;
mod studies;
mod this_page;
mod welcome;
mod what_if;
mod widgets;

use leptos::prelude::*;
use messages::sent::models::Role;
use messages::t;
use wasm_bindgen::prelude::*;

fn route() -> String {
    window().location().hash().unwrap_or_default().trim_start_matches(['#', '/']).to_owned()
}

pub(crate) fn go(route: &str) {
    let _ = window().location().set_hash(&format!("/{route}"));
}

/// The pages that the popup has too.
fn common_page(name: &str, argument: String, popup: bool) -> AnyView {
    match name {
        "report" => view! { <report::ReportPage id=argument popup /> }.into_any(),
        _ => view! { <sharing::Corrections stale=Trigger::new() /><history::Home typed=argument popup /> }
            .into_any(),
    }
}

fn tab_page(name: &str, argument: String, study: studies::Current) -> AnyView {
    match name {
        "review" => review::page(argument),
        "welcome" => view! { <welcome::WelcomePage /> }.into_any(),
        "allow" => view! { <allow::AllowSite site=argument /> }.into_any(),
        "batch" => view! { <batch::BatchPage /> }.into_any(),
        "data" => view! { <data::DataPage /> }.into_any(),
        "diagnostics" => view! { <data::diagnostics::DiagnosticsPage /> }.into_any(),
        "library" => view! { <library::LibraryPage /> }.into_any(),
        "nominate" => view! { <sharing::NominatePage claim=argument /> }.into_any(),
        "feedback" => view! { <sharing::FeedbackPage key=argument /> }.into_any(),
        "pictures" => view! {
            <section><h1>{t!("picture_check")}</h1><p>{t!("picture_how")}</p>{models::offer(&[Role::Read])}</section>
        }
        .into_any(),
        "research" => navigation::research(),
        "log" => view! { <log::LogPage /> }.into_any(),
        "study" => studies::page(study, argument),
        "what-if" => view! { <h1>{t!("nav_what_if")}</h1><what_if::WhatIf measured=None /> }.into_any(),
        "method" => view! { <h1>{t!("method_page")}</h1><method::Method /> }.into_any(),
        "settings" | "" => view! { <settings::SettingsPage /> }.into_any(),
        _ => common_page(name, argument, false),
    }
}

/// The messages for English and for the reader's language. It is called before anything else.
#[wasm_bindgen(js_name = installText)]
pub fn install_text(english: &str, own: &str) -> Result<(), JsError> {
    Ok(messages::text::install(english, own)?)
}

pub fn mount_in_tab() {
    mount(false, tab_page);
}

pub fn mount_in_popup() {
    mount(true, |name, argument, _| common_page(name, argument, true));
}

fn mount(popup: bool, page: fn(&str, String, studies::Current) -> AnyView) {
    console_error_panic_hook::set_once();
    mount_to_body(move || {
        let (current, study) = (RwSignal::new(route()), studies::Current::load());
        window_event_listener(leptos::ev::hashchange, move |_| {
            current.set(route());
            navigation::focus("main");
            window().scroll_to_with_x_and_y(0.0, 0.0);
            navigation::retitle();
        });
        navigation::retitle();
        let link = move |route, label| navigation::link(current, popup, route, label);
        let shown = move || {
            let route = current.get();
            let (name, argument) = route.split_once('/').unwrap_or((&route, ""));
            page(name, js_sys::decode_uri_component(argument).map(String::from).unwrap_or_default(), study)
        };
        view! {
            <div class="theme">
                <nav>
                    <a class="brand" href="#/history"><img src="icons/48.png" alt="" />"Crucible"</a>
                    {link("history", t!("nav_history"))}
                    {link("library", t!("nav_library"))}
                    {link("research", t!("nav_research"))}
                    {link("settings", t!("nav_settings"))}
                </nav>
                <main tabindex="-1">
                    {move || studies::banner(study, popup).filter(|_| !current.read().starts_with("study"))}
                    {shown}
                </main>
            </div>
        }
    });
}
