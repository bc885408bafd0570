//! Adds up participants' tallies.

use crate::tally::{Layout, Sum, Tally, slot};

/// The sums of a sample of participants.
pub struct Totals<'a> {
    pub layout: &'a Layout<'a>,
    slots: Vec<[f64; 2]>,
}

impl<'a> Totals<'a> {
    /// Each tally comes with the number of times that it was drawn.
    pub fn of<'t>(layout: &'a Layout<'a>, drawn: impl IntoIterator<Item = (&'t Tally, f64)>) -> Self {
        let mut slots = vec![[0.0; 2]; layout.slots()];
        for (tally, times) in drawn.into_iter().filter(|(_, times)| *times > 0.0) {
            let weight = tally.weight * times;
            for entry in &tally.entries {
                let total = &mut slots[entry.slot as usize];
                total[0] += weight * entry.sum;
                total[1] += weight * f64::from(entry.count);
            }
        }
        Self { layout, slots }
    }

    /// The mean over these slots together.
    pub fn pooled(&self, slots: impl IntoIterator<Item = usize>) -> Option<f64> {
        let add =
            |[sum, count]: [f64; 2], slot: usize| [sum + self.slots[slot][0], count + self.slots[slot][1]];
        let [sum, count] = slots.into_iter().fold([0.0; 2], add);
        (count > 0.0).then(|| sum / count)
    }

    pub fn mean(&self, stage: usize, sum: Sum) -> Option<f64> {
        self.pooled([slot(stage, sum)])
    }
}
