//! The operators of [`onnx::op`] for tract, over the `kernels` crate.

use std::ops::Range;

use kernels::{Activation, Distances, LayerNorm, Linear, Narrow, Path};
use onnx::{Bytes, op};
use tract_onnx::pb::NodeProto;
use tract_onnx::tract_hir::internal::*;

enum Kind {
    Embed {
        words: Bytes,
        scales: Vec<f32>,
        positions: Vec<f32>,
        second_type: Vec<f32>,
        width: usize,
    },
    Linear {
        packed: Bytes,
        narrow: Narrow,
        scales: Vec<f32>,
        bias: Vec<f32>,
        activation: Activation,
        outliers: Vec<f32>,
    },
    LayerNorm {
        gain: Vec<f32>,
        bias: Vec<f32>,
        epsilon: f32,
    },
    Attention {
        heads: usize,
        first_only: bool,
        distances: Vec<Vec<f32>>,
    },
    First,
    UnitMean,
}

pub const NAMES: [&str; 7] =
    [op::EMBED, op::LINEAR, op::LAYER_NORM, op::ATTENTION, op::FIRST_ATTENTION, op::FIRST, op::UNIT_MEAN];

#[derive(Clone)]
pub struct Operator {
    node: Arc<NodeProto>,
    /// Once it has its weights.
    kind: Option<Arc<Kind>>,
}

impl Operator {
    pub fn new(node: &NodeProto) -> Self {
        Self { node: Arc::new(node.clone()), kind: None }
    }

    fn kind(&self) -> TractResult<&Kind> {
        self.kind.as_deref().context("an operator has no weights")
    }

    pub fn bind(&mut self, weights: &[&onnx::Tensor]) -> TractResult<()> {
        let node = &self.node;
        let floats = |tensor: &onnx::Tensor| tensor.floats().context("a tensor does not hold floats");
        let optional = |rest: &[&onnx::Tensor]| rest.first().map_or(Ok(Vec::new()), |tensor| floats(tensor));
        let kind = match (node.op_type.as_str(), weights) {
            (op::EMBED, [words, scales, positions, second_type @ ..]) => Kind::Embed {
                width: words.dims.last().copied().unwrap_or(0).try_into()?,
                words: words.raw_data.clone(),
                scales: floats(scales)?,
                positions: floats(positions)?,
                second_type: optional(second_type)?,
            },
            (op::LINEAR, [packed, scales, bias, outliers @ ..]) => Kind::Linear {
                outliers: optional(outliers)?,
                packed: packed.raw_data.clone(),
                narrow: Narrow::new(Path::fastest(), &packed.raw_data),
                scales: floats(scales)?,
                bias: floats(bias)?,
                activation: match node.get_attr("activation")? {
                    "none" => Activation::None,
                    "gelu" => Activation::Gelu,
                    "tanh" => Activation::Tanh,
                    other => bail!("{other} is not an activation"),
                },
            },
            (op::LAYER_NORM, [gain, bias]) => Kind::LayerNorm {
                gain: floats(gain)?,
                bias: floats(bias)?,
                epsilon: node.get_attr("epsilon")?,
            },
            (name @ (op::ATTENTION | op::FIRST_ATTENTION), [] | [_, _]) => Kind::Attention {
                distances: weights.iter().map(|table| floats(table)).collect::<TractResult<_>>()?,
                heads: node.get_attr("heads")?,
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
        self.kind = Some(Arc::new(kind));
        Ok(())
    }

    /// The output's shape, for symbolic sizes and for real ones.
    fn shape<D: DimLike>(&self, inputs: &[&[D]]) -> TractResult<[D; 2]> {
        Ok(match (self.kind()?, inputs) {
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
            Self::Linear { packed, narrow, scales, bias, activation, outliers } => {
                let layer = Linear {
                    inputs: inputs[0].shape()[1],
                    packed,
                    narrow,
                    scales,
                    bias,
                    activation: *activation,
                };
                let input = slice(&inputs[0])?;
                layer.apply(path, input, output)?;
                for (input, output) in input.chunks_exact(layer.inputs).zip(output.chunks_exact_mut(width)) {
                    for [to, from, weight] in outliers.as_chunks().0 {
                        let ends = output.get_mut(*to as usize).zip(input.get(*from as usize));
                        let (sum, value) = ends.ok_or(kernels::Mismatch)?;
                        *sum += value * weight;
                    }
                }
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
        formatter.write_str(&self.node.op_type)
    }
}

impl PartialEq for Operator {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.node, &other.node)
    }
}

impl Eq for Operator {}

impl Op for Operator {
    fn name(&self) -> StaticName {
        self.node.op_type.clone().into()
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
        self.kind()?.apply(&inputs, &mut output, shape[1])?;
        Ok(tvec![Tensor::from_shape(&shape, &output)?.into()])
    }
}

impl InferenceOp for Operator {
    as_op!();
    to_typed!();

    /// The typed operator works out its output.
    fn infer_facts(
        &mut self,
        inputs: TVec<&InferenceFact>,
        outputs: TVec<&InferenceFact>,
        observed: TVec<&InferenceFact>,
    ) -> TractResult<(TVec<InferenceFact>, TVec<InferenceFact>, TVec<InferenceFact>)> {
        let same = |facts: TVec<&InferenceFact>| facts.into_iter().cloned().collect();
        Ok((same(inputs), same(outputs), same(observed)))
    }
}

impl TypedOp for Operator {
    as_op!();

    fn output_facts(&self, inputs: &[&TypedFact]) -> TractResult<TVec<TypedFact>> {
        let shapes: TVec<_> = inputs.iter().map(|input| input.shape.dims()).collect();
        Ok(tvec![f32::fact(self.shape(&shapes)?)])
    }
}
