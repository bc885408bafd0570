//! The part of ONNX's schema that Crucible's models use, with the field numbers of `onnx.proto`.
//!
//! tract's own types copy every tensor. Here a decoded tensor is a view of the file's bytes, so a model is in
//! memory once, and what only writes a model need not compile tract.

pub use prost::Message;
pub use prost::bytes::Bytes;

/// The domain of our operators.
pub const DOMAIN: &str = "crucible";
/// Raise it when an operator, the packing of weights or a graph changes: cached models are then made again.
pub const DOMAIN_VERSION: i64 = 1;

/// Our operators. Texts lie end to end, a row for each token, and `lengths` says where each ends.
pub mod op {
    /// `ids, lengths, [types,] words, word scales, positions, [second type]`: each token's vector plus its
    /// position's, plus the last for a token whose type is not 0.
    pub const EMBED: &str = "Embed";
    /// `input, packed weights, scales, bias, [outliers]`, and the attribute `activation`: `none`, `gelu` or
    /// `tanh`. An outlier is three floats, `output, input, weight`, and counts after the activation.
    pub const LINEAR: &str = "PackedLinear";
    /// `input, [residual,] gain, bias`, and the attribute `epsilon`.
    pub const LAYER_NORM: &str = "AddLayerNorm";
    /// `queries, keys and values, lengths, [distances' queries, distances' keys]`, and the attribute `heads`.
    pub const ATTENTION: &str = "Attention";
    /// The same, for only the first token of each text.
    pub const FIRST_ATTENTION: &str = "FirstAttention";
    /// `input, lengths`: each text's first row.
    pub const FIRST: &str = "First";
    /// `input, lengths`: each text's mean row, at unit length.
    pub const UNIT_MEAN: &str = "UnitMean";
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, prost::Enumeration)]
pub enum DataType {
    Undefined = 0,
    Float = 1,
    Uint8 = 2,
    Int8 = 3,
    Uint32 = 12,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, prost::Enumeration)]
pub enum AttributeType {
    Undefined = 0,
    Float = 1,
    Int = 2,
    String = 3,
}

#[derive(Clone, PartialEq, Message)]
pub struct Model {
    #[prost(int64, tag = 1)]
    pub ir_version: i64,
    #[prost(message, optional, tag = 7)]
    pub graph: Option<Graph>,
    #[prost(message, repeated, tag = 8)]
    pub opset_import: Vec<OperatorSet>,
}

#[derive(Clone, PartialEq, Message)]
pub struct OperatorSet {
    #[prost(string, tag = 1)]
    pub domain: String,
    #[prost(int64, tag = 2)]
    pub version: i64,
}

#[derive(Clone, PartialEq, Message)]
pub struct Graph {
    #[prost(message, repeated, tag = 1)]
    pub node: Vec<Node>,
    #[prost(string, tag = 2)]
    pub name: String,
    #[prost(message, repeated, tag = 5)]
    pub initializer: Vec<Tensor>,
    #[prost(message, repeated, tag = 11)]
    pub input: Vec<Value>,
    #[prost(message, repeated, tag = 12)]
    pub output: Vec<Value>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Node {
    #[prost(string, repeated, tag = 1)]
    pub input: Vec<String>,
    #[prost(string, repeated, tag = 2)]
    pub output: Vec<String>,
    #[prost(string, tag = 4)]
    pub op_type: String,
    #[prost(message, repeated, tag = 5)]
    pub attribute: Vec<Attribute>,
    #[prost(string, tag = 7)]
    pub domain: String,
}

#[derive(Clone, PartialEq, Message)]
pub struct Attribute {
    #[prost(string, tag = 1)]
    pub name: String,
    #[prost(float, tag = 2)]
    pub f: f32,
    #[prost(int64, tag = 3)]
    pub i: i64,
    #[prost(string, tag = 4)]
    pub s: String,
    #[prost(enumeration = "AttributeType", tag = 20)]
    pub kind: i32,
}

#[derive(Clone, PartialEq, Message)]
pub struct Tensor {
    #[prost(int64, repeated, tag = 1)]
    pub dims: Vec<i64>,
    #[prost(enumeration = "DataType", tag = 2)]
    pub data_type: i32,
    #[prost(string, tag = 8)]
    pub name: String,
    #[prost(bytes = "bytes", tag = 9)]
    pub raw_data: Bytes,
}

#[derive(Clone, PartialEq, Message)]
pub struct Value {
    #[prost(string, tag = 1)]
    pub name: String,
    #[prost(message, optional, tag = 2)]
    pub kind: Option<Type>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Type {
    #[prost(message, optional, tag = 1)]
    pub tensor: Option<TensorType>,
}

#[derive(Clone, PartialEq, Message)]
pub struct TensorType {
    #[prost(enumeration = "DataType", tag = 1)]
    pub element: i32,
    #[prost(message, optional, tag = 2)]
    pub shape: Option<Shape>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Shape {
    #[prost(message, repeated, tag = 1)]
    pub dim: Vec<Dimension>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Dimension {
    #[prost(string, tag = 2)]
    pub symbol: String,
}

impl Tensor {
    /// Its values, if they are floats.
    pub fn floats(&self) -> Option<Vec<f32>> {
        (self.data_type() == DataType::Float).then(|| floats(&self.raw_data))
    }
}

/// Little-endian bytes as floats.
pub fn floats(bytes: &[u8]) -> Vec<f32> {
    bytes.as_chunks().0.iter().map(|float| f32::from_le_bytes(*float)).collect()
}
