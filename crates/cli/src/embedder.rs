//! The embedder, loaded on first use.

use std::cell::OnceCell;
use std::path::PathBuf;

use anyhow::{anyhow, ensure};
use async_trait::async_trait;
use check::services::Embedder;
use check::{Cause, Failure};
use encoder::Encoder;
use models::{Model, Name};

pub fn download() -> anyhow::Result<PathBuf> {
    // The download blocks, which the async runtime's own thread may not.
    std::thread::spawn(|| Model::named(Name::Embedder)?.fetch())
        .join()
        .map_err(|_| anyhow!("The download stopped."))?
}

pub struct LazyEmbedder {
    may_download: bool,
    encoder: OnceCell<Result<Encoder, String>>,
}

impl LazyEmbedder {
    pub fn new(may_download: bool) -> Self {
        Self { may_download, encoder: OnceCell::new() }
    }

    fn load(&self) -> anyhow::Result<Encoder> {
        let at_hand = self.may_download || Model::named(Name::Embedder)?.is_cached();
        ensure!(at_hand, "--no-search forbids downloading the embedder. `crucible fetch` gets it.");
        let folder = download()?;
        let read = |name| std::fs::read(folder.join(name));
        Ok(Encoder::new(&read(models::EMBEDDER_WEIGHTS)?, &read(models::TOKENIZER)?)?)
    }
}

#[async_trait(?Send)]
impl Embedder for LazyEmbedder {
    async fn embed(&self, texts: &[String]) -> check::Result<Vec<Vec<f32>>> {
        let failed = |why: String| Failure::new(Cause::Setup, why);
        let encoder = self.encoder.get_or_init(|| self.load().map_err(|error| format!("{error:#}")));
        let encoder = encoder.as_ref().map_err(|why| failed(why.clone()))?;
        texts.iter().map(|text| encoder.embed(text).map_err(|error| failed(error.to_string()))).collect()
    }
}
