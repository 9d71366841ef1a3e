//! Repeats one item along a dense row.

use super::cursor::{Cursor, peel};
use crate::plan::Plan;

/// The bytes stored at a time.
const WIDTH: usize = 32;

/// Doubling stops here, so that what is read back stays in the first-level cache.
const PATTERN_BYTES: usize = 4096;

/// Whether the plan's rows are dense repeats that are long enough to gain.
pub fn suits(plan: &Plan) -> bool {
    let (size, (row, _)) = (plan.itemsize, peel(&plan.axes));
    let gains = match size {
        1 | 2 | 4 | 8 | 16 => size * row.extent >= WIDTH,
        _ => row.extent >= 64 && size < PATTERN_BYTES,
    };
    row.src == 0 && row.dst as usize == size && gains
}

pub unsafe fn fill(plan: &Plan) {
    let (size, (row, rest)) = (plan.itemsize, peel(&plan.axes));
    let run: unsafe fn(Cursor, usize, usize) = match size {
        1 => splat::<1>,
        2 => splat::<2>,
        4 => splat::<4>,
        8 => splat::<8>,
        16 => splat::<16>,
        _ => double,
    };
    // SAFETY: each row is that many bytes of whole items.
    Cursor::start(plan).each(rest, &mut |at| unsafe { run(at, size, size * row.extent) });
}

unsafe fn splat<const N: usize>(at: Cursor, _: usize, bytes: usize) {
    // SAFETY: the row holds at least `WIDTH` bytes, and every store starts on an item.
    unsafe {
        let item = at.src.cast::<[u8; N]>().read();
        let pattern: [u8; WIDTH] = std::array::from_fn(|index| item[index % N]);
        let stores = at.dst.cast::<[u8; WIDTH]>();
        (0..bytes / WIDTH).for_each(|index| stores.add(index).write(pattern));
        stores.byte_add(bytes - WIDTH).write(pattern);
    }
}

/// Extends the row with copies of its own beginning.
unsafe fn double(at: Cursor, size: usize, bytes: usize) {
    let (mut done, mut pattern) = (size, size);
    // SAFETY: each copy reads bytes already written, and ends within the row.
    unsafe {
        at.dst.copy_from_nonoverlapping(at.src, size);
        while done < bytes {
            let count = pattern.min(bytes - done);
            at.dst.add(done).copy_from_nonoverlapping(at.dst, count);
            done += count;
            if pattern < PATTERN_BYTES {
                pattern = done;
            }
        }
    }
}
