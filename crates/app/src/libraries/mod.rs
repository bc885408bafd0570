//! The reader's library, and the files and servers that feed it.

mod catalog;
mod sharing;
pub mod subscriptions;

use std::rc::Rc;

use async_lock::Mutex;
pub use catalog::Catalog;

use crate::Ports;
use crate::store::Shelf;

pub struct Libraries {
    ports: Ports,
    pub catalog: Rc<Catalog>,
    /// Held from reading the servers or the sightings until they are written back.
    writing: Mutex<()>,
    /// An older delta must not be applied over a newer one.
    following: Mutex<()>,
}

impl Libraries {
    pub fn new(ports: &Ports) -> Self {
        let catalog = Rc::new(Catalog::new(ports, Shelf::Library));
        Self { ports: ports.clone(), catalog, writing: Mutex::new(()), following: Mutex::new(()) }
    }
}
