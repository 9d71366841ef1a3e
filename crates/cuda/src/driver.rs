//! Loads the driver, and turns its status codes into errors.
//!
//! The types and signatures are cudarc's, but its loader is not used: that one prefers
//! `libcuda.so`, which is often the toolkit's stub, panics on a missing symbol, and receives
//! statuses into a Rust enum that a newer driver's codes would not fit.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::sync::OnceLock;

pub use cudarc::driver::sys;
use libloading::Library;
use strided_core::{Code, Error, Result, bail};
use sys::{
    CUcontext, CUdevice, CUdevice_attribute, CUdeviceptr, CUevent, CUfunction,
    CUfunction_attribute, CUjit_option, CUmemAccessDesc, CUmemPool_attribute, CUmemPoolProps,
    CUmemoryPool, CUmodule, CUpointer_attribute, CUresult, CUstream, CUstreamCaptureMode,
    CUstreamCaptureStatus,
};

const LIBRARY: &str = if cfg!(windows) { "nvcuda.dll" } else { "libcuda.so.1" };

/// The embedded PTX comes from this toolkit, and a driver compiles only PTX as new as itself.
const OLDEST_DRIVER: c_int = 12_000;

/// The handle of the current context's legacy stream.
pub const LEGACY_STREAM: usize = 1;

/// What a driver call returned.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Status(c_uint);

impl Status {
    pub const SUCCESS: Self = Self(CUresult::CUDA_SUCCESS as c_uint);
    pub const NOT_INITIALIZED: Self = Self(CUresult::CUDA_ERROR_NOT_INITIALIZED as c_uint);
    pub const CAPTURE_IMPLICIT: Self = Self(CUresult::CUDA_ERROR_STREAM_CAPTURE_IMPLICIT as c_uint);
    pub const NOT_SUPPORTED: Self = Self(CUresult::CUDA_ERROR_NOT_SUPPORTED as c_uint);
    const NOT_READY: Self = Self(CUresult::CUDA_ERROR_NOT_READY as c_uint);
    const OUT_OF_MEMORY: Self = Self(CUresult::CUDA_ERROR_OUT_OF_MEMORY as c_uint);
    const STUB_LIBRARY: Self = Self(CUresult::CUDA_ERROR_STUB_LIBRARY as c_uint);

    pub fn check(self, function: &str) -> Result<()> {
        if self == Self::SUCCESS { Ok(()) } else { Err(self.to_error(function)) }
    }

    /// Whether a module was refused for what it holds.
    pub fn is_about_code(self) -> bool {
        use CUresult::*;
        let refusals = [
            CUDA_ERROR_INVALID_IMAGE,
            CUDA_ERROR_NO_BINARY_FOR_GPU,
            CUDA_ERROR_INVALID_PTX,
            CUDA_ERROR_UNSUPPORTED_PTX_VERSION,
            CUDA_ERROR_INVALID_SOURCE,
        ];
        refusals.map(|status| Self(status as c_uint)).contains(&self)
    }

    /// Reads the answer to a query: whether the work is done.
    pub fn is_ready(self, function: &str) -> Result<bool> {
        if self == Self::NOT_READY { Ok(false) } else { self.check(function).map(|()| true) }
    }

    #[cold]
    fn to_error(self, function: &str) -> Error {
        let code = if self == Self::OUT_OF_MEMORY { Code::OutOfMemory } else { Code::Cuda };
        Error::new(code, format!("{function} failed with {}", self.describe()))
    }

    pub fn describe(self) -> String {
        let text = |describe: Describe| {
            let mut text = std::ptr::null();
            // SAFETY: `text` is writable, and on success it points to a static C string.
            unsafe {
                (describe(self, &mut text) == Self::SUCCESS && !text.is_null())
                    .then(|| CStr::from_ptr(text).to_string_lossy())
            }
        };
        match loaded().map(|api| (text(api.error_name), text(api.error_string))) {
            Ok((Some(name), Some(meaning))) => format!("{name}: {meaning}"),
            _ => format!("CUDA error {}", self.0),
        }
    }
}

type Describe = unsafe extern "C" fn(Status, *mut *const c_char) -> Status;

/// The entry points that came with CUDA 12.5.
#[allow(non_snake_case)]
pub struct NewerApi {
    pub cuCtxRecordEvent: unsafe extern "C" fn(CUcontext, CUevent) -> Status,
    pub cuCtxFromGreenCtx: unsafe extern "C" fn(*mut CUcontext, *mut c_void) -> Status,
    pub cuStreamGetCtx_v2:
        unsafe extern "C" fn(CUstream, *mut CUcontext, *mut *mut c_void) -> Status,
}

