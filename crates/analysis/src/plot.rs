//! Dots with their intervals, on one axis. It is a table, so it reads as well without the picture.

use maud::{Markup, html};

use crate::estimate::Estimate;
use crate::figures::{figure, span};

pub struct Line<'a> {
    pub label: String,
    pub estimate: &'a Estimate,
    pub remark: String,
    pub strong: bool,
}

/// Round numbers that enclose `values`, and the decimals that they need.
fn ticks(values: impl Iterator<Item = f64>) -> (Vec<f64>, usize) {
    let (low, high) =
        values.fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
    let (low, high) = if low > high { (0.0, 1.0) } else { (low, high) };
    let (low, high) = if high - low > 1e-9 { (low, high) } else { (low - 0.5, low + 0.5) };
    let rough = (high - low) / 4.0;
    let power = 10f64.powf(rough.log10().floor());
    let step = [1.0, 2.0, 5.0].into_iter().find(|factor| factor * power >= rough).unwrap_or(10.0) * power;
    let steps = (low / step).floor() as i64..=(high / step).ceil() as i64;
    (steps.take(12).map(|count| count as f64 * step).collect(), (-step.log10().floor()).max(0.0) as usize)
}

/// `zero` keeps 0 on the axis and marks it, as a difference needs.
pub fn intervals(lines: &[Line<'_>], remarks: &str, zero: bool) -> Markup {
    let ends =
        lines.iter().flat_map(|line| line.estimate.interval.into_iter().flatten().chain(line.estimate.value));
    let (ticks, decimals) = ticks(ends.chain(zero.then_some(0.0)));
    let (first, last) = (ticks.first().copied().unwrap_or(0.0), ticks.last().copied().unwrap_or(1.0));
    let x = |value: f64| format!("{:.2}%", 7.0 + 86.0 * (value - first) / (last - first));
    html! {
        div.scroll { table.plot {
            thead { tr {
                th {} th.number { "Estimate" } th.number { "95% interval" }
                th.picture aria-hidden="true" { svg {
                    @for tick in &ticks { text x=(x(*tick)) y="19" { (format!("{tick:.decimals$}")) } }
                } }
                th.number { (remarks) }
            } }
            tbody { @for line in lines { tr.strong[line.strong] {
                th scope="row" dir="auto" { (line.label) }
                td.number { (figure(line.estimate.value)) }
                td.number title=[line.estimate.reason] { (span(line.estimate)) }
                td.picture aria-hidden="true" { svg {
                    @for tick in &ticks { line.grid.zero[zero && *tick == 0.0] x1=(x(*tick)) x2=(x(*tick)) y1="0" y2="100%" {} }
                    @if let Some([low, high]) = line.estimate.interval { line.interval x1=(x(low)) x2=(x(high)) y1="50%" y2="50%" {} }
                    @if let Some(value) = line.estimate.value { circle cx=(x(value)) cy="50%" r="4.5" {} }
                } }
                td.number { (line.remark) }
            } } }
        } }
    }
}
