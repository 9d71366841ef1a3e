//! Reference-counted allocations, the DLPack structs and bounds checks. Knows nothing of Node.

mod allocation;
mod backing;
mod block;
pub mod bridge;
pub mod capsule;
pub mod consumer;
pub mod dlpack;
mod error;
pub mod file_lock;
pub mod fork;
mod geometry;
pub mod host;
pub mod library;
pub mod mapping;
mod nesting;
mod segment;
pub mod shared;
mod space;
mod tensor;
pub mod written;

pub use allocation::{Allocation, Release, Stats, StreamOrder, live_weight, stats};
pub use backing::{Backing, DriverMemory};
pub use error::{Error, Result};
pub use geometry::{Geometry, MAX_SAFE_INTEGER, Span, dense_strides};
pub use space::Space;
pub use strided_boundary::Code;
pub use strided_boundary::limits::MAX_AXES;
