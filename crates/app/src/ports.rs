//! The world, as the services see it.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use check::relation::Guard;
use check::services::{Embedder, Entailer};
pub use clients::http::Http;
use clients::llm::Chat;
use futures::future::LocalBoxFuture;
use jiff::Timestamp;

pub use crate::store::Store;

pub trait Clock {
    fn now(&self) -> Timestamp;
    fn sleep(&self, time: Duration) -> LocalBoxFuture<'static, ()>;
}

pub trait Browser {
    /// Opens `app.html` at this route.
    fn open_app(&self, route: &str);
    /// Keeps the engine alive while it has work.
    fn set_busy(&self, busy: bool);
    /// Has every open tab ask again for its badges and the settings.
    fn announce_change(&self);
    fn language(&self) -> String;
    /// Good enough for a secret.
    fn fill_random(&self, bytes: &mut [u8]);
    fn spawn(&self, work: LocalBoxFuture<'static, ()>);
    fn built_in_model(&self) -> Box<dyn Chat>;
}

/// The page that a content script speaks for.
pub(crate) struct Visitor {
    pub url: String,
    pub allowed: bool,
    pub incognito: bool,
}

#[derive(Clone)]
pub struct Ports {
    pub(crate) store: Rc<dyn Store>,
    pub(crate) clock: Rc<dyn Clock>,
    pub(crate) http: Rc<dyn Http>,
    pub(crate) browser: Rc<dyn Browser>,
    pub(crate) embedder: Rc<dyn Embedder>,
    pub(crate) entailer: Rc<dyn Entailer>,
    last_id: Rc<Cell<i64>>,
}

impl Ports {
    pub fn new(
        store: Rc<dyn Store>,
        clock: Rc<dyn Clock>,
        http: Rc<dyn Http>,
        browser: Rc<dyn Browser>,
        models: Rc<impl Embedder + Entailer + 'static>,
    ) -> Self {
        Self {
            store,
            clock,
            http,
            browser,
            embedder: models.clone(),
            entailer: models,
            last_id: Rc::default(),
        }
    }

    pub(crate) fn guard(&self) -> Guard<'_> {
        Guard { embedder: &*self.embedder, entailer: &*self.entailer }
    }

    pub(crate) fn now(&self) -> Timestamp {
        self.clock.now()
    }

    pub(crate) fn today(&self) -> jiff::civil::Date {
        self.now().to_zoned(jiff::tz::TimeZone::UTC).date()
    }

    pub(crate) fn random<const N: usize>(&self) -> [u8; N] {
        let mut bytes = [0; N];
        self.browser.fill_random(&mut bytes);
        bytes
    }

    /// Ids sort by time, and a page cannot guess one.
    pub(crate) fn new_id(&self) -> String {
        self.last_id.update(|last| (last + 1).max(self.now().as_millisecond()));
        format!("{:012x}{:016x}", self.last_id.get(), u64::from_le_bytes(self.random()))
    }

    pub(crate) fn spawn(&self, work: impl Future<Output = ()> + 'static) {
        self.browser.spawn(Box::pin(work));
    }
}
