//! Rates a shared badge, appeals it, or reports gaming. Only a click on this page sends that, so no site can.

use commons::wire::Remark;
use leptos::prelude::*;
use messages::sent::sharing::asks;
use messages::sharing::Subject;
use messages::t;

use super::{ask, camp_field};
use crate::form::{Bound, area, input};
use crate::widgets::{Feedback, badge};

fn form(key: String, Subject { server, badge: shown, reason, revision }: Subject) -> AnyView {
    let [note, source, camp] = [(); 3].map(|()| RwSignal::new(String::new()));
    let (chosen, feedback) = (RwSignal::new(None::<Remark>), Feedback::new());
    let option = move |(remark, label): (Remark, &'static str)| {
        view! { <label class="switch"><input type="radio" name="remark" required on:change=move |_| chosen.set(Some(remark)) />{label}</label> }
    };
    let options = [
        (Remark::Right, t!("sharing_right")),
        (Remark::Wrong, t!("sharing_wrong")),
        (Remark::Appeal, t!("sharing_appeal")),
        (Remark::Gaming, t!("sharing_gaming")),
    ];
    let send = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        let Some(remark) = chosen.get_untracked() else { return };
        let (note, source, camp) =
            (note.get_untracked(), source.get_untracked(), camp.get_untracked().parse().ok());
        let request = asks::Remark { key: key.clone(), revision, remark, note, source, camp };
        feedback.run_saying(t!("sharing_sending"), ask(request));
    };
    view! {
        <form on:submit=send><section>
            <h2 dir="auto">{shown.claim.clone()}</h2>
            {badge(&shown)}
            <p dir="auto">{reason}</p>
            <fieldset><legend>{t!("sharing_view")}</legend>{options.map(option)}</fieldset>
            {input("url", t!("sharing_source"), t!("sharing_source_hint"), Bound::to(source))}
            {area(t!("sharing_note"), "", Bound::to(note))}
            {camp_field(&server, camp)}
            <p>{t!("sharing_feedback_sends", host = server.host)}</p>
            <div class="actions"><button class="action primary" disabled=feedback.busy>{t!("sharing_send")}</button></div>
            {feedback.view()}
        </section></form>
    }
    .into_any()
}

#[component]
pub fn FeedbackPage(key: String) -> impl IntoView {
    let (subject, feedback, asked) = (RwSignal::new(None::<Subject>), Feedback::new(), key.clone());
    feedback.run(async move {
        ask(asks::Subject { key: asked }).await.map(|found| drop(subject.try_set(Some(found))))
    });
    view! {
        <section><h1>{t!("sharing_feedback")}</h1>{feedback.view()}</section>
        {move || subject.get().map(|subject| form(key.clone(), subject))}
    }
}
