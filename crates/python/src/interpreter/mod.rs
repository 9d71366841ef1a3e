//! The one interpreter, which all of the process's threads share: the way into it, and our package
//! in it.

pub mod access;
mod activity;
pub mod ctrl_c;
pub mod interrupt;
pub mod package;
#[cfg(unix)]
pub mod signals;
pub mod symbols;

pub use self::access::{Permit, ThreadState, attach, identifier, is_closed};
pub use self::activity::Activity;
pub use self::symbols::{Buffer, symbols};
