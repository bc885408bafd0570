//! A report as a JSON line, and as text.

use check::badge::Badge;
use check::profile::Profile;
use check::ratings::Framing;
use check::robustness::{SignalSource, Table};
use check::text::quotes::Quote;
use check::{Report, Status, resilience};
use serde_json::{Value, json};

pub fn baselines(report: &Report) -> Vec<(&check::camps::Camp, f64)> {
    let rated = report.setup.as_ref().and_then(|setup| {
        let table = Table { setup, ratings: &report.ratings, humans: &report.request.human_ratings };
        Some(setup.pair.camps.iter().zip(table.mean(Framing::Unattributed, false).ok()?))
    });
    rated.into_iter().flatten().collect()
}

/// What decides the verdict or, before there is one, the reading.
fn deciding(report: &Report) -> Vec<Quote> {
    match (&report.ruling, report.reading()) {
        (None, Some(reading)) => reading.shown().iter().flat_map(|found| found.quotes.clone()).collect(),
        _ => report.deciding(),
    }
}

fn sources(report: &Report) -> Vec<Value> {
    let deciding = deciding(report);
    let source = |(at, passage): (usize, &check::evidence::Passage)| {
        let mut quotes = report.turns.iter().flat_map(|turn| &turn.quotes).chain(&deciding);
        let quoted = quotes.any(|quote| quote.passage == Some(at));
        json!({ "text": passage.text, "title": passage.title, "url": passage.url, "publisher": passage.publisher, "date": passage.date, "quoted": quoted })
    };
    report.passages().iter().enumerate().map(source).collect()
}

fn notices(report: &Report) -> Vec<String> {
    let failures = report.evidence.iter().flat_map(|evidence| &evidence.failures);
    failures
        .map(|failure| format!("{} failed. {}", failure.source, failure.message))
        .chain(report.notices.clone())
        .collect()
}

fn summary(report: &Report, whole: bool) -> Value {
    let mut line = json!({ "format": check::FORMAT, "claim": report.claim_text() });
    if let Status::Failed { stage, failure } = &report.status {
        extend(
            &mut line,
            json!({ "error": failure.message, "cause": failure.cause, "stage": stage, "sources": sources(report) }),
        );
        return line;
    }
    let ruling = report.ruling.as_ref();
    let set_aside = report.claim.as_ref().and_then(|claim| claim.set_aside);
    let camps = baselines(report)
        .into_iter()
        .map(|(camp, baseline)| json!({ "id": camp.id, "name": camp.name, "baseline": baseline }));
    let single = report
        .single_agent
        .as_ref()
        .map(|own| json!({ "verdict": own.verdict(), "confidence": own.confidence() }));
    let fields = json!({
        "verdict": ruling.map(|ruling| ruling.verdict),
        "confidence": ruling.map(|ruling| ruling.confidence),
        "calibrated": ruling.map(|ruling| ruling.calibrated),
        "cri": report.robustness.as_ref().map(|robustness| robustness.cri),
        "cri_interval": report.robustness.as_ref().and_then(|robustness| robustness.cri_interval),
        "measure": report.robustness.as_ref().and_then(|robustness| robustness.measure.as_ref()),
        "badge": Badge::of(report),
        "reason": ruling.map(|ruling| ruling.reason.as_str()).or(set_aside.map(|reason| reason.explanation())),
        "doubt": ruling.and_then(|ruling| ruling.doubt),
        "set_aside": set_aside,
        "pair": report.setup.as_ref().map(|setup| &setup.pair.id),
        "camps": camps.collect::<Vec<_>>(),
        "single_agent": single,
        "sources": sources(report),
        "reading": report.reading().map(|reading| reading.lean).unwrap_or_default(),
        "deciding": deciding(report),
        "debate": report.turns.first().map(|turn| turn.form),
        "notices": notices(report),
        "usage": report.usage,
    });
    extend(&mut line, fields);
    if whole {
        line["report"] = json!(report);
    }
    line
}

