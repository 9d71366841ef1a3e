//! JavaScript's threads, and the objects of theirs that Python holds.

mod kept;
mod thread;
mod value;

use pyo3::prelude::*;

pub use self::kept::Kept;
pub use self::thread::JsThread;
pub use self::value::{JsValue, deferring_callbacks};

/// Gives the package its native parts.
pub fn add_to(native: &Bound<'_, PyModule>) -> PyResult<()> {
    native.add_class::<JsValue>()
}
