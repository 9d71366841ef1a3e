//! What one of our own capsules points to.

use std::ptr::NonNull;

use strided_core::capsule::Capsule;

/// The collector drops it once the external is gone.
pub struct Payload(NonNull<Capsule>);

impl Payload {
    pub fn new(capsule: Capsule) -> Self {
        Self(NonNull::from(Box::leak(Box::new(capsule))))
    }

    pub fn as_ptr(&self) -> *mut Capsule {
        self.0.as_ptr()
    }
}

impl Drop for Payload {
    fn drop(&mut self) {
        // SAFETY: `new` boxed the capsule, and nothing can reach it any more.
        drop(unsafe { Box::from_raw(self.as_ptr()) });
    }
}
