//! Decides whether two elements of a layout share a byte.

use smallvec::SmallVec;
use strided_core::{Geometry, Result, bail};

/// The steps after which the exact search gives up; the problem is NP-complete.
const SEARCH_STEPS: usize = 1 << 24;

#[derive(Clone, Copy)]
struct Level {
    stride: i64,
    /// The highest index.
    last: i64,
    /// The distance from the lowest byte to the highest, over all axes of smaller stride.
    reach: i64,
}

/// Fails with `Layout` if any two elements share a byte, which makes a copy's result ambiguous.
///
/// Layouts whose axes nest, as all slices and permutations of a dense array do, take one pass.
/// Interleaved ones are searched exactly; one too tangled to decide is refused.
pub fn check_destination(geometry: &Geometry) -> Result<()> {
    let Geometry { shape, strides, itemsize } = *geometry;
    if ascends(geometry) || geometry.span()?.size == 0 {
        return Ok(());
    }
    let axes = shape.iter().zip(strides).filter(|&(&extent, _)| extent > 1);
    let mut levels: SmallVec<[Level; 8]> = axes
        .map(|(&extent, &stride)| Level {
            stride: stride.abs() as i64,
            last: extent as i64 - 1,
            reach: 0,
        })
        .collect();
    levels.sort_unstable_by_key(|level| level.stride);
    let mut reach = itemsize as i64 - 1;
    for level in &mut levels {
        level.reach = reach;
        reach += level.stride * level.last;
    }
    let mut steps = SEARCH_STEPS;
    let crowded = levels.first().is_some_and(|level| level.stride < itemsize as i64)
        || geometry.volume() * itemsize > reach as usize + 1;
    // Of two colliding elements, one has the higher index on the last axis where they differ.
    let collides =
        crowded || (0..levels.len()).any(|top| cancels(&levels[..=top], 0, 1, &mut steps));
    if collides {
        let verdict = if steps == 0 { "may overlap" } else { "overlap" };
        bail!(
            Layout,
            "cannot write to shape {shape:?} with byte strides {strides:?} and itemsize \
             {itemsize}, whose elements {verdict} each other; write to a copy() of it instead"
        );
    }
    Ok(())
}

/// Whether each axis steps over all the later ones, as in C order.
#[inline]
fn ascends(geometry: &Geometry) -> bool {
    let mut covered = geometry.itemsize;
    geometry.shape.iter().zip(geometry.strides).rev().all(|(&extent, stride)| {
        let (stride, inner) = (stride.unsigned_abs(), covered);
        covered = covered.saturating_add(stride.saturating_mul(extent.saturating_sub(1)));
        extent < 2 || stride >= inner
    })
}

/// Whether some differences of index, the last at least `lowest`, bring `distance` within an item.
/// Also true once `steps` runs out.
fn cancels(levels: &[Level], distance: i64, lowest: i64, steps: &mut usize) -> bool {
    let Some((&Level { stride, last, reach }, rest)) = levels.split_last() else { return true };
    let from = (-(reach + distance).div_euclid(stride)).max(lowest).max(-last);
    let to = (reach - distance).div_euclid(stride).min(last);
    (from..=to).any(|difference| {
        *steps = steps.saturating_sub(1);
        *steps == 0 || cancels(rest, distance + difference * stride, i64::MIN, steps)
    })
}
