//! Small parts that several pages share.

use leptos::prelude::*;
use leptos::task::spawn_local;
use messages::card::BadgeView;
use messages::retell::retell;
use messages::sent::Ask;
use messages::t;

use crate::host::{Outcome, ask};

/// Runs what a button starts, and shows how it went.
#[derive(Clone, Copy)]
pub struct Feedback {
    said: RwSignal<Outcome<String>>,
    pub busy: RwSignal<bool>,
}

impl Feedback {
    pub fn new() -> Self {
        Self { said: RwSignal::new(Ok(String::new())), busy: RwSignal::new(false) }
    }

    pub fn say(self, outcome: Outcome<String>) {
        self.said.try_set(outcome);
    }

    pub fn run_saying(self, waiting: &str, work: impl Future<Output = Outcome<String>> + 'static) {
        self.busy.set(true);
        self.say(Ok(waiting.to_owned()));
        spawn_local(async move {
            self.say(work.await);
            self.busy.try_set(false);
        });
    }

    pub fn run(self, work: impl Future<Output = Outcome<()>> + 'static) {
        self.run_saying("", async { work.await.map(|()| String::new()) });
    }

    /// Sends `request`, and goes on with `then` unless it is refused.
    pub fn ask<R: Ask + 'static>(self, request: R, then: impl FnOnce(R::Reply) + 'static) {
        self.run(async { ask(request).await.map(then) });
    }

    pub fn view(self) -> impl IntoView {
        view! {
            <p role="status" class="feedback" class:problem=move || self.said.read().is_err()>
                {move || self.said.get().unwrap_or_else(|problem| retell(&problem))}
            </p>
        }
    }
}

pub fn badge(badge: &BadgeView) -> impl IntoView + use<> {
    let [outline, mark] = badge.shape.clone();
    let meter = badge
        .cri
        .map(|cri| view! { <span class="meter" aria-hidden="true"><span style:width=percent(cri) /></span> });
    let asides: Vec<_> = badge
        .hollow
        .then(|| t!("card_no_source").to_owned())
        .into_iter()
        .chain(badge.coverage.clone())
        .collect();
    view! {
        <span class="badged">
            <span class=format!("badge {}{}", badge.color, if badge.hollow { " hollow" } else { "" }) title=badge.label.clone()>
                <svg viewBox="0 0 16 16" aria-hidden="true"><path d=outline /><path d=mark /></svg>
                <span>{format!("{}{}", badge.word, badge.figure)}</span>
                {meter}
            </span>
            <span class="quiet">{asides.join(" · ")}</span>
        </span>
    }
}

pub fn action(label: &'static str, on_click: impl Fn() + 'static) -> impl IntoView {
    view! { <button type="button" class="action" on:click=move |_| on_click()>{label}</button> }
}

/// A button that asks once more before it destroys something.
pub fn destructive(label: &'static str, on_confirm: impl Fn() + 'static) -> impl IntoView {
    let armed = RwSignal::new(false);
    let click = move |event: leptos::ev::MouseEvent| {
        // The second half of a double-click confirms nothing.
        if event.detail() > 1 {
            return;
        }
        if armed.get() {
            on_confirm();
        }
        armed.try_update(|armed| *armed = !*armed);
    };
    view! {
        <button type="button" class="action" aria-live="polite" class:problem=armed on:click=click on:blur=move |_| { armed.try_set(false); }>
            {move || if armed.get() { t!("common_confirm") } else { label }}
        </button>
    }
}

/// How to check a selection, with the shortcut that the browser has really assigned.
pub fn how_to_check() -> impl IntoView {
    let keys = RwSignal::new(String::new());
    spawn_local(async move {
        drop(keys.try_set(crate::host::settle(crate::host::shortcut()).await.unwrap_or_default()))
    });
    move || match keys.get() {
        keys if keys.is_empty() => t!("common_how").to_owned(),
        keys => t!("common_how_or_keys", keys = keys),
    }
}

pub fn percent(share: f64) -> String {
    format!("{:.0}%", share * 100.0)
}

pub fn table(header: Vec<String>, rows: Vec<Vec<String>>) -> impl IntoView {
    let row = |cells: Vec<String>| view! { <tr>{cells.into_iter().map(|cell| view! { <td dir="auto">{cell}</td> }).collect_view()}</tr> };
    view! {
        <table>
            <thead><tr>{header.into_iter().map(|title| view! { <th scope="col">{title}</th> }).collect_view()}</tr></thead>
            <tbody>{rows.into_iter().map(row).collect_view()}</tbody>
        </table>
    }
}
