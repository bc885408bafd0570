//! Agreement across repeated trials.

use crate::{Error, unit};

/// The six intraclass correlations of Shrout and Fleiss (1979), by their case 1, 2 and 3.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Icc {
    /// ICC(1,1), ICC(2,1), ICC(3,1).
    pub single: [f64; 3],
    /// ICC(1,k), ICC(2,k), ICC(3,k).
    pub average: [f64; 3],
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}

/// The ICCs of a table with a row for each target and a column for each judge or wave.
pub fn icc(table: &[Vec<f64>]) -> Result<Icc, Error> {
    let columns = table.first().map_or(0, Vec::len);
    if table.len() < 2 || columns < 2 {
        return Err(Error::Table("at least two targets and two ratings of each"));
    }
    if table.iter().any(|row| row.len() != columns) {
        return Err(Error::Table("the same number of ratings for every target"));
    }
    if table.iter().flatten().any(|rating| !rating.is_finite()) {
        return Err(Error::Table("a finite number for every rating"));
    }
    let (n, k) = (table.len() as f64, columns as f64);
    let grand = table.iter().flatten().sum::<f64>() / (n * k);
    let square = |value: f64| (value - grand).powi(2);
    let total: f64 = table.iter().flatten().copied().map(square).sum();
    let targets = k * table.iter().map(|row| square(mean(row.iter().copied()))).sum::<f64>();
    let judges = n * (0..columns).map(|j| square(mean(table.iter().map(|row| row[j])))).sum::<f64>();
    if targets < 1e-12 {
        return Err(Error::Table("targets whose mean ratings differ"));
    }
    let between = targets / (n - 1.0);
    let within = (total - targets) / (n * (k - 1.0));
    let judge = judges / (k - 1.0);
    let residual = (total - targets - judges) / ((n - 1.0) * (k - 1.0));
    Ok(Icc {
        single: [
            (between - within) / (between + (k - 1.0) * within),
            (between - residual) / (between + (k - 1.0) * residual + k * (judge - residual) / n),
            (between - residual) / (between + (k - 1.0) * residual),
        ],
        average: [
            (between - within) / between,
            (between - residual) / (between + (judge - residual) / n),
            (between - residual) / between,
        ],
    })
}

/// The standard deviation within groups of repeated trials. `None` when no group has two.
pub fn pooled_deviation(groups: &[Vec<f64>]) -> Option<f64> {
    let (mut squares, mut freedom) = (0.0, 0);
    for trials in groups.iter().filter(|trials| trials.len() > 1) {
        let centre = mean(trials.iter().copied());
        squares += trials.iter().map(|trial| (trial - centre).powi(2)).sum::<f64>();
        freedom += trials.len() - 1;
    }
    (freedom > 0).then(|| (squares / freedom as f64).sqrt())
}

/// One claim's stability: 1 − 2 × the pooled deviation. The ICC cannot serve here, because it
/// collapses exactly when all ratings agree. `None` when there was a single trial.
pub fn temporal_stability(groups: &[Vec<f64>]) -> Result<Option<f64>, Error> {
    for rating in groups.iter().flatten() {
        unit("rating", *rating)?;
    }
    Ok(pooled_deviation(groups).map(|deviation| (1.0 - 2.0 * deviation).max(0.0)))
}
