use std::sync::{Mutex, MutexGuard, PoisonError};

/// No critical section here can leave its data half changed, so poison means nothing.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
