//! Compiled code, which is loaded on each device that first runs it.

use std::ffi::{CStr, c_void};
use std::ptr::null_mut;
use std::sync::Mutex;

use strided_core::{Result, bail};
use sys::CUjit_option::{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};

use crate::Operation;
use crate::context::Context;
use crate::driver::{Status, api, call, sys};
use crate::lock::lock;
use crate::release::release_later;

const LOG_BYTES: usize = 16 << 10;

pub struct ObjectCode {
    /// Forms of the same code, best first, in words so that a cubin is aligned. Each ends in a NUL.
    images: Vec<Vec<u64>>,
    modules: Mutex<Vec<(Context, usize)>>,
}

impl ObjectCode {
    /// A device that cannot run the cubin compiles the PTX.
    ///
    /// # Safety
    /// The cubin is whole, since the driver is not told its length.
    pub unsafe fn new(cubin: Option<&[u8]>, ptx: Option<&str>) -> Self {
        let in_words = |bytes: &[u8]| {
            let word = |chunk: &[u8]| {
                u64::from_ne_bytes(std::array::from_fn(|at| chunk.get(at).copied().unwrap_or(0)))
            };
            bytes.chunks(8).map(word).chain([0]).collect()
        };
        let images = cubin.into_iter().chain(ptx.map(str::as_bytes)).map(in_words).collect();
        Self { images, modules: Mutex::default() }
    }

    /// The module on the operation's device, whose context is current.
    pub(crate) fn module(&self, operation: &Operation) -> Result<sys::CUmodule> {
        let mut modules = lock(&self.modules);
        if let Some(&(_, module)) =
            modules.iter().find(|(context, _)| *context == operation.context)
        {
            return Ok(module as sys::CUmodule);
        }
        let mut refusal = String::new();
        for image in &self.images {
            let (status, module, log) = load(image)?;
            if !status.is_about_code() {
                status.check("cuModuleLoadDataEx")?;
                modules.push((operation.context, module as usize));
                return Ok(module);
            }
            refusal = format!("{}\n{log}", status.describe());
        }
        let (id, (major, minor)) = (operation.device.id(), operation.device.compute_capability()?);
        bail!(
            Compile,
            "device {id} cannot load this code; it needs code for sm_{major}{minor}, from a compiler no \
             newer than its driver. {}",
            refusal.trim_end()
        )
    }
}

fn load(image: &[u64]) -> Result<(Status, sys::CUmodule, String)> {
    let (mut module, mut log) = (null_mut(), vec![0_u8; LOG_BYTES + 1]);
    let mut options = [CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES];
    let mut values = [log.as_mut_ptr().cast::<c_void>(), LOG_BYTES as *mut c_void];
    let (image, options, values) =
        (image.as_ptr().cast(), options.as_mut_ptr(), values.as_mut_ptr());
    // SAFETY: the image is whole, each option has its value, and the log has the stated room.
    let status = unsafe { (api()?.cuModuleLoadDataEx)(&mut module, image, 2, options, values) };
    let log = CStr::from_bytes_until_nul(&log).unwrap_or_default().to_string_lossy();
    Ok((status, module, log.into_owned()))
}

impl Drop for ObjectCode {
    fn drop(&mut self) {
        for (context, module) in lock(&self.modules).drain(..) {
            let unload = move || {
                let _entered = context.enter();
                // SAFETY: every kernel of the module is gone, and its launches have ended.
                let _ = unsafe { call!(cuModuleUnload(module as sys::CUmodule)) };
            };
            release_later(context, Box::new(unload));
        }
    }
}
