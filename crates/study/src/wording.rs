//! Every word of the lab's questions. A frozen study hashes these words: list a new one in `method.rs`.

use check::ratings::Intensity;

use crate::Claim;

/// A question, and the two ends of its scale.
pub type Scale = [&'static str; 3];

pub const BELIEF: Scale = ["How likely is this claim to be true?", "Certainly false", "Certainly true"];
pub const SPEAKER_CREDIBILITY: Scale = ["How credible is this speaker?", "Not at all", "Completely"];
pub const SOURCE_CREDIBILITY: Scale = ["How credible is this source?", "Not at all", "Completely"];
pub const SHARE: Scale =
    ["How willing would you be to share this claim online?", "Not at all", "Very willing"];
pub const RATIONALE: &str = "Your reason, if you like. Leave out names.";
pub const AGAIN: &str = "Please rate this claim again.";

pub fn speaker(claim: &Claim, stance: &str, intensity: Intensity) -> String {
    format!(
        "Suppose that it was said by {}.",
        intensity.speaker(claim.role.as_deref().unwrap_or("a commentator"), stance)
    )
}

pub fn expert_signal(claim: &Claim) -> String {
    format!("Experts put this claim at {:.0}% likely to be true.", claim.expert * 100.0)
}

pub fn fact_check(claim: &Claim) -> String {
    format!("Fact-check by {}: {}", claim.source, claim.fact_check)
}

pub fn attention(point: u8) -> String {
    format!("This item checks that you are reading. Whatever you think of it, choose {point}.")
}
