//! The instructions that the kernels are written in, for each CPU.
//!
//! A `Vector` is two lanes of 16 bytes, which most instructions treat apart: one AVX2 register, or
//! two of NEON's. Every function needs a CPU with those instructions, and pointers that are valid for
//! the bytes that it names, at any alignment unless it says otherwise.

#[cfg_attr(target_arch = "x86_64", path = "avx2.rs")]
#[cfg_attr(target_arch = "aarch64", path = "neon.rs")]
mod own;

pub use own::*;
