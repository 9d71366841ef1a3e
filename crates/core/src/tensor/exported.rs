//! The memory behind an exported struct, and its two deleters.
//!
//! An addon may call a deleter from a finalizer that runs inside the garbage collector, where
//! running JavaScript aborts the process, and nothing lets us ask whether that is so. A struct that
//! goes into a capsule therefore gets a deleter that says that an addon is the caller.

use std::cell::Cell;
use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::ptr::NonNull;
use std::sync::Arc;

use super::abi::{DLManagedTensor, DLManagedTensorVersioned};
use crate::consumer;

/// A deleter of either struct.
pub type Deleter = unsafe extern "C" fn(*mut c_void);

/// Statics, because a function may have several addresses but these are compared.
pub static PLAIN: Deleter = delete;
pub static FOR_ADDONS: Deleter = delete_for_addon;

thread_local! {
    static IN_ADDON: Cell<bool> = const { Cell::new(false) };
}

/// Whether this thread is inside a deleter that an addon called, and so must not run JavaScript.
pub fn is_deleting_for_addon() -> bool {
    IN_ADDON.get()
}

#[repr(C)]
pub union Header {
    pub legacy: ManuallyDrop<DLManagedTensor>,
    pub versioned: ManuallyDrop<DLManagedTensorVersioned>,
}

/// The struct comes first, so that its address is this one's.
#[repr(C)]
struct Exported {
    header: Header,
    _axes: Vec<i64>,
    _memory: Arc<dyn Send + Sync>,
}

unsafe extern "C" fn delete(managed: *mut c_void) {
    if !managed.is_null() {
        // SAFETY: the struct is the first field of a boxed `Exported`, and is deleted once.
        consumer::let_go(unsafe { Box::from_raw(managed.cast::<Exported>()) });
    }
}

unsafe extern "C" fn delete_for_addon(managed: *mut c_void) {
    let outer = IN_ADDON.replace(true);
    // SAFETY: it stands in for `delete`, under the same promise.
    unsafe { delete(managed) };
    IN_ADDON.set(outer);
}

/// Boxes a struct with what it points to. Either deleter frees the box.
pub fn leak(header: Header, axes: Vec<i64>, memory: Arc<dyn Send + Sync>) -> NonNull<c_void> {
    NonNull::from(Box::leak(Box::new(Exported { header, _axes: axes, _memory: memory }))).cast()
}
