//! References to JavaScript values that any thread may drop.

use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, ThreadId};

use napi::bindgen_prelude::ToNapiValue;
use napi::sys::{self, napi_env, napi_ref, napi_threadsafe_function, napi_value};
use strided_core::dlpack::is_deleting_for_addon;
use strided_core::{Result, fork};

use crate::js::{AnyValue, check};

/// The thread of an environment, and the queue by which other threads reach it.
pub struct JsThread {
    env: napi_env,
    id: ThreadId,
    /// `None` once the environment is gone.
    queue: Mutex<Option<napi_threadsafe_function>>,
}

// SAFETY: `env` is used only on its own thread, and the queue is made for other threads to call.
unsafe impl Send for JsThread {}
// SAFETY: as above.
unsafe impl Sync for JsThread {}

impl JsThread {
    pub fn new(env: napi_env) -> Result<Arc<Self>> {
        let mut queue = null_mut();
        // SAFETY: this is the environment's thread, and the output is writable.
        unsafe {
            let name = ToNapiValue::to_napi_value(env, "strided:release").unwrap_or(null_mut());
            let status = sys::napi_create_threadsafe_function(
                env,
                null_mut(),
                null_mut(),
                name,
                0,
                1,
                null_mut(),
                None,
                null_mut(),
                Some(run_queued),
                &mut queue,
            );
            check(status, "create the release queue")?;
            // Memory that is still in use elsewhere must not keep the process alive.
            sys::napi_unref_threadsafe_function(env, queue);
        }
        Ok(Arc::new(Self { env, id: thread::current().id(), queue: Mutex::new(Some(queue)) }))
    }

    /// From now on, dropped references do nothing. Call it before the queue is torn down.
    pub fn close(&self) {
        if let Some(queue) = self.queue.lock().unwrap_or_else(PoisonError::into_inner).take() {
            let mode = sys::ThreadsafeFunctionReleaseMode::release;
            // SAFETY: the queue is open, and is not used again. Node 24 frees it only once released.
            unsafe { sys::napi_release_threadsafe_function(queue, mode) };
        }
    }

    fn clean_up(&self, cleanup: Cleanup) {
        let is_open = || self.queue.lock().is_ok_and(|queue| queue.is_some());
        let may_run =
            thread::current().id() == self.id && !(cleanup.call && is_deleting_for_addon());
        // SAFETY: the environment is alive, and this is its thread.
        if may_run && is_open() && unsafe { cleanup.run(self.env) } {
            return;
        }
        if let Some(queue) = *self.queue.lock().unwrap_or_else(PoisonError::into_inner) {
            let cleanup = Box::into_raw(Box::new(cleanup));
            let mode = sys::ThreadsafeFunctionCallMode::nonblocking;
            // SAFETY: the lock keeps the queue open. It has no size limit, so this never waits.
            unsafe {
                if sys::napi_call_threadsafe_function(queue, cleanup.cast(), mode) != 0 {
                    drop(Box::from_raw(cleanup));
                }
            }
        }
    }
}

/// What dropping a reference does on its thread.
struct Cleanup {
    reference: napi_ref,
    call: bool,
}

impl Cleanup {
    /// Returns false, having done nothing, if a pending exception forbids the call for now.
    ///
    /// # Safety
    /// `env` is alive, and this is its thread.
    unsafe fn run(&self, env: napi_env) -> bool {
        // SAFETY: the caller's promise; the reference belongs to `env` and is deleted once.
        unsafe {
            if self.call {
                let (mut pending, mut scope) = (false, null_mut());
                sys::napi_is_exception_pending(env, &mut pending);
                if pending || sys::napi_open_handle_scope(env, &mut scope) != 0 {
                    return false;
                }
                let mut function = null_mut();
                sys::napi_get_reference_value(env, self.reference, &mut function);
                sys::napi_call_function(env, function, function, 0, null_mut(), &mut null_mut());
                sys::napi_close_handle_scope(env, scope);
            }
            sys::napi_delete_reference(env, self.reference);
        }
        true
    }
}

unsafe extern "C" fn run_queued(env: napi_env, _: napi_value, _: *mut c_void, data: *mut c_void) {
    // SAFETY: `JsThread::clean_up` boxed it. A null environment means that the queue is being torn down.
    unsafe {
        let cleanup = Box::from_raw(data.cast::<Cleanup>());
        if !env.is_null() {
            cleanup.run(env);
        }
    }
}

/// How a [`Reference`] holds its value.
#[derive(Clone, Copy, PartialEq)]
pub enum Hold {
    Strong,
    /// Until [`Reference::strengthen`], so that a cycle through the value can still be collected.
    Weak,
    /// Strongly, and the value is a function to call on drop.
    Callback,
}

/// Holds a JavaScript object. A drop takes effect at once on the object's thread, and is queued
/// from any other, as is a callback under an addon's deleter call; it never waits for JavaScript.
pub struct Reference {
    thread: Arc<JsThread>,
    reference: napi_ref,
    call: bool,
    weak: AtomicBool,
}

// SAFETY: `reference` is used only on the object's thread.
unsafe impl Send for Reference {}
// SAFETY: as above.
unsafe impl Sync for Reference {}

impl Reference {
    /// A [`AnyValue`] exists only on its environment's thread, so that is where this runs.
    pub fn new(thread: &Arc<JsThread>, value: AnyValue, hold: Hold) -> Result<Self> {
        let (weak, mut reference) = (hold == Hold::Weak, null_mut());
        // SAFETY: the value is live, and the output is writable.
        let status = unsafe {
            sys::napi_create_reference(thread.env, value.0, (!weak).into(), &mut reference)
        };
        check(status, "hold an object")?;
        let call = hold == Hold::Callback;
        Ok(Self { thread: thread.clone(), reference, call, weak: weak.into() })
    }

    /// # Safety
    /// This is a native call on the object's thread.
    pub unsafe fn value(&self) -> AnyValue {
        let mut value = null_mut();
        // SAFETY: the caller's promise.
        unsafe { sys::napi_get_reference_value(self.thread.env, self.reference, &mut value) };
        AnyValue(value)
    }

    /// # Safety
    /// This is a native call on the object's thread.
    pub unsafe fn strengthen(&self) {
        if self.weak.swap(false, Relaxed) {
            // SAFETY: the caller's promise.
            unsafe { sys::napi_reference_ref(self.thread.env, self.reference, &mut 0) };
        }
    }
}

impl Drop for Reference {
    fn drop(&mut self) {
        if !fork::is_child() {
            self.thread.clean_up(Cleanup { reference: self.reference, call: self.call });
        }
    }
}
