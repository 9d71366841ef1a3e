//! Floats narrower than float32, rounded as NumPy and ml_dtypes round them.

/// Which bit patterns are not finite numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Specials {
    /// The highest exponent holds infinities and NaNs.
    Ieee,
    /// All ones is NaN; there is no infinity.
    Finite,
    /// Negative zero is NaN; there is no infinity.
    UnsignedZero,
    /// All ones is NaN; there is no infinity, sign or zero.
    ExponentOnly,
}

/// The encoding of an 8-bit float.
#[derive(Debug)]
pub struct Format {
    pub mantissa: u32,
    pub bias: u32,
    pub specials: Specials,
    /// What each byte means.
    pub values: [f32; 256],
}

/// In the order of their DLPack codes.
pub static FLOAT8: [Format; 8] = [
    Format::new(4, 3, Specials::Ieee),
    Format::new(3, 7, Specials::Ieee),
    Format::new(3, 11, Specials::UnsignedZero),
    Format::new(3, 7, Specials::Finite),
    Format::new(3, 8, Specials::UnsignedZero),
    Format::new(2, 15, Specials::Ieee),
    Format::new(2, 16, Specials::UnsignedZero),
    Format::new(0, 127, Specials::ExponentOnly),
];

const SIGN: u32 = 1 << 31;
const INFINITY: u32 = 0x7f80_0000;
const NAN: u32 = 0x7fc0_0000;

impl Format {
    const fn new(mantissa: u32, bias: u32, specials: Specials) -> Self {
        let mut format = Self { mantissa, bias, specials, values: [0.0; 256] };
        let mut byte = 0;
        while byte < 256 {
            format.values[byte] = f32::from_bits(format.decode(byte as u32));
            byte += 1;
        }
        format
    }

    /// The magnitude whose exponent is all ones and whose mantissa is zero.
    const fn top(&self) -> u32 {
        0x80 - (1 << self.mantissa)
    }

    const fn decode(&self, byte: u32) -> u32 {
        let (sign, magnitude) = (byte >> 7 << 31, byte & 0x7f);
        match self.specials {
            Specials::ExponentOnly if byte == 0xff => NAN,
            Specials::ExponentOnly if byte == 0 => 1 << 22,
            Specials::ExponentOnly => byte << 23,
            Specials::Ieee if magnitude == self.top() => sign | INFINITY,
            Specials::Ieee if magnitude > self.top() => sign | NAN,
            Specials::Finite if magnitude == 0x7f => sign | NAN,
            Specials::UnsignedZero if byte == 0x80 => sign | NAN,
            _ => sign | widen(magnitude, self.mantissa, self.bias),
        }
    }

    /// Rounds to nearest even. What is too large becomes infinity, or NaN where there is none.
    #[inline(always)]
    pub fn encoder(&self) -> impl Fn(f32) -> u8 + use<> {
        let Self { mantissa, bias, specials, .. } = *self;
        let (overflow, nan) = match specials {
            Specials::Ieee => (self.top(), self.top() | 1 << (mantissa - 1)),
            Specials::Finite => (0x7f, 0x7f),
            Specials::UnsignedZero | Specials::ExponentOnly => (0x80, 0x80),
        };
        move |value| {
            let bits = value.to_bits();
            if specials == Specials::ExponentOnly {
                return encode_exponent(bits);
            }
            let (sign, magnitude) = (bits >> 24 & 0x80, bits & !SIGN);
            let finite = narrow(magnitude, mantissa, bias).min(overflow);
            let rounded = if magnitude > INFINITY { nan } else { finite };
            let unsigned = specials == Specials::UnsignedZero && rounded == 0;
            (if unsigned { 0 } else { sign | rounded }) as u8
        }
    }
}

/// The nearest power of two, with ties going up; zero and negative values are NaN.
#[inline(always)]
fn encode_exponent(bits: u32) -> u8 {
    match bits {
        1..0x60_0000 => 0,
        0x60_0000..INFINITY => ((bits + (1 << 22)) >> 23) as u8,
        _ => 0xff,
    }
}

