//! The rules of allocation, copying and exchange, on the CPU and on GPUs. Knows nothing of Node.
//!
//! Nothing that a caller says is trusted: a [`Region`] is checked against its memory when it is
//! made, and every write against the read-only flag.

pub mod batch;
pub mod compare;
pub mod dequantise;
pub mod dlpack;
pub mod files;
mod job;
pub mod launch;
pub mod loan;
pub mod memory;
mod panic;
pub mod picture;
mod region;
mod registry;
pub mod take;
pub mod tokens;
pub mod transfer;

pub use job::Job;
pub use panic::catch_panic;
pub use region::{Memory, Region};
pub use registry::Registry;
