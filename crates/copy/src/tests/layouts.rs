//! Random layouts, and the memory and naive loop that test a copy between two of them.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use strided_core::{Geometry, Span};

use crate::Job;
use crate::lanes::CACHE_LINE;

const GUARD: usize = 64;

/// How one axis is cut from a dense array.
#[derive(Clone, Copy, Debug)]
pub struct Cut {
    /// Axes of higher rank are nested inside those of lower; ties go by position.
    rank: u8,
    step: isize,
    spare_items: usize,
    spare_bytes: usize,
}

fn cut(broadcast: bool) -> impl Strategy<Value = Cut> {
    let steps = if broadcast { vec![-1, -1, 2, -2, 3, 4, 0, 0] } else { vec![-1, -1, 2, -3] };
    let step = prop_oneof![if broadcast { 2 } else { 6 } => Just(1), 1 => select(steps)];
    let spare = || prop_oneof![8 => Just(0), 1 => 1..4_usize];
    (0..4_u8, step, spare(), spare()).prop_map(|(rank, step, spare_items, spare_bytes)| Cut {
        rank,
        step,
        spare_items,
        spare_bytes,
    })
}

fn strides(shape: &[usize], cuts: &[Cut], itemsize: usize) -> Vec<isize> {
    let mut order: Vec<_> = (0..shape.len()).collect();
    order.sort_by_key(|&axis| cuts[axis].rank);
    let (mut strides, mut pitch) = (vec![0; shape.len()], itemsize);
    for axis in order.into_iter().rev().filter(|&axis| cuts[axis].step != 0) {
        let Cut { step, spare_items, spare_bytes, .. } = cuts[axis];
        strides[axis] = pitch as isize * step;
        pitch = pitch * (shape[axis].max(1) * step.unsigned_abs() + spare_items) + spare_bytes;
    }
    strides
}

/// Shapes that suit each kernel, and shapes that suit none.
fn shape() -> impl Strategy<Value = Vec<usize>> {
    prop_oneof![
        2 => vec(0..6_usize, 0..6),
        2 => vec(2..7_usize, 3..6),
        1 => vec(1..3_usize, 9..12),
        2 => vec(1..1500_usize, 1),
        4 => vec(1..70_usize, 2),
        1 => (250..300_usize, 4..36_usize).prop_map(|(long, short)| vec![long, short]),
        2 => vec(3..20_usize, 3),
        5 => (1..4_usize, 1..140_usize, 2..6_usize).prop_map(|(rows, pixels, channels)| vec![rows, pixels, channels]),
    ]
}

/// A shape, cut in one way for the destination and in another for the source.
#[derive(Clone, Debug)]
pub struct Pair {
    pub shape: Vec<usize>,
    dst: Vec<Cut>,
    src: Vec<Cut>,
}

pub fn pair() -> impl Strategy<Value = Pair> {
    shape().prop_flat_map(|shape| {
        (vec(cut(false), shape.len()), vec(cut(true), shape.len()))
            .prop_map(move |(dst, src)| Pair { shape: shape.clone(), dst, src })
    })
}

/// Where the two sides lie.
#[derive(Clone, Copy, Debug)]
pub enum Placement {
    /// In two allocations, this many bytes from the start of each. The source's ends with it.
    Apart { dst: usize, src: usize },
    /// In one allocation, the source's lowest byte this far above the destination's.
    Together(isize),
}

pub fn placement() -> impl Strategy<Value = Placement> {
    let offset = || prop_oneof![2 => Just(0), 1 => Just(8), 2 => 0..64_usize];
    prop_oneof![
        4 => (offset(), offset()).prop_map(|(dst, src)| Placement::Apart { dst, src }),
        1 => prop_oneof![-4..5_isize, -300..300_isize].prop_map(Placement::Together),
    ]
}

/// A copy, and the memory for it.
pub struct Trial {
    pub shape: Vec<usize>,
    /// The destination's, then the source's.
    strides: [Vec<isize>; 2],
    sizes: [usize; 2],
    /// The offsets of element zero.
    origins: [usize; 2],
    memory: Vec<u8>,
    source: Option<Box<[u8]>>,
}

fn noise(length: usize, mut state: u64) -> Vec<u8> {
    let mut bytes = vec![0; length];
    for chunk in bytes.chunks_mut(6) {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        chunk.copy_from_slice(&state.to_be_bytes()[..chunk.len()]);
    }
    bytes
}

