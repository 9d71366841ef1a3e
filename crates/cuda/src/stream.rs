//! Streams: the default ones, the library's own, and other libraries'.

use std::collections::BTreeMap;
use std::ptr::null_mut;
use std::sync::{Arc, Mutex, OnceLock, Weak};

use strided_core::{Result, bail};

use crate::context::Context;
use crate::device::Device;
use crate::driver::{LEGACY_STREAM, Status, api, call, newer_api, sys};
use crate::event::{self, Event};
use crate::lock::lock;

const PER_THREAD: usize = 2;

/// The driver dereferences a handle, and nothing is mapped in the first page.
const LOWEST_HANDLE: usize = 4096;

/// The live streams that this crate made, by handle.
static CREATED: Mutex<BTreeMap<usize, Weak<Named>>> = Mutex::new(BTreeMap::new());

/// A CUDA stream. Clones share it, and it can be used on any thread.
#[derive(Clone)]
pub struct Stream(Kind);

#[derive(Clone)]
enum Kind {
    /// The legacy stream, or a per-thread one. Each device has its own.
    ///
    /// No other thread can name a per-thread stream, and it ends with its thread, so work for it
    /// goes on the legacy stream. That loses no ordering: the driver makes each wait for the other.
    Default {
        per_thread: bool,
        device: Option<i32>,
    },
    Named(Arc<Named>),
}

struct Named {
    handle: usize,
    context: OnceLock<Context>,
    owner: Owner,
}

enum Owner {
    Library,
    /// A foreign stream, which lives as long as this value does.
    Kept {
        _keep: Box<dyn Send + Sync>,
    },
    /// A bare handle, which its owner may destroy without notice.
    Unknown,
}

impl Stream {
    /// The legacy default stream of whichever device it is used with.
    pub const LEGACY: Self = Self(Kind::Default { per_thread: false, device: None });

    /// Wraps a handle without calling the driver: 0 and 1 are the legacy stream, and 2 is the
    /// calling thread's. `keep` keeps a foreign stream alive, and is dropped with the last clone.
    pub fn from_handle(handle: usize, keep: Option<Box<dyn Send + Sync>>) -> Result<Self> {
        match handle {
            0 | LEGACY_STREAM => return Ok(Self::LEGACY),
            PER_THREAD => return Ok(Self(Kind::Default { per_thread: true, device: None })),
            _ => {}
        }
        let created = lock(&CREATED).get(&handle).and_then(Weak::upgrade);
        Ok(Self(Kind::Named(created.unwrap_or_else(|| {
            let owner = keep.map_or(Owner::Unknown, |_keep| Owner::Kept { _keep });
            Arc::new(Named { handle, context: OnceLock::new(), owner })
        }))))
    }

    /// Makes a stream that does not synchronise with the legacy one.
    pub fn create(device: &Device) -> Result<Self> {
        let context = device.context()?;
        let _entered = context.enter()?;
        let mut raw = null_mut();
        let flags = sys::CUstream_flags::CU_STREAM_NON_BLOCKING as u32;
        // SAFETY: `raw` is writable.
        unsafe { call!(cuStreamCreate(&mut raw, flags)) }?;
        let handle = raw as usize;
        let named = Arc::new(Named { handle, context: context.into(), owner: Owner::Library });
        lock(&CREATED).insert(handle, Arc::downgrade(&named));
        Ok(Self(Kind::Named(named)))
    }

    /// The handle as the exchange protocols number it. It is right on every thread, so it is never
    /// 0, and is 1 for a per-thread stream.
    pub fn handle(&self) -> usize {
        match &self.0 {
            Kind::Default { .. } => LEGACY_STREAM,
            Kind::Named(named) => named.handle,
        }
    }

    /// Ties a default stream to a device, unless it has one already.
    pub fn on_device(&self, id: i32) -> Self {
        self.on_device_with(|| id)
    }

    pub(crate) fn on_device_with(&self, id: impl FnOnce() -> i32) -> Self {
        match self.0 {
            Kind::Default { per_thread, device: None } => {
                Self(Kind::Default { per_thread, device: Some(id()) })
            }
            _ => self.clone(),
        }
    }

    /// Captures the work now on the stream. Waiting for it puts the thread to sleep.
    pub fn record(&self, timed: bool) -> Result<Event> {
        self.event(if timed { event::Kind::Timed } else { event::Kind::Untimed })
    }

    /// Like [`Self::record`], for short waits.
    pub(crate) fn mark(&self) -> Result<Event> {
        self.event(event::Kind::Brief)
    }

    fn event(&self, kind: event::Kind) -> Result<Event> {
        // SAFETY: the handle is alive, and that is its context.
        unsafe { Event::of_stream(self.context()?, self.handle(), kind) }
    }

    /// Makes later work on this stream wait for the work now on `other`.
    pub fn wait(&self, other: &Self) -> Result<()> {
        if self.is(other) { Ok(()) } else { self.wait_event(&other.mark()?) }
    }

    /// Makes later work on this stream wait for an event, which may be another device's.
    pub fn wait_event(&self, event: &Event) -> Result<()> {
        let _entered = self.context()?.enter()?;
        // SAFETY: both handles are alive.
        unsafe { call!(cuStreamWaitEvent(self.raw(), event.raw(), 0)) }
    }

