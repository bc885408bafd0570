//! How a number is worded.

use crate::estimate::{Estimate, Outcome};

pub fn figure(value: Option<f64>) -> String {
    match value {
        None => "–".into(),
        Some(value) if value.abs() >= 100.0 => format!("{value:.0}"),
        Some(value) if value.abs() >= 10.0 => format!("{value:.1}"),
        Some(value) => format!("{:.4}", if value.abs() < 5e-5 { 0.0 } else { value }),
    }
}

pub fn span(estimate: &Estimate) -> String {
    match (estimate.interval, estimate.value) {
        (Some([low, high]), _) => format!("{} to {}", figure(Some(low)), figure(Some(high))),
        (None, Some(_)) => "no interval".into(),
        (None, None) => "not measured".into(),
    }
}

pub fn p_value(p: Option<f64>) -> String {
    p.map_or("–".into(), |p| if p < 0.001 { "< 0.001".into() } else { format!("{p:.3}") })
}

pub fn title(outcome: &Outcome) -> String {
    format!(
        "{}{}",
        outcome.measure.title,
        outcome.wave.as_ref().map(|wave| format!(" at {wave}")).unwrap_or_default()
    )
}