pub fn extend(line: &mut Value, more: Value) {
    if let (Some(line), Value::Object(more)) = (line.as_object_mut(), more) {
        line.extend(more);
    }
}

/// A row's one line. A failure on any of its claims fails the row.
pub fn line(id: Value, reports: &[Report], whole: bool) -> Value {
    let mut line = json!({ "id": id });
    if let Some(failed) = reports.iter().find(|report| report.failure().is_some()) {
        extend(&mut line, summary(failed, whole));
    } else if let [first, others @ ..] = reports {
        extend(&mut line, summary(first, whole));
        line["other_claims"] = others.iter().map(|report| summary(report, whole)).collect();
    }
    line
}

/// What decides the verdict or, before there is one, how the sources read.
fn source_lines(report: &Report, lines: &mut Vec<String>) {
    let mut quote = |verb: &str, quotes: &[Quote]| {
        let credited =
            quotes.iter().filter_map(|quote| Some((quote, report.passages().get(quote.passage?)?)));
        lines.extend(credited.map(|(quote, from)| match report.review_of(quote) {
            Some(review) => {
                format!("{} gives the rating “{}” to “{}”", from.credit(), review.rating, review.claim)
            }
            None => format!("{} {verb}: “{}”", from.credit(), quote.text),
        }));
    };
    match (&report.ruling, report.reading()) {
        (Some(ruling), _) => {
            quote("says", &report.deciding());
            quote("disagrees", &report.opposing());
            let is_from_memory = ruling.doubt.is_none() && report.deciding().is_empty();
            lines.extend(
                is_from_memory.then(|| "No source decides this, so it rests on the model's memory.".into()),
            );
        }
        (None, Some(reading)) => {
            for found in reading.shown() {
                quote(
                    if found.supports > found.contradicts { "agrees" } else { "says otherwise" },
                    &found.quotes,
                );
            }
            lines.push(match reading.shown().len() {
                0 if report.passages().is_empty() => "There is no source to read.".into(),
                0 => "Nothing was found that settles it.".into(),
                _ => "That is a reading of the sources, and no verdict.".into(),
            });
        }
        (None, None) => {}
    }
    lines.push(String::new());
}

fn debate_lines(report: &Report, lines: &mut Vec<String>) {
    lines.extend(report.turns.first().map(|turn| format!("{:?} debate", turn.form)));
    for turn in &report.turns {
        lines.push(format!("{}: {}", turn.title(), turn.text));
        lines.extend(turn.quotes.iter().map(|quote| match quote.passage {
            Some(at) => format!("  Quote verified in [{}]: “{}”", at + 1, quote.text),
            None => format!("  Quote NOT in any source: “{}”", quote.text),
        }));
    }
    if let (Some(ruling), Some(single)) = (&report.ruling, &report.single_agent) {
        let judges = ruling.findings.judges.iter().map(|judge| (format!("Judge ({})", judge.model), judge));
        for (who, view) in judges.chain([("Single agent, no debate".to_owned(), single)]) {
            lines.push(format!("{who}: {:.0}% likely true", view.probability_true * 100.0));
        }
        lines.push(ruling.findings.crux.description().into());
    }
    for (at, passage) in report.passages().iter().enumerate() {
        lines.push(format!(
            "[{}] {} {}\n    {}",
            at + 1,
            passage.credit(),
            passage.url.as_deref().unwrap_or_default(),
            check::text::words::clip(&passage.text, 500)
        ));
    }
}

