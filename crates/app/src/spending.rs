//! The day's spending, in memory and where a shell keeps it.

use std::rc::Rc;

use async_trait::async_trait;
use check::Result;
use clients::llm::{Ledger, Meter};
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
}

pub struct Spending {
    pub meter: Rc<Meter>,
    book: Box<dyn Book>,
}

impl Spending {
    pub async fn open(book: Box<dyn Book>) -> Rc<Self> {
        let meter = Rc::new(Meter::default());
        let read = |text: Option<&str>| {
            let stored = text.and_then(|text| messages::read_stored::<Stored>(text).ok());
            meter.ledger.set(stored.map(|stored| stored.ledger).unwrap_or_default());
            Ok(None)
        };
        let _ = book.revise(&read).await;
        Rc::new(Self { meter, book })
    }

    pub async fn save(&self) -> Result<()> {
        let stored = Stored { format: messages::FORMAT, ledger: self.meter.ledger.get() };
        self.book.revise(&|_| Ok(serde_json::to_string(&stored).ok())).await
    }
}
