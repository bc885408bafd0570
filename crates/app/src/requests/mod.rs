//! Hands each request to the service that it is for.

mod app;
mod data;
mod page;

use check::Result;
use messages::app::AppRequest;
use messages::page::{PageReply, PageRequest, Sender};
use messages::read_request;
use messages::retell;
use messages::settings::Settings;
use serde_json::{Value, json};

use crate::App;
use crate::ports::Visitor;

impl App {
    /// `request` is JSON. The sender decides which requests are understood at all.
    pub async fn handle(&self, sender: Sender, request: &str) -> Value {
        match sender {
            Sender::App => {
                let before = self.libraries.catalog.revision.get();
                let outcome = async {
                    let request: AppRequest = read_request(request)?;
                    let only_looks = matches!(request, AppRequest::Watch { .. } | AppRequest::Library { .. });
                    let outcome = self.answer(request).await;
                    if !only_looks && self.libraries.catalog.revision.get() != before {
                        self.ports.browser.announce_change();
                    }
                    outcome
                }
                .await;
                let (key, value) =
                    outcome.map_or_else(|failure| ("Err", retell::failure(&failure).into()), |ok| ("Ok", ok));
                Value::from_iter([(key, value)])
            }
            Sender::Page { url, allowed, incognito } => {
                let visitor = Visitor { url, allowed, incognito };
                let outcome = async { self.answer_page(&visitor, PageRequest::read(request)?).await }.await;
                json!(
                    outcome.unwrap_or_else(|failure| PageReply::Error { message: retell::failure(&failure) })
                )
            }
        }
    }

    async fn save_settings(&self, settings: Settings) -> Result<()> {
        self.preferences.save(settings).await?;
        self.libraries.catalog.touch();
        // Cards offer other buttons once there is a model.
        self.checks.touch_all();
        Ok(())
    }
}
