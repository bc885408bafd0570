//! Ridge and logistic regression, for the handful of inputs that a profile has.

use serde::{Deserialize, Serialize};

use crate::profile::sigmoid;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Linear {
    pub weights: Vec<f64>,
    pub intercept: f64,
}

pub struct Case<'a> {
    pub inputs: &'a [f64],
    pub target: f64,
    pub weight: f64,
}

impl Linear {
    pub fn at(&self, inputs: &[f64]) -> f64 {
        self.intercept + self.weights.iter().zip(inputs).map(|(weight, input)| weight * input).sum::<f64>()
    }

    /// Least squares, with `penalty` on the squared weights. `None` without cases.
    pub(crate) fn ridge(cases: &[Case<'_>], penalty: f64) -> Option<Self> {
        let size = cases.first()?.inputs.len() + 1;
        let mut equations = vec![vec![0.0; size + 1]; size];
        for case in cases {
            let row = [&[1.0], case.inputs, &[case.target]].concat();
            for (equation, factor) in equations.iter_mut().zip(&row) {
                equation.iter_mut().zip(&row).for_each(|(sum, value)| *sum += case.weight * factor * value);
            }
        }
        (1..size).for_each(|at| equations[at][at] += penalty);
        // The normal equations are positive definite, so elimination needs no pivoting.
        for at in 0..size {
            let pivot: Vec<_> = equations[at].iter().map(|value| value / equations[at][at]).collect();
            for equation in &mut equations {
                let factor = equation[at];
                equation.iter_mut().zip(&pivot).for_each(|(value, step)| *value -= factor * step);
            }
            equations[at] = pivot;
        }
        let solution: Vec<_> = equations.iter().map(|equation| equation[size]).collect();
        let is_finite = solution.iter().all(|value| value.is_finite());
        is_finite.then(|| Self { intercept: solution[0], weights: solution[1..].to_vec() })
    }

    /// Log-odds of targets from 0 to 1, by iteratively reweighted least squares.
    pub(crate) fn logistic(cases: &[Case<'_>], penalty: f64) -> Option<Self> {
        (0..25).try_fold(Self::default(), |fit, _| {
            let working = cases.iter().map(|case| {
                let score = fit.at(case.inputs);
                let p = sigmoid(score);
                let spread = (p * (1.0 - p)).max(1e-6);
                Case { target: score + (case.target - p) / spread, weight: case.weight * spread, ..*case }
            });
            Self::ridge(&working.collect::<Vec<_>>(), penalty)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_find_the_weights_that_made_the_data() {
        let inputs: Vec<_> = (0..60).map(|n| [f64::from(n % 7) - 3.0, f64::from(n % 5)]).collect();
        let truth = Linear { weights: vec![0.8, -0.5], intercept: 1.0 };
        let cases = |link: fn(f64) -> f64| {
            let case = |inputs| Case { inputs, target: link(truth.at(inputs)), weight: 1.0 };
            inputs.iter().map(|inputs| case(&inputs[..])).collect::<Vec<_>>()
        };
        for fit in [Linear::ridge(&cases(|x| x), 1e-9), Linear::logistic(&cases(sigmoid), 1e-9)] {
            let fit = fit.unwrap();
            assert!(inputs.iter().all(|at| (fit.at(at) - truth.at(at)).abs() < 1e-6), "{fit:?}");
        }
        assert!(Linear::ridge(&cases(|x| x), 1e3).unwrap().weights[0] < 0.2);
        assert_eq!(Linear::ridge(&[], 1.0), None);
    }
}
