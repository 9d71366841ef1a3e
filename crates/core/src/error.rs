//! The one error type. It becomes a `StridedError` in JavaScript.

use std::{fmt, io};

use crate::Code;

/// A failure whose message gives the offending values and the remedy.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub code: Code,
    pub message: String,
}

impl Error {
    #[cold]
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }

    /// `OutOfMemory` if the system lacks what freeing unused arrays may give back, and else `Io`.
    pub fn code_of(error: &io::Error) -> Code {
        use io::ErrorKind::{OutOfMemory, QuotaExceeded, StorageFull};
        #[cfg(unix)]
        if matches!(error.raw_os_error(), Some(libc::EMFILE | libc::ENFILE)) {
            return Code::OutOfMemory;
        }
        let is_full = matches!(error.kind(), OutOfMemory | QuotaExceeded | StorageFull);
        if is_full { Code::OutOfMemory } else { Code::Io }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.code.name(), self.message)
    }
}

impl std::error::Error for Error {}

pub type Result<T> = std::result::Result<T, Error>;

/// Returns an [`Error`]: `bail!(Bounds, "index {i} is past {n}")`.
#[macro_export]
macro_rules! bail {
    ($code:ident, $($format:tt)*) => {
        return Err($crate::Error::new($crate::Code::$code, format!($($format)*)))
    };
}
