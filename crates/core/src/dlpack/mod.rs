//! DLPack 1.3: its structs, and tensors read from and written to them.

mod abi;
mod export;
mod import;
mod managed;

pub use abi::*;
pub use export::{Export, export};
pub use import::{Imported, import, size_hint};
pub use managed::Managed;
