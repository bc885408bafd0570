//! Sentence embeddings, ranking, entailment and the text in pictures, from ONNX files, on tract. It knows roles,
//! and no model.

mod fused;
mod graph;
mod operators;
pub mod picture;
mod stock;
mod tokens;
mod unigram;

use graph::Graph;
use models::{Label, Model, Pooling};
use tokens::Tokens;

/// The embedder was trained on no more. Longer texts are cut, as its authors' library does.
pub const MAX_TOKENS: usize = 256;

#[derive(Debug, thiserror::Error)]
#[error("The model failed: {0}")]
pub struct Error(String);

fn error(cause: impl std::fmt::Display) -> Error {
    Error(format!("{cause:#}"))
}

/// The name of the instruction set that the models run on here.
pub fn instruction_set() -> &'static str {
    kernels::Path::fastest().name()
}

/// A sentence embedder.
pub struct Encoder {
    tokens: Tokens,
    graph: Graph,
    pooling: Pooling,
}

impl Encoder {
    /// Keeps `onnx`, and reads the weights where they lie.
    pub fn new(onnx: Vec<u8>, tokenizer_json: &[u8]) -> Result<Self, Error> {
        Self::pooled(Pooling::Mean, onnx, tokenizer_json)
    }

    pub fn described(model: &Model, onnx: Vec<u8>, tokenizer_json: &[u8]) -> Result<Self, Error> {
        Self::pooled(model.pooling, onnx, tokenizer_json)
    }

    fn pooled(pooling: Pooling, onnx: Vec<u8>, tokenizer_json: &[u8]) -> Result<Self, Error> {
        Ok(Self { tokens: Tokens::new(tokenizer_json)?, graph: Graph::new(onnx, pooling)?, pooling })
    }

    /// The tokens' vectors, pooled, at unit length.
    pub fn embed(&self, text: &str) -> Result<Vec<f32>, Error> {
        self.embed_all(&[text.into()])?.pop().ok_or_else(|| error("it gave no vector"))
    }

    /// The very vectors that [`Self::embed`] gives, sooner.
    pub fn embed_all(&self, texts: &[String]) -> Result<Vec<Vec<f32>>, Error> {
        let mut vectors = self.graph.run(texts.iter().map(|text| self.tokens.single(text)))?;
        if self.pooling == Pooling::First || matches!(self.graph, Graph::Stock(_)) {
            for vector in &mut vectors {
                kernels::unit_mean(&vector.clone(), vector).map_err(error)?;
            }
        }
        Ok(vectors)
    }
}

/// A cross-encoder, which scores two texts read together. A pair of more than [`MAX_TOKENS`] is cut, the
/// longer side first.
struct CrossEncoder {
    tokens: Tokens,
    graph: Graph,
}

impl CrossEncoder {
    fn new(onnx: Vec<u8>, tokenizer_json: &[u8]) -> Result<Self, Error> {
        Ok(Self { tokens: Tokens::new(tokenizer_json)?, graph: Graph::new(onnx, Pooling::Mean)? })
    }

    fn scores<const N: usize>(&self, pairs: &[(String, String)]) -> Result<Vec<[f32; N]>, Error> {
        let rows = self.graph.run(pairs.iter().map(|(first, second)| self.tokens.pair(first, second)))?;
        let misfit = |row: Vec<f32>| error(format!("it gives {} scores, and its role needs {N}", row.len()));
        rows.into_iter().map(|row| row.try_into().map_err(misfit)).collect()
    }
}

/// A cross-encoder for search.
pub struct Ranker(CrossEncoder);

impl Ranker {
    pub fn new(onnx: Vec<u8>, tokenizer_json: &[u8]) -> Result<Self, Error> {
        CrossEncoder::new(onnx, tokenizer_json).map(Self)
    }

    /// For each query and passage, the log-odds that the passage answers the query.
    pub fn rank_all(&self, pairs: &[(String, String)]) -> Result<Vec<f32>, Error> {
        Ok(self.0.scores::<1>(pairs)?.into_flattened())
    }
}

/// A cross-encoder for entailment.
pub struct Entailer {
    model: CrossEncoder,
    /// Where the model puts each of [`Label::ALL`].
    places: [usize; 3],
}

impl Entailer {
    /// Keeps `onnx`, and reads the weights where they lie.
    pub fn new(onnx: Vec<u8>, tokenizer_json: &[u8]) -> Result<Self, Error> {
        Ok(Self { model: CrossEncoder::new(onnx, tokenizer_json)?, places: [0, 1, 2] })
    }

    pub fn described(model: &Model, onnx: Vec<u8>, tokenizer_json: &[u8]) -> Result<Self, Error> {
        let place = |label| model.labels.iter().take(3).position(|found| *found == label);
        let [Some(contradiction), Some(entailment), Some(neutral)] = Label::ALL.map(place) else {
            return Err(error("its descriptor lacks a label"));
        };
        Ok(Self { places: [contradiction, entailment, neutral], ..Self::new(onnx, tokenizer_json)? })
    }

    /// For each premise and hypothesis, the probabilities of contradiction, entailment and neither.
    /// A pair of more than [`MAX_TOKENS`] is cut, the longer side first.
    pub fn judge_all(&self, pairs: &[(String, String)]) -> Result<Vec<[f32; 3]>, Error> {
        let probabilities = |mut scores: [f32; 3]| {
            kernels::softmax(&mut scores);
            self.places.map(|place| scores[place])
        };
        Ok(self.model.scores(pairs)?.into_iter().map(probabilities).collect())
    }
}
