//! Writes an ONNX graph. Each method returns the name of the value that it adds.

use onnx::{Attribute, AttributeType, DataType, Message};

pub const IDS: &str = "ids";
pub const LENGTHS: &str = "lengths";
pub const TYPES: &str = "types";
const IR_VERSION: i64 = 8;

fn attribute(name: &str, kind: AttributeType) -> Attribute {
    Attribute { name: name.into(), kind: kind.into(), ..Attribute::default() }
}

pub fn int(name: &str, value: i64) -> Attribute {
    Attribute { i: value, ..attribute(name, AttributeType::Int) }
}

pub fn float(name: &str, value: f32) -> Attribute {
    Attribute { f: value, ..attribute(name, AttributeType::Float) }
}

pub fn string(name: &str, value: &str) -> Attribute {
    Attribute { s: value.into(), ..attribute(name, AttributeType::String) }
}

fn value(name: &str, element: DataType, sizes: &[&str]) -> onnx::Value {
    let dim = sizes.iter().map(|size| onnx::Dimension { symbol: (*size).into() }).collect();
    let tensor = onnx::TensorType { element: element.into(), shape: Some(onnx::Shape { dim }) };
    onnx::Value { name: name.into(), kind: Some(onnx::Type { tensor: Some(tensor) }) }
}

#[derive(Default)]
pub struct Builder(onnx::Graph);

impl Builder {
    pub fn tensor(&mut self, data_type: DataType, shape: &[usize], bytes: Vec<u8>) -> String {
        let name = format!("weights_{}", self.0.initializer.len());
        self.0.initializer.push(onnx::Tensor {
            dims: shape.iter().map(|size| *size as i64).collect(),
            data_type: data_type.into(),
            name: name.clone(),
            raw_data: bytes.into(),
        });
        name
    }

    pub fn floats(&mut self, values: &[f32]) -> String {
        self.tensor(DataType::Float, &[values.len()], values.iter().flat_map(|v| v.to_le_bytes()).collect())
    }

    pub fn node(&mut self, operator: &str, inputs: &[&str], attribute: Option<Attribute>) -> String {
        let name = format!("{operator}_{}", self.0.node.len());
        self.0.node.push(onnx::Node {
            input: inputs.iter().map(|input| (*input).into()).collect(),
            output: vec![name.clone()],
            op_type: operator.into(),
            attribute: attribute.into_iter().collect(),
            domain: onnx::DOMAIN.into(),
        });
        name
    }

    /// The file's bytes.
    pub fn finish(self, name: &str, output: &str) -> Vec<u8> {
        let is_read = |input: &str| self.0.node.iter().flat_map(|node| &node.input).any(|read| read == input);
        let inputs = [(IDS, "tokens"), (LENGTHS, "texts"), (TYPES, "tokens")].into_iter();
        let inputs = inputs.filter(|(input, _)| is_read(input));
        let graph = onnx::Graph {
            name: name.into(),
            input: inputs.map(|(input, size)| value(input, DataType::Uint32, &[size])).collect(),
            output: vec![value(output, DataType::Float, &["texts", "outputs"])],
            ..self.0
        };
        let ours = onnx::OperatorSet { domain: onnx::DOMAIN.into(), version: onnx::DOMAIN_VERSION };
        onnx::Model { ir_version: IR_VERSION, graph: Some(graph), opset_import: vec![ours] }.encode_to_vec()
    }
}
