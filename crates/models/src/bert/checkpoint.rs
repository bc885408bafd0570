//! A model's weights, by their names in PyTorch and in its order: a row for each output.

use std::collections::HashMap;

use anyhow::{Context, Result, bail};
use half::{bf16, f16};
use onnx::{Bytes, DataType, Message};
use safetensors::{Dtype, SafeTensors};

pub struct Checkpoint(HashMap<String, (Dtype, Bytes)>);

impl Checkpoint {
    pub fn from_safetensors(file: Bytes) -> Result<Self> {
        let tensors = SafeTensors::deserialize(&file)?;
        let named = tensors.iter().map(|(name, tensor)| {
            // A model with a head puts its family's name before the body's tensors.
            let within =
                ["bert.", "roberta.", "deberta."].iter().find_map(|family| name.strip_prefix(family));
            (within.unwrap_or(name).into(), (tensor.dtype(), file.slice_ref(tensor.data())))
        });
        Ok(Self(named.collect()))
    }

    /// An export transposes each matrix and drops its name, which the bias that is added next still tells.
    pub fn from_onnx(file: Bytes) -> Result<Self> {
        let graph = onnx::Model::decode(file)?.graph.context("There is no graph")?;
        let floats = graph.initializer.iter().filter(|tensor| tensor.data_type() == DataType::Float);
        let tensors: HashMap<_, _> = floats.map(|tensor| (&tensor.name, tensor)).collect();
        let mut named: HashMap<_, _> = tensors
            .values()
            .map(|tensor| (tensor.name.clone(), (Dtype::F32, tensor.raw_data.clone())))
            .collect();
        let nodes = |kind| graph.node.iter().filter(move |node| node.op_type == kind);
        for product in nodes("MatMul") {
            let Some(matrix) = product.input.iter().find_map(|input| tensors.get(input)) else { continue };
            let layer = nodes("Add")
                .filter(|sum| sum.input.iter().any(|input| product.output.contains(input)))
                .find_map(|sum| sum.input.iter().find_map(|input| input.strip_suffix(".bias")))
                .with_context(|| format!("{} has no bias", matrix.name))?;
            named.insert(format!("{layer}.weight"), (Dtype::F32, transposed(matrix)?));
        }
        Ok(Self(named))
    }

    pub fn get(&self, name: &str) -> Result<Vec<f32>> {
        Ok(self.parts(name, usize::MAX)?.next().unwrap_or_default())
    }

    /// A tensor, `values` at a time: a vocabulary's table is too large to hold as floats in a browser.
    pub fn parts(&self, name: &str, values: usize) -> Result<impl Iterator<Item = Vec<f32>>> {
        let (kind, bytes) = self.0.get(name).with_context(|| format!("The model lacks {name}"))?;
        let read: fn(&[u8]) -> Vec<f32> = match kind {
            Dtype::F32 => onnx::floats,
            Dtype::F16 => |bytes| bytes.as_chunks().0.iter().map(|v| f16::from_le_bytes(*v).into()).collect(),
            Dtype::BF16 => {
                |bytes| bytes.as_chunks().0.iter().map(|v| bf16::from_le_bytes(*v).into()).collect()
            }
            other => bail!("{name} holds {other}, and not floats"),
        };
        Ok(bytes.chunks(values.saturating_mul(kind.bitsize() / 8).max(1)).map(read))
    }
}

fn transposed(matrix: &onnx::Tensor) -> Result<Bytes> {
    let [_, columns @ (1..)] = matrix.dims[..] else { bail!("{} is not a matrix", matrix.name) };
    let (values, columns) = (matrix.raw_data.as_chunks::<4>().0, usize::try_from(columns)?);
    let moved = (0..columns).flat_map(|column| values.iter().skip(column).step_by(columns));
    Ok(moved.copied().collect::<Vec<_>>().into_flattened().into())
}
