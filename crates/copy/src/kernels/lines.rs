//! Cache lines, and which writes fill them well enough to be streamed.

use crate::plan::Plan;

pub const CACHE_LINE: usize = 64;

/// The shortest run to stream whatever its alignment: memory is slow to take a part of a line.
pub const STREAMED_RUN: usize = 1024;

/// Whether the items can be streamed as aligned words, given the bytes in each run that they form.
pub fn suits_word_streams(plan: &Plan, run: usize) -> bool {
    let offsets =
        plan.axes.iter().fold(plan.dst | plan.itemsize, |bits, axis| bits | axis.dst as usize);
    offsets.is_multiple_of(CACHE_LINE)
        || offsets.is_multiple_of(8) && plan.itemsize >= 32 && run >= STREAMED_RUN
}
