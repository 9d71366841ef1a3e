//! Turns a row of YUV into RGB. `crates/wasm_image` compiles this file too.

#![allow(unsafe_op_in_unsafe_fn, reason = "each body does what its caller vouches for")]

use crate::lanes::{LANE, Vector, load_part};

/// The bits of fraction in a sum.
const FRACTION: i32 = 5;

/// The terms of a conversion. A factor counts 4096ths, and multiplies a sample less 128.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Matrix {
    /// Darker samples count as this one.
    pub black: i16,
    pub luma: i16,
    /// Added to every sum, in 32nds of a level.
    pub offset: i16,
    pub red_from_v: i16,
    pub green_from_u: i16,
    pub green_from_v: i16,
    pub blue_from_u: i16,
}

/// The samples of a row. Two pixels share each U and V.
#[derive(Clone, Copy)]
pub struct Row {
    pub y: *const u8,
    pub u: *const u8,
    pub v: *const u8,
    /// Whether each V is the byte after its U, and not in a dense row of its own.
    pub is_paired: bool,
    pub width: usize,
}

/// Converts the pixels from `first` on, one at a time.
///
/// # Safety
/// The row is readable, and `to` has three bytes for each of its pixels.
#[inline(always)]
pub unsafe fn convert_from(first: usize, to: *mut u8, row: &Row, matrix: &Matrix) {
    let times = |sample: u8, factor: i16| ((i32::from(sample) - 128) * i32::from(factor) + 64) >> 7;
    for x in first..row.width {
        let at = (x / 2) << usize::from(row.is_paired);
        let (y, u, v) = (row.y.add(x).read(), row.u.add(at).read(), row.v.add(at).read());
        let light = times(y.max(matrix.black as u8), matrix.luma) + i32::from(matrix.offset);
        let green = times(u, matrix.green_from_u) + times(v, matrix.green_from_v);
        let colours = [times(v, matrix.red_from_v), green, times(u, matrix.blue_from_u)];
        let pixel = colours.map(|colour| ((light + colour) >> FRACTION).clamp(0, 255) as u8);
        to.cast::<[u8; 3]>().add(x).write(pixel);
    }
}

/// They put the bytes `first`, `first + step` and so on in the high halves of int16s.
const fn raising(first: u8, step: u8) -> [u8; LANE] {
    let (mut picks, mut item) = ([0x80; LANE], 0);
    while item < LANE / 2 {
        picks[2 * item + 1] = first + step * item as u8;
        item += 1;
    }
    picks
}

/// For each third of 16 pixels and each colour, the picks from a lane of that colour, which has
/// the even pixels and then the odd ones.
const WEAVING: [[[u8; LANE]; 3]; 3] = {
    let (mut picks, mut byte) = ([[[0x80; LANE]; 3]; 3], 0);
    while byte < 3 * LANE {
        let pixel = byte / 3;
        picks[byte / LANE][byte % 3][byte % LANE] = (pixel / 2 + pixel % 2 * 8) as u8;
        byte += 1;
    }
    picks
};

/// Converts a row.
///
/// # Safety
/// As for [`convert_from`].
#[inline(always)]
pub unsafe fn convert<V: Vector>(to: *mut u8, row: &Row, matrix: &Matrix) {
    let (row, matrix) = (*row, *matrix);
    let Some(last) = (row.width & !1).checked_sub(V::WIDTH) else {
        return convert_from(0, to, &row, &matrix);
    };
    let (even, odd) = (V::constant(const { raising(0, 2) }), V::constant(const { raising(1, 2) }));
    let (dense, less_128) = (V::constant(const { raising(0, 1) }), V::constant([i16::MIN; 8]));
    let mut weaving = [[V::zero(); 3]; 3];
    for at in 0..9 {
        weaving[at / 3][at % 3] = V::constant(WEAVING[at / 3][at % 3]);
    }
    let (black, offset) = (V::repeat([matrix.black as u8; LANE]), V::repeat([matrix.offset; 8]));
    let luma = V::repeat([matrix.luma; 8]);
    let (red_from_v, blue_from_u) =
        (V::repeat([matrix.red_from_v; 8]), V::repeat([matrix.blue_from_u; 8]));
    let (green_from_u, green_from_v) =
        (V::repeat([matrix.green_from_u; 8]), V::repeat([matrix.green_from_v; 8]));
    // The last block overlaps the one before it.
    for block in 0..last.div_ceil(V::WIDTH) + 1 {
        let x = block.wrapping_mul(V::WIDTH).min(last);
        let (u, v) = if row.is_paired {
            let pairs = V::load(row.u.add(x));
            (pairs.shuffle(even), pairs.shuffle(odd))
        } else {
            (
                halves::<V>(row.u.add(x / 2)).shuffle(dense),
                halves::<V>(row.v.add(x / 2)).shuffle(dense),
            )
        };
        let (u, v) = (u.add(less_128, 2), v.add(less_128, 2));
        let y = V::load(row.y.add(x)).max(black);
        let light = [
            y.shuffle(even).add(less_128, 2).multiply_fractions(luma).add(offset, 2),
            y.shuffle(odd).add(less_128, 2).multiply_fractions(luma).add(offset, 2),
        ];
        let red = levels(light, v.multiply_fractions(red_from_v));
        let green = u.multiply_fractions(green_from_u).add(v.multiply_fractions(green_from_v), 2);
        let (green, blue) =
            (levels(light, green), levels(light, u.multiply_fractions(blue_from_u)));
        let to = to.add(x.wrapping_mul(3));
        for (third, picks) in weaving.iter().enumerate() {
            let bytes =
                red.shuffle(picks[0]).or(green.shuffle(picks[1])).or(blue.shuffle(picks[2]));
            bytes.store_lanes(
                #[inline(always)]
                |lane| to.add((3 * lane + third) * LANE),
            );
        }
    }
    convert_from(row.width & !1, to, &row, &matrix);
}

/// Eight bytes in each lane.
#[inline(always)]
unsafe fn halves<V: Vector>(from: *const u8) -> V {
    V::from_lanes(
        #[inline(always)]
        |lane| load_part(from.add(8 * lane), 8),
    )
}

#[inline(always)]
unsafe fn levels<V: Vector>([even, odd]: [V; 2], colour: V) -> V {
    let even = even.add(colour, 2).shift_right(FRACTION, 2);
    even.pack(odd.add(colour, 2).shift_right(FRACTION, 2), 1, false)
}