impl Trial {
    pub fn of(pair: &Pair, sizes: [usize; 2], placement: Placement) -> Self {
        let sides =
            [strides(&pair.shape, &pair.dst, sizes[0]), strides(&pair.shape, &pair.src, sizes[1])];
        Self::new(&pair.shape, [&sides[0], &sides[1]], sizes, placement)
    }

    /// From a source with `strides` in items, to a dense destination.
    pub fn to_dense(
        shape: &[usize],
        strides: &[isize],
        sizes: [usize; 2],
        placement: Placement,
    ) -> Self {
        let mut dense = vec![0; shape.len()];
        strided_core::dense_strides(shape, sizes[0], &mut dense);
        let strides: Vec<_> = strides.iter().map(|stride| stride * sizes[1] as isize).collect();
        Self::new(shape, [&dense, &strides], sizes, placement)
    }

    pub fn new(
        shape: &[usize],
        strides: [&[isize]; 2],
        sizes: [usize; 2],
        placement: Placement,
    ) -> Self {
        let [to, from]: [Span; 2] = [0, 1].map(|side| {
            Geometry { shape, strides: strides[side], itemsize: sizes[side] }.span().unwrap()
        });
        let (starts, end, source) = match placement {
            Placement::Apart { dst, src } => {
                ([GUARD + dst, src], GUARD + dst + to.size, Some(noise(src + from.size, 2).into()))
            }
            Placement::Together(shift) => {
                let starts = [-shift, shift].map(|above| GUARD + above.max(0) as usize);
                (starts, (starts[0] + to.size).max(starts[1] + from.size), None)
            }
        };
        let origins = [starts[0] + to.below, starts[1] + from.below];
        Self {
            shape: shape.into(),
            strides: strides.map(Vec::from),
            sizes,
            origins,
            memory: noise(end + GUARD, 1),
            source,
        }
    }

    /// What the destination's allocation should hold, once `element` has made each result from the
    /// index and the source's bytes.
    pub fn expect(&self, mut element: impl FnMut(&[usize], &[u8], &mut [u8])) -> Vec<u8> {
        let (mut expected, source) =
            (self.memory.clone(), self.source.as_deref().unwrap_or(&self.memory));
        let mut index = vec![0; self.shape.len()];
        for mut number in 0..self.shape.iter().product() {
            let [mut to, mut from] = self.origins;
            for (axis, extent) in self.shape.iter().enumerate() {
                (index[axis], number) = (number % extent, number / extent);
                to = to.wrapping_add_signed(index[axis] as isize * self.strides[0][axis]);
                from = from.wrapping_add_signed(index[axis] as isize * self.strides[1][axis]);
            }
            element(&index, &source[from..][..self.sizes[1]], &mut expected[to..][..self.sizes[0]]);
        }
        expected
    }

    /// What the destination's allocation should hold after a plain copy.
    pub fn expect_copy(&self) -> Vec<u8> {
        self.expect(|_, from, to| to.copy_from_slice(from))
    }

    /// Runs a copy on fresh memory, and compares every byte: elements, gaps and guards.
    pub fn assert(&self, expected: &[u8], context: impl std::fmt::Debug, run: impl FnOnce(&Job)) {
        // It starts on a cache line, so that a placement decides which stores are aligned.
        let mut room = vec![0_u8; self.memory.len() + CACHE_LINE];
        let first = room.as_ptr().align_offset(CACHE_LINE);
        let memory = &mut room[first..][..self.memory.len()];
        memory.copy_from_slice(&self.memory);
        let base = memory.as_mut_ptr();
        let source = self.source.as_ref().map_or(base.cast_const(), |source| source.as_ptr());
        let job = Job {
            shape: &self.shape,
            dst: base.wrapping_add(self.origins[0]),
            dst_strides: &self.strides[0],
            src: source.wrapping_add(self.origins[1]),
            src_strides: &self.strides[1],
        };
        run(&job);
        if memory != expected {
            let wrong =
                memory.iter().zip(expected).position(|(got, wanted)| got != wanted).unwrap();
            panic!(
                "byte {} is wrong after {job:?} with {context:?}",
                wrong as isize - self.origins[0] as isize
            );
        }
    }
}
