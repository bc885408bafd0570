//! Nominates a claim. Only a click on this page sends it, so no site can.

use leptos::prelude::*;
use leptos::task::spawn_local;
use messages::sent::sharing::asks;
use messages::sharing::ServerView;
use messages::t;

use super::{ask, camp_field};
use crate::form::{Bound, area};
use crate::widgets::Feedback;

fn offer(server: ServerView, claim: RwSignal<String>) -> impl IntoView {
    let (camp, feedback, url) = (RwSignal::new(String::new()), Feedback::new(), server.url.clone());
    let send = move |_| {
        let (url, claim, camp) = (url.clone(), claim.get_untracked(), camp.get_untracked().parse().ok());
        feedback.run_saying(t!("sharing_sending"), ask(asks::Nominate { url, claim, camp }));
    };
    view! {
        <section>
            <h2 dir="auto">{server.name.clone()}</h2>
            {camp_field(&server, camp)}
            <p>{t!("sharing_nominate_sends", host = server.host)}</p>
            <div class="actions"><button class="action primary" disabled=feedback.busy on:click=send>{t!("sharing_nominate_send")}</button></div>
            {feedback.view()}
        </section>
    }
}

#[component]
pub fn NominatePage(claim: String) -> impl IntoView {
    let (claim, servers, feedback) =
        (RwSignal::new(claim), RwSignal::new(Vec::<ServerView>::new()), Feedback::new());
    spawn_local(async move {
        match ask(asks::Servers).await {
            Ok(all) if all.iter().any(|server| server.is_subscribed) => drop(servers.try_set(all)),
            Ok(_) => feedback.say(Err(t!("sharing_none").into())),
            Err(problem) => feedback.say(Err(problem)),
        }
    });
    let offers = move || {
        servers
            .get()
            .into_iter()
            .filter(|server| server.is_subscribed)
            .map(|server| offer(server, claim))
            .collect_view()
    };
    view! {
        <section>
            <h1>{t!("sharing_nominate")}</h1>
            {area(t!("sharing_claim"), t!("sharing_claim_hint"), Bound::to(claim))}
            {feedback.view()}
        </section>
        {offers}
    }
}
