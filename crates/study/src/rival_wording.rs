//! Every word of the rival methods and of the second task. Only a study that uses one hashes them.

use crate::Claim;

pub const PERCEIVED_CONSENSUS: &str =
    "What percentage of the experts on this subject think that this claim is true? Guess, from 0 to 100.";
pub const TRUTH_SERUM: &str = "Your answers on this page get a truth score. It is designed so that you can expect to score highest by saying what you really think, even if most people disagree, and by guessing the others' answers well.";
pub const ENDORSEMENT: [&str; 3] = ["If you must choose, is this claim true or false?", "True", "False"];
pub const PREDICTION: &str =
    "What percentage of the other participants will choose “True”? Guess, from 0 to 100.";
pub const MEMORISE: &str =
    "Keep these digits in mind while you answer the next page. Do not write them down.";
pub const RECALL: &str =
    "Type the digits that you were keeping in mind. Leave this empty if you have forgotten them.";

pub fn consensus(claim: &Claim) -> String {
    let (share, experts) = (claim.consensus.unwrap_or(0.5), &claim.experts);
    let (share, view) = if share >= 0.5 { (share, "true") } else { (1.0 - share, "false") };
    format!("{:.0}% of {experts} have concluded that this claim is {view}.", share * 100.0)
}
