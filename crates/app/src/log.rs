//! The interaction log.

use std::rc::Rc;

use check::Result;
use messages::log::{Happening, LogEntry};

use crate::Ports;
use crate::preferences::Preferences;
use crate::store::Shelf;

pub struct Log {
    ports: Ports,
    preferences: Rc<Preferences>,
}

impl Log {
    pub fn new(ports: &Ports, preferences: &Rc<Preferences>) -> Self {
        Self { ports: ports.clone(), preferences: preferences.clone() }
    }

    /// Records an event, if the reader has turned the log on.
    pub async fn note(&self, check: &str, page: Option<&str>, happening: Happening) -> Result<()> {
        if !self.preferences.toolkit().is_ok_and(|toolkit| toolkit.settings.log) {
            return Ok(());
        }
        let site = page.and_then(check::evidence::host);
        let entry = LogEntry {
            format: messages::FORMAT,
            id: self.ports.new_id(),
            at: self.ports.now(),
            check: check.into(),
            site,
            happening,
        };
        self.ports.store.put(Shelf::Log, &entry.id, &entry).await
    }
}
