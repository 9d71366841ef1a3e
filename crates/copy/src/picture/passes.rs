//! The two passes of a resize, in vectors. `crates/wasm_image` compiles this file too.
//!
//! A result is the sum of bytes times weights, with 22 bits of fraction, rounded and clamped to a
//! byte. Vectors multiply 16-bit items, so a weight is kept as `low + (high << 16)`, and each half
//! has its own sum. A position's weights are all its low halves, and then all its high ones.

#![allow(unsafe_op_in_unsafe_fn, reason = "each body does what its caller vouches for")]

use crate::lanes::{LANE, Vector, prefetch};

/// The bits of fraction in a weight.
pub const FRACTION: i32 = 22;

/// The vectors of rows that share each load of the weights.
const VECTORS: usize = 2;

/// The most rows that [`across`] takes.
pub const fn rows_at_once<V: Vector>() -> usize {
    VECTORS * V::LANES
}

/// The columns of a result, and how the pixels of its source lie.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Columns {
    pub starts: *const u32,
    pub weights: *const i16,
    /// Even, and a multiple of 8 if there is one channel.
    pub taps: usize,
    pub count: usize,
    pub channels: usize,
    /// The bytes from one pixel to the next: 1 for one channel, and otherwise up to 4.
    pub step: usize,
    /// Whether a pixel's first byte is its last channel.
    pub is_reversed: bool,
}

/// Sums of low halves and of high ones.
#[derive(Clone, Copy)]
struct Sums<V>(V, V);

impl<V: Vector> Sums<V> {
    #[inline(always)]
    unsafe fn add(&mut self, pairs: V, [low, high]: [V; 2]) {
        *self = Self(self.0.add(pairs.dot(low), 4), self.1.add(pairs.dot(high), 4));
    }

    #[inline(always)]
    unsafe fn total(self) -> V {
        self.0.add(self.1.shift_left(16), 4)
    }
}

/// Two neighbouring weights, in every pair of items.
#[inline(always)]
unsafe fn pair_of<V: Vector>(weights: *const i16, taps: usize) -> [V; 2] {
    let low = weights.cast::<u32>().read_unaligned();
    let high = weights.add(taps).cast::<u32>().read_unaligned();
    [V::repeat([low; 4]), V::repeat([high; 4])]
}

/// Within each lane, the four totals of each vector as bytes.
#[inline(always)]
unsafe fn bytes_of<V: Vector>([a, b, c, d]: [V; 4]) -> V {
    let first = a.shift_right(FRACTION, 4).pack(b.shift_right(FRACTION, 4), 2, true);
    first.pack(c.shift_right(FRACTION, 4).pack(d.shift_right(FRACTION, 4), 2, true), 1, false)
}

/// Each lane has a row. If there are too few rows, the last is repeated.
struct Rows<Pointer>([Pointer; 4 * VECTORS]);

impl Rows<*const u8> {
    #[inline(always)]
    unsafe fn load<V: Vector>(&self, vector: usize, at: usize) -> V {
        V::load_lanes(
            #[inline(always)]
            |lane| self.0[vector * V::LANES + lane].wrapping_add(at),
        )
    }
}

impl Rows<*mut u8> {
    #[inline(always)]
    unsafe fn store<V: Vector>(&self, vector: usize, at: usize, bytes: V) {
        bytes.store_lanes(
            #[inline(always)]
            |lane| self.0[vector * V::LANES + lane].add(at),
        )
    }
}

/// One pass across, with what it keeps in registers.
struct Pass<V> {
    src: Rows<*const u8>,
    dst: Rows<*mut u8>,
    columns: Columns,
    /// From a row to the one that takes its lane in the next pass.
    ahead: usize,
    half: V,
    /// They spread the first two of four pixels, and the last two, to a pair of int16s a channel.
    picks: [V; 2],
    closing: V,
}

impl<V: Vector> Pass<V> {
    #[inline(always)]
    unsafe fn window(&self, position: usize, taps: usize) -> (usize, *const i16) {
        let Columns { starts, weights, step, .. } = self.columns;
        let start = starts.add(position).read() as usize;
        (start.wrapping_mul(step), weights.add(position.wrapping_mul(taps << 1)))
    }

