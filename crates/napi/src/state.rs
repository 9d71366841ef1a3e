//! What each environment (the main thread, or a worker) keeps, and the door of every native call.

use std::cell::RefCell;
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::null_mut;
use std::sync::Arc;

use napi::bindgen_prelude::ToNapiValue;
use napi::sys::{self, napi_env};
use napi::{Env, Status};
use napi_derive::napi;
use strided_core::{Allocation, Code, Error, Result, bail};

use crate::handles::{Entry, Handles};
use crate::js::Value;
use crate::reference::{Hold, Home, Reference};
use crate::scratch::Scratch;

pub struct State {
    pub env: napi_env,
    pub home: Arc<Home>,
    /// Never borrowed across the drop of an entry, which can run any code.
    pub handles: RefCell<Handles>,
    pub scratch: Scratch,
    scratch_buffer: Reference,
    make_error: Reference,
}

impl State {
    fn new(env: napi_env, make_error: Value) -> Result<Self> {
        let home = Home::new(env)?;
        let (scratch, buffer) = Scratch::new(env)?;
        let scratch_buffer = Reference::new(&home, buffer, Hold::Strong)?;
        let make_error = Reference::new(&home, make_error, Hold::Strong)?;
        Ok(Self { env, home, handles: RefCell::default(), scratch, scratch_buffer, make_error })
    }

    fn of(env: &Env) -> Option<&Self> {
        let mut data = null_mut();
        // SAFETY: the instance data is null or a `State`, which lives until the cleanup hook.
        unsafe {
            sys::napi_get_instance_data(env.raw(), &mut data);
            data.cast::<Self>().as_ref()
        }
    }

    /// Gives JavaScript a handle on a reference.
    pub fn insert(&self, entry: impl Into<Entry>) -> Result<f64> {
        let inserted = self.handles.borrow_mut().insert(entry.into());
        match inserted {
            Ok(handle) => Ok(handle),
            Err(_) => bail!(OutOfMemory, "2^26 buffers are open; close() those not in use"),
        }
    }

    /// The allocation, for use within this call.
    pub fn allocation(&self, handle: f64) -> Result<Arc<Allocation>> {
        let handles = self.handles.borrow();
        let Entry { allocation, owner } = handles.get(handle)?;
        // Optimised code may have dropped the view that keeps the owner alive. Reading the owner
        // keeps it until this call returns.
        // SAFETY: a `State` is used only in native calls on its own thread.
        if owner.as_ref().is_some_and(|owner| unsafe { owner.value() }.0.is_null()) {
            bail!(Closed, "the owner of this memory has been collected; keep its view reachable");
        }
        Ok(allocation.clone())
    }

    /// The allocation, for use beyond this call, when its JavaScript owner may be gone.
    pub fn escape(&self, handle: f64) -> Result<Arc<Allocation>> {
        let allocation = self.allocation(handle)?;
        if let Some(owner) = &self.handles.borrow().get(handle)?.owner {
            // SAFETY: a `State` is used only in native calls on its own thread.
            unsafe { owner.strengthen() };
        }
        Ok(allocation)
    }

    /// Makes a `StridedError`.
    pub fn error_value(&self, error: Error) -> napi::Result<Value> {
        let mut value = null_mut();
        // SAFETY: a `State` is used only in native calls on its own thread.
        unsafe {
            let code = ToNapiValue::to_napi_value(self.env, error.code.name())?;
            let arguments = [code, ToNapiValue::to_napi_value(self.env, error.message)?];
            let make = self.make_error.value().0;
            let status =
                sys::napi_call_function(self.env, make, make, 2, arguments.as_ptr(), &mut value);
            napi::check_status!(status)?;
        }
        Ok(Value(value))
    }
}

/// Runs `body`, turning a panic into an error.
pub fn contain<T>(body: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("panic");
        Err(Error::new(Code::Unavailable, format!("internal error, please report it: {text}")))
    })
}

/// Runs the body of a native function, and throws its error as a `StridedError`.
pub fn call<T>(env: &Env, body: impl FnOnce(&State) -> Result<T>) -> napi::Result<T> {
    let state = State::of(env).ok_or_else(|| napi::Error::from_reason("not initialized"))?;
    contain(|| body(state)).or_else(|error| {
        let error = state.error_value(error)?;
        // SAFETY: the value is live.
        unsafe { sys::napi_throw(state.env, error.0) };
        Err(napi::Error::from_status(Status::PendingException))
    })
}

unsafe extern "C" fn clean_up(data: *mut c_void) {
    // SAFETY: `initialize` boxed the state, and the hook runs once, when no call is under way.
    let state = unsafe { Box::from_raw(data.cast::<State>()) };
    // SAFETY: the environment outlives its cleanup hooks.
    unsafe { sys::napi_set_instance_data(state.env, null_mut(), None, null_mut()) };
    let home = state.home.clone();
    drop(state);
    home.close();
}

/// Sets the environment up, once, and returns its scratch buffer.
#[napi]
pub fn initialize(env: &Env, make_error: Value) -> napi::Result<Value> {
    if State::of(env).is_none() {
        let state = State::new(env.raw(), make_error);
        let state = state.map_err(|error| napi::Error::from_reason(error.message))?;
        let data = Box::into_raw(Box::new(state)).cast();
        // SAFETY: the hook frees the state. Hooks run last first, so before the queue's own.
        unsafe {
            sys::napi_set_instance_data(env.raw(), data, None, null_mut());
            sys::napi_add_env_cleanup_hook(env.raw(), Some(clean_up), data);
        }
    }
    // SAFETY: this is a native call on the state's thread.
    call(env, |state| Ok(unsafe { state.scratch_buffer.value() }))
}
