//! What each environment (the main thread, or a worker) keeps, and how a native call gets at it.

use std::cell::{Cell, RefCell};
use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::Arc;

use napi::bindgen_prelude::ToNapiValue;
use napi::sys::{self, napi_env};
use napi::{Env, Status};
use napi_derive::napi;
use strided_core::{Allocation, Error, Result, bail, fork};
use strided_runtime::{catch_panic, loan};

use crate::backing_store::BackingStore;
use crate::handles::{Entry, Handle, Handles};
use crate::holders::Holders;
use crate::js::AnyValue;
use crate::main_thread;
use crate::reference::{Hold, JsThread, Reference};
use crate::scratch::Scratch;

pub struct State {
    pub env: napi_env,
    pub thread: Arc<JsThread>,
    /// Never borrowed across the drop of an entry, which can run any code.
    pub handles: RefCell<Handles>,
    pub holders: Holders,
    /// What V8 has been told that those hold.
    pub reported_weight: Cell<i64>,
    pub scratch: Scratch,
    scratch_buffer: Reference,
    make_error: RefCell<Reference>,
}

impl State {
    fn new(env: napi_env, make_error: AnyValue) -> Result<Self> {
        fork::watch();
        let thread = JsThread::new(env)?;
        let (scratch, buffer) = Scratch::new(env)?;
        let scratch_buffer = Reference::new(&thread, buffer, Hold::Strong)?;
        let make_error = Reference::new(&thread, make_error, Hold::Strong)?.into();
        Ok(Self {
            env,
            thread,
            handles: RefCell::default(),
            holders: Holders::default(),
            reported_weight: Cell::new(0),
            scratch,
            scratch_buffer,
            make_error,
        })
    }

    pub fn of(env: &Env) -> Option<&Self> {
        let mut data = null_mut();
        // SAFETY: the instance data is null or a `State`, which lives until the cleanup hook.
        unsafe {
            sys::napi_get_instance_data(env.raw(), &mut data);
            data.cast::<Self>().as_ref()
        }
    }

    /// Gives JavaScript a handle on a reference.
    pub fn insert(&self, entry: impl Into<Entry>) -> Result<Handle> {
        let inserted = self.handles.borrow_mut().insert(entry.into());
        match inserted {
            Ok(handle) => Ok(handle),
            Err(_) => bail!(OutOfMemory, "2^26 buffers are open; close() those not in use"),
        }
    }

    /// The allocation, for use within this call.
    pub fn allocation(&self, handle: Handle) -> Result<Arc<Allocation>> {
        let handles = self.handles.borrow();
        let Entry { allocation, keep_alive } = handles.get(handle)?;
        // Optimised code may have dropped the view that holds this object. Reading the object
        // keeps it until this call returns.
        // SAFETY: a `State` is used only in native calls on its own thread.
        if keep_alive.as_ref().is_some_and(|object| unsafe { object.value() }.0.is_null()) {
            bail!(Closed, "the owner of this memory has been collected; keep its view reachable");
        }
        Ok(allocation.clone())
    }

    /// The allocation, for use beyond this call, when its JavaScript owner may be gone.
    pub fn lasting_allocation(&self, handle: Handle) -> Result<Arc<Allocation>> {
        let allocation = self.allocation(handle)?;
        if let Some(object) = &self.handles.borrow().get(handle)?.keep_alive {
            // SAFETY: a `State` is used only in native calls on its own thread.
            unsafe { object.strengthen() };
        }
        Ok(allocation)
    }

    /// Makes a `StridedError`.
    pub fn error_value(&self, error: Error) -> napi::Result<AnyValue> {
        let mut value = null_mut();
        // SAFETY: a `State` is used only in native calls on its own thread.
        unsafe {
            let code = ToNapiValue::to_napi_value(self.env, error.code.name())?;
            let arguments = [code, ToNapiValue::to_napi_value(self.env, error.message)?];
            let make = self.make_error.borrow().value().0;
            let status =
                sys::napi_call_function(self.env, make, make, 2, arguments.as_ptr(), &mut value);
            napi::check_status!(status)?;
        }
        Ok(AnyValue(value))
    }
}

/// Runs the body of a native function, and throws its error as a `StridedError`.
#[inline]
pub fn call<T>(env: &Env, body: impl FnOnce(&State) -> Result<T>) -> napi::Result<T> {
    let state = State::of(env).ok_or_else(|| napi::Error::from_reason("not initialized"))?;
    catch_panic(|| body(state)).or_else(|error| {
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
    let thread = state.thread.clone();
    // SAFETY: as above. Runtimes that hold no backing stores may have no libuv to ask.
    let is_main = BackingStore::is_available() && unsafe { main_thread::is_main(state.env) };
    loan::end_waiting();
    let earlier_orphans = crate::holders::orphan_count();
    drop(state);
    if !is_main {
        crate::holders::wait_for_orphans(earlier_orphans);
    }
    thread.close();
    if is_main {
        main_thread::end();
    }
}

/// Sets the environment up, and returns its scratch array's buffer.
///
/// Every copy of the JavaScript that shares this addon calls it, as each test file does under Jest.
/// Errors are made by the last, so that the earlier ones can be collected.
#[napi(
    ts_args_type = "makeError: (code: string, message: string) => Error",
    ts_return_type = "ArrayBuffer"
)]
pub fn initialize(env: &Env, make_error: AnyValue) -> napi::Result<AnyValue> {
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
    call(env, |state| {
        state.make_error.replace(Reference::new(&state.thread, make_error, Hold::Strong)?);
        // SAFETY: this is a native call on the state's thread.
        Ok(unsafe { state.scratch_buffer.value() })
    })
}
