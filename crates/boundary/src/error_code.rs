//! The kinds of failure.

macro_rules! codes {
    ($($variant:ident = $name:literal,)*) => {
        /// The kind of a failure; [`Code::name`] is the `code` of the `StridedError`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Code {
            $($variant),*
        }

        impl Code {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name),*
                }
            }
        }
    };
}

codes! {
    Argument = "ERR_ARGUMENT",
    Layout = "ERR_LAYOUT",
    Overflow = "ERR_OVERFLOW",
    Bounds = "ERR_BOUNDS",
    Dtype = "ERR_DTYPE",
    Protocol = "ERR_PROTOCOL",
    Readonly = "ERR_READONLY",
    Closed = "ERR_CLOSED",
    Device = "ERR_DEVICE",
    OutOfMemory = "ERR_OUT_OF_MEMORY",
    Cuda = "ERR_CUDA",
    Python = "ERR_PYTHON",
    Unavailable = "ERR_UNAVAILABLE",
    Format = "ERR_FORMAT",
    Io = "ERR_IO",
    Compile = "ERR_COMPILE",
}
