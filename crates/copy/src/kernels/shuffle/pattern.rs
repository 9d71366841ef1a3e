//! Sees a plan as short, repeating groups of a few pixels, each side of which is covered by up to
//! four windows of 16 bytes.

use std::array::from_fn;

use crate::kernels::cursor::ONCE;
use crate::kernels::stream::STREAMED_RUN;
use crate::lanes::LANE;
use crate::plan::{Axis, Kind, Plan};

pub const MAX_WINDOWS: usize = 4;

/// Makes a shuffle write zero.
const NOTHING: u8 = 0x80;

/// The axes of a plan that hold the pixels and the channels, and the pixels in a group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Groups {
    pub pixel_axis: usize,
    pub channel_axis: Option<usize>,
    pub pixels: usize,
}

/// All that the masks depend on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Pattern {
    size: usize,
    channel: Axis,
    /// Its extent is the pixels in a group.
    pixel: Axis,
}

/// The windows on one side of a group: as many for each of `runs` runs of `length` bytes.
#[derive(Clone, Copy)]
struct Windows {
    runs: usize,
    /// The offset of the first run from the group's first item, and of each from the one before.
    first: isize,
    stride: isize,
    length: usize,
}

pub struct Masks {
    /// How many windows are read and written.
    pub counts: (usize, usize),
    /// Their offsets from the group's first item.
    pub reads: [isize; MAX_WINDOWS],
    pub writes: [isize; MAX_WINDOWS],
    /// For each window written, what it takes from each window read.
    pub picks: [[[u8; LANE]; MAX_WINDOWS]; MAX_WINDOWS],
}

impl Groups {
    /// Of a plan with dense destination rows and items under 16 bytes, if it forms such groups.
    pub fn of(plan: &Plan, kind: Kind) -> Option<Self> {
        let (size, axes) = (plan.itemsize, plan.axes());
        let row = size * axes[0].extent;
        let packed = axes.get(1).is_some_and(|next| next.dst as usize == row);
        let (pixel_axis, channel_axis) = match kind {
            Kind::Interleave => (1, Some(0)),
            _ if packed && row <= LANE => (1, Some(0)),
            Kind::Deinterleave { axis } => (0, Some(axis)),
            _ => (0, None),
        };
        let (pixel, channels) =
            (axes[pixel_axis], channel_axis.map_or(1, |axis| axes[axis].extent));
        let groups = Self { pixel_axis, channel_axis, pixels: group_size(size, channels, pixel) };
        if pixel.src == 0 || pixel.extent < groups.pixels {
            return None;
        }
        let pattern = groups.pattern(plan);
        let (read, written) = (pattern.reads().count(), pattern.writes().count());
        // With a load for each item, a plain gather is as fast.
        (read.max(written) <= MAX_WINDOWS && read < groups.pixels * channels).then_some(groups)
    }

    pub fn pattern(&self, plan: &Plan) -> Pattern {
        Pattern {
            size: plan.itemsize,
            channel: self.channel_axis.map_or(ONCE, |axis| plan.axes[axis]),
            pixel: Axis { extent: self.pixels, ..plan.axes[self.pixel_axis] },
        }
    }

    /// Whether every window written is aligned, in runs that fill most of their lines. Streaming to
    /// several planes at once would flush their lines half filled.
    pub fn can_stream(&self, plan: &Plan) -> bool {
        let (pixel, outer) = (plan.axes[self.pixel_axis], &plan.axes[self.pixel_axis + 1..]);
        let (step, row) = (pixel.dst as usize * self.pixels, pixel.dst as usize * pixel.extent);
        let offsets = outer.iter().fold(plan.dst | step, |bits, axis| bits | axis.dst as usize);
        self.channel_axis.is_none_or(|axis| axis == 0)
            && offsets.is_multiple_of(LANE)
            && pixel.extent.is_multiple_of(self.pixels)
            && row >= STREAMED_RUN
    }
}

/// Enough pixels to fill a window on each side, and whole windows where that is possible.
fn group_size(size: usize, channels: usize, pixel: Axis) -> usize {
    let unit = (pixel.dst as usize).min(pixel.src.unsigned_abs()).max(size);
    let whole = LANE >> unit.trailing_zeros().min(LANE.ilog2());
    let fits = whole * size * channels <= (MAX_WINDOWS - 1) * LANE || unit * whole == LANE;
    if fits { whole } else { (2 * LANE / unit).max(1) }
}

impl Windows {
    /// A run that is shorter than a window cannot be covered.
    fn count(&self) -> usize {
        if self.length < LANE {
            usize::MAX
        } else {
            self.runs.saturating_mul(self.length.div_ceil(LANE))
        }
    }

    /// The run of a window, and where in that it starts. The last of each run steps back to fit.
    fn place(&self, window: usize) -> (isize, usize) {
        let per_run = self.length.div_ceil(LANE);
        ((window / per_run) as isize, (window % per_run * LANE).min(self.length - LANE))
    }

    fn offsets(&self) -> [isize; MAX_WINDOWS] {
        from_fn(|window| {
            let (run, start) = self.place(window.min(self.count() - 1));
            self.first + run * self.stride + start as isize
        })
    }
}

impl Pattern {
    /// The channels as runs of the destination and within a pixel: it has planes, or packed pixels.
    fn channels(&self) -> (Axis, Axis) {
        if self.pixel.dst as usize == self.size {
            (self.channel, ONCE)
        } else {
            (ONCE, self.channel)
        }
    }

    fn writes(&self) -> Windows {
        let (runs, _) = self.channels();
        let length = self.pixel.extent * self.pixel.dst as usize;
        Windows { runs: runs.extent, first: 0, stride: runs.dst, length }
    }

    /// The source is one run, or one for each channel.
    fn reads(&self) -> Windows {
        let reach = |axis: Axis| axis.src * (axis.extent as isize - 1);
        let cover = |runs: Axis, within: Axis| Windows {
            runs: runs.extent,
            first: reach(self.pixel).min(0) + reach(within).min(0),
            stride: runs.src,
            length: reach(self.pixel).unsigned_abs() + reach(within).unsigned_abs() + self.size,
        };
        let (whole, apart) = (cover(ONCE, self.channel), cover(self.channel, ONCE));
        if whole.count() <= apart.count() { whole } else { apart }
    }

    /// Works out which byte goes where.
    pub fn masks(&self) -> Masks {
        let (reads, writes, (runs, inner)) = (self.reads(), self.writes(), self.channels());
        let mut offsets = [0; MAX_WINDOWS * LANE];
        let mut next = offsets.iter_mut();
        for at in (0..self.pixel.extent as isize).map(|pixel| pixel * self.pixel.src) {
            for item in (0..inner.extent as isize).map(|within| at + within * inner.src) {
                (item..item + self.size as isize)
                    .zip(&mut next)
                    .for_each(|(byte, slot)| *slot = byte);
            }
        }
        let mut masks = Masks {
            counts: (reads.count(), writes.count()),
            reads: reads.offsets(),
            writes: writes.offsets(),
            picks: [[[NOTHING; LANE]; MAX_WINDOWS]; MAX_WINDOWS],
        };
        for (window, picks) in masks.picks[..writes.count()].iter_mut().enumerate() {
            let (run, start) = writes.place(window);
            for (byte, offset) in offsets[start..start + LANE].iter().enumerate() {
                let within = |read: isize| (run * runs.src + offset - read) as usize;
                let from = masks.reads.iter().position(|&read| within(read) < LANE);
                let from = from.expect("the windows cover the group");
                picks[from][byte] = within(masks.reads[from]) as u8;
            }
        }
        masks
    }
}
