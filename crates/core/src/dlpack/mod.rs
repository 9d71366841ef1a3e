//! DLPack 1.3: its structs, and tensors read from and written to them.

mod abi;
mod export;
mod exported;
mod import;
mod keep_loaded;
mod managed;

pub use abi::*;
pub use export::{Export, export};
pub use exported::is_deleting_for_addon;
pub use import::{Imported, import};
pub use managed::Managed;