fn camp_lines(report: &Report, profile: Option<&Profile>, lines: &mut Vec<String>) {
    let (Some(setup), [(first, a), (second, b)]) = (&report.setup, &baselines(report)[..]) else { return };
    let measure = report.robustness.as_ref().and_then(|robustness| robustness.measure.as_ref());
    let are_people = measure.is_some_and(|measure| measure.origin == check::rater::Origin::People);
    let both = |pair: [f64; 2]| format!("{:.2} / {:.2}", pair[0], pair[1]);
    lines.push(format!(
        "\n{} belief in the claim with no speaker, from 0 to 1. {} / {}: {}",
        if are_people { "Real raters'" } else { "Simulated camps'" },
        first.name,
        second.name,
        both([*a, *b])
    ));
    if let Some(robustness) = &report.robustness {
        lines.push(resilience::sentence(setup, robustness));
        if let Some([low, high]) = robustness.cri_interval {
            lines.push(format!("CRI {:.2}, with an 80% interval of {low:.2} to {high:.2}.", robustness.cri));
        }
        if let Some(measure) = &robustness.measure {
            lines.push(format!(
                "After the evidence, if they move as people typically do: {}",
                both(measure.after)
            ));
            for spin in &measure.spins {
                lines.push(format!("  As {} might put it: “{}”", spin.speaker, spin.wording));
            }
            lines.extend(measure.common_wording.iter().map(|text| format!("  In neutral words: “{text}”")));
            lines.push(resilience::origin_words(measure.origin).to_string());
        }
        for score in robustness.framings.iter().filter(|_| robustness.measure.is_none()) {
            let (title, index) = (resilience::framing_title(setup, score.framing), score.index);
            lines.push(format!(
                "  {title} (hypothetical): {}, settling at {}",
                both(score.observed),
                both(score.equilibrium)
            ));
            lines.push(format!(
                "    CRI {:.2}: agreement {:.2}, expert alignment {:.2}, updating {:.2}, stability {:.2}",
                index.cri, index.agreement, index.expert_alignment, index.updating, index.stability
            ));
        }
        let source = if robustness.d_source == SignalSource::Expert { "an expert" } else { "the Judge" };
        lines.push(format!(
            "The expert signal D, how likely the claim is true, is {:.2}, from {source}. Real people's ratings used: {}.",
            robustness.d, robustness.human_ratings
        ));
    }
    for probe in report.insight.iter().flat_map(|insight| &insight.probes) {
        lines.push(format!(
            "  {:?}: {}  “{}” {}",
            probe.kind,
            both(probe.values),
            probe.wording,
            probe.attribution
        ));
    }
    for reason in report.insight.iter().flat_map(|insight| &insight.rationales) {
        let (camp, title) = (
            &setup.pair.camps[usize::from(reason.camp % 2)].name,
            resilience::framing_title(setup, reason.framing),
        );
        lines.push(format!(
            "  {camp}, {title}: {}{}",
            reason.text,
            if reason.affective { " [affective shift]" } else { "" }
        ));
    }
    lines.extend((!are_people).then(|| resilience::pair_tracking_told(profile, &setup.pair).to_string()));
    lines.extend(
        resilience::is_unreviewed(report)
            .then(|| "Politically sensitive, and not reviewed by a person.".into()),
    );
}

pub fn readable(report: &Report, profile: Option<&Profile>) -> String {
    let mut lines = vec![format!("Claim: {}", report.claim_text())];
    lines.extend(
        report.claim.iter().flat_map(|claim| &claim.english).map(|english| format!("In English: {english}")),
    );
    if let Some(badge) = Badge::of(report) {
        lines.push(format!(
            "[{}{}] {}",
            badge.color.name(),
            if badge.hollow { ", no verified source" } else { "" },
            badge.label
        ));
    }
    if let Some(ruling) = report.ruling.as_ref().filter(|_| report.status == Status::Done) {
        let confidence = ruling.confidence_words().map_or_else(String::new, |words| format!(", {words}"));
        lines.push(format!("{}{confidence}. {}", ruling.verdict.name(), ruling.reason));
    }
    lines.extend(
        report.claim.iter().flat_map(|claim| claim.set_aside).map(|reason| reason.explanation().into()),
    );
    source_lines(report, &mut lines);
    debate_lines(report, &mut lines);
    camp_lines(report, profile, &mut lines);
    lines.extend(report.ruling.is_some().then(|| resilience::mirror_words(profile)));
    lines.extend(notices(report).into_iter().map(|notice| format!("Note: {notice}")));
    lines.extend(
        (report.usage.calls > 0).then(|| format!("{}: {}", report.models.join(", "), report.usage.words())),
    );
    lines.join("\n") + "\n"
}
