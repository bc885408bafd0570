//! `data/reference.jsonl` holds ONNX Runtime's vectors for the same weights: mean-pooled, cut at 256 tokens.
#![allow(clippy::unwrap_used)]

use encoder::Encoder;
use models::{Model, Name};
use serde_json::Value;

#[test]
fn vectors_match_the_reference_runtime() {
    let model = Model::named(Name::Embedder).unwrap();
    assert!(model.is_cached(), "`cargo xtask test` fetches the embedder");
    let read = |name| std::fs::read(model.folder().unwrap().join(name)).unwrap();
    let encoder = Encoder::new(&read(models::EMBEDDER_WEIGHTS), &read(models::TOKENIZER)).unwrap();
    for line in include_str!("data/reference.jsonl").lines() {
        let row: Value = serde_json::from_str(line).unwrap();
        let vector = encoder
            .embed(&row["text"].as_str().unwrap().repeat(row["repeat"].as_u64().unwrap() as usize))
            .unwrap();
        let reference: Vec<f32> = serde_json::from_value(row["vector"].clone()).unwrap();
        let cosine: f32 = vector.iter().zip(&reference).map(|(a, b)| a * b).sum();
        assert!(cosine >= 0.999, "{}: {cosine}", row["text"]);
    }
}

#[test]
fn damaged_files_are_an_error() {
    assert!(Encoder::new(b"not a model", b"{}").is_err());
}
