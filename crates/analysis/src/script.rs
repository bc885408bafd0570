//! The R script that works out a study's primary outcome again, from the exported files alone.

use serde_json::json;
use study::Study;

use crate::options::{Options, arm_seed};

pub const NAME: &str = "analysis.R";

/// R reads a string as JSON writes it.
fn vector<'a>(texts: impl IntoIterator<Item = &'a String>) -> String {
    format!("c({})", texts.into_iter().map(|text| json!(text).to_string()).collect::<Vec<_>>().join(", "))
}

pub fn r(study: &Study) -> String {
    let options = Options::of(study);
    let mut arms: Vec<_> = study.arms.iter().map(|arm| &arm.id).collect();
    arms.sort_by_key(|arm| (**arm != study.control, arm.to_lowercase()));
    let seeds: Vec<_> = arms.iter().map(|arm| format!("{:016x}", arm_seed(options.seed, arm))).collect();
    let plan = format!(
        "primary <- {}\narms <- {}\nseeds <- {}\ncamps <- {}\nstrata <- {}\nwaves <- {}\nresamples <- {}",
        json!(options.primary),
        vector(arms),
        vector(&seeds),
        vector(options.camps.iter().flatten()),
        vector(&study.strata),
        vector(&options.waves),
        options.resamples
    );
    include_str!("analysis.R").replace("# PLAN", &plan)
}
