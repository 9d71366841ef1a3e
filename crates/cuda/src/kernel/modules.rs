//! The library's own kernels, as each device has them.

use std::collections::HashMap;
use std::ffi::{CString, c_void};
use std::ptr::null_mut;
use std::sync::{Mutex, OnceLock};

use strided_core::Result;

use super::arguments::THREADS;
use crate::driver::{call, sys};
use crate::lazy::Lazy;
use crate::lock::lock;
use crate::{Device, Operation};

/// A file of `kernels/`. The driver compiles each on first use, and caches the result.
#[derive(Clone, Copy)]
pub enum Source {
    Copy,
    Cast,
    Batch,
}

#[derive(Default)]
struct Modules {
    handles: [Lazy<usize>; 3],
    functions: Mutex<HashMap<String, usize>>,
}

impl Modules {
    fn of(device: &Device) -> Result<&'static Self> {
        static BY_DEVICE: OnceLock<Vec<Modules>> = OnceLock::new();
        let count = Device::count()?;
        let all = BY_DEVICE.get_or_init(|| (0..count).map(|_| Self::default()).collect());
        Ok(&all[device.id() as usize])
    }
}

impl Source {
    pub fn ptx(self) -> &'static str {
        match self {
            Self::Copy => concat!(include_str!("../../kernels/copy.ptx"), "\0"),
            Self::Cast => concat!(include_str!("../../kernels/cast.ptx"), "\0"),
            Self::Batch => concat!(include_str!("../../kernels/batch.ptx"), "\0"),
        }
    }

    /// The context of the device that has `modules` must be current.
    fn function(self, modules: &Modules, name: &str) -> Result<sys::CUfunction> {
        if let Some(&function) = lock(&modules.functions).get(name) {
            return Ok(function as sys::CUfunction);
        }
        let &module = modules.handles[self as usize].get_or_make(|| {
            let mut module = null_mut();
            // SAFETY: `module` is writable, and the text ends in a NUL.
            unsafe { call!(cuModuleLoadData(&mut module, self.ptx().as_ptr().cast())) }?;
            Ok(module as usize)
        })?;
        let (text, mut function) = (CString::new(name).unwrap_or_default(), null_mut());
        // SAFETY: `function` is writable, and the module is never unloaded.
        unsafe { call!(cuModuleGetFunction(&mut function, module as _, text.as_ptr())) }?;
        lock(&modules.functions).insert(name.into(), function as usize);
        Ok(function)
    }

    /// # Safety
    /// The kernel takes one `A`, and what that describes is in bounds for the operation's device.
    pub unsafe fn launch<A>(
        self,
        operation: &Operation,
        name: &str,
        [x, y]: [u32; 2],
        arguments: &A,
    ) -> Result<()> {
        let _entered = operation.context.enter()?;
        let function = self.function(Modules::of(operation.device)?, name)?;
        let mut list = [std::ptr::from_ref(arguments).cast_mut().cast::<c_void>()];
        let (list, threads, stream) = (list.as_mut_ptr(), THREADS as u32, operation.stream.raw());
        // SAFETY: the caller's promise. The driver only copies the arguments.
        unsafe {
            call!(cuLaunchKernel(function, x, y, 1, threads, 1, 1, 0, stream, list, null_mut()))
        }
    }
}
