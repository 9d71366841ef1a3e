//! Flushes Python's files when Ctrl-C is about to end the process.

mod flush;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
pub use self::unix::{install, wait_if_ending};
#[cfg(windows)]
pub use self::windows::install;
