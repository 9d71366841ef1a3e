use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

/// A number that no other call in the process gets.
pub fn unique_number() -> i64 {
    static NEXT: AtomicI64 = AtomicI64::new(0);
    NEXT.fetch_add(1, Relaxed)
}
