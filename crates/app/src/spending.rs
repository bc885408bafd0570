//! The day's spending, in memory and where a shell keeps it. Under a cap, no call is made that cannot be counted.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use async_trait::async_trait;
use check::services::Usage;
use check::{Cause, Failure, Result};
use clients::http::{Http, Request, Response};
use clients::llm::{Cap, Ledger, Meter};
use jiff::Timestamp;
use messages::t;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
struct Stored {
    format: u32,
    #[serde(flatten)]
    ledger: Ledger,
}

/// Gives the text to keep in place of the stored one, if that is to change.
pub type Revision<'a> = &'a dyn Fn(Option<&str>) -> Result<Option<String>>;

/// Where the ledger is kept.
#[async_trait(?Send)]
pub trait Book {
    /// Nobody else writes between the reading and the writing.
    async fn revise(&self, revision: Revision<'_>) -> Result<()>;
    /// How the reader mends a damaged one.
    fn cure(&self) -> String;
}

pub struct Spending {
    pub meter: Rc<Meter>,
    /// The part of the meter's ledger that is in the book.
    counted: Cell<Ledger>,
    book: Box<dyn Book>,
}

pub(crate) fn read(text: &str) -> Option<Ledger> {
    let is_whole = ["\"day\"", "\"spent\""].iter().all(|field| text.contains(field));
    messages::read_stored::<Stored>(text).ok().filter(|_| is_whole).map(|stored| stored.ledger)
}

fn beyond(all: Usage, part: Usage) -> Usage {
    Usage {
        calls: all.calls.saturating_sub(part.calls),
        tokens_in: all.tokens_in.saturating_sub(part.tokens_in),
        tokens_out: all.tokens_out.saturating_sub(part.tokens_out),
        milliseconds: all.milliseconds.saturating_sub(part.milliseconds),
        cost: all.cost.map(|cost| cost - part.cost.unwrap_or(0.0)),
        ..all
    }
}

impl Spending {
    pub async fn open(book: Box<dyn Book>) -> Rc<Self> {
        let counted = Cell::default();
        let note = |text: Option<&str>| {
            counted.set(text.and_then(read).unwrap_or_default());
            Ok(None)
        };
        // If it fails, so will the first call that needs it.
        let _ = book.revise(&note).await;
        Rc::new(Self { meter: Rc::new(Meter { ledger: counted.clone(), ..Meter::default() }), counted, book })
    }

    fn is_capped(&self) -> bool {
        self.meter.cap.get() != Cap::default()
    }

    /// Adds to the book what it lacks, and takes in what others have spent.
    pub async fn save(&self, now: Timestamp) -> Result<()> {
        let written = Cell::new(Ledger::default());
        let add = |text: Option<&str>| {
            let stored = match text.map(read) {
                Some(None) if self.is_capped() => {
                    return Err(Failure::new(
                        Cause::Cap,
                        t!("data_spending_damaged", cure = self.book.cure()),
                    ));
                }
                Some(stored) => stored.unwrap_or(self.counted.get()),
                None => Ledger::default(),
            };
            let own = self.meter.today(now);
            let today = |ledger: Ledger| if ledger.day == own.day { ledger.spent } else { Usage::default() };
            let mut ledger = Ledger { spent: today(stored), ..own };
            ledger.spent += beyond(own.spent, today(self.counted.replace(stored)));
            self.meter.ledger.set(ledger);
            written.set(ledger);
            Ok(serde_json::to_string(&Stored { format: messages::FORMAT, ledger }).ok())
        };
        self.book.revise(&add).await.map(|()| self.counted.set(written.get()))
    }

    pub(crate) fn forget(&self) {
        self.meter.ledger.take();
        self.counted.take();
    }
}

/// A model's way out, which under a cap settles the book before each call.
pub(crate) struct Counted(pub Rc<dyn Http>, pub Rc<Spending>);

#[async_trait(?Send)]
impl Http for Counted {
    async fn send(&self, request: Request) -> Result<Response> {
        if self.1.is_capped() {
            self.1.save(self.now()).await.map_err(|failure| match failure.cause {
                Cause::Cap => failure,
                _ => Failure::new(
                    Cause::Cap,
                    t!("data_spending_unsaved", why = failure.message.trim_end_matches('.')),
                ),
            })?;
        }
        self.0.send(request).await
    }

    async fn sleep(&self, time: Duration) {
        self.0.sleep(time).await;
    }

    fn now(&self) -> Timestamp {
        self.0.now()
    }
}
