//! What a step is given.

use crate::minifloat::Format;

/// One pass over `count` values. The two runs may have any alignment, and share no byte.
#[derive(Clone, Copy)]
pub struct Pass {
    pub dst: *mut u8,
    pub src: *const u8,
    pub count: usize,
    /// The format, if the step reads or writes 8-bit floats.
    pub format: &'static Format,
    pub terms: Terms,
}

/// The scale and the bias of a run.
#[derive(Clone, Copy)]
pub enum Terms {
    Uniform {
        scale: f64,
        bias: f64,
    },
    /// One of each for every value, in the type that the arithmetic uses.
    Each {
        scales: *const u8,
        biases: *const u8,
    },
}
