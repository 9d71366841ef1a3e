//! Prints each copy's speed as a share of the fastest dense copy's, from the best of several runs.
//!
//! `STRIDED_NUM_THREADS=1 cargo run --release -p strided-copy --example speed [names,to,match]`

use std::time::Instant;

use strided_copy::{Affine, Job, Scalar, convert, copy, instruction_set, thread_count};
use strided_core::host::Block;
use strided_core::{Geometry, dense_strides};

const RUNS: usize = 7;
const SOURCE_BYTES: usize = 512 << 20;

/// A view of a dense array, to be copied to C order.
struct Case {
    name: String,
    itemsize: usize,
    shape: Vec<usize>,
    strides: Vec<isize>,
    /// Whether to turn bytes into float32, with a scale for each index of the first axis.
    normalise: bool,
}

impl Case {
    fn new(name: &str, itemsize: usize, shape: &[usize]) -> Self {
        let mut strides = vec![0; shape.len()];
        dense_strides(shape, itemsize, &mut strides);
        Self { name: name.into(), itemsize, shape: shape.into(), strides, normalise: false }
    }

    fn permuted(mut self, axes: &[usize]) -> Self {
        self.shape = axes.iter().map(|&axis| self.shape[axis]).collect();
        self.strides = axes.iter().map(|&axis| self.strides[axis]).collect();
        self
    }

    fn sliced(mut self, axis: usize, extent: usize, step: isize) -> Self {
        self.shape[axis] = extent;
        self.strides[axis] *= step;
        self
    }

    fn geometry(&self) -> Geometry<'_> {
        Geometry { shape: &self.shape, strides: &self.strides, itemsize: self.itemsize }
    }
}

fn named() -> Vec<Case> {
    let mut cases = vec![Case::new("contiguous", 4, &[8 << 20])];
    let sides = [(1, 8192, 5001), (2, 4096, 4099), (4, 4096, 3001), (8, 2048, 2051)];
    for (size, side) in sides.into_iter().flat_map(|(size, even, odd)| [(size, even), (size, odd)])
    {
        cases.push(Case::new(&format!("transpose {side}"), size, &[side, side]).permuted(&[1, 0]));
    }
    for (size, channels) in [(1, 3), (1, 4), (2, 2), (4, 3), (4, 4)] {
        let batch = 64 / size;
        cases.extend([
            Case::new("to planes", size, &[batch, 512, 512, channels]).permuted(&[0, 3, 1, 2]),
            Case::new("to pixels", size, &[batch, channels, 512, 512]).permuted(&[0, 2, 3, 1]),
        ]);
    }
    cases.extend([
        Case::new("head swap", 4, &[8, 1024, 16, 64]).permuted(&[0, 2, 1, 3]),
        Case::new("head swap", 2, &[16, 1024, 16, 64]).permuted(&[0, 2, 1, 3]),
        Case::new("5-d", 4, &[24, 20, 28, 24, 26]).permuted(&[4, 2, 0, 3, 1]),
        Case::new("6-d", 4, &[16, 12, 14, 16, 12, 15]).permuted(&[5, 3, 1, 4, 0, 2]),
        Case::new("every second", 4, &[16 << 20]).sliced(0, 8 << 20, 2),
        Case::new("rows upside down", 4, &[2048, 4096]).sliced(0, 2048, -1),
        Case::new("rows reversed", 4, &[2048, 4096]).sliced(1, 4096, -1),
        Case::new("mirrored pixels", 1, &[3000, 4000, 3]).sliced(1, 4000, -1),
        Case::new("crop", 4, &[4096, 4096]).sliced(0, 3000, 1).sliced(1, 3001, 1),
        Case::new("broadcast row", 4, &[2048, 4096]).sliced(0, 2048, 0),
        Case::new("broadcast column", 4, &[2048, 1]).sliced(1, 4096, 0),
        Case::new("records transposed", 5, &[2500, 2500]).permuted(&[1, 0]),
        Case::new("records, every second", 5, &[12 << 20]).sliced(0, 6 << 20, 2),
        Case::new("pixels transposed", 1, &[3000, 3000, 3]).permuted(&[1, 0, 2]),
        Case {
            normalise: true,
            ..Case::new("normalise", 1, &[1080, 1920, 3]).permuted(&[2, 0, 1])
        },
    ]);
    cases
}

