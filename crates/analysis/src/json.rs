//! The results as one JSON object, and as text for a terminal.

use serde_json::{Value, json};

use crate::estimate::{Estimate, Outcome};
use crate::figures::{figure, p_value, span, title};
use crate::results::{Contrast, Results, Sample};

/// Drops the last digits, in which the order of adding shows.
fn rounded(value: Value) -> Value {
    match value {
        Value::Number(number) if number.is_f64() => {
            json!(number.as_f64().and_then(|value| format!("{value:.9e}").parse::<f64>().ok()))
        }
        Value::Array(items) => items.into_iter().map(rounded).collect(),
        Value::Object(fields) => fields.into_iter().map(|(name, value)| (name, rounded(value))).collect(),
        other => other,
    }
}

fn measures<'a>(mut object: Value, found: impl Iterator<Item = (&'a Outcome, &'a Estimate)>) -> Value {
    let (mut intervals, mut counts, mut reasons) = (json!({}), json!({}), json!({}));
    for (outcome, estimate) in found {
        let name = outcome.measure.name;
        (object[name], intervals[name], counts[name]) =
            (json!(estimate.value), json!(estimate.interval), json!(estimate.n));
        estimate.reason.into_iter().for_each(|reason| reasons[name] = reason.into());
    }
    (object["intervals"], object["n"], object["reasons"]) = (intervals, counts, reasons);
    object
}

impl Results {
    fn arm_json(&self, arm: &Sample) -> Value {
        let at = |wave: Option<&String>, object| {
            measures(
                object,
                self.outcomes.iter().zip(&arm.estimates).filter(|(outcome, _)| outcome.wave.as_ref() == wave),
            )
        };
        let mut object = at(None, json!({ "participants": arm.participants }));
        object["waves"] =
            self.follow_ups.iter().map(|wave| (wave.clone(), at(Some(wave), json!({})))).collect();
        object
    }

    pub fn participants(&self) -> usize {
        self.arms.iter().map(|arm| arm.participants).sum()
    }

    pub fn json(&self) -> Value {
        let contrast = |contrast: &Contrast| {
            json!({
                "measure": contrast.outcome.measure.name, "wave": contrast.outcome.wave,
                "arm": contrast.arm, "versus": contrast.versus,
                "estimate": contrast.estimate.value, "interval": contrast.estimate.interval,
                "p": contrast.p, "p_adjusted": contrast.p_adjusted, "reason": contrast.estimate.reason,
            })
        };
        let group = |sample: &Sample| {
            let [by, value] = sample.group.clone().unwrap_or_default();
            let head =
                json!({ "arm": sample.arm, "by": by, "group": value, "participants": sample.participants });
            measures(head, self.group_outcomes.iter().zip(&sample.estimates))
        };
        let options = &self.options;
        let mut all = json!({
            "format": study::FORMAT,
            "participants": self.participants(),
            "ratings": self.ratings,
            "camps": options.camps,
            "control": options.control,
            "primary": options.primary,
            "follow_ups": self.follow_ups,
            "weighted": options.weighted,
            "resamples": options.resamples,
            "seed": options.seed,
            "notes": self.notes,
            "arms": self.arms.iter().map(|arm| (arm.arm.clone(), self.arm_json(arm))).collect::<Value>(),
            "contrasts": self.contrasts.iter().map(contrast).collect::<Value>(),
            "claims": self.claims,
            "groups": self.groups.iter().map(group).collect::<Value>(),
        });
        self.supplement.json.iter().for_each(|(key, value)| all[key] = value.clone());
        rounded(all)
    }

    pub fn text(&self) -> String {
        let width = self.arms.iter().map(|arm| arm.arm.chars().count()).max().unwrap_or(0).min(100);
        let mut lines = vec![format!(
            "{} participants, {} ratings. Intervals are at 95%.",
            self.participants(),
            self.ratings
        )];
        lines.extend(
            self.options.camps.as_ref().map(|[first, second]| format!("The camps are {first} and {second}.")),
        );
        lines.extend(self.notes.clone());
        let supplement =
            |first| self.supplement.lines.iter().filter(move |_| self.supplement.leads() == first).cloned();
        lines.extend(supplement(true));
        for (place, outcome) in self.measured() {
            lines.push(format!(
                "\n{}{}",
                title(outcome),
                if self.is_primary(outcome) { " (primary)" } else { "" }
            ));
            lines.extend(self.arms.iter().map(|arm| {
                let estimate = &arm.estimates[place];
                format!("  {:width$}  {:>8}  {}", arm.arm, figure(estimate.value), span(estimate))
            }));
            let contrasts =
                self.contrasts.iter().filter(|c| self.is_primary(outcome) && self.is_primary(&c.outcome));
            lines.extend(contrasts.map(|Contrast { arm, versus, estimate, p_adjusted, .. }| {
                format!(
                    "  {arm} − {versus}: {}  {}, adjusted p {}",
                    figure(estimate.value),
                    span(estimate),
                    p_value(*p_adjusted)
                )
            }));
        }
        lines.extend(supplement(false));
        lines.push("\nNot measured".into());
        lines.extend(
            self.unmeasured().into_iter().map(|(needs, titles)| format!("  {}. {needs}", titles.join(", "))),
        );
        lines.join("\n")
    }
}
