//! JavaScript objects that any thread may hold and drop.

use std::ptr::null_mut;
use std::sync::Arc;

use napi::bindgen_prelude::FromNapiValue;
use napi::sys::{self, napi_env, napi_ref, napi_value};
use napi::{Result, check_status};

use super::JsThread;

pub struct Kept {
    pub thread: Arc<JsThread>,
    /// A `napi_ref`, which is used only on `thread`.
    reference: usize,
}

impl FromNapiValue for Kept {
    unsafe fn from_napi_value(env: napi_env, value: napi_value) -> Result<Self> {
        let (thread, mut reference) = (JsThread::current()?, null_mut());
        // SAFETY: the caller passes a live value of this environment.
        check_status!(unsafe { sys::napi_create_reference(env, value, 1, &mut reference) })?;
        Ok(Self { thread, reference: reference as usize })
    }
}

impl Kept {
    /// The object, if this is its thread.
    ///
    /// # Safety
    /// A handle scope is open.
    pub unsafe fn value(&self) -> Option<napi_value> {
        let (env, mut value) = (self.thread.env_if_here()?, null_mut());
        // SAFETY: the reference is of this environment, and lasts as long as `self`.
        unsafe { sys::napi_get_reference_value(env, self.reference as napi_ref, &mut value) };
        Some(value)
    }

    /// Calls the object, which is a function.
    ///
    /// # Safety
    /// `env` is the environment of this thread, a handle scope is open, and the GIL is not held.
    pub unsafe fn call(&self, env: napi_env, values: &[napi_value]) -> Result<napi_value> {
        let mut result = null_mut();
        // SAFETY: the caller's promise. N-API refuses a null function.
        unsafe {
            let (function, count) = (self.value().unwrap_or(null_mut()), values.len());
            let status = sys::napi_call_function(
                env,
                function,
                function,
                count,
                values.as_ptr(),
                &mut result,
            );
            check_status!(status).map(|()| result)
        }
    }
}

impl Drop for Kept {
    fn drop(&mut self) {
        let reference = self.reference;
        let delete = move |env| {
            // SAFETY: it runs once, on the reference's thread, while the environment is alive.
            unsafe { sys::napi_delete_reference(env, reference as napi_ref) };
        };
        match self.thread.env_if_here() {
            Some(env) => delete(env),
            None if self.thread.has_ended() => {}
            None => self.thread.post(delete),
        }
    }
}
