//! Functions of floats, without branches so that loops over them vectorize.

/// Adding this rounds a small float to an integer, and leaves that integer in the sum's low bits.
pub(crate) const ROUNDER: f32 = 12_582_912.0;
/// Reductions keep this many partial results on every processor, which fixes their order.
const PARTIALS: usize = 16;

/// Unlike `f32::max`, one instruction everywhere.
#[inline(always)]
pub(crate) fn larger(a: f32, b: f32) -> f32 {
    if a < b { b } else { a }
}

#[inline(always)]
fn reduce(values: &[f32], start: f32, map: impl Fn(f32) -> f32, join: impl Fn(f32, f32) -> f32) -> f32 {
    let (chunks, rest) = values.as_chunks::<PARTIALS>();
    let mut partials = [start; PARTIALS];
    for chunk in chunks {
        for lane in 0..PARTIALS {
            partials[lane] = join(partials[lane], map(chunk[lane]));
        }
    }
    let mut result = start;
    for partial in partials {
        result = join(result, partial);
    }
    for value in rest {
        result = join(result, map(*value));
    }
    result
}

#[inline(always)]
pub(crate) fn sum_of(values: &[f32], map: impl Fn(f32) -> f32) -> f32 {
    reduce(values, 0.0, map, |a, b| a + b)
}

pub(crate) fn dot(first: &[f32], second: &[f32]) -> f32 {
    let ((first, first_rest), (second, second_rest)) =
        (first.as_chunks::<PARTIALS>(), second.as_chunks::<PARTIALS>());
    let mut partials = [0.0; PARTIALS];
    for (first, second) in first.iter().zip(second) {
        for lane in 0..PARTIALS {
            partials[lane] += first[lane] * second[lane];
        }
    }
    partials.into_iter().chain(first_rest.iter().zip(second_rest).map(|(a, b)| a * b)).sum()
}

/// The coefficients run from the highest power down.
#[inline(always)]
fn polynomial<const N: usize>(x: f32, coefficients: [f32; N]) -> f32 {
    let mut sum = coefficients[0];
    for coefficient in &coefficients[1..] {
        sum = sum * x + coefficient;
    }
    sum
}

/// For `x` up to 0. It stops short of the subnormal numbers, which are slow to multiply.
#[inline(always)]
fn exp(x: f32) -> f32 {
    let x = larger(x, -50.0);
    let rounded = x * std::f32::consts::LOG2_E + ROUNDER;
    let rest = x - (rounded - ROUNDER) * std::f32::consts::LN_2;
    let power_of_two = f32::from_bits(rounded.to_bits().wrapping_add(127) << 23);
    power_of_two * polynomial(rest, [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0])
}

#[inline(always)]
pub(crate) fn tanh(x: f32) -> f32 {
    let decay = exp(-2.0 * x.abs());
    ((1.0 - decay) / (1.0 + decay)).copysign(x)
}

/// With the error function of Abramowitz and Stegun's formula 7.1.28.
#[inline(always)]
pub(crate) fn gelu(x: f32) -> f32 {
    const TERMS: [f32; 7] =
        [4.30638e-5, 2.765672e-4, 1.520143e-4, 9.270527e-3, 4.228201e-2, 7.052308e-2, 1.0];
    let mut power = polynomial(x.abs() * std::f32::consts::FRAC_1_SQRT_2, TERMS);
    for _ in 0..4 {
        power *= power;
    }
    0.5 * (x + x.abs() * (1.0 - 1.0 / power))
}

/// Turns scores into probabilities.
#[inline(always)]
pub fn softmax(scores: &mut [f32]) {
    let highest = reduce(scores, f32::MIN, |score| score, larger);
    for score in scores.iter_mut() {
        *score = exp(*score - highest);
    }
    let inverse = 1.0 / sum_of(scores, |weight| weight);
    for score in scores {
        *score *= inverse;
    }
}
