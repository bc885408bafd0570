//! The Study page, and the banner that shows on every other page while a study is on.

mod join;
mod member;

use leptos::prelude::*;
use leptos::task::spawn_local;
use messages::participation::{Standing, Status};
use messages::sent::app::asks;
use messages::t;
use study::consent::Section;

use crate::host::{self, Outcome, ask};

/// The reader's place in a study, which the banner and the page share. It is `None` until it has loaded.
#[derive(Clone, Copy)]
pub struct Current(RwSignal<Option<Outcome<Option<Status>>>>);

impl Current {
    pub fn load() -> Self {
        let current = Self(RwSignal::new(None));
        spawn_local(current.read());
        current
    }

    async fn read(self) {
        let status = Some(ask(asks::Study).await);
        // A participant's page is drawn again, for its log. A consent form that is half filled in is not.
        if matches!(status, Some(Ok(Some(_))))
            || self.0.try_get_untracked().is_some_and(|known| known != status)
        {
            self.0.set(status);
        }
    }

    /// After a change, the toolbar and the content scripts must follow too.
    async fn changed(self) -> Outcome<()> {
        self.read().await;
        host::settle(host::show_study()).await
    }
}

fn standing_words(standing: Standing) -> &'static str {
    match standing {
        Standing::Active => t!("study_on"),
        Standing::Paused => t!("study_paused"),
        Standing::Over => t!("study_over"),
        Standing::Leaving => t!("study_leaving"),
        Standing::Unknown => t!("study_unknown"),
    }
}

fn sections(sections: &[Section]) -> impl IntoView + use<> {
    let section = |Section { heading, paragraphs, points }: Section| {
        view! {
            <section>
                <h2>{heading}</h2>
                {paragraphs.into_iter().map(|text| view! { <p dir="auto">{text}</p> }).collect_view()}
                {(!points.is_empty()).then(|| view! { <ul>{points.into_iter().map(|text| view! { <li dir="auto">{text}</li> }).collect_view()}</ul> })}
            </section>
        }
    };
    sections.iter().cloned().map(section).collect_view()
}

pub fn banner(current: Current, popup: bool) -> Option<AnyView> {
    let status = current.0.get()?.ok()??;
    let link =
        view! { <a href="app.html#/study" target=popup.then_some("_blank")>{status.membership.title}</a> };
    Some(
        view! { <p id="study-banner" class="banner">{standing_words(status.standing)}": "{link}</p> }
            .into_any(),
    )
}

/// `link` is a study's link or code, or empty.
pub fn page(current: Current, link: String) -> AnyView {
    let farewell = RwSignal::new(None::<Vec<Section>>);
    spawn_local(async move {
        if ask(asks::SyncStudy { at_once: true }).await.is_ok() {
            let _ = current.changed().await;
        }
    });
    Effect::new(move || current.0.with(|_| crate::navigation::retitle()));
    let stage = move || match (current.0.get(), farewell.get()) {
        (_, Some(debriefing)) => view! {
            <h1>{t!("study_withdrawn")}</h1>
            <p>{t!("study_deleted")}</p>
            {sections(&debriefing)}
        }
        .into_any(),
        (None, _) => ().into_any(),
        (Some(Err(problem)), _) => view! { <p class="problem">{problem}</p> }.into_any(),
        (Some(Ok(None)), _) => join::page(current, link.clone()),
        (Some(Ok(Some(status))), _) => member::page(current, status, farewell),
    };
    stage.into_any()
}
