//! The vectors of `crates/copy`, with WebAssembly's instructions.

#![allow(dead_code, reason = "the shared files serve the copy kernels too")]
#![allow(
    unsafe_op_in_unsafe_fn,
    reason = "each body is the instructions that its caller vouches for"
)]

#[path = "../../../copy/src/lanes/memory.rs"]
mod memory;
mod simd128;
#[path = "../../../copy/src/lanes/vector.rs"]
mod vector;

pub use memory::prefetch;
pub use vector::{LANE, Vector, load_part};