impl NewerApi {
    /// # Safety
    /// `library` is the CUDA driver, and is never unloaded.
    unsafe fn resolve(library: &Library) -> Option<Self> {
        // SAFETY: the signatures are those of cuda.h.
        unsafe {
            Some(Self {
                cuCtxRecordEvent: *library.get("cuCtxRecordEvent").ok()?,
                cuCtxFromGreenCtx: *library.get("cuCtxFromGreenCtx").ok()?,
                cuStreamGetCtx_v2: *library.get("cuStreamGetCtx_v2").ok()?,
            })
        }
    }
}

/// `None` on an older driver.
pub fn newer_api() -> Option<&'static NewerApi> {
    let is_newer = system().is_ok_and(|system| system.version >= (12, 5));
    loaded().ok()?.newer.as_ref().filter(|_| is_newer)
}

macro_rules! functions {
    ($($name:ident($($argument:ty),*);)*) => {
        /// The driver's entry points.
        #[allow(non_snake_case)]
        pub struct Api {
            $(pub $name: unsafe extern "C" fn($($argument),*) -> Status,)*
            error_name: Describe,
            error_string: Describe,
            newer: Option<NewerApi>,
        }

        impl Api {
            /// # Safety
            /// `library` is the CUDA driver, and is never unloaded.
            unsafe fn resolve(library: &Library) -> std::result::Result<Self, libloading::Error> {
                // The compiler holds each signature against the one generated from cuda.h.
                $(const _: unsafe fn($($argument),*) -> CUresult = sys::$name;)*
                // SAFETY: the signatures are those of cuda.h.
                unsafe {
                    Ok(Self {
                        $($name: *library.get(stringify!($name))?,)*
                        error_name: *library.get("cuGetErrorName")?,
                        error_string: *library.get("cuGetErrorString")?,
                        newer: NewerApi::resolve(library),
                    })
                }
            }
        }
    };
}

functions! {
    cuInit(c_uint);
    cuDriverGetVersion(*mut c_int);
    cuDeviceGetCount(*mut c_int);
    cuDeviceGet(*mut CUdevice, c_int);
    cuDeviceGetName(*mut c_char, c_int, CUdevice);
    cuDeviceGetAttribute(*mut c_int, CUdevice_attribute, CUdevice);
    cuDeviceCanAccessPeer(*mut c_int, CUdevice, CUdevice);
    cuDevicePrimaryCtxRetain(*mut CUcontext, CUdevice);
    cuCtxGetCurrent(*mut CUcontext);
    cuCtxGetDevice(*mut CUdevice);
    cuCtxPushCurrent_v2(CUcontext);
    cuCtxPopCurrent_v2(*mut CUcontext);
    cuCtxSynchronize();
    cuStreamCreate(*mut CUstream, c_uint);
    cuStreamDestroy_v2(CUstream);
    cuStreamGetCtx(CUstream, *mut CUcontext);
    cuStreamIsCapturing(CUstream, *mut CUstreamCaptureStatus);
    cuThreadExchangeStreamCaptureMode(*mut CUstreamCaptureMode);
    cuStreamQuery(CUstream);
    cuStreamSynchronize(CUstream);
    cuStreamWaitEvent(CUstream, CUevent, c_uint);
    cuEventCreate(*mut CUevent, c_uint);
    cuEventDestroy_v2(CUevent);
    cuEventRecord(CUevent, CUstream);
    cuEventQuery(CUevent);
    cuEventSynchronize(CUevent);
    cuEventElapsedTime(*mut f32, CUevent, CUevent);
    cuPointerGetAttributes(c_uint, *mut CUpointer_attribute, *mut *mut c_void, CUdeviceptr);
    cuMemGetInfo_v2(*mut usize, *mut usize);
    cuMemAlloc_v2(*mut CUdeviceptr, usize);
    cuMemAllocManaged(*mut CUdeviceptr, usize, c_uint);
    cuMemFree_v2(CUdeviceptr);
    cuMemHostAlloc(*mut *mut c_void, usize, c_uint);
    cuMemFreeHost(*mut c_void);
    cuMemPoolCreate(*mut CUmemoryPool, *const CUmemPoolProps);
    cuMemPoolDestroy(CUmemoryPool);
    cuMemPoolSetAttribute(CUmemoryPool, CUmemPool_attribute, *mut c_void);
    cuMemPoolSetAccess(CUmemoryPool, *const CUmemAccessDesc, usize);
    cuMemPoolTrimTo(CUmemoryPool, usize);
    cuMemAllocFromPoolAsync(*mut CUdeviceptr, usize, CUmemoryPool, CUstream);
    cuMemFreeAsync(CUdeviceptr, CUstream);
    cuMemcpyHtoDAsync_v2(CUdeviceptr, *const c_void, usize, CUstream);
    cuMemcpyDtoHAsync_v2(*mut c_void, CUdeviceptr, usize, CUstream);
    cuMemcpyDtoDAsync_v2(CUdeviceptr, CUdeviceptr, usize, CUstream);
    cuMemcpyPeerAsync(CUdeviceptr, CUcontext, CUdeviceptr, CUcontext, usize, CUstream);
    cuMemsetD8Async(CUdeviceptr, u8, usize, CUstream);
    cuMemsetD16Async(CUdeviceptr, u16, usize, CUstream);
    cuMemsetD32Async(CUdeviceptr, c_uint, usize, CUstream);
    cuModuleLoadData(*mut CUmodule, *const c_void);
    cuModuleLoadDataEx(*mut CUmodule, *const c_void, c_uint, *mut CUjit_option, *mut *mut c_void);
    cuModuleUnload(CUmodule);
    cuFuncGetAttribute(*mut c_int, CUfunction_attribute, CUfunction);
    cuFuncSetAttribute(CUfunction, CUfunction_attribute, c_int);
    cuModuleGetFunction(*mut CUfunction, CUmodule, *const c_char);
    cuLaunchKernel(
        CUfunction, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, CUstream,
        *mut *mut c_void, *mut *mut c_void
    );
}

