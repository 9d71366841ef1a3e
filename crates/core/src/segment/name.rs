//! The names of segments.

use std::hash::{BuildHasher, RandomState};

use crate::{Result, bail};

/// Starts the name of every segment that Strided makes.
const PREFIX: &str = "strided-";
/// The hexadecimal digits that follow. macOS allows 30 characters in all.
const DIGITS: usize = 16;

const LONGEST_NAME: usize = 255;

pub const TRACKER: &str = "Python's resource tracker removed it when a process that had opened it \
                       exited; there, open it with track=False, or call resource_tracker.unregister";

pub fn new_name() -> String {
    format!("{PREFIX}{:0DIGITS$x}", RandomState::new().hash_one(std::process::id()))
}

pub fn is_strideds(name: &str) -> bool {
    let digits = name.strip_prefix(PREFIX).unwrap_or_default();
    digits.len() == DIGITS && digits.bytes().all(|digit| digit.is_ascii_hexdigit())
}

pub fn gone<T>(name: &str) -> Result<T> {
    bail!(
        Closed,
        "there is no shared memory segment {name:?}, as its exporter has closed it or ended; or \
         else {TRACKER}"
    )
}

/// `name` without a leading slash, if a segment can have it.
pub fn checked(name: &str) -> Result<&str> {
    let name = name.strip_prefix('/').unwrap_or(name);
    if matches!(name, "" | "." | "..")
        || name.len() > LONGEST_NAME
        || name.contains(['/', '\\', '\0'])
    {
        let start: String = name.chars().take(80).collect();
        bail!(Argument, "{start:?} is not the name of a shared memory segment");
    }
    Ok(name)
}
