//! The rules of DLPack exchange, shared by JavaScript and Python.

mod decide;
mod export;
mod import;
mod tensor;

pub use export::export;
pub use import::import;
pub use tensor::Tensor;
