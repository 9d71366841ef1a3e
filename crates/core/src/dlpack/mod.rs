//! DLPack 1.3: its structs, and tensors read from and written to them.

mod abi;
mod export;
mod holder;
mod import;
mod managed;
mod resident;

pub use abi::*;
pub use export::{Export, export};
pub use holder::is_deleting_for_addon;
pub use import::{Imported, import, size_hint};
pub use managed::Managed;