/// Calls the driver inside an `unsafe` block, giving a `Result<()>`.
macro_rules! call {
    ($name:ident($($argument:expr),* $(,)?)) => {
        $crate::driver::api().and_then(|api| (api.$name)($($argument),*).check(stringify!($name)))
    };
}
pub(crate) use call;

/// The driver library, which may not be initialised.
pub fn loaded() -> Result<&'static Api> {
    static API: OnceLock<Result<Api>> = OnceLock::new();
    API.get_or_init(load).as_ref().map_err(Clone::clone)
}

fn load() -> Result<Api> {
    let unavailable = |problem: &str, error: libloading::Error| {
        let cause = std::error::Error::source(&error).unwrap_or(&error);
        let remedy = "install an NVIDIA driver for CUDA 12.0 or later";
        Error::new(
            Code::Unavailable,
            format!("CUDA is unavailable: {LIBRARY} {problem} ({cause}); {remedy}"),
        )
    };
    // SAFETY: the driver's initialisers ask nothing of the process.
    let library = unsafe { Library::new(LIBRARY) }.map_err(|e| unavailable("did not load", e))?;
    // SAFETY: this is the driver, and leaking it keeps it loaded.
    unsafe { Api::resolve(Box::leak(Box::new(library))) }.map_err(|e| unavailable("is too old", e))
}

/// What an initialised driver says of itself.
#[derive(Clone, Copy)]
pub struct System {
    /// At least 1.
    pub devices: i32,
    /// The major and minor version of CUDA.
    pub version: (i32, i32),
}

/// Initialises the driver on the first call.
pub fn system() -> Result<System> {
    static SYSTEM: OnceLock<Result<System>> = OnceLock::new();
    let system = SYSTEM.get_or_init(|| {
        initialize(loaded()?).map_err(|error| {
            Error::new(Code::Unavailable, format!("CUDA is unavailable: {}", error.message))
        })
    });
    system.clone()
}

fn initialize(api: &Api) -> Result<System> {
    const CHECK_DEVICES: &str = "check that nvidia-smi works, and CUDA_VISIBLE_DEVICES";
    // SAFETY: 0 is the only valid value of the flags.
    match unsafe { (api.cuInit)(0) } {
        Status::SUCCESS => {}
        // The stub cannot even name its own error.
        Status::STUB_LIBRARY => bail!(
            Unavailable,
            "{LIBRARY} is the toolkit's stub (CUDA_ERROR_STUB_LIBRARY); take its directory off the \
             library path"
        ),
        status => bail!(Unavailable, "cuInit failed with {}; {CHECK_DEVICES}", status.describe()),
    }
    let (mut version, mut devices) = (0, 0);
    // SAFETY: the outputs are writable.
    unsafe {
        (api.cuDriverGetVersion)(&mut version).check("cuDriverGetVersion")?;
        (api.cuDeviceGetCount)(&mut devices).check("cuDeviceGetCount")?;
    }
    let (major, minor) = (version / 1000, version % 1000 / 10);
    if version < OLDEST_DRIVER {
        bail!(Unavailable, "the driver is for CUDA {major}.{minor}; install one for 12.0 or later");
    }
    if devices < 1 {
        bail!(Unavailable, "the driver sees no device; {CHECK_DEVICES}");
    }
    Ok(System { devices, version: (major, minor) })
}

/// The initialised driver.
pub fn api() -> Result<&'static Api> {
    system().and_then(|_| loaded())
}

/// Whether CUDA can be used. If not, the `Unavailable` error gives the reason. The answer is cached.
pub fn availability() -> Result<()> {
    system().map(drop)
}