    /// A lane has the totals of one pixel's channels.
    #[inline(always)]
    unsafe fn colour(&self, position: usize, taps: usize) -> [V; VECTORS] {
        let (mut at, mut weights) = self.window(position, taps);
        let mut sums = [Sums(self.half, V::zero()); VECTORS];
        for _ in 0..taps / 4 {
            let (first, second) = (pair_of(weights, taps), pair_of(weights.add(2), taps));
            for (vector, sums) in sums.iter_mut().enumerate() {
                let pixels: V = self.src.load(vector, at);
                sums.add(pixels.shuffle(self.picks[0]), first);
                sums.add(pixels.shuffle(self.picks[1]), second);
            }
            (at, weights) = (at.wrapping_add(self.columns.step << 2), weights.add(4));
        }
        if taps & 2 != 0 {
            let last = pair_of(weights, taps);
            for (vector, sums) in sums.iter_mut().enumerate() {
                sums.add(self.src.load::<V>(vector, at).shuffle(self.picks[0]), last);
            }
        }
        [sums[0].total(), sums[1].total()]
    }

    /// A lane has four parts of one pixel's total.
    #[inline(always)]
    unsafe fn grey(&self, position: usize, taps: usize) -> [V; VECTORS] {
        let (mut at, mut weights) = self.window(position, taps);
        let mut sums = [Sums(V::zero(), V::zero()); VECTORS];
        for _ in 0..taps / 8 {
            let low = weights.cast::<[i16; 8]>().read_unaligned();
            let high = weights.add(taps).cast::<[i16; 8]>().read_unaligned();
            for (vector, sums) in sums.iter_mut().enumerate() {
                let (pixels, _) = self.src.load::<V>(vector, at).interleave(V::zero(), 1);
                sums.add(pixels, [V::repeat(low), V::repeat(high)]);
            }
            (at, weights) = (at.wrapping_add(8), weights.add(8));
        }
        [sums[0].total(), sums[1].total()]
    }

    /// Makes four neighbouring columns. `taps` may be a constant.
    #[inline(always)]
    unsafe fn quad<const IS_GREY: bool>(&self, [x, b, c, d]: [usize; 4], taps: usize) {
        // Rows are too short for the CPU to fetch ahead by itself.
        let next = self.window(x, taps).0.wrapping_add(self.ahead);
        for row in &self.src.0[..rows_at_once::<V>()] {
            prefetch((*row as usize).wrapping_add(next));
        }
        if IS_GREY {
            let (a, b) = (self.grey(x, taps), self.grey(b, taps));
            let (c, d) = (self.grey(c, taps), self.grey(d, taps));
            for at in 0..VECTORS {
                let totals = sums_of([a[at], b[at], c[at], d[at]]).add(self.half, 4);
                self.dst.store(at, x, bytes_of([totals; 4]));
            }
        } else {
            let (a, b) = (self.colour(x, taps), self.colour(b, taps));
            let (c, d) = (self.colour(c, taps), self.colour(d, taps));
            for at in 0..VECTORS {
                let pixels = bytes_of([a[at], b[at], c[at], d[at]]).shuffle(self.closing);
                self.dst.store(at, x.wrapping_mul(self.columns.channels), pixels);
            }
        }
    }

    /// Makes the columns that come in fours.
    #[inline(always)]
    unsafe fn quads<const IS_GREY: bool>(&self, taps: usize) {
        for quad in 0..self.columns.count / 4 {
            let x = quad << 2;
            self.quad::<IS_GREY>([x, x | 1, x | 2, x | 3], taps);
        }
    }

    /// Makes the last few, by repeating the last of all.
    #[inline(always)]
    unsafe fn rest<const IS_GREY: bool>(&self) {
        let Columns { count, taps, .. } = self.columns;
        let (x, last) = (count & !3, count - 1);
        if x < count {
            self.quad::<IS_GREY>([x, last.min(x + 1), last, last], taps);
        }
    }
}

