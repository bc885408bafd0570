//! Writes a Granite or Llama folder of safetensors as one GGUF file, which Ollama and llama.cpp run.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use half::bf16;
use indicatif::ProgressIterator;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde_json::Value;

use crate::quantize;

const ALIGNMENT: usize = 32;
/// GGUF's codes for the types of metadata values.
const U32: u32 = 4;
const I32: u32 = 5;
const F32: u32 = 6;
const BOOL: u32 = 7;
const STRING: u32 = 8;
const ARRAY: u32 = 9;

/// Each hub name, within a layer or outside, and its GGUF name.
const TENSOR_NAMES: [(&str, &str); 12] = [
    ("embed_tokens", "token_embd"),
    ("norm", "output_norm"),
    ("lm_head", "output"),
    ("input_layernorm", "attn_norm"),
    ("post_attention_layernorm", "ffn_norm"),
    ("q_proj", "attn_q"),
    ("k_proj", "attn_k"),
    ("v_proj", "attn_v"),
    ("o_proj", "attn_output"),
    ("gate_proj", "ffn_gate"),
    ("up_proj", "ffn_up"),
    ("down_proj", "ffn_down"),
];

type Packer = fn(&[f32], &mut Vec<u8>);

fn string(text: &str) -> Vec<u8> {
    [&(text.len() as u64).to_le_bytes(), text.as_bytes()].concat()
}

#[derive(Default)]
struct Metadata {
    count: u64,
    bytes: Vec<u8>,
}

impl Metadata {
    fn put(&mut self, key: &str, kind: u32, value: &[u8]) {
        self.count += 1;
        self.bytes.extend([&string(key)[..], &kind.to_le_bytes(), value].concat());
    }

    fn put_array(&mut self, key: &str, kind: u32, items: Vec<Vec<u8>>) {
        self.put(
            key,
            ARRAY,
            &[&kind.to_le_bytes()[..], &(items.len() as u64).to_le_bytes(), &items.concat()].concat(),
        );
    }
}

fn describe(metadata: &mut Metadata, config: &Value) -> Result<()> {
    let (architecture, splitter) = match config["model_type"].as_str() {
        Some("granite") => ("granite", "refact"),
        Some("llama") => ("llama", "smollm"),
        other => bail!("cannot convert a model of type {other:?}"),
    };
    metadata.put("general.architecture", STRING, &string(architecture));
    metadata.put("general.file_type", U32, &2_u32.to_le_bytes());
    metadata.put("tokenizer.ggml.model", STRING, &string("gpt2"));
    metadata.put("tokenizer.ggml.pre", STRING, &string(splitter));
    metadata.put("tokenizer.ggml.add_bos_token", BOOL, &[0]);
    for (field, key, kind) in [
        ("num_hidden_layers", "block_count", U32),
        ("max_position_embeddings", "context_length", U32),
        ("hidden_size", "embedding_length", U32),
        ("intermediate_size", "feed_forward_length", U32),
        ("num_attention_heads", "attention.head_count", U32),
        ("num_key_value_heads", "attention.head_count_kv", U32),
        ("rope_theta", "rope.freq_base", F32),
        ("rms_norm_eps", "attention.layer_norm_rms_epsilon", F32),
        ("attention_multiplier", "attention.scale", F32),
        ("embedding_multiplier", "embedding_scale", F32),
        ("residual_multiplier", "residual_scale", F32),
        ("logits_scaling", "logit_scale", F32),
        ("bos_token_id", "tokenizer.ggml.bos_token_id", U32),
        ("eos_token_id", "tokenizer.ggml.eos_token_id", U32),
    ] {
        if let Some(value) = config[field].as_f64() {
            let key =
                if key.starts_with("tokenizer") { key.to_owned() } else { format!("{architecture}.{key}") };
            metadata.put(
                &key,
                kind,
                &if kind == U32 { (value as u32).to_le_bytes() } else { (value as f32).to_le_bytes() },
            );
        }
    }
    Ok(())
}

fn add_vocabulary(metadata: &mut Metadata, tokenizer: &Value, size: usize) -> Result<()> {
    let (normal, control, user_defined, unused) = (1_i32, 3, 4, 5);
    let mut tokens: Vec<_> = (0..size).map(|id| (format!("[PAD{id}]"), unused)).collect();
    let plain = tokenizer["model"]["vocab"].as_object().context("no vocabulary")?.iter();
    let added = tokenizer["added_tokens"].as_array().into_iter().flatten().map(|token| {
        let kind = if token["special"] == true { control } else { user_defined };
        (token["content"].as_str().unwrap_or_default(), &token["id"], kind)
    });
    for (text, id, kind) in plain.map(|(text, id)| (text.as_str(), id, normal)).chain(added) {
        *id.as_u64().and_then(|id| tokens.get_mut(id as usize)).context("a token's id is out of range")? =
            (text.into(), kind);
    }
    let merge = |merge: &Value| match merge.as_array() {
        Some(halves) => string(&halves.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(" ")),
        None => string(merge.as_str().unwrap_or_default()),
    };
    let merges = tokenizer["model"]["merges"].as_array().context("no merges")?.iter().map(merge).collect();
    metadata.put_array(
        "tokenizer.ggml.tokens",
        STRING,
        tokens.iter().map(|(text, _)| string(text)).collect(),
    );
    metadata.put_array(
        "tokenizer.ggml.token_type",
        I32,
        tokens.iter().map(|(_, kind)| kind.to_le_bytes().into()).collect(),
    );
    metadata.put_array("tokenizer.ggml.merges", STRING, merges);
    Ok(())
}

