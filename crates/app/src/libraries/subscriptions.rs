//! Libraries at an address. A file is read whole and a server gives every change, so no host learns of a feed.

use check::{Failure, Result};
use commons::wire::library_address;
use messages::catalog::{Imported, MAX_IMPORT_BYTES, MAX_SUBSCRIPTIONS, Subscription, Subscriptions};
use messages::keys::address_without_key;

use super::{Libraries, Moment};
use crate::store::Shelf;

pub const KEY: &str = "subscriptions";
const FRESH_SECONDS: i64 = 20 * 3600;
/// Changes are small, and may be corrections.
const SHARED_FRESH_SECONDS: i64 = 50 * 60;

impl Libraries {
    pub async fn subscriptions(&self) -> Result<Vec<Subscription>> {
        Ok(self.ports.store.get::<Subscriptions>(Shelf::Settings, KEY).await?.unwrap_or_default().list)
    }

    async fn change(&self, change: impl FnOnce(&mut Vec<Subscription>)) -> Result<()> {
        let mut list = self.subscriptions().await?;
        change(&mut list);
        self.ports.store.put(Shelf::Settings, KEY, &Subscriptions { format: messages::FORMAT, list }).await
    }

    async fn fetch(&self, url: &str, since: Moment) -> Result<Imported> {
        let bytes = clients::http::download(&*self.ports.http, url, MAX_IMPORT_BYTES).await?;
        let text = table::decode(url, &bytes).map_err(|error| Failure::input(error.to_string()))?;
        let _turn = self.turn_of(url, since).await?;
        // It takes the place of one that was restored without its token.
        let bare = address_without_key(url);
        if bare != url
            && self.subscriptions().await?.iter().any(|known| known.url == bare && known.needs_token())
        {
            self.drop_subscription(Some(&bare)).await?;
        }
        self.catalog.import(url, &text, true).await
    }

    /// Gives the address to keep. One that only looks like a server's library is read as a file.
    async fn read_address(&self, url: &str, since: Moment) -> Result<(String, Imported)> {
        let Some(shared) = library_address(url) else {
            return Ok((url.into(), self.fetch(url, since).await?));
        };
        match self.follow(&shared, since).await {
            Ok(imported) => Ok((shared, imported)),
            Err(failure) if shared == url => Err(failure),
            Err(failure) => Ok((url.into(), self.fetch(url, since).await.map_err(|_| failure)?)),
        }
    }

    /// Also reads a known one again.
    pub async fn subscribe(&self, url: &str) -> Result<Imported> {
        self.read_since(url.trim(), self.moment()).await
    }

    async fn read_since(&self, url: &str, since: Moment) -> Result<Imported> {
        let known = self.subscriptions().await?;
        if known.iter().filter(|other| other.url != url).count() >= MAX_SUBSCRIPTIONS {
            return Err(Failure::input(format!(
                "The limit is {MAX_SUBSCRIPTIONS} subscriptions. End one first."
            )));
        }
        let (url, imported) = self.read_address(url, since).await?;
        let _turn = self.turn_of(&url, since).await?;
        let fresh = Subscription {
            url: url.clone(),
            fetched: self.ports.now(),
            problem: imported.problems.first().cloned(),
        };
        self.change(|list| match list.iter_mut().find(|other| other.url == url) {
            Some(old) => *old = fresh,
            None => list.push(fresh),
        })
        .await?;
        Ok(imported)
    }

    /// Takes in those of an export, without fetching them. It asks for the tokens that they lack.
    pub async fn restore(&self, mut more: Vec<Subscription>) -> Result<Vec<String>> {
        let (_turn, mut wanted) = (self.changing.lock().await, Vec::new());
        self.change(|list| {
            let same = |first: &str, second: &str| address_without_key(first) == address_without_key(second);
            more.retain(|new| !list.iter().any(|known| same(&known.url, &new.url)));
            let hosts =
                more.iter().filter(|new| new.needs_token()).flat_map(|new| check::evidence::host(&new.url));
            wanted.extend(hosts.map(|host| messages::t!("data_needs_token", host = host)));
            list.extend(more);
            list.truncate(MAX_SUBSCRIPTIONS);
        })
        .await?;
        Ok(wanted)
    }

    /// Ends a subscription and drops its entries. `None` ends all.
    pub async fn unsubscribe(&self, url: Option<&str>) -> Result<()> {
        let _turn = self.end_reading(url).await;
        self.drop_subscription(url).await
    }

    async fn drop_subscription(&self, url: Option<&str>) -> Result<()> {
        self.stop_following(url).await?;
        self.change(|list| list.retain(|known| url.is_some_and(|url| url != known.url))).await?;
        self.catalog.remove(|entry| Some(&*entry.source) == url).await
    }

    /// A library that cannot be read keeps its entries, and says why.
    pub async fn refresh(&self) -> Result<()> {
        let due = |known: &Subscription| {
            let fresh =
                if known.url.ends_with(commons::wire::PATH) { SHARED_FRESH_SECONDS } else { FRESH_SECONDS };
            self.ports.now().duration_since(known.fetched).as_secs() > fresh
        };
        let since = self.moment();
        for Subscription { url, .. } in self.subscriptions().await?.into_iter().filter(due) {
            if self.turn_of(&url, since).await.is_ok()
                && let Err(failure) = self.read_since(&url, since).await
                && let Ok(_turn) = self.turn_of(&url, since).await
            {
                let note = |known: &mut Subscription| known.problem = Some(failure.message.clone());
                self.change(|list| list.iter_mut().filter(|known| known.url == url).for_each(note)).await?;
            }
        }
        Ok(())
    }
}
