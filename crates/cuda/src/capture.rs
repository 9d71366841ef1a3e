//! Staying clear of another library's capture of a CUDA graph.

use std::marker::PhantomData;

use crate::driver::call;
use crate::driver::sys::CUstreamCaptureMode;

/// While it lives, this thread may query, wait and free. By default, any of those on any thread ruins
/// a capture that is under way.
pub struct BesideCaptures {
    previous: Option<CUstreamCaptureMode>,
    thread_bound: PhantomData<*const ()>,
}

impl BesideCaptures {
    pub fn new() -> Self {
        let mut mode = CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED;
        // SAFETY: `mode` is readable and writable.
        let exchanged = unsafe { call!(cuThreadExchangeStreamCaptureMode(&mut mode)) };
        Self { previous: exchanged.ok().map(|()| mode), thread_bound: PhantomData }
    }
}

impl Drop for BesideCaptures {
    fn drop(&mut self) {
        if let Some(mode) = &mut self.previous {
            // SAFETY: `mode` is readable and writable.
            let _ = unsafe { call!(cuThreadExchangeStreamCaptureMode(mode)) };
        }
    }
}
