//! Runs checks in the browser, and is the only writer of the extension's IndexedDB.
#![cfg(target_arch = "wasm32")]

mod actions;
mod app;
mod batch;
mod catalog;
mod checks;
mod data;
mod feed;
mod fetch;
mod host;
mod page;
mod sharing;
mod state;
mod store;
mod studies;
mod subscriptions;
mod toolkit;

use std::rc::Rc;

use messages::page::{PageReply, PageRequest, Sender};
use messages::read_request;
use messages::retell;
use serde::Serialize;
use wasm_bindgen::prelude::*;

use crate::state::State;

/// The messages for English and for the reader's language. It is called before anything else.
#[wasm_bindgen(js_name = installText)]
pub fn install_text(english: &str, own: &str) -> Result<(), JsError> {
    Ok(messages::text::install(english, own)?)
}

#[wasm_bindgen]
pub struct Engine(Rc<State>);

fn reply(value: &impl Serialize) -> Result<JsValue, JsError> {
    Ok(value.serialize(&serde_wasm_bindgen::Serializer::json_compatible())?)
}

#[wasm_bindgen]
impl Engine {
    /// Opens the store, and goes on with the checks that were running when the browser closed.
    pub async fn open(host: host::Host) -> Result<Engine, JsError> {
        console_error_panic_hook::set_once();
        let state = Rc::new(State::open(host).await?);
        state.resume_interrupted().await;
        batch::resume(&state).await;
        Ok(Self(state))
    }

    /// Both arguments are JSON. The sender decides which requests are understood at all.
    pub async fn handle(&self, sender: String, request: String) -> Result<JsValue, JsError> {
        match read_request(&sender)? {
            Sender::App => {
                let outcome = async { app::handle(&self.0, read_request(&request)?).await }.await;
                reply(&outcome.map_err(|failure| retell::failure(&failure)))
            }
            Sender::Page { url, allowed, incognito } => {
                let visitor = page::Visitor { url, allowed, incognito };
                let outcome =
                    async { page::handle(&self.0, &visitor, PageRequest::read(&request)?).await }.await;
                reply(
                    &outcome
                        .unwrap_or_else(|failure| PageReply::Error { message: retell::failure(&failure) }),
                )
            }
        }
    }
}
