//! The general kernel: threads walk the destination in order, and fetch from wherever the source is.

use strided_copy::plan::Axis;

use super::arguments::{Launch, THREADS, Words};

/// The groups that a thread has in flight; `kGatherSteps` in the kernel.
const STEPS: usize = 4;

/// Words of up to 4 bytes are stored this many at a time, where the destination allows.
const GROUP: usize = 4;

pub fn launch(words: &Words) -> Launch {
    let (inner, rest) = (words.axes[0], &words.axes[1..]);
    let places = rest.iter().fold(words.dst, |bits, axis| bits | axis.dst as usize);
    let grouped = words.word <= 4
        && inner.dst as usize == words.word
        && inner.extent.is_multiple_of(GROUP)
        && places.is_multiple_of(words.word * GROUP);
    let group = if grouped { GROUP } else { 1 };
    let groups = Axis {
        extent: inner.extent / group,
        dst: inner.dst * group as isize,
        src: inner.src * group as isize,
    };
    let loops: Vec<_> = [groups].iter().chain(rest).map(|&axis| words.each(axis)).collect();
    let mut launch = words.launch(("gather", group), &loops, &[], |_| THREADS * STEPS);
    launch.arguments.src_step = inner.src as i64;
    launch
}
