//! Holds the bytes of an `ArrayBuffer` through V8's own `std::shared_ptr<BackingStore>`.
//!
//! An N-API reference keeps only the JavaScript object, which a transfer empties and the end of its
//! worker destroys. The `shared_ptr` keeps the bytes, and any thread may drop it. N-API has no such
//! call, so V8's is looked up in the running program. Bun, Deno and Electron do not have it.

use std::ffi::c_void;
use std::sync::LazyLock;
use std::sync::atomic::Ordering::{AcqRel, Acquire};

use napi::sys::napi_value;

use self::library::{Count, DELETE_BLOCK, DELETE_STORE, GET, ONE, SIGN};
use crate::js::AnyValue;
use crate::main_thread;

/// The C++ library that Node is built with for this system. `ONE` is the count that stands for one
/// owner, and `SIGN` is a symbol whose name shows that this library is the one in use.
#[cfg(not(any(windows, target_vendor = "apple")))]
mod library {
    pub type Count = std::sync::atomic::AtomicI32;
    pub const ONE: i32 = 1;
    pub const DELETE_STORE: usize = 2;
    pub const DELETE_BLOCK: usize = 3;
    pub const GET: &str = "_ZN2v811ArrayBuffer15GetBackingStoreEv";
    pub const SIGN: &str =
        "_ZN2v811ArrayBuffer3NewEPNS_7IsolateESt10shared_ptrINS_12BackingStoreEE";
}

#[cfg(target_vendor = "apple")]
mod library {
    pub type Count = std::sync::atomic::AtomicI64;
    pub const ONE: i64 = 0;
    pub const DELETE_STORE: usize = 2;
    pub const DELETE_BLOCK: usize = 4;
    pub const GET: &str = "_ZN2v811ArrayBuffer15GetBackingStoreEv";
    pub const SIGN: &str =
        "_ZN2v811ArrayBuffer3NewEPNS_7IsolateENSt3__110shared_ptrINS_12BackingStoreEEE";
}

#[cfg(windows)]
mod library {
    pub type Count = std::sync::atomic::AtomicI32;
    pub const ONE: i32 = 1;
    pub const DELETE_STORE: usize = 0;
    pub const DELETE_BLOCK: usize = 1;
    pub const GET: &str =
        "?GetBackingStore@ArrayBuffer@v8@@QEAA?AV?$shared_ptr@VBackingStore@v8@@@std@@XZ";
    pub const SIGN: &str = GET;
}

/// A `shared_ptr`'s control block. All owners together count as one observer.
#[repr(C)]
struct Block {
    methods: *const unsafe extern "C" fn(*const Block),
    owners: Count,
    observers: Count,
}

/// Room for a `shared_ptr`. The third word makes C return it through memory, as C++ does.
#[repr(C)]
struct SharedPointer {
    _store: *const c_void,
    block: *const Block,
    _unused: std::mem::MaybeUninit<usize>,
}

#[cfg(unix)]
type Get = unsafe extern "C" fn(buffer: napi_value) -> SharedPointer;
/// Microsoft's methods take `this` first, and then the place for the result.
#[cfg(windows)]
type Get = unsafe extern "C" fn(buffer: napi_value, result: *mut SharedPointer);

static GET_BACKING_STORE: LazyLock<Option<Get>> = LazyLock::new(|| {
    #[cfg(unix)]
    let program = libloading::os::unix::Library::this();
    #[cfg(windows)]
    let program = libloading::os::windows::Library::this().ok()?;
    // SAFETY: the first is never called, the second has this type, and the program stays loaded.
    unsafe {
        program.get::<*const c_void>(SIGN).ok()?;
        program.get::<Get>(GET).ok().map(|symbol| *symbol)
    }
});

/// One owner of an `ArrayBuffer`'s bytes.
pub struct BackingStore(*const Block);

// SAFETY: the counts are atomic, and V8 itself frees backing stores on its background threads.
unsafe impl Send for BackingStore {}
// SAFETY: as above.
unsafe impl Sync for BackingStore {}

impl BackingStore {
    pub fn is_available() -> bool {
        GET_BACKING_STORE.is_some()
    }

    /// `None` unless [`Self::is_available`].
    ///
    /// # Safety
    /// `buffer` is an `ArrayBuffer` or a `SharedArrayBuffer`.
    pub unsafe fn of(buffer: AnyValue) -> Option<Self> {
        let get = (*GET_BACKING_STORE)?;
        // SAFETY: in Node a `napi_value` is V8's handle, which is what its methods take as `this`.
        #[cfg(unix)]
        let pointer = unsafe { get(buffer.0) };
        // SAFETY: as above, and the call fills both words.
        #[cfg(windows)]
        let pointer = unsafe {
            let mut pointer = std::mem::zeroed();
            get(buffer.0, &mut pointer);
            pointer
        };
        (!pointer.block.is_null()).then(|| Self(pointer.block))
    }

    fn block(&self) -> &Block {
        // SAFETY: an owner keeps the block.
        unsafe { &*self.0 }
    }

    /// Whether no `ArrayBuffer` on any thread, and no message on its way, has the bytes any more.
    pub fn is_last_owner(&self) -> bool {
        self.block().owners.load(Acquire) == ONE
    }
}

impl Drop for BackingStore {
    fn drop(&mut self) {
        let methods = self.block().methods;
        if self.block().owners.fetch_sub(1, AcqRel) != ONE {
            return;
        }
        // SAFETY: this is what the destructor of the last `shared_ptr` does.
        main_thread::unless_ended(|| unsafe {
            (*methods.add(DELETE_STORE))(self.0);
            if self.block().observers.fetch_sub(1, AcqRel) == ONE {
                (*methods.add(DELETE_BLOCK))(self.0);
            }
        });
    }
}
