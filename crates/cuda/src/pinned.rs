//! Keeps freed pinned blocks, since pinning takes milliseconds and unpinning waits for the device.

use std::sync::Mutex;

use crate::lock::lock;
use crate::raw_memory::RawMemory;

const MOST_BYTES: usize = 512 << 20;
const MOST_BLOCKS: usize = 256;

/// Oldest first. No stream can still touch them.
static KEPT: Mutex<Vec<RawMemory>> = Mutex::new(Vec::new());

/// The smallest block that holds `size` bytes, if that is at most twice as large.
pub fn take(size: usize) -> Option<RawMemory> {
    let mut kept = lock(&KEPT);
    let fits = |&index: &usize| (size..=size.saturating_mul(2)).contains(&kept[index].size);
    let index = (0..kept.len()).rev().filter(fits).min_by_key(|&index| kept[index].size)?;
    Some(kept.remove(index))
}

/// Keeps `block`, and returns the blocks that there is no room for.
pub fn keep(block: RawMemory) -> Vec<RawMemory> {
    if block.size > MOST_BYTES {
        return vec![block];
    }
    let mut kept = lock(&KEPT);
    kept.push(block);
    let (mut bytes, mut dropped) = (kept.iter().map(|block| block.size).sum::<usize>(), 0);
    while bytes > MOST_BYTES || kept.len() - dropped > MOST_BLOCKS {
        bytes -= kept[dropped].size;
        dropped += 1;
    }
    kept.drain(..dropped).collect()
}

pub fn take_all() -> Vec<RawMemory> {
    std::mem::take(&mut lock(&KEPT))
}
