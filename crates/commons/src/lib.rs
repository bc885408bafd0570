//! A shared library: what is published, whose feedback counts, and who is told of a correction.
//! There is no I/O here. The server keeps the cases, and a device keeps what its reader has seen.

pub mod bias;
pub mod bridging;
pub mod case;
pub mod counting;
pub mod decision;
pub mod subscriber;
pub mod wire;

/// The version of the wire types and of the stored records.
pub const FORMAT: u32 = 1;
