//! DeBERTa's relative positions (He et al., 2021). Their keys and queries do not depend on the text, so they
//! are worked out here, once.

use anyhow::{Context, Result};
use kernels::{Distances, LayerNorm, Path};
use serde::Deserialize;

use super::Converter;

#[derive(Debug, Clone, Copy, Deserialize)]
pub(super) struct Buckets {
    position_buckets: u16,
    max_position_embeddings: u16,
}

impl Buckets {
    /// The row for a query that lies `distance` after its key. Far distances share rows, on a log scale.
    fn row(self, distance: isize) -> usize {
        let span = f64::from(self.position_buckets);
        let (exact, size) = (f64::from(self.position_buckets / 2), distance.abs() as f64);
        let growth = (size / exact).ln() / ((f64::from(self.max_position_embeddings) - 1.0) / exact).ln();
        let bucket = if size <= exact { size } else { exact + (growth * (exact - 1.0)).ceil() };
        (span + bucket.copysign(distance as f64)).min(2.0 * span - 1.0) as usize
    }
}

impl Converter {
    /// The two tables of a layer's [`Distances`].
    pub(super) fn distances(&mut self, buckets: Buckets, query: &str, key: &str) -> Result<[String; 2]> {
        let get = |layer: &str, part: &str| self.checkpoint.get(&format!("{layer}.{part}"));
        let mut rows = get("encoder.rel_embeddings", "weight")?;
        let (gain, bias) = (get("encoder.LayerNorm", "weight")?, get("encoder.LayerNorm", "bias")?);
        let epsilon = self.architecture.layer_norm_eps;
        LayerNorm { gain: &gain, bias: &bias, epsilon }.apply(Path::fastest(), &mut rows, None)?;
        let row = |distance| rows.chunks_exact(self.width).nth(buckets.row(distance));
        let reach = Distances::TOKENS as isize - 1;
        let rows: Option<Vec<_>> = (-reach..=reach).map(row).collect();
        let mut rows = rows.context("The model has too few relative positions")?;
        let queries = Distances::table(&rows, &get(query, "weight")?, &get(query, "bias")?)?;
        rows.reverse();
        let keys = Distances::table(&rows, &get(key, "weight")?, &get(key, "bias")?)?;
        Ok([self.graph.floats(&queries), self.graph.floats(&keys)])
    }
}
