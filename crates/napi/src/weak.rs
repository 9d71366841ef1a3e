//! Weak references, which are seen to be empty as soon as the garbage collector has run.

use std::ptr::null_mut;

use napi::sys::{self, napi_env, napi_ref};
use strided_core::Result;

use crate::js::{AnyValue, check};

/// It cannot leave its thread, and the thread's state drops it before the environment ends.
pub struct Weak {
    env: napi_env,
    reference: napi_ref,
}

impl Weak {
    pub fn new(env: napi_env, target: AnyValue) -> Result<Self> {
        let mut reference = null_mut();
        // SAFETY: the value is live, and the output is writable.
        let status = unsafe { sys::napi_create_reference(env, target.0, 0, &mut reference) };
        check(status, "watch an object").map(|()| Self { env, reference })
    }

    /// `None` once it has been collected.
    pub fn target(&self) -> Option<AnyValue> {
        let mut value = null_mut();
        // SAFETY: the reference is of this environment, and the output is writable.
        unsafe { sys::napi_get_reference_value(self.env, self.reference, &mut value) };
        (!value.is_null()).then_some(AnyValue(value))
    }
}

impl Drop for Weak {
    fn drop(&mut self) {
        // SAFETY: the reference is of this environment, and is deleted once.
        unsafe { sys::napi_delete_reference(self.env, self.reference) };
    }
}
