//! The operators of [`onnx::op`] for tract, over the `kernels` crate.

use std::ops::Range;

use kernels::{Activation, Distances, LayerNorm, Linear, Narrow, Path};
use onnx::{Bytes, op};
use tract_core::internal::*;

enum Kind {
    Embed { words: Bytes, scales: Vec<f32>, positions: Vec<f32>, second_type: Vec<f32>, width: usize },
    Linear { packed: Bytes, narrow: Narrow, scales: Vec<f32>, bias: Vec<f32>, activation: Activation },
    LayerNorm { gain: Vec<f32>, bias: Vec<f32>, epsilon: f32 },
    Attention { heads: usize, first_only: bool, distances: Vec<Vec<f32>> },
    First,
    UnitMean,
}

#[derive(Clone)]
pub struct Operator {
    name: String,
    kind: Arc<Kind>,
}

impl Operator {
    pub fn new(node: &onnx::Node, weights: &[&onnx::Tensor]) -> TractResult<Self> {
        let attribute = |name: &str| {
            node.attribute.iter().find(|found| found.name == name).with_context(|| format!("no {name}"))
        };
        let floats = |tensor: &onnx::Tensor| tensor.floats().context("a tensor does not hold floats");
        let kind = match (node.op_type.as_str(), weights) {
            (op::EMBED, [words, scales, positions, second_type @ ..]) => Kind::Embed {
                width: words.dims.last().copied().unwrap_or(0).try_into()?,
                words: words.raw_data.clone(),
                scales: floats(scales)?,
                positions: floats(positions)?,
                second_type: second_type.first().map_or(Ok(Vec::new()), |vector| floats(vector))?,
            },
            (op::LINEAR, [packed, scales, bias]) => Kind::Linear {
                packed: packed.raw_data.clone(),
                narrow: Narrow::new(Path::fastest(), &packed.raw_data),
                scales: floats(scales)?,
                bias: floats(bias)?,
                activation: match attribute("activation")?.s.as_str() {
                    "none" => Activation::None,
                    "gelu" => Activation::Gelu,
                    "tanh" => Activation::Tanh,
                    other => bail!("{other} is not an activation"),
                },
            },
            (op::LAYER_NORM, [gain, bias]) => {
                Kind::LayerNorm { gain: floats(gain)?, bias: floats(bias)?, epsilon: attribute("epsilon")?.f }
            }
            (name @ (op::ATTENTION | op::FIRST_ATTENTION), [] | [_, _]) => Kind::Attention {
                distances: weights.iter().map(|table| floats(table)).collect::<TractResult<_>>()?,
                heads: attribute("heads")?.i.try_into()?,
                first_only: name == op::FIRST_ATTENTION,
            },
            (op::FIRST, []) => Kind::First,
            (op::UNIT_MEAN, []) => Kind::UnitMean,
            (other, _) => bail!("there is no operator {other} with {} weights", weights.len()),
        };
        if let Kind::Embed { words, scales, positions, width, .. } = &kind {
            let fits = (1..=positions.len()).contains(width) && words.len() / width == scales.len();
            ensure!(fits, kernels::Mismatch);
        }
        Ok(Self { name: node.op_type.clone(), kind: Arc::new(kind) })
    }

    /// The output's shape, for symbolic sizes and for real ones.
    fn shape<D: DimLike>(&self, inputs: &[&[D]]) -> TractResult<[D; 2]> {
        Ok(match (&*self.kind, inputs) {
            (Kind::Embed { width, .. }, [[tokens], [_], ..]) => [tokens.clone(), D::from(*width)],
            (Kind::Linear { bias, .. }, [[rows, _]]) => [rows.clone(), D::from(bias.len())],
            (Kind::LayerNorm { .. }, [[rows, width], ..]) => [rows.clone(), width.clone()],
            (Kind::Attention { first_only, .. }, [[tokens, width], [texts]]) => {
                [if *first_only { texts } else { tokens }.clone(), width.clone() / 3]
            }
            (Kind::First | Kind::UnitMean, [[_, width], [texts]]) => [texts.clone(), width.clone()],
            _ => bail!(kernels::Mismatch),
        })
    }
}

fn slice<T: Datum>(tensor: &Tensor) -> TractResult<&[T]> {
    tensor.try_as_plain_ram()?.as_slice()
}

