//! Dates as spreadsheets write them.

use jiff::Span;
use jiff::civil::{Date, date};

/// What a column as a whole shows of whether 03/04/2026 has the day first.
#[derive(Clone, Copy)]
pub struct DateOrder([Option<&'static str>; 2]);

impl Default for DateOrder {
    fn default() -> Self {
        Self([Some("%d/%m/%Y"), Some("%m/%d/%Y")])
    }
}

fn slashed(form: &str, text: &str) -> Option<Date> {
    Date::strptime(form, text.trim()).ok().filter(|date| date.year() >= 1000)
}

/// A count of days, perhaps with a time of day. Only five digits are taken, so a year is never one.
fn serial(text: &str) -> Option<Date> {
    let days: f64 =
        text.trim().replace(',', ".").parse().ok().filter(|days| (10_000.0..100_000.0).contains(days))?;
    date(1899, 12, 30).checked_add(Span::new().days(days as i64)).ok()
}

impl DateOrder {
    pub fn note(&mut self, text: &str) {
        self.0 = self.0.map(|form| form.filter(|form| !text.contains('/') || slashed(form, text).is_some()));
    }

    /// A serial date, or one with slashes in the only order that fits the column.
    pub fn read(self, text: &str) -> Option<Date> {
        serial(text).or_else(|| slashed(self.0[0].xor(self.0[1])?, text))
    }
}
