//! From a link or a code to consent.

use std::collections::BTreeMap;

use leptos::prelude::*;
use messages::participation::permissions;
use messages::sent::app::asks;
use messages::t;
use study::Question;
use study::invitation::{Invitation, personal_link};
use study::wire::Offer;

use super::{Current, sections};
use crate::form::{Bound, input};
use crate::host::{self, ask};
use crate::widgets::{Feedback, action};

type Answers = RwSignal<BTreeMap<String, String>>;

fn question(Question { id, text, options }: Question, answers: Answers) -> impl IntoView {
    let option = |option: String| {
        let (name, chosen) = (id.clone(), (id.clone(), option.clone()));
        let choose = move |_| answers.update(|all| all.extend([chosen.clone()]));
        view! { <label class="switch"><input type="radio" name=name required on:change=choose /><span dir="auto">{option}</span></label> }
    };
    view! { <fieldset><legend dir="auto">{text}</legend>{options.into_iter().map(option).collect_view()}</fieldset> }
}

fn consent(current: Current, link: String, offer: Offer) -> AnyView {
    let (answers, feedback) = (Answers::default(), Feedback::new());
    let server = Invitation::parse(&link).map(|invitation| invitation.server).ok();
    let server = server.or(personal_link(&link).map(|(server, _)| server)).unwrap_or_default();
    let needed = permissions(&server, &offer.sites);
    let join = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        let permitted = host::permit_study(needed.clone());
        let request = asks::JoinStudy {
            link: link.clone(),
            consent: offer.hash.clone(),
            answers: answers.get_untracked(),
        };
        feedback.run_saying(t!("study_joining"), async move {
            host::settle::<()>(permitted).await?;
            ask(request).await?;
            current.changed().await?;
            ask(asks::SyncStudy { at_once: false }).await?;
            current.read().await;
            Ok(String::new())
        });
    };
    crate::navigation::retitle();
    let form = match offer.closed {
        Some(why) => view! { <p class="banner">{why}</p> }.into_any(),
        None => view! {
            {sections(&offer.consent)}
            <form on:submit=join><section>
                {offer.questions.into_iter().map(|asked| question(asked, answers)).collect_view()}
                <label class="switch"><input type="checkbox" required />{t!("study_agree")}</label>
                <div class="actions">
                    <button class="action primary" disabled=feedback.busy>{t!("study_join")}</button>
                    {action(t!("study_decline"), || crate::go("history"))}
                </div>
                {feedback.view()}
            </section></form>
        }
        .into_any(),
    };
    view! {
        <section>
            <h1 dir="auto">{offer.title}</h1>
            <p class="quiet">{t!("study_run_by", server = server)}</p>
        </section>
        {form}
    }
    .into_any()
}

pub fn page(current: Current, link: String) -> AnyView {
    let (typed, offer, feedback) =
        (RwSignal::new(link.clone()), RwSignal::new(None::<(String, Offer)>), Feedback::new());
    let look_up = move || {
        let link = typed.get_untracked();
        feedback.run(async move {
            ask(asks::StudyOffer { link: link.clone() })
                .await
                .map(|found| drop(offer.try_set(Some((link, found)))))
        });
    };
    if !link.is_empty() {
        look_up();
    }
    let stage = move || match offer.get() {
        Some((link, offer)) => consent(current, link, offer),
        None => view! {
            <section>
                <h1>{t!("study_join_title")}</h1>
                <p>{t!("study_none")}</p>
                {input("text", t!("study_link"), "", Bound::to(typed))}
                <div class="actions">{action(t!("study_read"), look_up)}</div>
                {feedback.view()}
            </section>
        }
        .into_any(),
    };
    stage.into_any()
}
