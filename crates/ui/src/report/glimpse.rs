//! Parts of a check, inside another page.

use leptos::prelude::*;
use leptos::task::spawn_local;
use messages::app::{Loaded, asks};
use messages::card::{Button, Card};
use messages::page::Action;
use messages::t;

use super::{announcer, answer, watch};
use crate::host::ask;
use crate::widgets::Feedback;

/// The answer and its source. A retry may begin another check, which then goes in `shown`.
#[component]
pub fn Glimpse(id: String, shown: RwSignal<Option<String>>) -> impl IntoView {
    let (loaded, feedback) = (RwSignal::new(None::<Loaded>), Feedback::new());
    spawn_local(watch(id.clone(), loaded, feedback));
    let card =
        Memo::new(move |_| loaded.get().map(|all| Card { revision: 0, sections: Vec::new(), ..all.card }));
    let show = move |card: Card| {
        let button = |Button { label, action, .. }| {
            let request = asks::Act { id: card.id.clone(), action };
            let press = move |_| feedback.ask(request.clone(), move |id| drop(shown.try_set(Some(id))));
            view! { <button type="button" class="action" on:click=press>{label}</button> }
        };
        let is_offered =
            |offer: &&Button| matches!(offer.action, Action::Cancel | Action::Resume | Action::Again);
        let buttons = card.buttons.iter().filter(is_offered).cloned().map(button).collect_view();
        view! { {answer::top(&card)}<div class="actions">{buttons}</div> }
    };
    view! {
        <div class="glimpse">
            {move || card.get().map(show)}
            <a href=format!("app.html#/report/{id}") target="_blank">{t!("card_report")}</a>
            {announcer(loaded)}
            {feedback.view()}
        </div>
    }
}

/// How the two sides see a finished check's claim.
#[component]
pub fn Breakdown(id: String) -> impl IntoView {
    let sides = RwSignal::new(None);
    spawn_local(async move {
        sides.try_set(ask(asks::Watch { id, revision: None }).await.ok().and_then(|all| all.card.sides));
    });
    move || sides.get().map(answer::sides)
}
