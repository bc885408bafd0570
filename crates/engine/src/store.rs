//! [`Store`] on IndexedDB.

use app::store::{Shelf, Store, refused};
use async_trait::async_trait;
use check::{Failure, Result};
use futures::future::{join, try_join_all};
use rexie::{KeyRange, ObjectStore, Rexie, TransactionMode};
use wasm_bindgen::JsValue;

pub struct Database(Rexie);

fn failure(error: impl std::error::Error) -> Failure {
    // The outermost error says no more than "idb error".
    let cause = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source()).last();
    refused(&cause.map(ToString::to_string).unwrap_or_default())
}

/// Anything but text is damage, which is kept too.
fn text(value: JsValue) -> String {
    value.as_string().or_else(|| js_sys::JSON::stringify(&value).ok()?.as_string()).unwrap_or_default()
}

impl Database {
    pub async fn open() -> Result<Self> {
        let builder = Rexie::builder("crucible").version(2);
        let builder = Shelf::ALL
            .iter()
            .fold(builder, |builder, shelf| builder.add_object_store(ObjectStore::new(shelf.name())));
        match builder.build().await {
            Ok(database) => Ok(Self(database)),
            // A later version only adds shelves, so its database is opened as it stands.
            Err(error) => {
                let later = Rexie::builder("crucible").build().await.ok();
                let has_all = |later: &Rexie| {
                    Shelf::ALL.iter().all(|shelf| later.store_names().iter().any(|name| name == shelf.name()))
                };
                later.filter(has_all).map(Self).ok_or_else(|| failure(error))
            }
        }
    }

    fn reading(&self, shelf: Shelf) -> Result<rexie::Store> {
        self.0
            .transaction(&[shelf.name()], TransactionMode::ReadOnly)
            .and_then(|t| t.store(shelf.name()))
            .map_err(failure)
    }

    /// A full disk shows only when the transaction ends, so that is awaited.
    async fn writing(
        &self,
        name: &str,
        change: impl AsyncFnOnce(rexie::Store) -> rexie::Result<()>,
    ) -> Result<()> {
        // Naming every shelf makes writes take turns. If Chromium dies with two under way, its
        // recovery calls the database corrupt and deletes all of it.
        let all = self.0.store_names();
        let transaction = self.0.transaction(&all, TransactionMode::ReadWrite).map_err(failure)?;
        change(transaction.store(name).map_err(failure)?).await.map_err(failure)?;
        match transaction.done().await.map_err(failure)? {
            rexie::TransactionResult::Committed => Ok(()),
            rexie::TransactionResult::Aborted => Err(refused(messages::t!("data_write_refused"))),
        }
    }
}

#[async_trait(?Send)]
impl Store for Database {
    fn version(&self) -> u32 {
        self.0.version().unwrap_or_default()
    }

    fn shelf_names(&self) -> Vec<String> {
        self.0.store_names()
    }

    async fn keys(&self, shelf: Shelf) -> Result<Vec<String>> {
        Ok(self
            .reading(shelf)?
            .get_all_keys(None, None)
            .await
            .map_err(failure)?
            .into_iter()
            .map(text)
            .collect())
    }

    async fn text(&self, shelf: Shelf, key: &str) -> Result<Option<String>> {
        Ok(self.reading(shelf)?.get(key.into()).await.map_err(failure)?.map(text))
    }

    async fn all(&self, shelf: Shelf) -> Result<Vec<String>> {
        let values = self.reading(shelf)?.get_all(None, None).await.map_err(failure)?;
        Ok(values.into_iter().map(text).collect())
    }

    async fn after(&self, shelf: Shelf, key: Option<&str>, most: u32) -> Result<Vec<(String, String)>> {
        let range = || {
            let after = KeyRange::lower_bound(&key.unwrap_or_default().into(), Some(true));
            after.map(Some).map_err(failure)
        };
        let store = self.reading(shelf)?;
        let both = join(store.get_all_keys(range()?, Some(most)), store.get_all(range()?, Some(most)));
        let (keys, values) = both.await;
        let pairs = keys.map_err(failure)?.into_iter().zip(values.map_err(failure)?);
        Ok(pairs.filter_map(|(key, value)| Some((key.as_string()?, text(value)))).collect())
    }

    async fn write(&self, shelf: Shelf, put: Vec<(&str, String)>, remove: &[String]) -> Result<()> {
        self.writing(shelf.name(), async |store| {
            try_join_all(remove.iter().map(|key| store.delete(key.into()))).await?;
            store.put_all(put.into_iter().map(|(key, json)| (json.into(), Some(key.into())))).await
        })
        .await
    }

    async fn empty(&self, shelf_name: &str) -> Result<()> {
        self.writing(shelf_name, async |store| store.clear().await).await
    }
}
