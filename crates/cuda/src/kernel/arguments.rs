//! What a kernel is told. The two structs mirror those of `kernels/loops.cuh`.

use smallvec::SmallVec;
use strided_copy::plan::{Axis, Plan};
use strided_core::{Result, bail};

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
    pub last: u64,
    step: u32,
    shift: u32,
}

impl Loop {
    /// A loop of `extent` turns, for indices of 32 or 64 `bits`.
    pub fn new(Axis { extent, dst, src }: Axis, bits: u32) -> Self {
        let (extent, dst, src) = (extent as u64, dst as i64, src as i64);
        let (magic, shift) = reciprocal(extent, bits);
        Self { extent, magic, dst, src, last: 0, step: 1, shift }
    }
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

impl Arguments {
    pub fn new(dst: usize, src: usize, outer: &[Loop], tile: &[Loop]) -> Self {
        let mut loops = [Loop::default(); MOST_LOOPS];
        loops.iter_mut().zip(outer.iter().chain(tile)).for_each(|(slot, each)| *slot = *each);
        Self {
            dst: dst as u64,
            src: src as u64,
            count: outer.iter().map(|each| each.extent).product(),
            dst_step: 0,
            src_step: 0,
            cells: 0,
            outer_loops: outer.len() as u16,
            tile_loops: (tile.len() / 2) as u16,
            loops,
        }
    }

    /// The grid in which each thread takes one turn of the outer loops.
    pub fn grid(&self) -> [u32; 2] {
        [blocks_for(self.count as usize, THREADS), 1]
    }
}

pub fn blocks_for(count: usize, per_block: usize) -> u32 {
    count.div_ceil(per_block).min(MOST_BLOCKS) as u32
}

pub fn check_axes(count: usize) -> Result<()> {
    if count > MOST_AXES {
        bail!(Overflow, "cannot work on {count} axes on a device; take it in slices");
    }
    Ok(())
}

/// The widest word, up to 16 bytes, that divides every number or-ed into `places`.
pub fn widest_word(places: usize) -> usize {
    1 << (16 | places).trailing_zeros()
}

/// Names one entry point of `copy.cu`.
#[derive(Clone, Copy)]
pub struct Kernel {
    pub family: &'static str,
    /// The bytes in a word.
    pub word: usize,
    /// How many words are moved together.
    pub group: usize,
    /// Whether offsets need 64 bits.
    pub wide: bool,
}

impl Kernel {
    pub fn name(self) -> String {
        let Self { family, word, group, wide } = self;
        format!("{family}_{word}x{group}_{}", if wide { 64 } else { 32 })
    }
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
    /// The words also divide `places`.
    pub fn new(plan: &Plan, places: usize) -> Result<Self> {
        let (dst, src, itemsize) = (plan.dst(), plan.src(), plan.itemsize());
        let strides = plan.axes().iter().fold(0, |bits, axis| bits | axis.dst | axis.src);
        let word = widest_word(places | dst | src | itemsize | strides as usize);
        let item = Axis { extent: itemsize / word, dst: word as isize, src: word as isize };
        let item = (item.extent > 1 || plan.axes().is_empty()).then_some(item);
        let axes: Axes = item.into_iter().chain(plan.axes().iter().copied()).collect();
        check_axes(axes.len())?;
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
        let steps = Axis { extent: axis.extent.div_ceil(step), ..axis };
        let (last, step) = ((axis.extent - step) as u64, step as u32);
        Loop { last, step, ..Loop::new(steps, if self.wide { 64 } else { 32 }) }
    }

    /// A launch in which each block takes `per_block` turns of the `outer` loops.
    pub fn launch(
        &self,
        (family, group): (&'static str, usize),
        outer: &[Loop],
        tile: &[Loop],
        per_block: impl FnOnce(usize) -> usize,
    ) -> Launch {
        let arguments = Arguments::new(self.dst, self.src, outer, tile);
        let count = arguments.count as usize;
        let kernel = Kernel { family, word: self.word, group, wide: self.wide };
        Launch { kernel, blocks: blocks_for(count, per_block(count)), arguments }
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
