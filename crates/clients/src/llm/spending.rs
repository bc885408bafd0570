//! The reader's daily cap.

use std::cell::Cell;

use check::services::Usage;
use check::{Cause, Result, told};
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Cap {
    pub tokens: Option<u64>,
    /// US dollars. It binds only where the cost is known.
    pub cost: Option<f64>,
}

/// What was spent on one day, in UTC.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Ledger {
    pub day: Date,
    pub spent: Usage,
}

/// Shared by all of a reader's models. The shell stores its ledger.
#[derive(Debug, Default)]
pub struct Meter {
    pub cap: Cell<Cap>,
    pub ledger: Cell<Ledger>,
}

impl Meter {
    pub fn today(&self, now: Timestamp) -> Ledger {
        let day = now.to_zoned(TimeZone::UTC).date();
        Some(self.ledger.get())
            .filter(|ledger| ledger.day == day)
            .unwrap_or(Ledger { day, ..Ledger::default() })
    }

    pub(super) fn allow(&self, now: Timestamp) -> Result<()> {
        let (cap, spent) = (self.cap.get(), self.today(now).spent);
        let reached = match cap {
            Cap { tokens: Some(tokens), .. } if spent.tokens() >= tokens => format!("{tokens} tokens"),
            Cap { cost: Some(cost), .. } if spent.cost.is_some_and(|spent| spent >= cost) => {
                format!("${cost:.2}")
            }
            _ => return Ok(()),
        };
        Err(told!("told_your_daily_cap_of_is", cap = reached).fail(Cause::Cap))
    }

    pub(super) fn record(&self, now: Timestamp, usage: Usage) {
        let mut ledger = self.today(now);
        ledger.spent += usage;
        self.ledger.set(ledger);
    }
}
