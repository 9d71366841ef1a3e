//! One of a user's kernels, and its launches.

use std::ffi::{CString, c_void};
use std::ptr::null_mut;
use std::sync::{Arc, Mutex};

use strided_core::{Result, bail};
use sys::CUfunction_attribute::*;

use super::ObjectCode;
use crate::Operation;
use crate::driver::{call, sys};
use crate::lock::lock;

pub struct LaunchShape {
    pub grid: [usize; 3],
    pub block: [usize; 3],
    /// The size of the kernel's `extern __shared__` array.
    pub shared_bytes: usize,
}

/// The kernel as one device has it.
#[derive(Clone, Copy)]
struct Function {
    device: i32,
    handle: usize,
    /// Its registers may allow fewer than the device does.
    most_threads: usize,
    static_shared_bytes: usize,
    /// What the driver has agreed to so far.
    allowed_shared_bytes: usize,
}

pub struct Kernel {
    code: Arc<ObjectCode>,
    symbol: CString,
    functions: Mutex<Vec<Function>>,
}

impl Kernel {
    pub fn new(code: Arc<ObjectCode>, symbol: &str) -> Self {
        Self { code, symbol: CString::new(symbol).unwrap_or_default(), functions: Mutex::default() }
    }

    fn load(&self, operation: &Operation) -> Result<Function> {
        let (module, mut function) = (self.code.module(operation)?, null_mut());
        // SAFETY: `function` is writable, and the code keeps the module loaded.
        unsafe { call!(cuModuleGetFunction(&mut function, module, self.symbol.as_ptr())) }?;
        let get = |attribute| {
            let mut value = 0;
            // SAFETY: `value` is writable, and the function is loaded.
            unsafe { call!(cuFuncGetAttribute(&mut value, attribute, function)) }
                .map(|()| value as usize)
        };
        Ok(Function {
            device: operation.device.id(),
            handle: function as usize,
            most_threads: get(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?,
            static_shared_bytes: get(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)?,
            allowed_shared_bytes: get(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)?,
        })
    }

    /// The function, once it is known to be able to take this shape.
    fn function_for(&self, operation: &Operation, shape: &LaunchShape) -> Result<sys::CUfunction> {
        let (id, limits) = (operation.device.id(), operation.device.limits()?);
        for (name, sizes, most) in
            [("grid", shape.grid, limits.grid), ("block", shape.block, limits.block)]
        {
            if sizes.iter().zip(most).any(|(&size, most)| size > most as usize) {
                bail!(
                    Argument,
                    "{name} {sizes:?} is larger than the {most:?} that device {id} allows"
                );
            }
        }
        let mut functions = lock(&self.functions);
        let known = functions.iter().position(|function| function.device == id);
        if known.is_none() {
            functions.push(self.load(operation)?);
        }
        let last = functions.len() - 1;
        let function = &mut functions[known.unwrap_or(last)];
        let (threads, most) = (shape.block.iter().product::<usize>(), function.most_threads);
        if !(1..=most).contains(&threads) {
            bail!(
                Argument,
                "a block of {threads} threads is outside the 1 to {most} that this kernel can have"
            );
        }
        let (handle, wanted) = (function.handle as sys::CUfunction, shape.shared_bytes);
        if wanted > function.allowed_shared_bytes {
            let room = (limits.shared_bytes_per_block as usize)
                .saturating_sub(function.static_shared_bytes);
            if wanted > room {
                bail!(
                    Argument,
                    "sharedBytes {wanted} is more than the {room} that this kernel can have"
                );
            }
            let attribute = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
            // SAFETY: the function is loaded. Others may share it, so it gets all that any could ask.
            unsafe { call!(cuFuncSetAttribute(handle, attribute, room as i32)) }?;
            function.allowed_shared_bytes = room;
        }
        Ok(handle)
    }

    /// Queues the kernel on an operation whose context is current. An empty grid queues nothing.
    ///
    /// # Safety
    /// 1. There is a pointer for each of the kernel's parameters, to as many bytes as it takes.
    /// 2. The kernel, which is the user's own native code, keeps to the memory that it is given.
    pub unsafe fn launch(
        &self,
        operation: &Operation,
        shape: &LaunchShape,
        parameters: &mut [*mut c_void],
    ) -> Result<()> {
        let function = self.function_for(operation, shape)?;
        if shape.grid.contains(&0) {
            return Ok(());
        }
        let [[x, y, z], [width, height, depth]] =
            [shape.grid, shape.block].map(|sizes| sizes.map(|size| size as u32));
        let (shared, stream, list) =
            (shape.shared_bytes as u32, operation.stream.raw(), parameters.as_mut_ptr());
        // SAFETY: the caller's promise.
        unsafe {
            call!(cuLaunchKernel(
                function,
                x,
                y,
                z,
                width,
                height,
                depth,
                shared,
                stream,
                list,
                null_mut()
            ))
        }
    }
}
