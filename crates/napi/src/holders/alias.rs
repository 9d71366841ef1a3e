//! The reference that an external `ArrayBuffer` has to its allocation.

use strided_runtime::Registry;

use crate::backing_store::BackingStore;

pub static ALIASES: Registry = Registry::new();

/// An alias that ends when this is dropped. It follows the bytes, wherever a transfer moves them.
pub struct Alias {
    pub number: usize,
    pub bytes: BackingStore,
}

impl Alias {
    pub fn is_gone(&self) -> bool {
        self.bytes.is_last_owner()
    }
}

impl Drop for Alias {
    fn drop(&mut self) {
        drop(ALIASES.take(self.number));
    }
}
