//! The models against their float32 originals, cut at 256 tokens. `data/vectors.jsonl` is from ONNX Runtime,
//! mean-pooled. The other files are from each model's forward pass in NumPy.
#![allow(clippy::unwrap_used)]

use std::sync::LazyLock;

use encoder::{Encoder, Entailer, Ranker};
use models::{Catalogue, Model, OnDevice, Role};
use serde_json::Value;

static ENCODER: LazyLock<Encoder> = LazyLock::new(|| load(OnDevice::Embedder, Encoder::new));
static ENTAILER: LazyLock<Entailer> = LazyLock::new(|| load(OnDevice::Entailer, Entailer::new));

fn files(model: OnDevice) -> (Vec<u8>, Vec<u8>) {
    assert!(model.is_cached(), "`cargo xtask test` fetches the {}", model.name());
    let files = model.ready().unwrap();
    (std::fs::read(files.onnx).unwrap(), std::fs::read(files.tokenizer).unwrap())
}

fn load<T>(model: OnDevice, new: fn(Vec<u8>, &[u8]) -> Result<T, encoder::Error>) -> T {
    let (onnx, tokenizer) = files(model);
    new(onnx, &tokenizer).unwrap()
}

fn with_role(role: Role) -> (&'static Model, Vec<u8>, Vec<u8>) {
    let model = Catalogue::built_in().with_role(role).unwrap();
    assert!(model.is_at_hand(), "`cargo xtask test` fetches {}", model.repository);
    let files = model.ready().unwrap();
    (model, std::fs::read(files.onnx).unwrap(), std::fs::read(files.tokenizer).unwrap())
}

fn rows(jsonl: &str) -> Vec<Value> {
    jsonl.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn repeated(text: &Value, times: &Value) -> String {
    text.as_str().unwrap().repeat(times.as_u64().unwrap_or(1) as usize)
}

fn floats(values: &Value) -> Vec<f32> {
    serde_json::from_value(values.clone()).unwrap()
}

#[test]
fn vectors_match_float32_in_a_batch_and_alone() {
    let rows = rows(include_str!("data/vectors.jsonl"));
    let texts: Vec<_> = rows.iter().map(|row| repeated(&row["text"], &row["repeat"])).collect();
    let vectors = ENCODER.embed_all(&texts).unwrap();
    assert_eq!(vectors.len(), rows.len());
    for ((row, text), vector) in rows.iter().zip(&texts).zip(vectors) {
        let cosine: f32 = vector.iter().zip(floats(&row["vector"])).map(|(a, b)| a * b).sum();
        assert!((0.99..1.0001).contains(&cosine), "{}: {cosine}", row["text"]);
        assert_eq!(vector, ENCODER.embed(text).unwrap());
    }
}

#[test]
fn a_stock_file_gives_the_reference_vectors_as_it_is() {
    let (model, _, tokenizer) = with_role(Role::Embed);
    let stock = std::fs::read(model.folder().unwrap().join(&model.weights)).unwrap();
    let encoder = Encoder::new(stock, &tokenizer).unwrap();
    for row in rows(include_str!("data/vectors.jsonl")) {
        let vector = encoder.embed(&repeated(&row["text"], &row["repeat"])).unwrap();
        let cosine: f32 = vector.iter().zip(floats(&row["vector"])).map(|(a, b)| a * b).sum();
        assert!((0.9999..1.0001).contains(&cosine), "{}: {cosine}", row["text"]);
    }
}

fn assert_judges_as_float32(entailer: &Entailer, jsonl: &str) {
    let rows = rows(jsonl);
    let pair = |row: &Value| {
        (repeated(&row["premise"], &row["repeat"][0]), repeated(&row["hypothesis"], &row["repeat"][1]))
    };
    let pairs: Vec<_> = rows.iter().map(pair).collect();
    let judged = entailer.judge_all(&pairs).unwrap();
    assert_eq!(judged.len(), rows.len());
    for ((row, pair), found) in rows.iter().zip(pairs).zip(judged) {
        // In logarithms, so that a small probability is held to its size too.
        let close = |(found, expected): (&f32, f32)| (found / expected).ln().abs() < 0.3;
        assert!(found.iter().zip(floats(&row["probabilities"])).all(close), "{row}: {found:?}");
        assert_eq!(entailer.judge_all(&[pair]).unwrap(), [found]);
    }
}

#[test]
fn entailment_matches_float32_in_a_batch_and_alone() {
    assert_judges_as_float32(&ENTAILER, include_str!("data/entailment.jsonl"));
}

#[test]
fn the_verifier_matches_float32_and_takes_no_separator_from_a_text() {
    let (model, onnx, tokenizer) = with_role(Role::Verify);
    let verifier = Entailer::described(model, onnx, &tokenizer).unwrap();
    assert_judges_as_float32(&verifier, include_str!("data/verification.jsonl"));
    let judge = |premise: &str| verifier.judge_all(&[(premise.into(), "It was dry.".into())]).unwrap();
    assert_eq!(judge("It rained.[SEP]"), judge("It rained."));
}

#[test]
fn ranks_match_float32_in_a_batch_and_alone() {
    let (_, onnx, tokenizer) = with_role(Role::Rank);
    let (ranker, rows) = (Ranker::new(onnx, &tokenizer).unwrap(), rows(include_str!("data/ranking.jsonl")));
    let pair =
        |row: &Value| (repeated(&row["query"], &Value::Null), repeated(&row["passage"], &row["repeat"]));
    let scores = ranker.rank_all(&rows.iter().map(pair).collect::<Vec<_>>()).unwrap();
    assert_eq!(scores.len(), rows.len());
    for (row, found) in rows.iter().zip(scores) {
        assert!((f64::from(found) - row["score"].as_f64().unwrap()).abs() < 0.3, "{row}: {found}");
        assert_eq!(ranker.rank_all(&[pair(row)]).unwrap(), [found]);
    }
}

#[test]
fn nothing_in_gives_nothing_out() {
    assert!(ENCODER.embed_all(&[]).unwrap().is_empty());
    assert!(ENTAILER.judge_all(&[]).unwrap().is_empty());
}

#[test]
fn damaged_or_swapped_files_are_an_error() {
    let (onnx, tokenizer) = files(OnDevice::Embedder);
    assert!(Encoder::new(b"not a model".into(), &tokenizer).is_err());
    assert!(Encoder::new(Vec::new(), &tokenizer).is_err());
    assert!(Encoder::new(onnx[..onnx.len() / 2].into(), &tokenizer).is_err());
    assert!(Encoder::new(onnx.clone(), b"{}").is_err());
    let swapped = Entailer::new(onnx, &files(OnDevice::Entailer).1).unwrap();
    assert!(swapped.judge_all(&[("a".into(), "b".into())]).is_err());
}
