//! What a kernel is told. The two structs mirror those of `kernels/copy.cu`.

use smallvec::SmallVec;
use strided_copy::plan::{Axis, Plan};
use strided_core::{Result, bail};

use super::Kernel;

pub const THREADS: usize = 256;

/// Every axis is longer than 1, so a copy of under 2^40 bytes has fewer than 40. A tile adds two
/// lists of at most 11.
const MOST_LOOPS: usize = 64;
const MOST_AXES: usize = 41;

/// A grid has fewer than 2^31 blocks. The kernels loop over whatever is left.
const MOST_BLOCKS: usize = i32::MAX as usize;

pub type Axes = SmallVec<[Axis; 8]>;

/// One digit of a mixed-radix index.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Loop {
    extent: u64,
    /// With `shift`, divides by `extent`: `(high half of n * magic + n) >> shift`.
    magic: u64,
    dst: i64,
    src: i64,
    /// Among tiles, digit `i` starts at element `min(i * step, last)`.
    last: u64,
    step: u32,
    shift: u32,
}

#[repr(C)]
pub struct Arguments {
    dst: u64,
    src: u64,
    /// The number of groups, or of tiles.
    count: u64,
    /// The distance between the words of a group, or between the rows of a packed cell.
    pub dst_step: i64,
    pub src_step: i64,
    /// The cells in a tile.
    pub cells: u32,
    /// The loops over groups or tiles come first. Two lists of `tile_loops` follow: one for loading
    /// a tile, and one for storing it.
    outer_loops: u16,
    tile_loops: u16,
    loops: [Loop; MOST_LOOPS],
}

pub struct Launch {
    pub kernel: Kernel,
    pub blocks: u32,
    pub arguments: Arguments,
}

/// A plan cut into the widest words that both sides are aligned to.
#[derive(Clone)]
pub struct Words {
    pub word: usize,
    /// Innermost first, in the destination's order. An item of several words is the first axis.
    pub axes: Axes,
    pub dst: usize,
    pub src: usize,
    pub wide: bool,
}

impl Words {
    pub fn new(plan: &Plan) -> Result<Self> {
        let (dst, src, itemsize) = (plan.dst(), plan.src(), plan.itemsize());
        let strides = plan.axes().iter().fold(0, |bits, axis| bits | axis.dst | axis.src);
        let word = 1_usize << (16 | dst | src | itemsize | strides as usize).trailing_zeros();
        let item = Axis { extent: itemsize / word, dst: word as isize, src: word as isize };
        let item = (item.extent > 1 || plan.axes().is_empty()).then_some(item);
        let axes: Axes = item.into_iter().chain(plan.axes().iter().copied()).collect();
        if axes.len() > MOST_AXES {
            bail!(Overflow, "cannot copy {} axes on a device; copy it in slices", axes.len());
        }
        // The destination's span also bounds the count, since its elements do not alias.
        let wide = plan.dst_span().len().max(plan.src_span().len()) > i32::MAX as usize;
        Ok(Self { word, axes, dst, src, wide })
    }

    pub fn count(&self) -> usize {
        self.axes.iter().map(|axis| axis.extent).product()
    }

    /// A loop over every element of `axis`.
    pub fn each(&self, axis: Axis) -> Loop {
        self.by_steps(axis, 1)
    }

    /// A loop over `axis` in steps of `step`. The last step is moved back until it fits, which
    /// spares the kernel all bounds checks: the elements that it repeats get the same value twice.
    pub fn by_steps(&self, axis: Axis, step: usize) -> Loop {
        let extent = axis.extent.div_ceil(step) as u64;
        let (magic, shift) = reciprocal(extent, if self.wide { 64 } else { 32 });
        let (dst, src, last) = (axis.dst as i64, axis.src as i64, (axis.extent - step) as u64);
        Loop { extent, magic, dst, src, last, step: step as u32, shift }
    }

    /// A launch in which each block takes `per_block` turns of the `outer` loops.
    pub fn launch(
        &self,
        (family, group): (&'static str, usize),
        outer: &[Loop],
        tile: &[Loop],
        per_block: impl FnOnce(usize) -> usize,
    ) -> Launch {
        let mut loops = [Loop::default(); MOST_LOOPS];
        loops.iter_mut().zip(outer.iter().chain(tile)).for_each(|(slot, each)| *slot = *each);
        let count = outer.iter().map(|each| each.extent as usize).product::<usize>();
        Launch {
            kernel: Kernel { family, word: self.word, group, wide: self.wide },
            blocks: count.div_ceil(per_block(count)).min(MOST_BLOCKS) as u32,
            arguments: Arguments {
                dst: self.dst as u64,
                src: self.src as u64,
                count: count as u64,
                dst_step: 0,
                src_step: 0,
                cells: 0,
                outer_loops: outer.len() as u16,
                tile_loops: (tile.len() / 2) as u16,
                loops,
            },
        }
    }
}

/// Granlund and Montgomery's multiplier and shift for dividing numbers below 2^(bits - 1).
fn reciprocal(divisor: u64, bits: u32) -> (u64, u32) {
    let shift = divisor.next_power_of_two().trailing_zeros();
    let excess = (1_u128 << shift) - u128::from(divisor);
    (((excess << bits) / u128::from(divisor) + 1) as u64, shift)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #[test]
        fn a_reciprocal_divides_exactly(
            bits in prop::sample::select(vec![32_u32, 64]),
            (divisor, number) in any::<(u64, u64)>(),
            shrink in 0..64_u32,
        ) {
            let divisor = (divisor >> (65 - bits) >> shrink).max(1);
            let (magic, shift) = super::reciprocal(divisor, bits);
            let number = number >> (65 - bits);
            let multiple = number / divisor * divisor;
            for n in [number, multiple, multiple.saturating_sub(1), u64::MAX >> (65 - bits)] {
                let high = ((u128::from(n) * u128::from(magic)) >> bits) as u64;
                prop_assert_eq!((high + n) >> shift, n / divisor);
            }
        }
    }
}
