//! Values on their way between the languages, as plain Rust data.

mod deep;
mod input;
mod integer;
mod output;
pub mod slots;
mod text;

use pyo3::prelude::*;
use strided_core::Code;

pub use self::deep::deep;
pub use self::input::{Input, call, released};
pub use self::output::{Function, Output};
pub use self::slots::Slots;
pub use self::text::Text;
use crate::runtime::helpers;

/// The exception that becomes a plain `StridedError`.
#[cold]
pub fn refusal(py: Python<'_>, code: Code, message: String) -> PyErr {
    let made = helpers(py).call_method1("Refusal", (message, code.name()));
    made.map_or_else(|error| error, PyErr::from_value)
}
