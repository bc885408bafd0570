//! Affective bias: a change of tone in a camp's reasons when only the speaker changed.

use crate::ratings::{Framing, Rationale};
pub use crate::text::vader::sentiment;

const DEVIATIONS: f64 = 1.5;
/// When every rationale has much the same tone, a trifle would be many deviations.
const MIN_DEVIATION: f64 = 0.1;

/// Marks the rationales whose tone is far from the same camp's on the unattributed claim.
pub fn flag(rationales: &mut [Rationale]) {
    let scores: Vec<_> = rationales.iter().map(|rationale| rationale.sentiment).collect();
    let deviation = acrd::pooled_deviation(&[scores]).unwrap_or(0.0).max(MIN_DEVIATION);
    let plain = [0, 1].map(|camp| {
        rationales.iter().find(|r| r.camp == camp && r.framing == Framing::Unattributed).map(|r| r.sentiment)
    });
    for rationale in rationales {
        let plain = plain[usize::from(rationale.camp % 2)];
        rationale.affective =
            plain.is_some_and(|plain| (rationale.sentiment - plain).abs() > DEVIATIONS * deviation);
    }
}
