//! An ONNX file as a tract plan, run on batches of texts that lie end to end, without padding.

use onnx::Message;
use tract_core::internal::*;

use crate::operators::Operator;
use crate::tokens::Text;
use crate::{Error, MAX_TOKENS, error};

/// Enough to share the cost of reading the weights, and few enough for activations to stay in the cache.
const BATCH_TOKENS: usize = MAX_TOKENS;

pub struct Graph(Arc<TypedRunnableModel>);

fn plan(file: Vec<u8>) -> TractResult<Arc<TypedRunnableModel>> {
    let file = onnx::Model::decode(onnx::Bytes::from(file))?;
    let ours = onnx::OperatorSet { domain: onnx::DOMAIN.into(), version: onnx::DOMAIN_VERSION };
    ensure!(file.opset_import.contains(&ours), "the file was not made for this version of Crucible");
    let graph = file.graph.context("the file has no graph")?;
    let weights: HashMap<_, _> = graph.initializer.iter().map(|tensor| (&tensor.name, tensor)).collect();

    let mut model = TypedModel::default();
    let mut outlets = HashMap::new();
    let ([_, _] | [_, _, _], [output]) = (&graph.input[..], &graph.output[..]) else {
        bail!("the graph must have two or three inputs and one output")
    };
    for (input, size) in graph.input.iter().zip(["tokens", "texts", "tokens"]) {
        let fact = u32::fact([model.symbols.sym(size).to_dim()]);
        outlets.insert(&input.name, model.add_source(&input.name, fact)?);
    }
    for node in &graph.node {
        let name = node.output.first().context("a node has no output")?;
        // Weights go into the operator, because a tract constant would be a copy.
        let constants: Vec<_> = node.input.iter().filter_map(|input| weights.get(input).copied()).collect();
        let wired = node.input.iter().filter(|input| !weights.contains_key(input));
        let wired: Option<Vec<_>> = wired.map(|input| outlets.get(input).copied()).collect();
        let operator = Operator::new(node, &constants).with_context(|| format!("in {name}"))?;
        outlets.insert(name, model.wire_node(name, operator, &wired.context("an input is missing")?)?[0]);
    }
    model.select_output_outlets(&[*outlets.get(&output.name).context("the output is missing")?])?;
    SimplePlan::new(model)
}

impl Graph {
    pub fn new(file: Vec<u8>) -> Result<Self, Error> {
        plan(file).map(Self).map_err(error)
    }

    /// A row of output for each text.
    pub fn run(&self, texts: impl IntoIterator<Item = Result<Text, Error>>) -> Result<Vec<Vec<f32>>, Error> {
        let (mut rows, mut batch, mut lengths) = (Vec::new(), Text::default(), Vec::new());
        let mut texts = texts.into_iter().peekable();
        while let Some(text) = texts.next().transpose()? {
            lengths.push(text.ids.len() as u32);
            batch.ids.extend(text.ids);
            batch.types.extend(text.types);
            if !matches!(texts.peek(), Some(Ok(next)) if batch.ids.len() + next.ids.len() <= BATCH_TOKENS) {
                rows.extend(self.run_batch(&std::mem::take(&mut batch), &lengths).map_err(error)?);
                lengths.clear();
            }
        }
        Ok(rows)
    }

    fn run_batch(&self, batch: &Text, lengths: &[u32]) -> TractResult<Vec<Vec<f32>>> {
        let inputs = [&batch.ids, lengths, &batch.types].into_iter().take(self.0.model().inputs.len());
        let outputs = self.0.run(inputs.map(|input| tensor1(input).into()).collect())?;
        let values = outputs[0].try_as_plain_ram()?.as_slice::<f32>()?;
        let &[rows, width @ (1..)] = outputs[0].shape() else { bail!("the output is not a matrix") };
        ensure!(rows == lengths.len(), "the output does not have a row for each text");
        ensure!(values.iter().all(|value| value.is_finite()), "the output is not a number");
        Ok(values.chunks_exact(width).map(<[f32]>::to_vec).collect())
    }
}