/// The float32 bits of a finite magnitude.
#[inline(always)]
const fn widen(magnitude: u32, mantissa: u32, bias: u32) -> u32 {
    if magnitude >> mantissa == 0 {
        let unit = f32::from_bits((128 - bias - mantissa) << 23);
        (magnitude as i32 as f32 * unit).to_bits()
    } else {
        (magnitude << (23 - mantissa)).wrapping_add((127 - bias) << 23)
    }
}

/// Rounds the bits of a float32 magnitude to nearest even, with no upper limit on the exponent.
#[inline(always)]
fn narrow(magnitude: u32, mantissa: u32, bias: u32) -> u32 {
    let dropped = 23_u32.wrapping_sub(mantissa) & 31;
    let rebias = 127_u32.wrapping_sub(bias) << 23;
    // Adding a float whose last place is the smallest subnormal makes the hardware round.
    let anchor = rebias.wrapping_add(dropped.wrapping_add(1) << 23);
    let subnormal =
        (f32::from_bits(magnitude) + f32::from_bits(anchor)).to_bits().wrapping_sub(anchor);
    let half = (1_u32 << dropped >> 1).wrapping_sub(1).wrapping_add(magnitude >> dropped & 1);
    let normal = magnitude.wrapping_sub(rebias).wrapping_add(half) >> dropped;
    if magnitude < rebias.wrapping_add(1 << 23) { subnormal } else { normal }
}

/// A NaN keeps its payload and becomes quiet, as it does in hardware.
#[inline(always)]
pub fn f16_to_f32(bits: u16) -> f32 {
    let (sign, magnitude) = (u32::from(bits) >> 15 << 31, u32::from(bits) & 0x7fff);
    let wide = match magnitude {
        ..0x7c00 => widen(magnitude, 10, 15),
        0x7c00 => INFINITY,
        _ => NAN | magnitude << 13,
    };
    f32::from_bits(sign | wide)
}

#[inline(always)]
pub fn f32_to_f16(value: f32) -> u16 {
    let (sign, magnitude) = (value.to_bits() >> 31 << 15, value.to_bits() & !SIGN);
    let nan = 0x7e00 | (magnitude >> 13 & 0x3ff);
    (sign | if magnitude > INFINITY { nan } else { narrow(magnitude, 10, 15).min(0x7c00) }) as u16
}

#[inline(always)]
pub fn bf16_to_f32(bits: u16) -> f32 {
    f32::from_bits(u32::from(bits) << 16)
}

#[inline(always)]
pub fn f32_to_bf16(value: f32) -> u16 {
    let bits = value.to_bits();
    let rounded = bits.wrapping_add(0x7fff).wrapping_add(bits >> 16 & 1);
    ((if value.is_nan() { bits & SIGN | NAN } else { rounded }) >> 16) as u16
}

/// Narrows so that rounding the result again, to far fewer bits, is the same as rounding `value`
/// once: an inexact result is truncated and made odd.
#[inline(always)]
pub fn f64_to_odd_f32(value: f64) -> f32 {
    let nearest = value as f32;
    let (magnitude, rounded) = (value.abs(), f64::from(nearest.abs()));
    let (above, below) = (rounded > magnitude, rounded < magnitude);
    f32::from_bits(nearest.to_bits().wrapping_sub(above.into()) | u32::from(above | below))
}

/// Does for a 64-bit integer, signed or not, what [`f64_to_odd_f32`] does for a float, so that it
/// becomes a float64 exactly.
#[inline(always)]
pub fn to_odd_53_bits(bits: u64, magnitude: u64) -> u64 {
    const LOST: u64 = (1 << 11) - 1;
    if magnitude >> 53 == 0 { bits } else { (bits | (bits & LOST).wrapping_add(LOST)) & !LOST }
}
