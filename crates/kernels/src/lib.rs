//! A transformer's arithmetic in SIMD. Matrices are slices in row order.
//!
//! Every [`Path`] gives the same bits, and a row's result never depends on the other rows. Integer sums are
//! exact, float sums have one order, no multiplication is fused with an addition, and nothing calls the
//! platform's maths library.
//!
//! | Path | Chosen when |
//! |---|---|
//! | `relaxed-simd` | The browser has relaxed SIMD, and uses the processor's dot product of bytes |
//! | `relaxed-simd-paired` | It emulates that product, so sums stay in 16 bits wherever they provably fit |
//! | `simd128` | The browser lacks relaxed SIMD |
//! | `avx512-vnni`, `avx2`, `neon-dotprod` | The command finds them at run time. NEON is tested under qemu |
//! | `portable` | Otherwise |

mod attention;
mod distances;
mod linear;
mod math;
mod narrow;
mod packing;
mod rows;
mod simd;
mod tile;

pub use attention::{attention, attention_with};
pub use distances::Distances;
pub use linear::{Activation, Linear};
pub use math::softmax;
pub use narrow::Narrow;
pub use packing::{pack, quantize_rows};
pub use rows::{LayerNorm, unit_mean};
pub use simd::Path;

#[derive(Debug, PartialEq, Eq)]
pub struct Mismatch;

impl std::fmt::Display for Mismatch {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("the shapes of an operator's tensors do not fit")
    }
}

impl std::error::Error for Mismatch {}

fn require(fits: bool) -> Result<(), Mismatch> {
    if fits { Ok(()) } else { Err(Mismatch) }
}

/// How many rows of `width` the values make.
fn row_count(values: &[f32], width: usize) -> Result<usize, Mismatch> {
    require(width > 0 && values.len().is_multiple_of(width)).map(|()| values.len() / width)
}
