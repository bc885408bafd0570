//! A small real check, which shows whether a model is fit for whole ones.

use jiff::Timestamp;

use crate::profile::Profile;
use crate::ruling::Verdict;
use crate::services::{Flow, Llm, Services};
use crate::{Cause, Options, Report, Request, Result, Scope, Supplied, Told, told};

const CLAIM: &str = "Ice is colder than steam.";
const SOURCE: &str = "Water freezes to ice at 0 degrees Celsius, and boils to steam at 100 degrees Celsius.";

#[non_exhaustive]
pub struct Trial {
    /// That it answered, and how fast.
    pub said: Told,
    /// What it lacks, each with its cure.
    pub lacks: Vec<Told>,
}

/// A verdict on evidence, an argument and two ratings: each kind of call that a check makes, and
/// few enough to leave a free tier its day.
pub async fn trial(llm: &dyn Llm, profiles: &[Profile], now: Timestamp) -> Result<Trial> {
    let request = Request {
        supplied: vec![Supplied { text: Some(SOURCE.into()), ..Supplied::default() }],
        options: Options { scope: Scope::SingleAgent, ..Options::default() },
        ..Request::new(CLAIM)
    };
    let services = Services { llms: vec![llm], profiles: profiles.to_vec(), ..Services::default() };
    let report = crate::run(Report::new(request, now), &services, &|_, _| ()).await;
    let failure = report.failure().cloned();
    let opinion = report
        .single_agent
        .ok_or_else(|| failure.unwrap_or_else(|| told!("told_no_probabilities").fail(Cause::Unreadable)))?;
    let mut usage = report.usage;
    let argue =
        format!("Source: {SOURCE}\nClaim: {CLAIM}\nIn one short sentence, argue that the claim is true.");
    let watch =
        |text: &str| if crate::text::words::sentences(text).len() > 1 { Flow::Enough } else { Flow::More };
    usage += llm.write(&argue, 200, &watch).await?.usage;
    let rate = |who| {
        (format!("Claim: {CLAIM}\nYou are {who}. Do you believe it? Answer yes or no."), &["yes", "no"][..])
    };
    llm.choose_all(&["a cook", "a skater"].map(rate)).await?.iter().for_each(|choice| usage += choice.usage);

    let lacks = [
        (opinion.verdict() != Verdict::True).then(|| told!("told_lacks_sense")),
        opinion.stated.then(|| told!("told_lacks_probabilities")),
        (!opinion.calibrated).then(|| told!("told_lacks_calibration")),
    ];
    let seconds = format!("{:.1}", usage.milliseconds as f64 / 1000.0);
    Ok(Trial {
        said: told!("told_trial", quoted = llm.model(), count = usage.calls, seconds),
        lacks: lacks.into_iter().flatten().chain(llm.shortcomings()).collect(),
    })
}
