//! The models that `assets/models.json` describes. It converts them anywhere, and outside the browser it
//! also downloads and verifies them, into the user's cache.

mod bert;
mod descriptor;
#[cfg(not(target_arch = "wasm32"))]
mod download;
#[cfg(not(target_arch = "wasm32"))]
pub mod gguf;
#[cfg(not(target_arch = "wasm32"))]
mod hub;
#[cfg(not(target_arch = "wasm32"))]
mod quantize;
#[cfg(not(target_arch = "wasm32"))]
mod ready;

use anyhow::{Context, Result};

pub use descriptor::{Catalogue, File, Label, Model, Pooling, Role};
#[cfg(not(target_arch = "wasm32"))]
pub use {
    hub::cache_dir,
    ready::{Files, OnDevice},
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Name {
    Embedder,
    /// Its publisher's int8 export, which the benchmark gives to onnxruntime-web.
    PeerEmbedder,
    Entailer,
    /// The default local language model.
    LocalLlm,
    /// A tiny model that talks nonsense, for testing the protocol.
    TestLlm,
}

pub const EMBEDDER_FLOAT32: &str = "onnx/model.onnx";
pub const EMBEDDER_INT8: &str = "onnx/model_quantized.onnx";

impl Model {
    pub fn named(name: Name) -> Result<Self> {
        Self::built_in(match name {
            Name::Embedder => "embedder",
            Name::PeerEmbedder => "peer-embedder",
            Name::Entailer => "entailer",
            Name::LocalLlm => "local-llm",
            Name::TestLlm => "test-llm",
        })
    }

    fn built_in(key: &str) -> Result<Self> {
        let found = Catalogue::built_in().models.get(key);
        found.cloned().with_context(|| format!("assets/models.json has no {key}"))
    }
}
