//! What an analysis is asked for.

use study::{CAMP, Study};

use crate::weights::Targets;

#[derive(Debug, Clone)]
pub struct Options {
    pub camps: Option<[String; 2]>,
    pub control: Option<String>,
    pub primary: String,
    /// In the order of time. Empty means that their names show it.
    pub waves: Vec<String>,
    /// The columns whose groups get results of their own.
    pub by: Vec<String>,
    pub weighted: bool,
    pub targets: Targets,
    /// Leave out those who failed an attention check.
    pub attentive_only: bool,
    pub resamples: usize,
    pub seed: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            camps: None,
            control: None,
            primary: "discernment".into(),
            waves: Vec::new(),
            by: vec![CAMP.into()],
            weighted: false,
            targets: Targets::new(),
            attentive_only: false,
            resamples: 1_000,
            seed: 1,
        }
    }
}

impl Options {
    pub fn of(study: &Study) -> Self {
        Self {
            camps: study
                .camps
                .first_chunk()
                .map(|pair: &[_; 2]| pair.each_ref().map(|camp| camp.answer.clone())),
            control: Some(study.control.clone()),
            primary: study.primary.clone(),
            waves: study.waves.iter().map(|wave| wave.id.clone()).collect(),
            by: study.questions.iter().map(|question| question.id.clone()).collect(),
            targets: study.weights.clone(),
            ..Self::default()
        }
    }
}

/// Each arm is resampled from a stream of its own.
pub fn arm_seed(seed: u64, arm: &str) -> u64 {
    study::assign::draw(&[&seed.to_string(), &arm.to_lowercase()])
}
