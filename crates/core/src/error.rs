//! The one error type. It becomes a `StridedError` in JavaScript.

use std::fmt;

/// The kind of a failure; [`Code::name`] is the `code` of the `StridedError`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Code {
    Argument,
    Layout,
    Overflow,
    Bounds,
    Dtype,
    Protocol,
    Readonly,
    Closed,
    Device,
    OutOfMemory,
    Cuda,
    Python,
    Unavailable,
}

impl Code {
    pub const fn name(self) -> &'static str {
        match self {
            Self::Argument => "ERR_ARGUMENT",
            Self::Layout => "ERR_LAYOUT",
            Self::Overflow => "ERR_OVERFLOW",
            Self::Bounds => "ERR_BOUNDS",
            Self::Dtype => "ERR_DTYPE",
            Self::Protocol => "ERR_PROTOCOL",
            Self::Readonly => "ERR_READONLY",
            Self::Closed => "ERR_CLOSED",
            Self::Device => "ERR_DEVICE",
            Self::OutOfMemory => "ERR_OUT_OF_MEMORY",
            Self::Cuda => "ERR_CUDA",
            Self::Python => "ERR_PYTHON",
            Self::Unavailable => "ERR_UNAVAILABLE",
        }
    }
}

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
