//! The part of attention's scores that comes from how far apart two tokens are, as in DeBERTa.

use crate::attention::{QUERIES, strip_sums};
use crate::math::dot;
use crate::simd::Simd;
use crate::{Mismatch, require};

/// A table's row. It has room to read a strip past the last distance, and is no power of two, which would
/// put every row in the same lines of the cache.
const ROW: usize = 2 * Distances::TOKENS + 32;

/// Each table has a row for each of a token's values, and a column for each distance.
#[derive(Clone, Copy)]
pub struct Distances<'a> {
    /// What a key is multiplied with, by its query's place minus its own, from the lowest.
    pub queries: &'a [f32],
    /// What a query is multiplied with, by its key's place minus its own.
    pub keys: &'a [f32],
}

impl Distances<'_> {
    /// The longest text that the tables cover.
    pub const TOKENS: usize = 256;

    /// A table, from each distance's vector and a dense layer with a row of `weights` for each output.
    pub fn table(vectors: &[&[f32]], weights: &[f32], bias: &[f32]) -> Result<Vec<f32>, Mismatch> {
        let width = bias.len();
        require(width > 0 && weights.len() == width * width && vectors.len() == 2 * Self::TOKENS - 1)?;
        require(vectors.iter().all(|vector| vector.len() == width))?;
        let mut table = vec![0.0; width * ROW];
        for ((row, weights), bias) in table.chunks_exact_mut(ROW).zip(weights.chunks_exact(width)).zip(bias) {
            for (value, vector) in row.iter_mut().zip(vectors) {
                *value = dot(vector, weights) + bias;
            }
        }
        Ok(table)
    }

    pub(crate) fn fit(self, width: usize, tokens: usize) -> bool {
        tokens <= Self::TOKENS && [self.queries, self.keys].iter().all(|table| table.len() == width * ROW)
    }
}

/// A few neighbouring tokens' products with a table, for only the distances that the text has.
pub(crate) struct Window(Vec<f32>);

impl Window {
    pub fn new() -> Self {
        Self(vec![0.0; QUERIES * ROW])
    }

    /// `left` holds one head's values of the tokens from `first` on. Each result has a value for each of
    /// the text's first `others` tokens.
    #[inline(always)]
    pub fn products<S: Simd>(
        &mut self,
        simd: S,
        left: [&[f32]; QUERIES],
        first: usize,
        others: usize,
        table: &[f32],
        head: usize,
    ) -> [&[f32]; QUERIES] {
        let lowest = Distances::TOKENS - QUERIES - first;
        for column in (0..others + QUERIES - 1).step_by(2 * S::LANES) {
            let sums = strip_sums(simd, left, table[head * ROW + lowest + column..].chunks(ROW));
            for (at, sums) in sums.into_iter().enumerate() {
                simd.write(sums, &mut self.0[at * ROW + column..]);
            }
        }
        std::array::from_fn(|at| &self.0[at * ROW + QUERIES - 1 - at..][..others])
    }
}
