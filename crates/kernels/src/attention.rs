//! Self-attention over one text, a few queries at a time, so that no square matrix of scores is made.

use crate::distances::{Distances, Window};
use crate::math::softmax;
use crate::simd::{Kernel, Path, Simd};
use crate::{Mismatch, require, row_count};

pub(crate) const QUERIES: usize = 4;

/// Each row of `input` is a token's query, key and value, each `width` long and split among the heads.
/// `output` gets a row for each of the first tokens, as many as it has room for.
pub fn attention(
    path: Path,
    input: &[f32],
    width: usize,
    heads: usize,
    output: &mut [f32],
) -> Result<(), Mismatch> {
    attention_with(path, input, width, heads, None, output)
}

/// [`attention`], whose scores may also depend on the distances between tokens.
pub fn attention_with(
    path: Path,
    input: &[f32],
    width: usize,
    heads: usize,
    distances: Option<Distances<'_>>,
    output: &mut [f32],
) -> Result<(), Mismatch> {
    require(heads > 0 && width.is_multiple_of(heads))?;
    let tokens = row_count(input, width.saturating_mul(3))?;
    require(row_count(output, width)? <= tokens)?;
    require(distances.is_none_or(|distances| distances.fit(width, tokens)))?;
    if !output.is_empty() {
        path.run(Attention { input, width, head_width: width / heads, distances, output });
    }
    Ok(())
}

struct Attention<'a> {
    input: &'a [f32],
    width: usize,
    head_width: usize,
    distances: Option<Distances<'a>>,
    output: &'a mut [f32],
}

impl Kernel for Attention<'_> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let Self { input, width, head_width, distances, output } = self;
        let tokens = input.len() / (3 * width);
        let strip = 2 * S::LANES;
        let terms = if distances.is_some() { 3 } else { 1 };
        let scale = 1.0 / ((terms * head_width) as f32).sqrt();
        let asking = output.len() / width;
        // For each query, what each key scores by its distance alone.
        let mut relative = distances
            .map(|tables| (tables, Window::new(), vec![0.0; asking.next_multiple_of(QUERIES) * tokens]));
        let mut keys = vec![0.0; head_width * tokens.next_multiple_of(strip)];
        let mut values = vec![0.0; tokens * head_width.next_multiple_of(strip)];
        let mut scores = vec![0.0; QUERIES * tokens];
        let mut mixed = vec![0.0; QUERIES * head_width];
        for head in (0..width).step_by(head_width) {
            for (token, row) in input.chunks_exact(3 * width).enumerate() {
                let lines = keys[token / strip * strip * head_width..].chunks_exact_mut(strip);
                for (line, key) in lines.zip(&row[width + head..][..head_width]) {
                    line[token % strip] = key * scale;
                }
                for (at, part) in row[2 * width + head..][..head_width].chunks(strip).enumerate() {
                    let line = &mut values[(at * tokens + token) * strip..];
                    // A whole strip has a constant length, and so is copied without a call.
                    if part.len() == strip {
                        line[..strip].copy_from_slice(&part[..strip]);
                    } else {
                        line[..part.len()].copy_from_slice(part);
                    }
                }
            }
            // The last group repeats the last token where it runs out.
            let group = |first: usize, part: usize| -> [&[f32]; QUERIES] {
                std::array::from_fn(|at| {
                    &input[((first + at).min(tokens - 1) * 3 + part) * width + head..][..head_width]
                })
            };
            if let Some((tables, window, of_keys)) = &mut relative {
                for first in (0..tokens).step_by(QUERIES) {
                    let products =
                        window.products(simd, group(first, 1), first, asking, tables.queries, head);
                    for (key, products) in (first..tokens).zip(products) {
                        for (query, product) in products.iter().enumerate() {
                            of_keys[query * tokens + key] = *product;
                        }
                    }
                }
            }
            for (first, rows) in (0..).step_by(QUERIES).zip(output.chunks_mut(QUERIES * width)) {
                let queries = group(first, 0);
                multiply(simd, queries, &keys, &mut scores);
                if let Some((tables, window, of_keys)) = &mut relative {
                    let of_queries = window.products(simd, queries, first, tokens, tables.keys, head);
                    for (at, row) in scores.chunks_exact_mut(tokens).enumerate() {
                        let terms = of_queries[at].iter().zip(&of_keys[(first + at) * tokens..]);
                        for (score, (of_query, of_key)) in row.iter_mut().zip(terms) {
                            *score += (of_query + of_key) * scale;
                        }
                    }
                }
                for row in scores.chunks_exact_mut(tokens) {
                    softmax(row);
                }
                let weights = std::array::from_fn(|at| &scores[at * tokens..][..tokens]);
                multiply(simd, weights, &values, &mut mixed);
                for (row, mixed) in rows.chunks_exact_mut(width).zip(mixed.chunks_exact(head_width)) {
                    row[head..][..head_width].copy_from_slice(mixed);
                }
            }
        }
    }
}

/// `left` times `right`, which is stored in strips two vectors wide.
#[inline(always)]
fn multiply<S: Simd>(simd: S, left: [&[f32]; QUERIES], right: &[f32], product: &mut [f32]) {
    let (depth, columns) = (left[0].len(), product.len() / QUERIES);
    for column in (0..columns).step_by(2 * S::LANES) {
        let sums = strip_sums(simd, left, right[column * depth..].chunks_exact(2 * S::LANES));
        for (at, sums) in sums.into_iter().enumerate() {
            simd.write(sums, &mut product[at * columns..][column..columns]);
        }
    }
}

/// `left` times a strip, which is the first two vectors of each line.
#[inline(always)]
pub(crate) fn strip_sums<'a, S: Simd>(
    simd: S,
    left: [&[f32]; QUERIES],
    lines: impl Iterator<Item = &'a [f32]>,
) -> [[S::Floats; 2]; QUERIES] {
    let depth = left[0].len();
    let left = [&left[0][..depth], &left[1][..depth], &left[2][..depth], &left[3][..depth]];
    let mut sums = [[simd.splat_float(0.0); 2]; QUERIES];
    for (step, line) in (0..depth).zip(lines) {
        let vectors = simd.read(line);
        for (sums, row) in sums.iter_mut().zip(left) {
            let factor = simd.splat_float(row[step]);
            *sums = [
                simd.add_product(sums[0], factor, vectors[0]),
                simd.add_product(sums[1], factor, vectors[1]),
            ];
        }
    }
    sums
}
