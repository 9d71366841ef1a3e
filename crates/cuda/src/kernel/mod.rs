//! Plans and launches the kernels of `kernels/`.

mod arguments;
pub mod cast;
mod gather;
mod modules;
mod number_type;
pub mod runs;
pub mod take;
mod tile;

use strided_copy::plan::Plan;
use strided_core::Result;

use self::arguments::{Arguments, Launch, Words};
use self::modules::Source;
use crate::Operation;

fn choose(plan: &Plan) -> Result<Launch> {
    let words = Words::new(plan, 0)?;
    Ok(tile::launch(&words).unwrap_or_else(|| gather::launch(&words)))
}

/// Queues the kernel that suits a plan.
///
/// # Safety
/// The plan is in bounds, its sides do not overlap, and the operation's device can reach both.
pub unsafe fn copy(operation: &Operation, plan: &Plan) -> Result<()> {
    let Launch { kernel, blocks, arguments } = choose(plan)?;
    // SAFETY: the caller's promise. Each of these kernels takes `Arguments`.
    unsafe { Source::Copy.launch(operation, &kernel.name(), [blocks, 1], &arguments) }
}

// The kernels assert the same size.
const _: () = assert!(size_of::<Arguments>() == 3120);

#[cfg(test)]
mod tests {
    use strided_copy::Job;

    use super::*;

    /// The kernel for a copy into a dense array, with source strides in elements.
    fn kernel_for(shape: &[usize], strides: &[isize], itemsize: usize) -> String {
        let mut dst_strides = vec![0; shape.len()];
        strided_core::dense_strides(shape, itemsize, &mut dst_strides);
        let src_strides: Vec<_> = strides.iter().map(|step| step * itemsize as isize).collect();
        let (dst, src) = ((1_usize << 44) as *mut u8, (1_usize << 45) as *const u8);
        let job = Job { shape, dst, dst_strides: &dst_strides, src, src_strides: &src_strides };
        let name = choose(&Plan::new(&job, itemsize)).unwrap().kernel.name();
        assert!(Source::Copy.ptx().contains(&format!(".entry {name}(")), "the PTX lacks {name}");
        name
    }

    #[test]
    fn transposes_are_tiled_and_small_elements_move_four_bytes_at_a_time() {
        assert_eq!(kernel_for(&[4096, 4096], &[1, 4096], 4), "tile_4x1_32");
        assert_eq!(kernel_for(&[4096, 4096], &[1, 4096], 2), "tile_2x2_32");
        assert_eq!(kernel_for(&[4096, 4096], &[1, 4096], 1), "tile_1x4_32");
        assert_eq!(kernel_for(&[4095, 4096], &[1, 4095], 1), "tile_1x1_32");
        assert_eq!(kernel_for(&[3, 50176], &[1, 3], 4), "tile_4x1_32");
    }

    #[test]
    fn long_runs_move_in_the_widest_word_that_alignment_allows() {
        assert_eq!(kernel_for(&[64, 64, 64], &[64, 4096, 1], 4), "gather_16x1_32");
        assert_eq!(kernel_for(&[64, 64], &[66, 1], 4), "gather_8x1_32");
        assert_eq!(kernel_for(&[64, 64], &[65, 1], 4), "gather_4x4_32");
    }

    #[test]
    fn the_span_and_not_the_count_decides_the_index_width() {
        assert_eq!(kernel_for(&[268_435_456], &[2], 4), "gather_4x4_32");
        assert_eq!(kernel_for(&[268_435_457], &[2], 4), "gather_4x1_64");
        assert_eq!(kernel_for(&[3], &[-(1 << 28)], 4), "gather_4x1_64");
    }
}
