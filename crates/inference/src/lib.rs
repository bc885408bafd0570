//! The encoder, for a web worker. It is a binary of its own because tract is slow to build.
//!
//! A `descriptor` is one model of `assets/models.json`, as JSON.
#![cfg(target_arch = "wasm32")]

use wasm_bindgen::prelude::*;

#[wasm_bindgen(start)]
fn start() {
    console_error_panic_hook::set_once();
}

#[wasm_bindgen(js_name = instructionSet)]
pub fn instruction_set() -> String {
    encoder::instruction_set().into()
}

/// The ONNX file to run, from the weights as they were published.
#[wasm_bindgen]
pub fn convert(descriptor: &str, weights: Vec<u8>) -> Result<Vec<u8>, JsError> {
    let model: models::Model = serde_json::from_str(descriptor)?;
    model.convert(weights).map_err(|error| JsError::new(&format!("{error:#}")))
}

/// A model's file, filled piece by piece, so that the browser never holds a second copy of it.
#[wasm_bindgen]
pub struct ModelFile(Vec<u8>);

#[wasm_bindgen]
impl ModelFile {
    #[wasm_bindgen(constructor)]
    pub fn new(size: usize) -> Result<Self, JsError> {
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(size)?;
        Ok(Self(bytes))
    }

    pub fn push(&mut self, piece: &[u8]) {
        self.0.extend_from_slice(piece);
    }
}

#[wasm_bindgen]
pub struct Encoder(encoder::Encoder);

#[wasm_bindgen]
impl Encoder {
    #[wasm_bindgen(constructor)]
    pub fn new(onnx: Vec<u8>, tokenizer_json: &[u8]) -> Result<Self, JsError> {
        Ok(Self(encoder::Encoder::new(onnx, tokenizer_json)?))
    }

    pub fn described(descriptor: &str, onnx: ModelFile, tokenizer_json: ModelFile) -> Result<Self, JsError> {
        Ok(Self(encoder::Encoder::described(&serde_json::from_str(descriptor)?, onnx.0, &tokenizer_json.0)?))
    }

    /// The texts' vectors, end to end.
    pub fn embed(&self, texts: Vec<String>) -> Result<Vec<f32>, JsError> {
        Ok(self.0.embed_all(&texts)?.concat())
    }
}

#[wasm_bindgen]
pub struct Entailer(encoder::Entailer);

#[wasm_bindgen]
impl Entailer {
    #[wasm_bindgen(constructor)]
    pub fn new(onnx: Vec<u8>, tokenizer_json: &[u8]) -> Result<Self, JsError> {
        Ok(Self(encoder::Entailer::new(onnx, tokenizer_json)?))
    }

    pub fn described(descriptor: &str, onnx: ModelFile, tokenizer_json: ModelFile) -> Result<Self, JsError> {
        Ok(Self(encoder::Entailer::described(&serde_json::from_str(descriptor)?, onnx.0, &tokenizer_json.0)?))
    }

    /// The pairs' probabilities, end to end.
    pub fn judge(&self, premises: Vec<String>, hypotheses: Vec<String>) -> Result<Vec<f32>, JsError> {
        let pairs: Vec<_> = premises.into_iter().zip(hypotheses).collect();
        Ok(self.0.judge_all(&pairs)?.into_flattened())
    }
}

#[wasm_bindgen]
pub struct Ranker(encoder::Ranker);

#[wasm_bindgen]
impl Ranker {
    #[wasm_bindgen(constructor)]
    pub fn new(onnx: ModelFile, tokenizer_json: ModelFile) -> Result<Self, JsError> {
        Ok(Self(encoder::Ranker::new(onnx.0, &tokenizer_json.0)?))
    }

    pub fn judge(&self, queries: Vec<String>, passages: Vec<String>) -> Result<Vec<f32>, JsError> {
        Ok(self.0.rank_all(&queries.into_iter().zip(passages).collect::<Vec<_>>())?)
    }
}

#[wasm_bindgen]
extern "C" {
    /// `extension/picture.ts` makes one.
    pub type Picture;

    #[wasm_bindgen(method, getter)]
    fn width(this: &Picture) -> u32;
    #[wasm_bindgen(method, getter)]
    fn height(this: &Picture) -> u32;
    #[wasm_bindgen(method, catch)]
    fn draw(this: &Picture, area: &[f32], width: usize, height: usize) -> Result<Vec<u8>, JsValue>;
}

impl encoder::picture::Picture for Picture {
    fn size(&self) -> [u32; 2] {
        [self.width(), self.height()]
    }

    fn pixels(&self, area: encoder::picture::Area, [width, height]: [usize; 2]) -> Vec<u8> {
        self.draw(&[area.left, area.top, area.width(), area.height()], width, height).unwrap_or_default()
    }
}

#[wasm_bindgen]
pub struct Reader(encoder::picture::Reader);

#[wasm_bindgen]
impl Reader {
    #[wasm_bindgen(constructor)]
    pub fn new(detector: ModelFile, recogniser: ModelFile) -> Result<Self, JsError> {
        Ok(Self(encoder::picture::Reader::new(detector.0, recogniser.0)?))
    }

    pub fn read(&self, picture: &Picture) -> Result<Option<String>, JsError> {
        Ok(self.0.read(picture)?)
    }
}
