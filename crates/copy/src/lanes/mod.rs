//! The instructions that the kernels are written in, and the one place that picks a CPU's own.

#![allow(
    unsafe_op_in_unsafe_fn,
    reason = "each body is the instructions that its caller vouches for"
)]

#[cfg(target_arch = "x86_64")]
pub mod avx2;
#[cfg(avx512)]
pub mod avx512;
mod full;
mod memory;
#[cfg(target_arch = "aarch64")]
pub mod neon;
#[cfg(all(test, any(target_arch = "x86_64", target_arch = "aarch64")))]
pub mod paired;
mod vector;
mod zip;

pub use full::Lanes;
pub use memory::{CACHE_LINE, Lane, fence, prefetch, prefetch_near, stream_lane, stream_word};
pub use vector::{LANE, Vector, lane_of, load_part};
pub use zip::{transpose, zip};

/// Evaluates `$body` with `$V` as the vector type of `$isa`, or `$portable` if that has none.
macro_rules! with_lanes {
    ($isa:expr, $V:ident => $body:expr) => {
        $crate::lanes::with_lanes!($isa, $V => $body, else unreachable!("this kernel needs vectors"))
    };
    ($isa:expr, $V:ident => $body:expr, else $portable:expr) => {
        match $isa {
            $crate::isa::Isa::Portable => $portable,
            #[cfg(target_arch = "x86_64")]
            $crate::isa::Isa::Avx2 => {
                type $V = $crate::lanes::avx2::Avx2;
                $body
            }
            #[cfg(avx512)]
            $crate::isa::Isa::Avx512 => {
                type $V = $crate::lanes::avx512::Avx512;
                $body
            }
            #[cfg(target_arch = "aarch64")]
            $crate::isa::Isa::Neon => {
                type $V = $crate::lanes::neon::Neon;
                $body
            }
            #[cfg(all(test, any(target_arch = "x86_64", target_arch = "aarch64")))]
            $crate::isa::Isa::Paired => {
                type $V = $crate::lanes::paired::Paired;
                $body
            }
        }
    };
}
pub(crate) use with_lanes;
