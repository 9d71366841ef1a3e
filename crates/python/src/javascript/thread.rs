//! A JavaScript thread, and the queue by which other threads reach it.

use std::cell::RefCell;
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::null_mut;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::thread::{self, ThreadId};

use napi::bindgen_prelude::ToNapiValue;
use napi::sys::{self, napi_env, napi_threadsafe_function, napi_value};
use napi::{Env, Error, Result, check_status};
use strided_core::fork;

use crate::interpreter::{self, Activity};
use crate::lock::lock;

/// Work for a JavaScript thread. It is dropped instead if that has ended.
type Message = Box<dyn FnOnce(napi_env) + Send>;

pub struct JsThread {
    env: napi_env,
    pub id: ThreadId,
    pub is_main: bool,
    pub activity: Arc<Activity>,
    /// `None` once the thread has ended.
    queue: Mutex<Option<napi_threadsafe_function>>,
    /// The calls for which the event loop must go on.
    awaited: AtomicUsize,
}

// SAFETY: `env` is used only on its own thread, and the queue is made for other threads to call.
unsafe impl Send for JsThread {}
// SAFETY: as above.
unsafe impl Sync for JsThread {}

thread_local! {
    static CURRENT: RefCell<Option<Arc<JsThread>>> = const { RefCell::new(None) };
}

impl JsThread {
    /// Opens this thread's queue. A clean-up hook that is added afterwards must close it.
    pub fn open(env: Env, is_main: bool) -> Result<()> {
        let (env, mut queue) = (env.raw(), null_mut());
        // SAFETY: this is the environment's thread, and the output is writable.
        unsafe {
            check_status!(sys::napi_create_threadsafe_function(
                env,
                null_mut(),
                null_mut(),
                ToNapiValue::to_napi_value(env, "strided:python")?,
                0,
                1,
                null_mut(),
                None,
                null_mut(),
                Some(deliver),
                &mut queue,
            ))?;
            sys::napi_unref_threadsafe_function(env, queue);
        }
        let (activity, queue) = (Activity::record(), Mutex::new(Some(queue)));
        let id = thread::current().id();
        CURRENT.set(Some(Arc::new(Self { env, id, is_main, activity, queue, awaited: 0.into() })));
        Ok(())
    }

    pub fn current() -> Result<Arc<Self>> {
        CURRENT.with_borrow(Clone::clone).ok_or_else(|| Error::from_reason("this thread has ended"))
    }

    pub fn close_current() {
        if let Some(thread) = CURRENT.take() {
            if let Some(queue) = lock(&thread.queue).take() {
                let mode = sys::ThreadsafeFunctionReleaseMode::release;
                // SAFETY: the queue is open, and is not used again. Node 24 frees it only once released.
                unsafe { sys::napi_release_threadsafe_function(queue, mode) };
            }
            Activity::stop_recording();
        }
    }

    /// The environment, if this is its thread and that has not ended.
    pub fn env_if_here(&self) -> Option<napi_env> {
        let is_here = CURRENT.try_with(|current| {
            current.borrow().as_ref().is_some_and(|current| std::ptr::eq(&**current, self))
        });
        (is_here == Ok(true) && !fork::is_child()).then_some(self.env)
    }

    pub fn has_ended(&self) -> bool {
        fork::is_child() || lock(&self.queue).is_none()
    }

    /// Queues `work` for the event loop. It never waits.
    pub fn post(&self, work: impl FnOnce(napi_env) + Send + 'static) {
        if fork::is_child() {
            return std::mem::forget(work);
        }
        let message = Box::into_raw(Box::new(Box::new(work) as Message));
        let mode = sys::ThreadsafeFunctionCallMode::nonblocking;
        let mut queue = lock(&self.queue);
        // SAFETY: the lock keeps the queue open, and the queue has no size limit.
        let send = |open| unsafe { sys::napi_call_threadsafe_function(open, message.cast(), mode) };
        if queue.map(send) != Some(sys::Status::napi_ok) {
            // A queue that has refused a message must not be called again.
            *queue = None;
            drop(queue);
            // SAFETY: the message was just boxed, and nobody took it.
            discard(*unsafe { Box::from_raw(message) });
        }
    }

    /// Counts a call that keeps the event loop alive, or one less. It is for the thread itself.
    pub fn keep_alive(&self, is_awaited: bool) {
        let (Some(env), Some(queue)) = (self.env_if_here(), *lock(&self.queue)) else { return };
        // SAFETY: this is the environment's thread, and the queue is open.
        unsafe {
            if is_awaited && self.awaited.fetch_add(1, Relaxed) == 0 {
                sys::napi_ref_threadsafe_function(env, queue);
            } else if !is_awaited && self.awaited.fetch_sub(1, Relaxed) == 1 {
                sys::napi_unref_threadsafe_function(env, queue);
            }
        }
    }
}

/// With the GIL, so that the objects in it are released now.
fn discard(message: Message) {
    interpreter::attach(|_| drop(message));
}

unsafe extern "C" fn deliver(env: napi_env, _: napi_value, _: *mut c_void, data: *mut c_void) {
    // SAFETY: `post` boxed it.
    let message = *unsafe { Box::from_raw(data.cast::<Message>()) };
    let _ = catch_unwind(AssertUnwindSafe(|| match JsThread::current() {
        // A null environment means that the queue is being torn down.
        Ok(thread) if !env.is_null() => {
            thread.activity.note_message();
            message(env);
        }
        _ => discard(message),
    }));
}
