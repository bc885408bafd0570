//! The one queue for the models on the device.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use futures::channel::oneshot;

/// The most urgent first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Priority {
    Asked,
    Feed,
    Import,
}

#[derive(Default)]
pub struct Queue {
    is_taken: Cell<bool>,
    arrivals: Cell<u64>,
    waiting: RefCell<BTreeMap<(Priority, u64), oneshot::Sender<Turn>>>,
}

/// Dropping it passes it on.
pub struct Turn(Rc<Queue>);

impl Queue {
    /// Dropping the future gives up its place, which is how work that nobody wants is cancelled.
    pub async fn turn(self: &Rc<Self>, priority: Priority) -> Option<Turn> {
        if !self.is_taken.replace(true) {
            return Some(Turn(self.clone()));
        }
        let (sender, receiver) = oneshot::channel();
        self.arrivals.update(|count| count + 1);
        self.waiting.borrow_mut().insert((priority, self.arrivals.get()), sender);
        receiver.await.ok()
    }

    pub fn has_more_urgent_than(&self, priority: Priority) -> bool {
        self.waiting.borrow().keys().next().is_some_and(|(first, _)| *first < priority)
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        self.0.waiting.borrow_mut().retain(|_, sender| !sender.is_canceled());
        let next = self.0.waiting.borrow_mut().pop_first();
        match next {
            Some((_, sender)) => drop(sender.send(Self(self.0.clone()))),
            None => self.0.is_taken.set(false),
        }
    }
}
