//! Keeps a model's replies on disk, so that an evaluation resumes, and can be scored again for nothing.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fs::{self, File, OpenOptions};
use std::io::Write;
use std::path::Path;

use anyhow::Context;
use async_trait::async_trait;
use check::services::{Choice, Flow, Llm, Written};
use check::{Cause, Failure, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::home::digest;

const FORMAT: u32 = 1;

pub struct Remembering {
    llm: Box<dyn Llm>,
    known: RefCell<HashMap<String, Value>>,
    file: File,
}

impl Remembering {
    pub fn open(llm: Box<dyn Llm>, path: &Path) -> anyhow::Result<Self> {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        let file = OpenOptions::new()
            .create(true)
            .append(true)
            .open(path)
            .with_context(|| format!("Cannot write {}", path.display()))?;
        // A line that a crash cut short is skipped.
        let text = String::from_utf8_lossy(&fs::read(path)?).into_owned();
        let entries = text
            .lines()
            .filter_map(|line| serde_json::from_str::<Value>(line).ok())
            .filter(|e| e["format"] == FORMAT);
        let known = entries
            .filter_map(|mut entry| Some((entry["key"].as_str()?.to_owned(), entry["reply"].take())))
            .collect();
        Ok(Self { llm, known: RefCell::new(known), file })
    }

    async fn recall<T: Serialize + DeserializeOwned>(
        &self,
        question: String,
        ask: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let key = digest(&question);
        if let Some(reply) = self.known.borrow().get(&key).and_then(|reply| T::deserialize(reply).ok()) {
            return Ok(reply);
        }
        let reply = ask.await?;
        let entry = json!({ "format": FORMAT, "key": key, "reply": reply });
        (&self.file).write_all(format!("\n{entry}").as_bytes()).map_err(|error| {
            Failure::new(Cause::Storage, format!("The reply cache cannot be written: {error}"))
        })?;
        self.known.borrow_mut().insert(key, entry["reply"].clone());
        Ok(reply)
    }
}

#[async_trait(?Send)]
impl Llm for Remembering {
    fn model(&self) -> &str {
        self.llm.model()
    }

    fn parallel(&self) -> usize {
        self.llm.parallel()
    }

    fn evidence_tokens(&self) -> usize {
        self.llm.evidence_tokens()
    }

    async fn write(
        &self,
        prompt: &str,
        max_tokens: u32,
        watch: &dyn for<'t> Fn(&'t str) -> Flow,
    ) -> Result<Written> {
        self.recall(format!("{max_tokens}\n{prompt}"), self.llm.write(prompt, max_tokens, watch)).await
    }

    async fn choose(&self, prompt: &str, labels: &[&str]) -> Result<Choice> {
        self.recall(format!("{labels:?}\n{prompt}"), self.llm.choose(prompt, labels)).await
    }
}
