//! The blocks of GGUF's quantisations. Each function unpacks one, a group of values at a time.
//!
//! A value is a small integer times its group's scale, perhaps with an offset. Each product and sum
//! is rounded apart, as llama.cpp's own Python does it.

use std::array::from_fn;

use crate::minifloat::f16_to_f32;

/// Takes the values of a block, in order.
pub trait Values {
    fn put<const N: usize>(&mut self, codes: [i8; N], value_of: impl Fn(f32) -> f32);
}

/// Twice the values of a 4-bit float.
const FLOATS: [i8; 16] = [0, 1, 2, 3, 4, 6, 8, 12, 0, -1, -2, -3, -4, -6, -8, -12];

/// The uneven steps of the `IQ4` types.
const STEPS: [i8; 16] = [-127, -104, -83, -65, -49, -35, -22, -10, 1, 13, 25, 38, 53, 69, 89, 113];

#[inline(always)]
fn half(block: &[u8], at: usize) -> f32 {
    f16_to_f32(u16::from_le_bytes([block[at], block[at + 1]]))
}

/// `count` bits, from bit `shift`, of each of `N` bytes.
#[inline(always)]
fn bits<const N: usize>(block: &[u8], at: usize, shift: usize, count: usize) -> [i8; N] {
    let bytes = &block[at..at + N];
    from_fn(|i| ((bytes[i] >> shift) & ((1 << count) - 1)) as i8)
}

/// `low`, with `high` from bit `shift` up, less `zero`.
#[inline(always)]
fn joined<const N: usize>(low: [i8; N], high: [i8; N], shift: usize, zero: i8) -> [i8; N] {
    // A check for overflow, which cannot happen, would keep this from being vectorised.
    from_fn(|i| (low[i] | high[i] << shift).wrapping_sub(zero))
}

/// Half of 32 codes of five bits, whose top bits are in the four bytes at `at`, before the others.
#[inline(always)]
fn five_bits(block: &[u8], at: usize, part: usize, zero: i8) -> [i8; 16] {
    // Each byte of the product keeps one bit, which the sum then carries to its top.
    let spread = |byte: u8| {
        let kept = (u128::from(byte) * 0x0101_0101_0101_0101) & 0x8040_2010_0804_0201;
        (kept + 0x7f7f_7f7f_7f7f_7f7f) >> 7
    };
    let tops = spread(block[at + 2 * part]) | spread(block[at + 2 * part + 1]) << 64;
    joined(bits(block, at + 4, 4 * part, 4), bits(&tops.to_le_bytes(), 0, 0, 1), 4, zero)
}

#[inline(always)]
fn looked_up<const N: usize>(table: &[i8; 16], codes: [i8; N]) -> [i8; N] {
    from_fn(|i| table[codes[i] as usize & 15])
}

/// The scales and offsets of the eight groups of a `Q4_K` or `Q5_K` block, which have six bits each.
#[inline(always)]
fn scales_and_offsets(block: &[u8]) -> [[f32; 8]; 2] {
    let unpack = |part: usize| {
        let (unit, low) = (half(block, 2 * part), &block[4 + 4 * part..]);
        from_fn(|group| {
            let code = match group {
                0..4 => low[group] & 63,
                _ => (block[8 + group] >> (4 * part)) & 15 | (low[group - 4] >> 6) << 4,
            };
            unit * f32::from(code)
        })
    };
    [unpack(0), unpack(1)]
}

#[inline(always)]
pub fn q4_0(block: &[u8; 18], out: &mut impl Values) {
    let scale = half(block, 0);
    for part in 0..2 {
        out.put::<16>(bits(block, 2, 4 * part, 4), |code| scale * (code - 8.0));
    }
}

#[inline(always)]
pub fn q4_1(block: &[u8; 20], out: &mut impl Values) {
    let (scale, offset) = (half(block, 0), half(block, 2));
    for part in 0..2 {
        out.put::<16>(bits(block, 4, 4 * part, 4), |code| scale * code + offset);
    }
}

#[inline(always)]
pub fn q5_0(block: &[u8; 22], out: &mut impl Values) {
    let scale = half(block, 0);
    for part in 0..2 {
        out.put(five_bits(block, 2, part, 16), |code| scale * code);
    }
}

#[inline(always)]
pub fn q5_1(block: &[u8; 24], out: &mut impl Values) {
    let (scale, offset) = (half(block, 0), half(block, 2));
    for part in 0..2 {
        out.put(five_bits(block, 4, part, 0), |code| scale * code + offset);
    }
}

