//! Bindings for compiled code and its kernels.

use std::sync::Arc;

use napi::bindgen_prelude::External;
use napi_derive::napi;
use strided_cuda::program::{Kernel, ObjectCode};

type HeldCode = External<Arc<ObjectCode>>;
pub type HeldKernel = External<Kernel>;

/// The caller has checked that the cubin is whole.
#[napi]
pub fn cuda_code_create(cubin: Option<&[u8]>, ptx: Option<String>) -> HeldCode {
    let size = cubin.map_or(0, <[u8]>::len) + ptx.as_ref().map_or(0, String::len);
    // SAFETY: the caller's promise.
    External::new_with_size_hint(Arc::new(unsafe { ObjectCode::new(cubin, ptx.as_deref()) }), size)
}

#[napi]
pub fn cuda_kernel_create(code: &HeldCode, symbol: String) -> HeldKernel {
    External::new(Kernel::new(Arc::clone(code), &symbol))
}