    /// Blocks until the work now on the stream is done.
    pub fn synchronize(&self) -> Result<()> {
        if self.is_per_thread() {
            return self.mark()?.synchronize();
        }
        let _entered = self.context()?.enter()?;
        // SAFETY: the handle is alive.
        unsafe { call!(cuStreamSynchronize(self.raw())) }
    }

    /// Whether the stream is known to have no pending work.
    pub(crate) fn is_idle(&self) -> Result<bool> {
        if self.is_per_thread() {
            return Ok(false);
        }
        let _entered = self.context()?.enter()?;
        // SAFETY: the handle is alive.
        unsafe { (api()?.cuStreamQuery)(self.raw()) }.is_ready("cuStreamQuery")
    }

    /// Whether work put on the stream now would become part of a CUDA graph, or ruin its capture.
    pub(crate) fn is_capturing(&self) -> bool {
        let Ok(_entered) = self.context().and_then(Context::enter) else { return false };
        let mut status = sys::CUstreamCaptureStatus::CU_STREAM_CAPTURE_STATUS_NONE;
        // SAFETY: the handle is alive, and `status` is writable.
        let asked = api().map(|api| unsafe { (api.cuStreamIsCapturing)(self.raw(), &mut status) });
        // That is the legacy stream's answer while a stream that synchronises with it is captured.
        asked == Ok(Status::CAPTURE_IMPLICIT)
            || status != sys::CUstreamCaptureStatus::CU_STREAM_CAPTURE_STATUS_NONE
    }

    /// The device that it runs on, unless it is a default stream that is tied to none.
    pub fn device_id(&self) -> Result<Option<i32>> {
        match &self.0 {
            Kind::Default { device, .. } => Ok(*device),
            Kind::Named(named) => {
                named.context()?.enter().map(|_entered| Some(Device::current_id()))
            }
        }
    }

    /// Whether both are certainly one stream.
    pub(crate) fn is(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Kind::Named(a), Kind::Named(b)) => a.handle == b.handle,
            (
                Kind::Default { per_thread: a, device: x },
                Kind::Default { per_thread: b, device: y },
            ) => (a, x) == (b, y),
            _ => false,
        }
    }

    /// Whether holding this value keeps the handle valid.
    pub(crate) fn is_kept_alive(&self) -> bool {
        !matches!(&self.0, Kind::Named(named) if matches!(named.owner, Owner::Unknown))
    }

    /// Whether something else made the stream, and so could destroy it.
    pub(crate) fn is_foreign(&self) -> bool {
        matches!(&self.0, Kind::Named(named) if !matches!(named.owner, Owner::Library))
    }

    /// The handle to use while [`Self::context`] is current.
    pub(crate) fn raw(&self) -> sys::CUstream {
        self.handle() as sys::CUstream
    }

    /// The legacy stream follows a per-thread one only from its next operation, such as an event.
    fn is_per_thread(&self) -> bool {
        matches!(self.0, Kind::Default { per_thread: true, .. })
    }

    pub(crate) fn context(&self) -> Result<Context> {
        match &self.0 {
            Kind::Default { device, .. } => {
                Device::get(device.unwrap_or_else(Device::current_id))?.context()
            }
            Kind::Named(named) => named.context(),
        }
    }
}

impl Named {
    fn context(&self) -> Result<Context> {
        if let Some(&context) = self.context.get() {
            return Ok(context);
        }
        let (handle, api) = (self.handle, api()?);
        if handle < LOWEST_HANDLE {
            bail!(Argument, "{handle} is not a CUDA stream; pass 0, 1, 2 or a stream's handle");
        }
        let (raw, mut context, mut green) = (handle as sys::CUstream, null_mut(), null_mut());
        // SAFETY: the outputs are writable, and whoever gave the handle vouches for it.
        unsafe {
            match newer_api() {
                Some(newer) => {
                    (newer.cuStreamGetCtx_v2)(raw, &mut context, &mut green)
                        .check("cuStreamGetCtx_v2")?;
                    if !green.is_null() {
                        (newer.cuCtxFromGreenCtx)(&mut context, green)
                            .check("cuCtxFromGreenCtx")?;
                    }
                }
                None => match (api.cuStreamGetCtx)(raw, &mut context) {
                    Status::NOT_SUPPORTED => bail!(
                        Unavailable,
                        "a green context's stream needs a driver for CUDA 12.5 or later; use another stream"
                    ),
                    status => status.check("cuStreamGetCtx")?,
                },
            }
        }
        Ok(*self.context.get_or_init(|| Context::from_raw(context)))
    }
}

impl Drop for Named {
    fn drop(&mut self) {
        if let Owner::Library = self.owner {
            lock(&CREATED).remove(&self.handle);
            let _entered = self.context().and_then(Context::enter);
            // SAFETY: nothing else holds the handle. The driver lets pending work finish.
            let _ = unsafe { call!(cuStreamDestroy_v2(self.handle as sys::CUstream)) };
        }
    }
}
