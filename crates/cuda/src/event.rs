//! Points in a stream.

use std::ptr::null_mut;
use std::sync::Arc;

use strided_core::{Result, bail};
use sys::CUevent_flags::{CU_EVENT_BLOCKING_SYNC, CU_EVENT_DISABLE_TIMING};

use crate::background::{self, Queue};
use crate::context::Context;
use crate::driver::{LEGACY_STREAM, api, call, newer_api, sys};

/// What an event is for. Waiting for one puts the thread to sleep, unless it is brief.
#[derive(Clone, Copy)]
pub enum Kind {
    Timed,
    Untimed,
    /// Untimed, and for short waits: it raises no interrupt, and waiting may spin.
    Brief,
}

/// The work that was on a stream at one moment. It is recorded once, so its meaning never changes.
pub struct Event {
    handle: usize,
    context: Context,
    queue: Queue,
    timed: bool,
}

impl Event {
    /// Captures the work now on every stream of `context`; `None` if the driver is too old to.
    pub(crate) fn of_context(context: Context) -> Result<Option<Self>> {
        let Some(newer) = newer_api() else { return Ok(None) };
        let _entered = context.enter()?;
        let event = Self::create(context, LEGACY_STREAM, Kind::Untimed)?;
        // SAFETY: both handles are alive.
        unsafe { (newer.cuCtxRecordEvent)(context.raw(), event.raw()) }
            .check("cuCtxRecordEvent")?;
        Ok(Some(event))
    }

    /// Captures the work now on `stream`.
    ///
    /// # Safety
    /// It is a live stream of `context`: an event can be recorded on no other.
    pub(crate) unsafe fn of_stream(context: Context, stream: usize, kind: Kind) -> Result<Self> {
        let _entered = context.enter()?;
        let event = Self::create(context, stream, kind)?;
        // SAFETY: both handles are alive.
        unsafe { call!(cuEventRecord(event.raw(), stream as sys::CUstream)) }?;
        Ok(event)
    }

    /// `context` is current. Promises for the event wait in line with the others of `stream`.
    fn create(context: Context, stream: usize, kind: Kind) -> Result<Self> {
        let flags = match kind {
            Kind::Timed => CU_EVENT_BLOCKING_SYNC as u32,
            Kind::Untimed => CU_EVENT_BLOCKING_SYNC as u32 | CU_EVENT_DISABLE_TIMING as u32,
            Kind::Brief => CU_EVENT_DISABLE_TIMING as u32,
        };
        let mut raw = null_mut();
        // SAFETY: `raw` is writable.
        unsafe { call!(cuEventCreate(&mut raw, flags)) }?;
        let (queue, timed) = (Queue::Waits { context, stream }, matches!(kind, Kind::Timed));
        Ok(Self { handle: raw as usize, context, queue, timed })
    }

    pub(crate) fn raw(&self) -> sys::CUevent {
        self.handle as sys::CUevent
    }

    /// Whether the work is done.
    pub fn is_done(&self) -> Result<bool> {
        let _entered = self.context.enter()?;
        // SAFETY: the handle is alive.
        unsafe { (api()?.cuEventQuery)(self.raw()) }.is_ready("cuEventQuery")
    }

    /// Blocks until the work is done.
    pub fn synchronize(&self) -> Result<()> {
        let _entered = self.context.enter()?;
        // SAFETY: the handle is alive.
        unsafe { call!(cuEventSynchronize(self.raw())) }
    }

    /// Blocks until the work can no longer run, for callers that cannot report a failure. If even
    /// the context cannot be waited for it has faulted, and runs nothing more.
    pub(crate) fn wait_ignoring_errors(&self) {
        let _ = self.synchronize().or_else(|_| self.context.synchronize());
    }

    /// Calls `done` when the work ends or fails, on a background thread unless it has ended. A
    /// driver callback would not do: it never runs once the context has faulted.
    pub fn notify(self: Arc<Self>, done: impl FnOnce(Result<()>) + Send + 'static) {
        // The queue may be held up by a later point of the same stream.
        if self.is_done() == Ok(true) {
            return done(Ok(()));
        }
        background::submit(self.queue, move || {
            let outcome = self.synchronize();
            drop(self);
            done(outcome);
        });
    }

    /// The milliseconds from `start` to this event. It waits for both.
    pub fn elapsed_since(&self, start: &Self) -> Result<f32> {
        if !(self.timed && start.timed) {
            bail!(Argument, "cannot time an event made with timing: false; leave that option out");
        }
        if self.context != start.context {
            bail!(Device, "cannot time events of different devices; record both on one");
        }
        start.synchronize()?;
        self.synchronize()?;
        let _entered = self.context.enter()?;
        let mut milliseconds = 0.0;
        // SAFETY: the output is writable and both handles are alive.
        unsafe { call!(cuEventElapsedTime(&mut milliseconds, start.raw(), self.raw())) }?;
        Ok(milliseconds)
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        let _entered = self.context.enter();
        // SAFETY: nothing else holds the handle. A pending event may be destroyed.
        let _ = unsafe { call!(cuEventDestroy_v2(self.raw())) };
    }
}