/// With `is_sliced`, the axes are also cropped, stepped and reversed.
fn random(name: &str, is_sliced: bool) -> Vec<Case> {
    let (mut state, cuts) = (7_u64, usize::from(is_sliced));
    let mut below = |limit: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % limit
    };
    let mut case = |number| {
        let (size, rank) = (1 << below(4), 2 + below(5));
        let mut shape: Vec<_> = (0..rank).map(|_| 2 + below(6)).collect();
        while shape.iter().product::<usize>() * size < 16 << 20 {
            let axis = below(rank);
            shape[axis] += shape[axis].div_ceil(2);
        }
        let steps: Vec<isize> =
            (0..rank).map(|_| [1, 1, 1, 1, 1, 1, -1, 2][below(8) * cuts]).collect();
        let whole = shape.iter().zip(&steps).map(|(extent, step)| extent * step.unsigned_abs());
        let whole: Vec<_> = whole.map(|extent| extent + below(2) * cuts * extent / 8).collect();
        let mut case = Case::new(&format!("{name} {number}"), size, &whole);
        let mut order: Vec<_> = (0..rank).collect();
        for axis in 0..rank {
            case = case.sliced(axis, shape[axis], steps[axis]);
            order.swap(axis, below(axis + 1));
        }
        case.permuted(&order)
    };
    (1..=30).map(&mut case).collect()
}

/// The time for which this thread has run, which other programs disturb less than the wall clock.
#[cfg(unix)]
fn thread_seconds() -> f64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `time` is writable.
    unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) };
    time.tv_sec as f64 + time.tv_nsec as f64 / 1e9
}

fn seconds(work: impl FnOnce()) -> f64 {
    #[cfg(unix)]
    if thread_count() == 1 {
        let start = thread_seconds();
        work();
        return thread_seconds() - start;
    }
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64()
}

/// The speed in GB/s of memcpy or of our own dense copy, whichever is faster,
/// and the copy's as a share of it.
fn measure(case: &Case, dst: *mut u8, src: *const u8) -> (f64, f64) {
    let span = case.geometry().span().expect("the case is valid");
    let size = if case.normalise { size_of::<f32>() } else { case.itemsize };
    let bytes = case.geometry().volume() * size;
    assert!(span.size.max(bytes) <= SOURCE_BYTES, "{} is too large", case.name);
    let mut dense = vec![0; case.shape.len()];
    dense_strides(&case.shape, size, &mut dense);
    let job = Job {
        shape: &case.shape,
        dst,
        dst_strides: &dense,
        src: src.wrapping_add(span.below),
        src_strides: &case.strides,
    };
    let [float, byte] = [(2, 32), (1, 8)]
        .map(|(code, bits)| Scalar::from_dlpack(code, bits, false).expect("it is real"));
    let affine = Affine { scale: &vec![0.5; case.shape[0]], bias: &[1.0], axis: 0 };
    let whole = Job { shape: &[bytes], dst, dst_strides: &[1], src, src_strides: &[1] };
    let (mut plain, mut strided) = (f64::MAX, f64::MAX);
    for _ in 0..RUNS {
        // SAFETY: both blocks hold `SOURCE_BYTES`.
        unsafe {
            let run = || {
                if case.normalise {
                    convert(&job, float, byte, Some(&affine))
                } else {
                    copy(&job, size)
                }
            };
            plain = plain.min(seconds(|| dst.copy_from_nonoverlapping(src, bytes)));
            plain = plain.min(seconds(|| copy(&whole, 1).expect("memory suffices")));
            strided = strided.min(seconds(|| run().expect("memory suffices")));
        }
    }
    (bytes as f64 / plain / 1e9, plain / strided)
}

fn main() {
    let filter = std::env::args().nth(1).unwrap_or_default();
    let blocks = [0, 1].map(|_| Block::new(SOURCE_BYTES, false).expect("memory suffices"));
    let [dst, src] = blocks.each_ref().map(Block::as_ptr);
    // SAFETY: the block is that long.
    unsafe { src.write_bytes(1, SOURCE_BYTES) };
    println!("{} kernels on {} threads", instruction_set(), thread_count());
    for mut cases in [named(), random("permutation", false), random("random", true)] {
        cases.retain(|case| filter.split(',').any(|part| case.name.contains(part)));
        let mut logarithms = 0.0;
        for case @ Case { name, itemsize, shape, strides, .. } in &cases {
            let (speed, share) = measure(case, dst, src);
            logarithms += share.ln();
            println!(
                "{:4.0}% of {speed:4.1} GB/s  {name}: {itemsize} bytes, {shape:?} by {strides:?}",
                share * 100.0
            );
        }
        if !cases.is_empty() {
            println!("{:4.0}% geometric mean", (logarithms / cases.len() as f64).exp() * 100.0);
        }
    }
}
