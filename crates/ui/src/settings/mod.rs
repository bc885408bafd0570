//! The settings page.

mod endpoint;
mod feed;
mod sections;

use check::services::Usage;
use leptos::prelude::*;
use messages::sent::app::asks;
use messages::settings::Settings;
use messages::t;

pub use self::feed::sites;
use crate::form::Bound;
use crate::host::{self, ask};
use crate::widgets::Feedback;

#[component]
pub fn SettingsPage() -> impl IntoView {
    let (settings, saved) = (RwSignal::new(Settings::default()), RwSignal::new(None::<Settings>));
    let (spent, feedback) = (RwSignal::new(Usage::default()), Feedback::new());
    feedback.run(async move {
        let stored: Settings = ask(asks::Settings).await?;
        spent.try_set(ask(asks::Spending).await?);
        settings.try_set(stored.clone());
        saved.try_set(Some(stored.clone()));
        match host::settle(host::is_permitted(stored.permissions())).await? {
            true => Ok(()),
            false => Err(t!("settings_not_permitted").into()),
        }
    });
    let save = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        let wanted = settings.get();
        if let Err(failure) = wanted.validate() {
            return feedback.say(Err(failure.message));
        }
        let permitted = host::permit(wanted.permissions());
        feedback.run_saying(t!("settings_saving"), async move {
            // The log's switch is on another page, and may have been turned meanwhile.
            let log = ask(asks::Settings).await?.log;
            ask(asks::SaveSettings { settings: Box::new(Settings { log, ..wanted.clone() }) }).await?;
            let has_model = wanted.endpoint.is_set();
            saved.try_set(Some(wanted));
            host::settle::<()>(permitted).await?;
            Ok(if has_model { t!("settings_saved") } else { t!("settings_saved_no_model") }.into())
        });
    };
    let bound = Bound::to(settings);
    view! {
        <form on:submit=save>
            <h1>{t!("nav_settings")}</h1>
            <p class="quiet"><a href="#/welcome">{t!("settings_guided")}</a></p>
            <Show when=move || saved.read().is_some()>
                <section id="model"><h2>{t!("settings_model")}</h2>{endpoint::fields(bound.part(|all| &mut all.endpoint), 0)}</section>
                {sections::evidence(bound)}
                {sections::checks(bound)}
                {sites(t!("sites_title"))}
                {feed::marks(bound.part(|all| &mut all.feed))}
                {sections::spending(bound, spent)}
                {sections::advanced(bound)}
            </Show>
            <div class="actions save">
                <button class="action primary" disabled=move || saved.read().is_none()>{t!("settings_save")}</button>
                <span class="quiet">{move || saved.get().is_some_and(|saved| saved != settings.get()).then_some(t!("settings_unsaved"))}</span>
                {feedback.view()}
            </div>
        </form>
    }
}
