//! JavaScript objects that any thread may hold and drop.

use std::ptr::null_mut;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use napi::bindgen_prelude::FromNapiValue;
use napi::sys::{self, napi_env, napi_ref, napi_value};
use napi::{Env, Result, check_status};

use super::JsThread;

pub struct Kept {
    pub thread: Arc<JsThread>,
    /// A `napi_ref`, which is used only on `thread`.
    reference: usize,
    is_collected: AtomicBool,
}

impl FromNapiValue for Kept {
    unsafe fn from_napi_value(env: napi_env, value: napi_value) -> Result<Self> {
        let (thread, mut reference) = (JsThread::current()?, null_mut());
        // SAFETY: the caller passes a live value of this environment.
        check_status!(unsafe { sys::napi_create_reference(env, value, 1, &mut reference) })?;
        Ok(Self { thread, reference: reference as usize, is_collected: false.into() })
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
        (!value.is_null()).then_some(value)
    }

    /// Lets the collector take the object, until [`Self::hold_again`]. It is for the object's thread.
    pub fn hold_weakly(&self, env: &Env) {
        // SAFETY: the reference is of this environment, and the output is writable.
        unsafe { sys::napi_reference_unref(env.raw(), self.reference as napi_ref, &mut 0) };
    }

    pub fn hold_again(&self, env: &Env) {
        // SAFETY: as above, and an `Env` stands for a call, which has a scope.
        unsafe {
            sys::napi_reference_ref(env.raw(), self.reference as napi_ref, &mut 0);
            self.is_collected.store(self.value().is_none(), SeqCst);
        }
    }

    /// Whether the collector took the object while it was held weakly.
    pub fn is_collected(&self) -> bool {
        self.is_collected.load(SeqCst)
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
