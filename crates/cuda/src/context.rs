//! Binding a context to the calling thread, and putting back the caller's.

use std::marker::PhantomData;
use std::ptr::null_mut;

use strided_core::Result;

use crate::driver::{call, sys};

/// A CUDA context: a device's primary one, or whichever a foreign stream belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Context(usize);

/// Keeps a context current until dropped, on this thread.
pub struct Entered {
    pushed: bool,
    thread_bound: PhantomData<*const ()>,
}

impl Context {
    pub fn from_raw(raw: sys::CUcontext) -> Self {
        Self(raw as usize)
    }

    pub fn raw(self) -> sys::CUcontext {
        self.0 as sys::CUcontext
    }

    pub fn enter(self) -> Result<Entered> {
        let mut current = null_mut();
        // SAFETY: `current` is writable.
        unsafe { call!(cuCtxGetCurrent(&mut current)) }?;
        let pushed = current != self.raw();
        if pushed {
            // SAFETY: the handle came from the driver.
            unsafe { call!(cuCtxPushCurrent_v2(self.raw())) }?;
        }
        Ok(Entered { pushed, thread_bound: PhantomData })
    }

    /// Waits for every stream of the context.
    pub fn synchronize(self) -> Result<()> {
        let _entered = self.enter()?;
        // SAFETY: the call takes no arguments.
        unsafe { call!(cuCtxSynchronize()) }
    }
}

impl Drop for Entered {
    fn drop(&mut self) {
        if self.pushed {
            let mut popped = null_mut();
            // SAFETY: `popped` is writable, and this thread pushed the context on top.
            let _ = unsafe { call!(cuCtxPopCurrent_v2(&mut popped)) };
        }
    }
}
