//! GGML's two simplest block formats. A tensor library would add minutes to every first build for these.

use half::f16;

pub const BLOCK: usize = 32;

fn inverse(scale: f32) -> f32 {
    if scale == 0.0 { 0.0 } else { 1.0 / scale }
}

/// Q4_0: a scale, then four bits a weight. Each byte pairs a weight with the one half a block on.
pub fn q4_0(weights: &[f32], out: &mut Vec<u8>) {
    for block in weights.chunks_exact(BLOCK) {
        let extreme = block.iter().fold(block[0], |most, w| if w.abs() > most.abs() { *w } else { most });
        let scale = extreme / -8.0;
        let nibble = |weight: f32| ((weight * inverse(scale) + 8.5) as u8).min(15);
        out.extend(f16::from_f32(scale).to_le_bytes());
        out.extend((0..BLOCK / 2).map(|at| nibble(block[at]) | nibble(block[at + BLOCK / 2]) << 4));
    }
}

/// Q8_0: a scale, then a signed byte a weight.
pub fn q8_0(weights: &[f32], out: &mut Vec<u8>) {
    for block in weights.chunks_exact(BLOCK) {
        let scale = block.iter().fold(0.0_f32, |most, weight| most.max(weight.abs())) / 127.0;
        out.extend(f16::from_f32(scale).to_le_bytes());
        out.extend(block.iter().map(|weight| (weight * inverse(scale)).round() as i8 as u8));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn weights_come_back_within_a_step() {
        let weights: Vec<f32> = (0..BLOCK).map(|n| (n as f32 * 1.7).sin()).collect();
        let (mut small, mut large) = (Vec::new(), Vec::new());
        q4_0(&weights, &mut small);
        q8_0(&weights, &mut large);
        assert_eq!((small.len(), large.len()), (18, 34));
        let scale = |block: &[u8]| f16::from_le_bytes([block[0], block[1]]).to_f32();
        for (at, weight) in weights.iter().enumerate() {
            let nibble = small[2 + at % 16] >> (4 * (at / 16)) & 15;
            assert!(((f32::from(nibble) - 8.0) * scale(&small) - weight).abs() <= scale(&small).abs());
            assert!((f32::from(large[2 + at] as i8) * scale(&large) - weight).abs() <= scale(&large));
        }
    }
}
