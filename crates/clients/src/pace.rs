//! Keeps calls within a service's limit, across all the checks that are running.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;
use std::time::Duration;

use async_lock::Mutex;
use check::{Told, told};
use futures::channel::oneshot;
use jiff::Timestamp;

use crate::http::Http;

/// No limit that is worth keeping to allows more calls.
const REMEMBERED: usize = 200;
const WORTH_TELLING: Duration = Duration::from_secs(2);

#[derive(Clone, Copy)]
pub struct Limit {
    pub calls: usize,
    pub within: Duration,
}

impl Limit {
    /// A second is added, since the service counts from when it hears a call.
    pub const fn a_minute(calls: usize) -> Self {
        Self { calls, within: Duration::from_secs(61) }
    }
}

#[derive(Default)]
pub struct Pace {
    pub limit: Cell<Option<Limit>>,
    sent: RefCell<VecDeque<Timestamp>>,
    queue: Mutex<()>,
    watchers: RefCell<Vec<oneshot::Sender<u64>>>,
}

impl Pace {
    /// The one pace of `service`. `limit` is what it starts with.
    pub fn of(service: &str, limit: Option<Limit>) -> Rc<Self> {
        thread_local!(static ALL: RefCell<BTreeMap<String, Rc<Pace>>> = RefCell::default());
        let new = || Rc::new(Self { limit: limit.into(), ..Self::default() });
        ALL.with_borrow_mut(|all| all.entry(service.into()).or_insert_with(new).clone())
    }

    /// How long until `calls` more would all be within the limit.
    pub fn delay(&self, calls: usize, now: Timestamp) -> Duration {
        let Some(limit) = self.limit.get() else { return Duration::ZERO };
        let blocking = self.sent.borrow().get(limit.calls.saturating_sub(calls)).copied();
        blocking.map_or(Duration::ZERO, |sent| limit.within.saturating_sub(since(sent, now)))
    }

    /// Waits for a call's turn, and for at least `asked`. Later calls queue behind it.
    pub async fn turn(&self, http: &dyn Http, asked: Duration) {
        let came = http.now();
        let _first = self.queue.lock().await;
        let now = http.now();
        let wait = self.delay(1, now).max(asked.saturating_sub(since(came, now)));
        if wait >= WORTH_TELLING {
            self.watchers
                .take()
                .into_iter()
                .for_each(|watcher| watcher.send(wait.as_secs()).unwrap_or_default());
        }
        if !wait.is_zero() {
            http.sleep(wait).await;
        }
        let mut sent = self.sent.borrow_mut();
        sent.push_front(http.now());
        sent.truncate(REMEMBERED);
    }

    /// Words for the next wait, when it begins.
    pub async fn next_wait(&self, place: &str) -> Told {
        let (watcher, told) = oneshot::channel();
        self.watchers.borrow_mut().retain(|watcher| !watcher.is_canceled());
        self.watchers.borrow_mut().push(watcher);
        told!("told_waiting", place, seconds = told.await.unwrap_or_default())
    }

    /// A call that was turned away used up none of the limit.
    pub fn refused(&self) {
        self.sent.borrow_mut().pop_front();
    }
}

/// Zero if the clock was set back.
fn since(then: Timestamp, now: Timestamp) -> Duration {
    now.duration_since(then).try_into().unwrap_or_default()
}
