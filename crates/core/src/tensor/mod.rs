//! DLPack's structs, and the ownership of one.

pub mod abi;
mod exported;
mod managed;

pub use exported::{Header, is_deleting_for_addon};
pub use managed::Managed;