impl Columns {
    fn picks(&self, first_pixel: usize) -> [u8; LANE] {
        let mut picks = [0x80; LANE];
        for (channel, pair) in picks.chunks_exact_mut(4).take(self.channels).enumerate() {
            let byte = if self.is_reversed { self.channels - 1 - channel } else { channel };
            pair[0] = (first_pixel * self.step + byte) as u8;
            pair[2] = pair[0] + self.step as u8;
        }
        picks
    }

    /// They close up four pixels of four bytes each.
    fn closing_picks(&self) -> [u8; LANE] {
        let all = (0..LANE as u8).filter(|byte| usize::from(byte % 4) < self.channels);
        let mut picks = [0x80; LANE];
        picks.iter_mut().zip(all).for_each(|(pick, byte)| *pick = byte);
        picks
    }
}

/// Within each lane, the sum of the four items of each vector.
#[inline(always)]
unsafe fn sums_of<V: Vector>([a, b, c, d]: [V; 4]) -> V {
    let (left, right) = (a.interleave(b, 4), c.interleave(d, 4));
    let (low, high) = left.0.add(left.1, 4).interleave(right.0.add(right.1, 4), 8);
    low.add(high, 4)
}

/// Resizes up to [`rows_at_once`] rows, from the first byte of column 0 of each, into dense pixels.
///
/// # Safety
/// 1. Each source row is readable for a lane past the end of every window.
/// 2. Each destination row has room for a lane from the last multiple of 4 columns below the count.
#[inline(always)]
pub unsafe fn across<V: Vector>(
    (to, pitch): (*mut u8, usize),
    (from, stride): (*const u8, isize),
    rows: usize,
    columns: &Columns,
) {
    let row = |index: usize| index.min(rows - 1);
    let pass = Pass {
        src: Rows(core::array::from_fn(|at| from.wrapping_offset(row(at) as isize * stride))),
        dst: Rows(core::array::from_fn(|at| to.add(row(at) * pitch))),
        columns: *columns,
        ahead: stride.wrapping_mul(rows as isize) as usize,
        half: V::constant([1 << (FRACTION - 1); 4]),
        picks: [V::repeat(columns.picks(0)), V::repeat(columns.picks(2))],
        closing: V::repeat(columns.closing_picks()),
    };
    // A loop over a few taps spends a third of its time on itself, so those are unrolled.
    match (columns.channels, columns.taps) {
        (1, 8) => pass.quads::<true>(8),
        (1, taps) => pass.quads::<true>(taps),
        (_, 2) => pass.quads::<false>(2),
        (_, 4) => pass.quads::<false>(4),
        (_, 6) => pass.quads::<false>(6),
        (_, 8) => pass.quads::<false>(8),
        (_, 10) => pass.quads::<false>(10),
        (_, 12) => pass.quads::<false>(12),
        (_, 14) => pass.quads::<false>(14),
        (_, taps) => pass.quads::<false>(taps),
    }
    if columns.channels == 1 { pass.rest::<true>() } else { pass.rest::<false>() }
}

/// Makes `bytes` of one row from an even number of rows, which are `pitch` apart.
///
/// # Safety
/// Every row has room for a whole number of vectors.
#[inline(always)]
pub unsafe fn down<V: Vector>(
    to: *mut u8,
    (from, pitch): (*const u8, usize),
    bytes: usize,
    (weights, taps): (*const i16, usize),
) {
    let (zero, half) = (V::zero(), V::constant([1 << (FRACTION - 1); 4]));
    for vector in 0..bytes.div_ceil(V::WIDTH) {
        let at = vector.wrapping_mul(V::WIDTH);
        let (mut row, mut weights) = (from.add(at), weights);
        let mut sums = [Sums(half, zero); 4];
        for _ in 0..taps / 2 {
            let pair = pair_of(weights, taps);
            let (low, high) = V::load(row).interleave(V::load(row.add(pitch)), 1);
            let ((a, b), (c, d)) = (low.interleave(zero, 1), high.interleave(zero, 1));
            for (sums, pairs) in sums.iter_mut().zip([a, b, c, d]) {
                sums.add(pairs, pair);
            }
            (row, weights) = (row.add(pitch).wrapping_add(pitch), weights.add(2));
        }
        bytes_of([sums[0].total(), sums[1].total(), sums[2].total(), sums[3].total()])
            .store(to.add(at));
    }
}
