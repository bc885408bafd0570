//! What the pages ask of their TypeScript host (`extension/page-host.ts`), and through it of the engine.

use js_sys::Promise;
use messages::app::Store;
use messages::sent::app::asks;
use messages::sent::{Ask, reader};
use messages::settings::Settings;
use messages::t;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

pub type Outcome<T> = Result<T, String>;

#[wasm_bindgen(js_namespace = crucibleHost)]
extern "C" {
    #[wasm_bindgen(js_name = askEngine)]
    fn ask_engine(request: &str) -> Promise;
    /// Call it straight from a click, before any await.
    pub fn permit(origins: Vec<String>) -> Promise;
    #[wasm_bindgen(js_name = permitStudy)]
    pub fn permit_study(origins: Vec<String>) -> Promise;
    #[wasm_bindgen(js_name = isPermitted)]
    pub fn is_permitted(origins: Vec<String>) -> Promise;
    /// It takes addresses or patterns. Call it straight from a click too.
    #[wasm_bindgen(js_name = switchSite)]
    pub fn switch_site(addresses: Vec<String>, on: bool) -> Promise;
    #[wasm_bindgen(js_name = showStudy)]
    pub fn show_study() -> Promise;
    #[wasm_bindgen(js_name = listSites)]
    pub fn list_sites() -> Promise;
    #[wasm_bindgen(js_name = inspectTab)]
    pub fn inspect_tab() -> Promise;
    #[wasm_bindgen(js_name = openTab)]
    pub fn open_tab() -> Promise;
    #[wasm_bindgen(js_name = hasBuiltIn)]
    pub fn has_built_in() -> bool;
    #[wasm_bindgen(js_name = builtInState)]
    pub fn built_in_state() -> Promise;
    #[wasm_bindgen(js_name = downloadBuiltIn)]
    pub fn download_built_in() -> Promise;
    #[wasm_bindgen(js_name = signInCallback)]
    fn sign_in_callback() -> String;
    #[wasm_bindgen(js_name = signIn)]
    fn sign_in(url: &str) -> Promise;
    #[wasm_bindgen(js_name = isPrivateWindow)]
    fn is_private_window() -> Promise;
    /// The keys that check a selection, as the browser has them. Empty if it has none.
    pub fn shortcut() -> Promise;
    pub fn copy(text: &str) -> Promise;
    fn download(name: &str, text: &str);
    #[wasm_bindgen(js_name = localTime)]
    pub fn local_time(timestamp: &str) -> String;
}

pub async fn settle<T: DeserializeOwned>(promise: Promise) -> Outcome<T> {
    let value = JsFuture::from(promise).await.map_err(|error| {
        let message =
            js_sys::Reflect::get(&error, &"message".into()).ok().and_then(|message| message.as_string());
        message.unwrap_or_else(|| t!("common_browser_failed").into())
    })?;
    // Through JSON, so that the types are read exactly as they are from the store.
    let json = js_sys::JSON::stringify(&value).ok().and_then(|json| json.as_string());
    serde_json::from_str(json.as_deref().unwrap_or("null")).map_err(|error| error.to_string())
}

pub async fn ask<R: Ask>(request: R) -> Outcome<R::Reply> {
    settle::<Outcome<R::Reply>>(ask_engine(&request.into_json().to_string())).await?
}

/// Checks a typed claim, and gives the check's id.
pub async fn start(text: String) -> Outcome<String> {
    match settle(is_private_window()).await? {
        true => ask(reader::asks::StartPrivately { text }).await,
        false => ask(asks::Start { text }).await,
    }
}

/// Saves only what `change` changes, so that what another tab has saved stands.
pub async fn change_settings(change: impl FnOnce(&mut Settings)) -> Outcome<Settings> {
    let before = Box::new(ask(reader::asks::AllSettings).await?);
    let mut after = before.clone();
    change(&mut after.base);
    Ok(ask(reader::asks::ChangeSettings { before, after }).await?.base)
}

/// Calls `then` whenever the settings, the history or the library have changed, until the page is left.
pub fn on_change(then: impl Fn() + 'static) {
    let listener = leptos::prelude::window_event_listener_untyped("crucible-changed", move |_| then());
    leptos::prelude::on_cleanup(move || listener.remove());
}

/// Signs in with OpenRouter, whose host must be permitted already.
pub async fn openrouter_key() -> Outcome<String> {
    let page: String = ask(asks::BeginSignIn { callback: sign_in_callback() }).await?;
    ask(asks::FinishSignIn { came_back_to: settle(sign_in(&page)).await? }).await
}

/// The readable records of a collection, oldest first.
pub async fn read_all<T: DeserializeOwned>(store: Store) -> Outcome<Vec<T>> {
    Ok(ask(asks::Export { store }).await?.lines().flat_map(messages::read_stored).collect())
}

pub async fn export(store: Store, file_name: &str) -> Outcome<()> {
    download(file_name, &ask(asks::Export { store }).await?);
    Ok(())
}