/// A tensor's GGUF name, its GGML type and its bytes.
fn convert_tensor(hub_name: &str, tensor: &TensorView<'_>, config: &Value) -> Result<(String, u32, Vec<u8>)> {
    let parts: Vec<_> = hub_name.split('.').collect();
    let known = TENSOR_NAMES.iter().find(|(hub, _)| parts.contains(hub));
    let (_, role) = known.with_context(|| format!("unknown tensor {hub_name}"))?;
    let name = match parts[..] {
        [_, "layers", layer, ..] => format!("blk.{layer}.{role}.weight"),
        _ => format!("{role}.weight"),
    };
    ensure!(tensor.dtype() == Dtype::BF16, "{hub_name} is not bfloat16");
    let weights: Vec<f32> =
        tensor.data().chunks_exact(2).map(|pair| bf16::from_le_bytes([pair[0], pair[1]]).into()).collect();
    let &[rows, columns] = tensor.shape() else {
        return Ok((name, 0, weights.iter().flat_map(|weight| weight.to_le_bytes()).collect()));
    };
    ensure!(columns % quantize::BLOCK == 0, "{hub_name} has rows that do not fill whole blocks");
    let heads = match *role {
        "attn_q" => config["num_attention_heads"].as_u64(),
        "attn_k" => config["num_key_value_heads"].as_u64(),
        _ => None,
    };
    // The hub keeps a head's rotary pairs in two halves, and GGUF keeps them side by side.
    let source_row = |row: usize| match heads.map(|heads| rows / heads as usize) {
        Some(size) => row / size * size + row % 2 * (size / 2) + row % size / 2,
        None => row,
    };
    let (kind, pack): (u32, Packer) =
        if *role == "token_embd" { (8, quantize::q8_0) } else { (2, quantize::q4_0) };
    let mut bytes = Vec::new();
    (0..rows).for_each(|row| pack(&weights[source_row(row) * columns..][..columns], &mut bytes));
    Ok((name, kind, bytes))
}

fn pad(bytes: &mut Vec<u8>) {
    bytes.resize(bytes.len().next_multiple_of(ALIGNMENT), 0);
}

/// Converts the model in `folder` to Q4_0. `target` appears only when it is whole.
pub fn convert(folder: &Path, target: &Path) -> Result<()> {
    let json = |name: &str| -> Result<Value> { Ok(serde_json::from_slice(&fs::read(folder.join(name))?)?) };
    let config = json("config.json")?;
    let mut metadata = Metadata::default();
    describe(&mut metadata, &config)?;
    add_vocabulary(
        &mut metadata,
        &json("tokenizer.json")?,
        config["vocab_size"].as_u64().context("no vocab_size")? as usize,
    )?;

    let mut shards: Vec<_> = fs::read_dir(folder)?.flatten().map(|entry| entry.path()).collect();
    shards.retain(|path| path.extension().is_some_and(|extension| extension == "safetensors"));
    shards.sort();
    let (mut directory, mut data, mut count) = (Vec::new(), Vec::new(), 0_u64);
    for shard in shards {
        let bytes = fs::read(shard)?;
        let mut tensors = SafeTensors::deserialize(&bytes)?.tensors();
        tensors.sort_by(|a, b| a.0.cmp(&b.0));
        for (hub_name, tensor) in tensors.iter().progress() {
            let (name, kind, packed) = convert_tensor(hub_name, tensor, &config)?;
            directory.extend(string(&name));
            directory.extend((tensor.shape().len() as u32).to_le_bytes());
            directory.extend(tensor.shape().iter().rev().flat_map(|size| (*size as u64).to_le_bytes()));
            directory.extend(kind.to_le_bytes());
            directory.extend((data.len() as u64).to_le_bytes());
            data.extend(packed);
            pad(&mut data);
            count += 1;
        }
    }
    let version = 3_u32.to_le_bytes();
    let mut head = [
        b"GGUF",
        &version[..],
        &count.to_le_bytes(),
        &metadata.count.to_le_bytes(),
        &metadata.bytes,
        &directory,
    ]
    .concat();
    pad(&mut head);

    let partial = target.with_added_extension("part");
    let mut file = BufWriter::new(File::create(&partial)?);
    file.write_all(&head)?;
    file.write_all(&data)?;
    file.flush()?;
    Ok(fs::rename(partial, target)?)
}
