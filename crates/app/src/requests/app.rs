//! Answers the popup, the report and the settings page.

use check::{Failure, Result};
use clients::llm::list_models;
use messages::app::{AppRequest, History, Loaded, Store};
use messages::catalog::Listing;
use messages::record::{Summary, page_key};
use serde_json::{Value, json};

use crate::App;
use crate::store::Shelf;

const LISTED: usize = 50;

fn shelf(store: Store) -> Shelf {
    match store {
        Store::Checks => Shelf::Checks,
        Store::Log => Shelf::Log,
        Store::SelfTests => Shelf::SelfTests,
        Store::Library => Shelf::Library,
        Store::StudyLog => Shelf::StudyLog,
    }
}

impl App {
    fn history(&self, query: &str, page: Option<&str>, shown: &[String]) -> History {
        let (all, page) = (self.checks.summaries(), page.map(page_key));
        let here = |summary: &&Summary| {
            shown.contains(&summary.id)
                || summary.origin.as_ref().is_some_and(|o| Some(&o.page) == page.as_ref())
        };
        let matching: Vec<_> = all.iter().filter(|summary| summary.matches(query)).collect();
        let listed = |summary: &Summary| Summary { badge: summary.badge_among(&all), ..summary.clone() };
        History {
            on_page: all.iter().filter(here).take(LISTED).map(listed).collect(),
            matching: matching.len(),
            found: matching.into_iter().take(LISTED).map(listed).collect(),
            unreadable: self.checks.unreadable(),
            has_model: self.studies.has_model(),
        }
    }

    async fn watch(&self, id: &str, revision: Option<u32>) -> Result<Loaded> {
        self.checks.record(id).await?;
        self.checks.changed(id, revision).await;
        let record = self.checks.record(id).await?;
        let settings = self.preferences.settings();
        let profile = self.checks.profile(&record);
        Ok(Loaded {
            card: self.checks.card(id, false)?,
            record,
            profile,
            pairs: settings.pairs(),
            busy: self.checks.is_busy(id),
        })
    }

    /// Checks that could not be saved are exported from memory, so a full disk loses nothing.
    async fn export(&self, store: Store) -> Result<String> {
        let mut lines = self.ports.store.all(shelf(store)).await?;
        for record in self.checks.unsaved().iter().filter(|_| store == Store::Checks) {
            lines.retain(|line| !line.contains(&format!("\"id\":\"{}\"", record.id)));
            lines.extend(serde_json::to_string(record));
        }
        Ok(lines.into_iter().map(|line| line + "\n").collect())
    }

    pub async fn answer(&self, request: AppRequest) -> Result<Value> {
        Ok(match request {
            AppRequest::Settings => json!(self.preferences.toolkit()?.settings),
            AppRequest::SaveSettings { settings } => json!(self.save_settings(*settings).await?),
            AppRequest::TestConnection { endpoint } => {
                json!(self.preferences.test_connection(&endpoint).await?)
            }
            AppRequest::ListModels { endpoint } => json!(list_models(&endpoint, &*self.ports.http).await?),
            AppRequest::BeginSignIn { callback } => json!(self.preferences.begin_sign_in(&callback)?),
            AppRequest::FinishSignIn { came_back_to } => {
                json!(self.preferences.finish_sign_in(&came_back_to).await?)
            }
            AppRequest::Spending => json!(self.preferences.meter.today(self.ports.now()).spent),
            AppRequest::Start { text } => {
                json!(
                    self.checks
                        .start(self.checks.request(&text, check::Post::default())?, None, None)
                        .await?
                )
            }
            AppRequest::Watch { id, revision } => json!(self.watch(&id, revision).await?),
            AppRequest::Act { id, action } => json!(self.checks.act(&id, action).await?),
            AppRequest::Revise { id, revision } => json!(self.checks.revise(&id, revision).await?),
            AppRequest::LookDeeper { id } => json!(self.checks.look_deeper(&id).await?),
            AppRequest::History { query, page, shown } => {
                json!(self.history(&query, page.as_deref(), &shown))
            }
            AppRequest::Delete { id } => json!(self.checks.delete(&id).await?),
            AppRequest::Study => json!(self.studies.status()?),
            AppRequest::StudyOffer { link } => json!(self.studies.offer(&link).await?),
            AppRequest::JoinStudy { link, consent, answers } => {
                json!(self.studies.join(&link, consent, answers).await?)
            }
            AppRequest::PauseStudy { paused } => json!(self.studies.pause(paused).await?),
            AppRequest::SyncStudy { at_once } => {
                self.studies.sync(at_once).await;
                Value::Null
            }
            AppRequest::StudySignals => json!(self.studies.tick().await),
            AppRequest::StudyLog => json!(self.studies.own_log().await?),
            AppRequest::Withdraw => json!(self.studies.withdraw().await?),
            AppRequest::ForgetStudy => json!(self.studies.forget().await?),
            AppRequest::Export { store: Store::StudyLog } => json!(self.studies.export().await?),
            AppRequest::Clear { store: Store::StudyLog } => {
                return Err(Failure::input("Withdraw from the study to delete its log."));
            }
            AppRequest::Export { store: Store::Library } => json!(self.libraries.catalog.export().await?),
            AppRequest::Clear { store: Store::Library } => {
                self.libraries.unsubscribe(None).await?;
                json!(self.libraries.catalog.clear().await?)
            }
            AppRequest::Library { query } => {
                json!(Listing {
                    subscriptions: self.libraries.subscriptions().await?,
                    ..self.libraries.catalog.list(&query).await?
                })
            }
            AppRequest::Import { name, text } => {
                json!(self.libraries.catalog.import(&name, &text, false).await?)
            }
            AppRequest::Subscribe { url } => json!(self.libraries.subscribe(&url).await?),
            AppRequest::Unsubscribe { url } => json!(self.libraries.unsubscribe(Some(&url)).await?),
            AppRequest::RefreshSubscriptions => json!(self.libraries.refresh().await?),
            AppRequest::Sharing { request } => self.libraries.handle(request).await?,
            AppRequest::RemoveEntry { key } => {
                self.libraries.forget_seen(|entry| entry.key() == key).await?;
                json!(self.libraries.catalog.remove(|entry| entry.key() == key).await?)
            }
            AppRequest::Export { store } => json!(self.export(store).await?),
            AppRequest::Clear { store: Store::Checks } => {
                // On a full disk the pause cannot be saved, and the history must still go.
                let _ = self.batches.pause().await;
                json!(self.checks.clear().await?)
            }
            AppRequest::Clear { store } => json!(self.ports.store.clear(shelf(store)).await?),
            AppRequest::SaveSelfTest { test } => {
                json!(self.ports.store.put(Shelf::SelfTests, &self.ports.new_id(), &test).await?)
            }
            AppRequest::Batch { request } => self.batches.handle(request).await?,
            AppRequest::Data { request } => self.answer_data(request).await?,
            AppRequest::Sentiment { text } => json!(check::affect::sentiment(&text)),
        })
    }
}
