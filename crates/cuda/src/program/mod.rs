//! Users' own kernels: compiling, loading and launching them.

mod compiler;
mod kernel;
mod object_code;
#[cfg(windows)]
mod short_path;

pub use compiler::{Compiled, Compiler, Source};
pub use kernel::{Kernel, LaunchShape};
pub use object_code::ObjectCode;
