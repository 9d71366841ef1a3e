//! DLPack 1.3: its structs, and tensors read from and written to them.

mod export;
mod import;
mod keep_loaded;

pub use export::{Export, export};
pub use import::{Imported, import};

pub use crate::tensor::abi::*;
pub use crate::tensor::{Managed, is_deleting_for_addon};
