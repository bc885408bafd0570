//! The models that run on this computer, each loaded on first use.

use std::sync::OnceLock;
use std::{fs, thread};

use anyhow::{Context, Result, anyhow, ensure};
use async_trait::async_trait;
use check::relation::Guard;
use check::services::{self, Embedder, Entailment};
use check::{Cause, Failure};
use encoder::{Encoder, Entailer, Ranker};
use models::{Files, Model, Role};
use rayon::prelude::*;

use crate::output;

/// What a thread takes at a time: enough to fill a batch, and few enough that all threads end together.
const SHARE: usize = 8;

/// Each role's field in what `fetch` prints, and its name in a sentence.
const NAMES: [(Role, &str, &str); 4] = [
    (Role::Embed, "embedder", "embedder"),
    (Role::Guard, "entailer", "entailment model"),
    (Role::Rank, "ranker", "ranker"),
    (Role::Verify, "verifier", "verifier"),
];

fn download(model: &Model) -> Result<Files> {
    // The download blocks, which the async runtime's own thread may not.
    thread::scope(|scope| scope.spawn(|| model.ready()).join())
        .map_err(|_| anyhow!("The download stopped."))?
}

/// `crucible fetch`.
pub fn fetch(json: bool) -> Result<()> {
    let (mut fields, mut lines) = (serde_json::Map::new(), Vec::new());
    for (role, field, name) in NAMES {
        let folder = download(&Model::chosen(role)?)?.folder.display().to_string();
        lines.push(format!("The {name} is in {folder}"));
        fields.insert(field.into(), folder.into());
    }
    Ok(output::either(json, &fields.into(), &lines.join("\n"))?)
}

type Load<T> = fn(&Model, Vec<u8>, &[u8]) -> Result<T, encoder::Error>;

struct Lazy<T> {
    role: Role,
    may_download: bool,
    new: Load<T>,
    loaded: OnceLock<Result<T>>,
}

impl<T: Sync> Lazy<T> {
    fn new(role: Role, may_download: bool, new: Load<T>) -> Self {
        Self { role, may_download, new, loaded: OnceLock::new() }
    }

    /// A descriptor that cannot be read counts, so that using the model says what is wrong with it.
    fn is_available(&self) -> bool {
        self.may_download || Model::chosen(self.role).ok().is_none_or(|model| model.is_at_hand())
    }

    fn load(&self) -> Result<T> {
        let name = NAMES.iter().find(|(role, ..)| *role == self.role).map_or("model", |(_, name, _)| name);
        ensure!(self.is_available(), "--no-search forbids downloading the {name}. `crucible fetch` gets it.");
        let model = Model::chosen(self.role)?;
        let files = download(&model)?;
        (self.new)(&model, fs::read(&files.onnx)?, &fs::read(&files.tokenizer)?)
            .with_context(|| format!("Delete {} to get the {name} again", files.folder.display()))
    }

    /// Runs `work` on shares of the items, on every core, and keeps their order.
    fn run<I: Sync, R: Send>(
        &self,
        items: &[I],
        work: fn(&T, &[I]) -> Result<Vec<R>, encoder::Error>,
    ) -> Result<Vec<R>> {
        if items.is_empty() {
            return Ok(Vec::new());
        }
        let model = self.loaded.get_or_init(|| self.load()).as_ref().map_err(|error| anyhow!("{error:#}"))?;
        let shares = items.par_chunks(items.len().div_ceil(rayon::current_num_threads()).min(SHARE));
        let done: Result<Vec<_>, _> = shares.with_max_len(1).map(|share| work(model, share)).collect();
        Ok(done?.into_iter().flatten().collect())
    }
}

pub struct LazyModels {
    embedder_name: String,
    encoder: Lazy<Encoder>,
    entailer: Lazy<Entailer>,
    ranker: Lazy<Ranker>,
    verifier: Lazy<Entailer>,
}

impl LazyModels {
    pub fn new(may_download: bool) -> Self {
        Self {
            embedder_name: Model::chosen(Role::Embed).map(|model| model.name().into()).unwrap_or_default(),
            encoder: Lazy::new(Role::Embed, may_download, Encoder::described),
            entailer: Lazy::new(Role::Guard, may_download, Entailer::described),
            ranker: Lazy::new(Role::Rank, may_download, |_, onnx, tokenizer| Ranker::new(onnx, tokenizer)),
            verifier: Lazy::new(Role::Verify, may_download, Entailer::described),
        }
    }

    pub fn guard(&self) -> Guard<'_> {
        Guard { embedder: self, entailer: self }
    }

    /// A unit vector for each text.
    pub fn embed(&self, texts: &[String]) -> Result<Vec<Vec<f32>>> {
        self.encoder.run(texts, Encoder::embed_all)
    }

    /// For each premise and hypothesis, the probabilities of contradiction, entailment and neither.
    pub fn entail(&self, pairs: &[(String, String)]) -> Result<Vec<[f32; 3]>> {
        self.entailer.run(pairs, Entailer::judge_all)
    }
}

fn failure(error: anyhow::Error) -> Failure {
    Failure::new(Cause::Setup, format!("{error:#}"))
}

#[async_trait(?Send)]
impl Embedder for LazyModels {
    async fn embed(&self, texts: &[String]) -> check::Result<Vec<Vec<f32>>> {
        LazyModels::embed(self, texts).map_err(failure)
    }

    fn model(&self) -> &str {
        &self.embedder_name
    }

    fn ranker(&self) -> Option<&dyn services::Ranker> {
        self.ranker.is_available().then_some(&self.ranker)
    }
}

#[async_trait(?Send)]
impl services::Ranker for Lazy<Ranker> {
    async fn rank(&self, pairs: &[(String, String)]) -> check::Result<Vec<f32>> {
        self.run(pairs, Ranker::rank_all).map_err(failure)
    }
}

#[async_trait(?Send)]
impl services::Entailer for Lazy<Entailer> {
    async fn entail(&self, pairs: &[(String, String)]) -> check::Result<Vec<Entailment>> {
        Ok(self.run(pairs, Entailer::judge_all).map_err(failure)?.into_iter().map(Entailment::from).collect())
    }
}

#[async_trait(?Send)]
impl services::Entailer for LazyModels {
    async fn entail(&self, pairs: &[(String, String)]) -> check::Result<Vec<Entailment>> {
        self.entailer.entail(pairs).await
    }

    fn verifier(&self) -> Option<&dyn services::Entailer> {
        self.verifier.is_available().then_some(&self.verifier)
    }
}
