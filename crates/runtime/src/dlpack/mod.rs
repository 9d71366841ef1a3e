//! The rules of DLPack exchange, shared by JavaScript and Python.

mod decide;
mod export;
mod import;

pub use export::{Tensor, export};
pub use import::import;