/// Each text's part of the first input, given their lengths as the second.
fn texts<T: Datum>(inputs: &[TValue]) -> TractResult<Vec<(Range<usize>, &[T])>> {
    let (values, width) = (slice::<T>(&inputs[0])?, inputs[0].shape().get(1).unwrap_or(&1));
    let mut end = 0;
    let parts = slice::<u32>(&inputs[1])?.iter().map(|length| {
        let rows = end..end + *length as usize;
        end = rows.end;
        let part = values.get(rows.start * width..rows.end * width).filter(|part| !part.is_empty());
        Ok((rows, part.ok_or(kernels::Mismatch)?))
    });
    parts.collect()
}

impl Kind {
    fn apply(&self, inputs: &[TValue], output: &mut [f32], width: usize) -> TractResult<()> {
        let path = Path::fastest();
        match self {
            Self::Embed { words, scales, positions, second_type, .. } => {
                let tokens = texts::<u32>(inputs)?.into_iter().flat_map(|(_, ids)| ids.iter().enumerate());
                for ((place, id), row) in tokens.zip(output.chunks_exact_mut(width)) {
                    let scale = scales.get(*id as usize).context("a token is not in the model")?;
                    let word = &words[*id as usize * width..][..width];
                    let position = positions.chunks_exact(width).nth(place).context("a text is too long")?;
                    for ((value, word), position) in row.iter_mut().zip(word).zip(position) {
                        *value = f32::from(*word as i8) * scale + position;
                    }
                }
                let types = inputs.get(2).map(|types| slice::<u32>(types)).transpose()?.unwrap_or_default();
                for (_, row) in
                    types.iter().zip(output.chunks_exact_mut(width)).filter(|(kind, _)| **kind > 0)
                {
                    row.iter_mut().zip(second_type).for_each(|(value, more)| *value += more);
                }
            }
            Self::Linear { packed, narrow, scales, bias, activation } => {
                let layer = Linear {
                    inputs: inputs[0].shape()[1],
                    packed,
                    narrow,
                    scales,
                    bias,
                    activation: *activation,
                };
                layer.apply(path, slice(&inputs[0])?, output)?;
            }
            Self::LayerNorm { gain, bias, epsilon } => {
                output.copy_from_slice(slice(&inputs[0])?);
                let residual = inputs.get(1).map(|residual| slice(residual)).transpose()?;
                LayerNorm { gain, bias, epsilon: *epsilon }.apply(path, output, residual)?;
            }
            Self::Attention { heads, first_only, distances } => {
                let distances = distances.first_chunk().map(|[queries, keys]| Distances { queries, keys });
                for (text, (tokens, input)) in texts(inputs)?.into_iter().enumerate() {
                    let rows = if *first_only { text..text + 1 } else { tokens };
                    let output = &mut output[rows.start * width..rows.end * width];
                    kernels::attention_with(path, input, width, *heads, distances, output)?;
                }
            }
            Self::First => {
                for ((_, input), row) in texts(inputs)?.into_iter().zip(output.chunks_exact_mut(width)) {
                    row.copy_from_slice(&input[..width]);
                }
            }
            Self::UnitMean => {
                for ((_, input), row) in texts(inputs)?.into_iter().zip(output.chunks_exact_mut(width)) {
                    kernels::unit_mean(input, row)?;
                }
            }
        }
        Ok(())
    }
}

impl std::fmt::Debug for Operator {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.name)
    }
}

impl PartialEq for Operator {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.kind, &other.kind)
    }
}

impl Eq for Operator {}

impl Op for Operator {
    fn name(&self) -> StaticName {
        self.name.clone().into()
    }

    op_as_typed_op!();
}

impl EvalOp for Operator {
    op_out_of_plan!();

    fn eval(&self, _: &EvalContext, inputs: TVec<TValue>) -> TractResult<TVec<TValue>> {
        let shape = self.shape(&inputs.iter().map(|input| input.shape()).collect::<TVec<_>>())?;
        ensure!(shape[1] > 0, kernels::Mismatch);
        // `Tensor::zero` writes one value at a time, which takes longer than this copy.
        let mut output = vec![0.0; shape[0] * shape[1]];
        self.kind.apply(&inputs, &mut output, shape[1])?;
        Ok(tvec![Tensor::from_shape(&shape, &output)?.into()])
    }
}

impl TypedOp for Operator {
    as_op!();

    fn output_facts(&self, inputs: &[&TypedFact]) -> TractResult<TVec<TypedFact>> {
        let shapes: TVec<_> = inputs.iter().map(|input| input.shape.dims()).collect();
        Ok(tvec![f32::fact(self.shape(&shapes)?)])
    }
}
