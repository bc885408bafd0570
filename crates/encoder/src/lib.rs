//! Sentence embeddings from all-MiniLM-L6-v2, as ONNX on tract.

use std::sync::Arc;

use tokenizers::{Tokenizer, TruncationParams};
use tract_onnx::prelude::*;

/// The model was trained on no more. Longer texts are cut, as its authors' library does.
pub const MAX_TOKENS: usize = 256;
/// Far more than [`MAX_TOKENS`] can hold, and little enough to tokenize at once.
const MAX_CHARS: usize = 8_000;

#[derive(Debug, thiserror::Error)]
#[error("The embedder failed: {0}")]
pub struct Error(String);

fn error(cause: impl std::fmt::Display) -> Error {
    Error(format!("{cause:#}"))
}

pub struct Encoder {
    tokenizer: Tokenizer,
    model: Arc<TypedRunnableModel>,
}

fn plan(mut onnx: &[u8]) -> TractResult<Arc<TypedRunnableModel>> {
    let mut model = tract_onnx::onnx()
        .with_ignore_output_shapes(true)
        .with_ignore_value_info(true)
        .model_for_read(&mut onnx)?;
    // One text at a time, with a symbolic length: padding to a fixed one is slower.
    let length = model.symbols.sym("sequence_length");
    for input in 0..model.inputs.len() {
        model.set_input_fact(input, i64::fact([1.to_dim(), length.to_dim()]).into())?;
    }
    model.into_optimized()?.into_runnable()
}

impl Encoder {
    pub fn new(onnx: &[u8], tokenizer_json: &[u8]) -> Result<Self, Error> {
        let mut tokenizer = Tokenizer::from_bytes(tokenizer_json).map_err(error)?;
        let truncation = TruncationParams { max_length: MAX_TOKENS, ..TruncationParams::default() };
        tokenizer.with_padding(None).with_truncation(Some(truncation)).map_err(error)?;
        Ok(Self { tokenizer, model: plan(onnx).map_err(error)? })
    }

    /// The mean of the tokens' vectors, at unit length.
    pub fn embed(&self, text: &str) -> Result<Vec<f32>, Error> {
        let text: String =
            text.split_whitespace().flat_map(|word| word.chars().chain([' '])).take(MAX_CHARS).collect();
        let encoding = self.tokenizer.encode(text, true).map_err(error)?;
        self.pool(encoding.get_ids()).map_err(error)
    }

    fn pool(&self, ids: &[u32]) -> TractResult<Vec<f32>> {
        let row = |values: Vec<i64>| Tensor::from_shape(&[1, ids.len()], &values).map(TValue::from);
        let (tokens, mask, types) =
            (ids.iter().map(|id| i64::from(*id)).collect(), vec![1; ids.len()], vec![0; ids.len()]);
        let outputs = self.model.run(tvec![row(tokens)?, row(mask)?, row(types)?])?;
        let states = outputs[0].to_plain_array_view::<f32>()?;
        let sum = states.sum_axis(tract_ndarray::Axis(1));
        let length = sum.iter().map(|value| value * value).sum::<f32>().sqrt().max(f32::MIN_POSITIVE);
        Ok(sum.iter().map(|value| value / length).collect())
    }
}
