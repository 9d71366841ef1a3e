//! Checks the jobs that make pictures. They run on the CPU.

mod decode;
mod regions;
mod resize;

pub use decode::Decode;
pub use resize::{Piece, Resize, Table};
