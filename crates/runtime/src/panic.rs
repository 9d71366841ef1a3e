//! Keeps a panic from crossing into C.

use std::panic::{AssertUnwindSafe, catch_unwind};

use strided_core::{Code, Error, Result};

/// Runs `body`, turning a panic into an error.
#[inline]
pub fn catch_panic<T>(body: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("panic");
        Err(Error::new(Code::Unavailable, format!("internal error, please report it: {text}")))
    })
}
