//! A scripted model, for tests only.

use std::cell::RefCell;

use async_trait::async_trait;

use crate::services::{Choice, Flow, Llm, Services, Usage, Written};
use crate::{Plan, Report, Request, Result};

type Script<T> = Box<dyn Fn(&str) -> Option<Result<T>>>;

/// By default it finds every claim true and plain, and both camps believe it.
pub struct Scripted {
    pub name: &'static str,
    pub parallel: usize,
    pub prose: Script<String>,
    /// The probability of the first label. The second gets nearly all the rest.
    pub first_label: Script<f64>,
    pub prompts: RefCell<Vec<String>>,
}

impl Default for Scripted {
    fn default() -> Self {
        Self {
            name: "scripted",
            parallel: 1,
            prose: Box::new(|_| None),
            first_label: Box::new(|_| None),
            prompts: RefCell::default(),
        }
    }
}

impl Scripted {
    /// Answers the questions that hold a key with its probability. The first key that fits wins.
    pub fn answering(answers: &'static [(&'static str, f64)]) -> Self {
        let script = |prompt: &str| answers.iter().find(|(key, _)| prompt.contains(key)).map(|(_, p)| Ok(*p));
        Self { first_label: Box::new(script), ..Self::default() }
    }

    pub fn asked(&self, key: &str) -> usize {
        self.prompts.borrow().iter().filter(|prompt| prompt.contains(key)).count()
    }

    /// With the paper's whole protocol of ratings.
    pub fn check_whole(&self, request: Request) -> Report {
        finish(start_whole(request), &Services { llms: vec![self], ..Services::default() })
    }

    pub fn check(&self, request: Request) -> Report {
        finish(start(request), &Services { llms: vec![self], ..Services::default() })
    }
}

/// A report made on 25 December 2026.
pub fn start(request: Request) -> Report {
    Report::new(request, jiff::Timestamp::constant(1_798_200_000, 0))
}

pub fn start_whole(request: Request) -> Report {
    Report { plan: Plan { whole_protocol: true, ..Plan::default() }, ..start(request) }
}

pub fn finish(report: Report, services: &Services<'_>) -> Report {
    futures::executor::block_on(crate::run(report, services, &|_, _| ()))
}

const ONE_CALL: Usage =
    Usage { calls: 1, tokens_in: 10, tokens_out: 1, estimated: false, milliseconds: 1, cost: None };

#[async_trait(?Send)]
impl Llm for Scripted {
    fn model(&self) -> &str {
        self.name
    }

    fn parallel(&self) -> usize {
        self.parallel
    }

    fn evidence_tokens(&self) -> usize {
        300
    }

    async fn write(&self, prompt: &str, _: u32, watch: &dyn for<'t> Fn(&'t str) -> Flow) -> Result<Written> {
        self.prompts.borrow_mut().push(prompt.to_owned());
        let text = (self.prose)(prompt).unwrap_or_else(|| Ok("That much is well known.".into()))?;
        watch(&text);
        Ok(Written { text, usage: ONE_CALL })
    }

    async fn choose(&self, prompt: &str, labels: &[&str]) -> Result<Choice> {
        self.prompts.borrow_mut().push(prompt.to_owned());
        let suspicious = ["seriously misleading", "private individual", "worded as breaking"]
            .iter()
            .any(|key| prompt.contains(key));
        let first = (self.first_label)(prompt).unwrap_or(Ok(if suspicious { 0.01 } else { 0.99 }))?;
        let mut probabilities = vec![1e-9; labels.len()];
        probabilities[..2].copy_from_slice(&[first, 1.0 - first]);
        Ok(Choice { probabilities, stated: true, usage: ONE_CALL })
    }
}
