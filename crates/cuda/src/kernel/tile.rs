//! The tiled kernel, for copies whose two sides move fastest along different axes.
//!
//! A tile is a box over any number of axes, chosen to give long runs on both sides. A block reads it
//! in the source's order into shared memory, and writes it out in the destination's.

use strided_copy::plan::Axis;

use super::arguments::{Axes, Launch, THREADS, Words};

/// Items this long fill whole sectors on both sides, so the general kernel wastes nothing on them.
const LONG_ITEM: usize = 64;

/// Below this many words, a copy takes less time than its launch.
const FEWEST_WORDS: usize = 256;

/// A block works out its offsets once, so it takes several tiles if that leaves enough blocks to
/// fill any device.
const MOST_TILES_PER_BLOCK: usize = 8;
const PLENTY_OF_BLOCKS: usize = 2048;

const WARP: usize = 32;

/// The cells that a tile can hold; `kTileSteps` in the kernel gives the same.
fn capacity(cell_bytes: usize) -> usize {
    THREADS * if cell_bytes <= 4 { 8 } else { 4 }
}

/// `None` if the copy is not a transpose.
pub fn launch(words: &Words) -> Option<Launch> {
    let (word, first) = (words.word, words.axes[0]);
    let has_item = first.dst as usize == word && first.src == first.dst;
    let inner = usize::from(has_item);
    let across = *source_order(&words.axes).iter().find(|&&axis| axis >= inner)?;
    if across == inner
        || words.axes[inner].src == 0
        || (has_item && first.extent * word >= LONG_ITEM)
        || words.count() < FEWEST_WORDS
    {
        return None;
    }
    let packed = pack(words, across);
    let side = if packed.is_some() { 4 / word } else { 1 };
    let axes = packed.as_ref().unwrap_or(&words.axes);
    let order = source_order(axes);
    let sizes = tile_sizes(axes, &order, capacity(word * side * side));

    // A cell's slot in shared memory is its index in loading order.
    let (mut slots, mut cells, mut tile) = (vec![0; axes.len()], 1, Vec::new());
    for &axis in order.iter().filter(|&&axis| sizes[axis] > 1) {
        slots[axis] = cells as isize;
        cells *= sizes[axis];
        tile.push(words.each(Axis { extent: sizes[axis], dst: slots[axis], ..axes[axis] }));
    }
    for axis in (0..axes.len()).filter(|&axis| sizes[axis] > 1) {
        tile.push(words.each(Axis { extent: sizes[axis], src: slots[axis], ..axes[axis] }));
    }
    let cut = axes.iter().zip(&sizes).filter(|&(axis, &size)| size < axis.extent);
    let outer: Vec<_> = cut.map(|(&axis, &size)| words.by_steps(axis, size)).collect();
    let per_block = |tiles: usize| (tiles / PLENTY_OF_BLOCKS).clamp(1, MOST_TILES_PER_BLOCK);
    let mut launch = words.launch(("tile", side), &outer, &tile, per_block);
    launch.arguments.cells = cells as u32;
    launch.arguments.src_step = first.src as i64;
    launch.arguments.dst_step = words.axes[across].dst as i64;
    Some(launch)
}

/// The axes from the source's fastest to its slowest, and then the broadcast ones.
fn source_order(axes: &[Axis]) -> Vec<usize> {
    let mut order: Vec<_> = (0..axes.len()).collect();
    order.sort_by_key(|&axis| (axes[axis].src == 0, axes[axis].src.unsigned_abs()));
    order
}

/// Regroups 1- and 2-byte words into square cells whose rows are 4 bytes, if alignment allows. The
/// kernel transposes each cell in registers.
fn pack(words: &Words, across: usize) -> Option<Axes> {
    let (word, mut axes) = (words.word as isize, words.axes.clone());
    if word > 2 || axes[0].dst != word || axes[across].src != word {
        return None;
    }
    let side = 4 / word;
    let mut places = (words.dst | words.src) as isize | axes[0].src | axes[across].dst;
    for (index, axis) in axes.iter_mut().enumerate() {
        if index == 0 || index == across {
            places |= axis.extent as isize * word;
            let extent = axis.extent / side as usize;
            *axis = Axis { extent, dst: axis.dst * side, src: axis.src * side };
        }
        places |= axis.dst | axis.src;
    }
    (places % 4 == 0).then_some(axes)
}

/// The tile's extent on each axis. The side with the shorter run grows, until the tile is full.
fn tile_sizes(axes: &[Axis], source_order: &[usize], capacity: usize) -> Vec<usize> {
    let destination_order: Vec<_> = (0..axes.len()).collect();
    let mut sizes = vec![1; axes.len()];
    loop {
        let cells: usize = sizes.iter().product();
        // For one side: the length of its run, the axis that would lengthen it, and the new size.
        let growth = |order: &[usize]| {
            let open = order.iter().position(|&axis| sizes[axis] < axes[axis].extent)?;
            let run: usize = order[..=open].iter().map(|&axis| sizes[axis]).product();
            let (axis, size) = (order[open], sizes[order[open]]);
            let mut grown = (size * 2).min(capacity / (cells / size)).min(axes[axis].extent);
            if grown > WARP && grown < axes[axis].extent {
                grown -= grown % WARP;
            }
            (grown > size).then_some((run, axis, grown))
        };
        match [&destination_order, source_order].into_iter().filter_map(growth).min() {
            Some((_, axis, grown)) => sizes[axis] = grown,
            None => break,
        }
    }
    // The last tile on an axis overlaps the one before. If that repeats much, even them out.
    for (size, axis) in sizes.iter_mut().zip(axes) {
        let tiles = axis.extent.div_ceil(*size);
        if (tiles * *size - axis.extent) * 8 > axis.extent {
            *size = axis.extent.div_ceil(tiles);
        }
    }
    sizes
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sizes_for(extents: &[usize], order: &[usize]) -> Vec<usize> {
        let axes: Vec<_> = extents.iter().map(|&extent| Axis { extent, dst: 0, src: 0 }).collect();
        tile_sizes(&axes, order, 2048)
    }

    #[test]
    fn tiles_are_nearly_full_whatever_the_shape() {
        assert_eq!(sizes_for(&[4096, 4096], &[1, 0]), [64, 32]);
        assert_eq!(sizes_for(&[3, 50176, 8], &[1, 0, 2]), [3, 672, 1]);
        assert_eq!(sizes_for(&[8; 6], &[5, 4, 3, 2, 1, 0]), [8, 8, 1, 1, 4, 8]);
    }

    #[test]
    fn an_extent_just_past_a_tile_is_cut_evenly() {
        assert_eq!(sizes_for(&[65, 4096], &[1, 0]), [33, 32]);
    }
}
