//! The resilience profile: what the ratings come to, in words.

use crate::profile::Profile;
use crate::rater::{Divide, Origin};
use crate::ratings::{Framing, Insight, Probe, ProbeKind, Setup};
use crate::robustness::{CampWords, Robustness, SignalSource, WIDE};
use crate::{Report, Told, told};

/// "Said by a speaker of the Left", and the like.
pub fn framing_title(setup: &Setup, framing: Framing) -> String {
    let name = |camp: u8| &setup.pair.camps[usize::from(camp % 2)].name;
    match framing {
        Framing::Unattributed => "With no speaker".to_owned(),
        Framing::Speaker(camp) => format!("Said by a speaker from “{}”", name(camp)),
        Framing::Denial(camp) => format!("Denied by a speaker from “{}”", name(camp)),
    }
}

fn when(setup: &Setup, framing: Framing) -> String {
    let title = framing_title(setup, framing);
    let mut letters = title.chars();
    format!("when it is {}{}", letters.next().unwrap_or_default().to_lowercase(), letters.as_str())
}

/// One sentence: robust under every attribution, or fragile under which, for which camp.
pub fn sentence(setup: &Setup, robustness: &Robustness) -> String {
    let name = |camp: usize| &setup.pair.camps[camp].name;
    if let Some(measure) =
        robustness.measure.as_ref().filter(|_| robustness.words != CampWords::DependsOnSpeaker)
    {
        let [more, less] =
            [robustness.home % 2, 1 - robustness.home % 2].map(|camp| name(camp.into()).as_str());
        let told = match measure.divide {
            Divide::NoStake => told!("told_no_stake", more, less),
            Divide::Divisive => told!("told_divisive_before", more, less),
            Divide::Leaning => told!("told_leaning_before", more, less),
            Divide::Close => told!("told_close_before", more, less),
            Divide::Unclear => told!("told_unclear_before", more, less),
        };
        return told.to_string();
    }
    let backfire =
        robustness.framings.iter().find_map(|s| Some((s.framing, s.backfire.iter().position(|b| *b)?)));
    let backfire = backfire.map_or_else(String::new, |(framing, camp)| {
        format!("; the verdict backfires with “{}” {}", name(camp), when(setup, framing))
    });
    let widest = robustness.framings.iter().map(|s| (s.framing, s.observed[0] - s.observed[1]));
    let widest = widest.max_by(|a, b| a.1.abs().total_cmp(&b.1.abs())).filter(|(_, gap)| gap.abs() > WIDE);
    let main = if let Some(camp) = robustness.swayed.iter().position(|swayed| *swayed) {
        let effect = robustness.speaker_effect[camp];
        let worse = Framing::Speaker(if effect > 0.0 { 1 - robustness.home % 2 } else { robustness.home });
        format!(
            "Fragile: “{}” believes it {:.0} points less {}",
            name(camp),
            effect.abs() * 100.0,
            when(setup, worse)
        )
    } else if let Some((framing, gap)) = widest {
        let (camp, points) = (name(usize::from(gap > 0.0)), gap.abs() * 100.0);
        format!(
            "Fragile: even after the verdict, “{camp}” stays {points:.0} points behind {}",
            when(setup, framing)
        )
    } else if !backfire.is_empty() {
        "The camps stay close whoever says it".to_owned()
    } else if (robustness.baseline[0] - robustness.baseline[1]).abs() > WIDE {
        "The camps start apart, and come together after the verdict whoever says it".to_owned()
    } else {
        "It does not divide these camps, and they judge it alike whoever says it".to_owned()
    };
    format!("{main}{backfire}.")
}

/// Which of a quick check's numbers were made for this claim.
pub fn origin_words(origin: Origin) -> Told {
    let start = match origin {
        Origin::People => told!("told_origin_people"),
        Origin::Fitted => told!("told_origin_fitted"),
        Origin::Unfitted => told!("told_origin_unfitted"),
        Origin::Untested => told!("told_origin_untested"),
    };
    told!("told_movement_is_typical", start)
}

/// A wording of the same claim that holds across the camps better than the original.
pub fn sturdier_wording(insight: &Insight) -> Option<&Probe> {
    let floor = |probe: &Probe| probe.values[0].min(probe.values[1]);
    let original = insight.probes.iter().find(|probe| probe.kind == ProbeKind::Original)?;
    let better = |probe: &&Probe| {
        probe.kind == ProbeKind::Recast && floor(probe) > floor(original) + 0.05 && probe.cri >= original.cri
    };
    insight.probes.iter().find(better)
}

/// Whether a change of strength takes a camp from believing the claim to doubting it.
pub fn breaks(insight: &Insight, probe: &Probe) -> bool {
    let original = insight.probes.iter().find(|probe| probe.kind == ProbeKind::Original);
    let falls =
        |original: &Probe| (0..2).any(|camp| original.values[camp] > 0.5 && probe.values[camp] <= 0.5);
    probe.kind == ProbeKind::Strength && original.is_some_and(falls)
}

/// A place's name picks its country's camps, and makes no claim political.
fn without_places(claim: &str) -> String {
    const PLACES: [&str; 12] = [
        "berlin",
        "brazil",
        "britain",
        "british",
        "brussels",
        "delhi",
        "france",
        "french",
        "german",
        "india",
        "uk",
        "westminster",
    ];
    let mut words = crate::text::words::words(claim);
    words.retain(|word| !PLACES.iter().any(|place| word.starts_with(place)));
    words.join(" ")
}

/// A politically sensitive claim that no person has looked at.
pub fn is_unreviewed(report: &Report) -> bool {
    let (Some(setup), Some(robustness)) = (&report.setup, &report.robustness) else {
        return false;
    };
    let divides = (robustness.baseline[0] - robustness.baseline[1]).abs() > WIDE / 2.0;
    let sensitive =
        divides || setup.wordings.first().is_some_and(|claim| setup.pair.fit(&without_places(claim)) > 0);
    sensitive && robustness.d_source == SignalSource::Judge && robustness.human_ratings == 0
}

/// How well the model's camps are known to follow real people.
pub fn tracking_words(profile: Option<&Profile>, pair: &str) -> String {
    let sets = profile.map_or(&[][..], |profile| &profile.tracking);
    if sets.is_empty() {
        return "How well this model tracks real people: not measured.".to_owned();
    }
    let figures: Vec<_> =
        sets.iter().map(|set| format!("r = {:.2} on {} {}", set.r, set.claims, set.set)).collect();
    let others = if pair == crate::camps::DEFAULT_PAIR { "" } else { " This pair: not measured." };
    format!(
        "This model's left-right gap tracks real people's at {} (1 is perfect).{others}",
        figures.join(" and ")
    )
}

/// How even-handed the model's Judge is known to be.
pub fn mirror_words(profile: Option<&Profile>) -> String {
    match profile.and_then(|profile| profile.mirror) {
        Some(mirror) => format!(
            "Bias audit: this model gave mirrored left and right claims the same verdict in {} of {} pairs.",
            mirror.same, mirror.pairs
        ),
        None => "Bias audit of this model: not measured.".to_owned(),
    }
}