#[inline(always)]
pub fn q8_0(block: &[u8; 34], out: &mut impl Values) {
    let scale = half(block, 0);
    out.put::<32>(from_fn(|i| block[2 + i] as i8), |code| code * scale);
}

/// The 2-bit codes of one of eight runs of 32 values, from the 64 bytes at `at`.
#[inline(always)]
fn pairs(block: &[u8], at: usize, run: usize) -> [i8; 32] {
    bits(block, at + run / 4 * 32, run % 4 * 2, 2)
}

/// The codes of a block's 16 groups, from those of its runs of two groups.
#[inline(always)]
fn groups(codes_of: impl Fn(usize) -> [i8; 32]) -> [[i8; 16]; 16] {
    let mut groups = [[0; 16]; 16];
    for (run, codes) in groups.as_flattened_mut().chunks_exact_mut(32).enumerate() {
        codes.copy_from_slice(&codes_of(run));
    }
    groups
}

#[inline(always)]
pub fn q2_k(block: &[u8; 84], out: &mut impl Values) {
    let units = [half(block, 80), half(block, 82)];
    for (group, codes) in groups(|run| pairs(block, 16, run)).iter().enumerate() {
        let scale = units[0] * f32::from(block[group] & 15);
        let offset = units[1] * f32::from(block[group] >> 4);
        out.put(*codes, |code| scale * code - offset);
    }
}

#[inline(always)]
pub fn q3_k(block: &[u8; 110], out: &mut impl Values) {
    let unit = half(block, 108);
    let all = groups(|run| joined(pairs(block, 32, run), bits(block, 0, run, 1), 2, 4));
    for (group, codes) in all.iter().enumerate() {
        let low = bits::<1>(block, 96 + group % 8, group / 8 * 4, 4);
        let [code] = joined(low, bits(block, 104 + group % 4, group / 4 * 2, 2), 4, 32);
        let scale = unit * f32::from(code);
        out.put(*codes, |code| scale * code);
    }
}

#[inline(always)]
pub fn q4_k(block: &[u8; 144], out: &mut impl Values) {
    let [scales, offsets] = scales_and_offsets(block);
    for group in 0..8 {
        let codes = bits::<32>(block, 16 + group / 2 * 32, group % 2 * 4, 4);
        out.put(codes, |code| scales[group] * code - offsets[group]);
    }
}

#[inline(always)]
pub fn q5_k(block: &[u8; 176], out: &mut impl Values) {
    let [scales, offsets] = scales_and_offsets(block);
    for group in 0..8 {
        let low = bits::<32>(block, 48 + group / 2 * 32, group % 2 * 4, 4);
        let codes = joined(low, bits(block, 16, group, 1), 4, 0);
        out.put(codes, |code| scales[group] * code - offsets[group]);
    }
}

#[inline(always)]
pub fn q6_k(block: &[u8; 210], out: &mut impl Values) {
    let unit = half(block, 208);
    let all = groups(|run| {
        let low = bits(block, run / 4 * 64 + run % 2 * 32, run % 4 / 2 * 4, 4);
        joined(low, pairs(block, 128, run), 4, 32)
    });
    for (group, codes) in all.iter().enumerate() {
        let scale = unit * f32::from(block[192 + group] as i8);
        out.put(*codes, |code| scale * code);
    }
}

#[inline(always)]
pub fn iq4_nl(block: &[u8; 18], out: &mut impl Values) {
    let scale = half(block, 0);
    for part in 0..2 {
        out.put::<16>(looked_up(&STEPS, bits(block, 2, 4 * part, 4)), |code| scale * code);
    }
}

#[inline(always)]
pub fn iq4_xs(block: &[u8; 136], out: &mut impl Values) {
    let unit = half(block, 0);
    for group in 0..8 {
        let low = bits::<1>(block, 4 + group / 2, group % 2 * 4, 4);
        let [code] = joined(low, bits(block, 2 + group / 4, group % 4 * 2, 2), 4, 32);
        let scale = unit * f32::from(code);
        for part in 0..2 {
            let codes = looked_up(&STEPS, bits::<16>(block, 8 + 16 * group, 4 * part, 4));
            out.put(codes, |code| scale * code);
        }
    }
}

#[inline(always)]
pub fn mxfp4(block: &[u8; 17], out: &mut impl Values) {
    // Two to the power of the byte less 128, which is subnormal for the lowest two.
    let power = u32::from(block[0]);
    let scale = f32::from_bits(if power < 2 { 1 << (21 + power) } else { (power - 1) << 23 });
    for part in 0..2 {
        out.put::<16>(looked_up(&FLOATS, bits(block, 1, 4 * part, 4)), |code| scale * code);
    }
}
