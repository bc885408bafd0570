//! The statistics that evaluations report. `None` means that the data cannot give one.

pub fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (sum, count) =
        values.into_iter().fold((0.0, 0_usize), |(sum, count), value| (sum + value, count + 1));
    (count > 0).then(|| sum / count as f64)
}

pub fn share(flags: impl IntoIterator<Item = bool>) -> Option<f64> {
    mean(flags.into_iter().map(f64::from))
}

/// Wilson's 95% interval for a proportion.
pub fn interval(p: f64, count: usize) -> [f64; 2] {
    let (n, z) = (count as f64, 1.96_f64);
    let half = z * (p * (1.0 - p) / n + z * z / (4.0 * n * n)).sqrt();
    [-half, half].map(|offset| ((p + z * z / (2.0 * n) + offset) / (1.0 + z * z / n)).clamp(0.0, 1.0))
}

/// The chance that a positive case outscores a negative one.
pub fn auc(cases: &[(f64, bool)]) -> Option<f64> {
    let of = |positive: bool| cases.iter().filter(move |case| case.1 == positive).map(|case| case.0);
    mean(
        of(true)
            .flat_map(|high| of(false).map(move |low| f64::from(high > low) + f64::from(high == low) / 2.0)),
    )
}

pub fn brier(cases: &[(f64, bool)]) -> Option<f64> {
    mean(cases.iter().map(|(p, truth)| (p - f64::from(*truth)).powi(2)))
}

/// The expected calibration error, over five equal bins of probability.
pub fn calibration_error(cases: &[(f64, bool)]) -> Option<f64> {
    let mut surplus = [0.0; 5];
    cases.iter().for_each(|(p, truth)| surplus[((p * 5.0) as usize).min(4)] += p - f64::from(*truth));
    (!cases.is_empty()).then(|| surplus.iter().map(|bin| bin.abs()).sum::<f64>() / cases.len() as f64)
}

pub struct Line {
    pub slope: f64,
    pub r: f64,
    pub means: [f64; 2],
}

/// The least-squares line through `points`, with Pearson's r.
pub fn line(points: &[(f64, f64)]) -> Option<Line> {
    let means = [mean(points.iter().map(|p| p.0))?, mean(points.iter().map(|p| p.1))?];
    let sum =
        |term: fn(f64, f64) -> f64| points.iter().map(|p| term(p.0 - means[0], p.1 - means[1])).sum::<f64>();
    let (xx, yy, xy) = (sum(|x, _| x * x), sum(|_, y| y * y), sum(|x, y| x * y));
    (points.len() > 2 && xx > 1e-12 && yy > 1e-12).then(|| Line {
        slope: xy / xx,
        r: xy / (xx * yy).sqrt(),
        means,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn worked_examples() {
        let [low, high] = interval(0.9, 60);
        assert!((low - 0.7985).abs() < 1e-3 && (high - 0.9534).abs() < 1e-3);
        let cases = [(0.9, true), (0.7, false), (0.7, true), (0.1, false)];
        assert_eq!(auc(&cases), Some(0.875));
        assert!((brier(&cases).unwrap() - 0.15).abs() < 1e-9);
        assert!((calibration_error(&cases).unwrap() - 0.15).abs() < 1e-9);
        let fitted = line(&[(1.0, 1.0), (2.0, 3.0), (3.0, 2.0)]).unwrap();
        assert_eq!((fitted.slope, fitted.r), (0.5, 0.5));
        assert!(auc(&cases[..1]).is_none() && line(&[(1.0, 1.0); 3]).is_none());
    }
}
