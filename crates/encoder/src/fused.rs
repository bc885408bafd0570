//! The fast path: a file of our operators, run on batches of texts that lie end to end, without padding.

use onnx::Message;
use tract_onnx::Onnx;
use tract_onnx::model::ParsingContext;
use tract_onnx::pb::NodeProto;
use tract_onnx::tract_hir::internal::*;

use crate::MAX_TOKENS;
use crate::operators::{self, Operator};
use crate::tokens::Text;

/// Enough to share the cost of reading the weights, and few enough for activations to stay in the cache.
const BATCH_TOKENS: usize = MAX_TOKENS;

pub struct Fused(Arc<TypedRunnableModel>);

fn parse(_: &ParsingContext, node: &NodeProto) -> TractResult<(Box<dyn InferenceOp>, Vec<String>)> {
    Ok((Box::new(Operator::new(node)), Vec::new()))
}

impl Fused {
    /// tract would copy each weight twice, and wasm never gives memory back. So it reads the graph without
    /// them, and each operator then gets a view of its own.
    pub fn new(mut file: onnx::Model) -> TractResult<Self> {
        let ours = onnx::OperatorSet { domain: onnx::DOMAIN.into(), version: onnx::DOMAIN_VERSION };
        ensure!(file.opset_import.contains(&ours), "the file was not made for this version of Crucible");
        let graph = file.graph.as_mut().context("the file has no graph")?;
        let tensors = std::mem::take(&mut graph.initializer);
        let tensors: HashMap<_, _> = tensors.iter().map(|tensor| (&tensor.name, tensor)).collect();
        let mut weights = HashMap::new();
        for node in &mut graph.node {
            let own: Vec<_> = node.input.iter().filter_map(|input| tensors.get(input).copied()).collect();
            weights.insert(node.output.first().context("a node has no output")?.clone(), own);
            node.input.retain(|input| !tensors.contains_key(input));
        }
        let [output] = &graph.output[..] else { bail!("the graph must have one output") };
        ensure!(weights.contains_key(&output.name), "the output is missing");

        let mut reader = Onnx::default();
        operators::NAMES.into_iter().for_each(|name| reader.op_register.insert(name, parse));
        let mut model = reader.model_for_proto_model(&Message::decode(&*file.encode_to_vec())?)?;
        for node in model.nodes_mut() {
            let (name, own) = (node.name.clone(), weights.get(&node.name));
            if let Some((operator, own)) = node.op_as_mut::<Operator>().zip(own) {
                operator.bind(own).with_context(|| format!("in {name}"))?;
            }
        }
        Ok(Self(SimplePlan::new(model.into_typed()?)?))
    }

    /// A row of output for each text.
    pub fn run(&self, texts: impl Iterator<Item = TractResult<Text>>) -> TractResult<Vec<Vec<f32>>> {
        let (mut rows, mut batch, mut lengths) = (Vec::new(), Text::default(), Vec::new());
        let mut texts = texts.peekable();
        while let Some(text) = texts.next().transpose()? {
            lengths.push(text.ids.len() as u32);
            batch.ids.extend(text.ids);
            batch.types.extend(text.types);
            if !matches!(texts.peek(), Some(Ok(next)) if batch.ids.len() + next.ids.len() <= BATCH_TOKENS) {
                rows.extend(self.run_batch(&std::mem::take(&mut batch), &lengths)?);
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
        Ok(values.chunks_exact(width).map(<[f32]>::to_vec).collect())
    }
}
