//! Loads and launches the kernels of `kernels/copy.cu`.

mod arguments;
mod gather;
mod tile;

use std::collections::HashMap;
use std::ffi::{CString, c_void};
use std::ptr::null_mut;
use std::sync::Mutex;

use strided_copy::plan::Plan;
use strided_core::Result;

use self::arguments::{Arguments, Launch, THREADS, Words};
use crate::device::Lazy;
use crate::driver::{call, sys};
use crate::{Device, lock};

static PTX: &str = concat!(include_str!("../../kernels/copy.ptx"), "\0");

/// The kernels as one device has them. The driver compiles them on first use, and caches the result.
#[derive(Default)]
pub struct Module {
    handle: Lazy<usize>,
    functions: Mutex<HashMap<Kernel, usize>>,
}

/// Names one entry point.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Kernel {
    family: &'static str,
    /// The bytes in a word.
    word: usize,
    /// How many words are moved together.
    group: usize,
    /// Whether offsets need 64 bits.
    wide: bool,
}

impl Kernel {
    fn name(self) -> String {
        let Self { family, word, group, wide } = self;
        format!("{family}_{word}x{group}_{}", if wide { 64 } else { 32 })
    }
}

impl Module {
    /// The device's context must be current.
    fn function(&self, kernel: Kernel) -> Result<sys::CUfunction> {
        if let Some(&function) = lock(&self.functions).get(&kernel) {
            return Ok(function as sys::CUfunction);
        }
        let &module = self.handle.get_or_make(|| {
            let mut module = null_mut();
            // SAFETY: `module` is writable, and the text ends in a NUL.
            unsafe { call!(cuModuleLoadData(&mut module, PTX.as_ptr().cast())) }?;
            Ok(module as usize)
        })?;
        let (name, mut function) = (CString::new(kernel.name()).unwrap_or_default(), null_mut());
        // SAFETY: `function` is writable, and the module is never unloaded.
        unsafe { call!(cuModuleGetFunction(&mut function, module as _, name.as_ptr())) }?;
        lock(&self.functions).insert(kernel, function as usize);
        Ok(function)
    }
}

fn choose(plan: &Plan) -> Result<Launch> {
    let words = Words::new(plan)?;
    Ok(tile::launch(&words).unwrap_or_else(|| gather::launch(&words)))
}

/// Queues the kernel that suits a plan.
///
/// # Safety
/// 1. The plan is in bounds, its sides do not overlap, and `device` can reach both.
/// 2. The device's context is current, and `stream` belongs to it.
pub unsafe fn launch(device: &Device, stream: sys::CUstream, plan: &Plan) -> Result<()> {
    let Launch { kernel, blocks, mut arguments } = choose(plan)?;
    let function = device.kernels.function(kernel)?;
    let mut list = [(&raw mut arguments).cast::<c_void>()];
    let (list, threads) = (list.as_mut_ptr(), THREADS as u32);
    // SAFETY: the caller's promise. Each kernel takes one `Arguments`, which the driver copies.
    unsafe {
        call!(cuLaunchKernel(function, blocks, 1, 1, threads, 1, 1, 0, stream, list, null_mut()))
    }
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
        assert!(PTX.contains(&format!(".entry {name}(")), "the PTX lacks {name}");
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
